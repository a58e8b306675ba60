"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from typing import BinaryIO

from playground.errors import PlaygroundError

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument.spreadsheet"
_MOST_UNPACKED_BYTES = 256 * 1024**2
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_NUMBER = re.compile(r"[-+−]?\.?\d[\d\WeE]*$")


def is_workbook(file: BinaryIO) -> bool:
    head = file.read(200)
    try:
        if not head.startswith(b"PK\x03\x04"):
            return head.startswith(_OLD_OFFICE)
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
        return any(re.fullmatch(r"xl/workbook\.\w+|content\.xml", name) for name in names)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return b"[Content_Types].xml" in head or _OPEN_DOCUMENT in head
    finally:
        file.seek(0)


def workbook_as_text(file: BinaryIO) -> str:
    """Its one sheet of numbers, as a spreadsheet would copy it, so that one reader of tables serves both."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(file)
        book = CalamineWorkbook.from_filelike(file)
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        cells = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError):
        raise PlaygroundError(
            "It is an Office document, but no workbook that can be read: it may be another kind, "
            "damaged, or locked with a password. Copy its cells and paste them here, or save it as CSV."
        ) from None
    texts = {name: [[_cell_text(cell) for cell in row] for row in rows] for name, rows in cells.items()}
    filled = [name for name, rows in texts.items() if any(_NUMBER.match(c) for row in rows for c in row)]
    if len(filled) > 1:
        raise PlaygroundError(
            f"It has numbers on several sheets, such as “{filled[0]}” and “{filled[1]}”. "
            "Copy the cells of one and paste them here."
        )
    return "".join("\t".join(row) + "\t\n" for name in filled for row in texts[name])


def _check_size(file: BinaryIO) -> None:
    """One stray cell in a far corner would have the library set aside memory for all the cells between."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise PlaygroundError("The workbook is too large. Save the sheet as CSV.")
            for name in filter(re.compile(r"xl/worksheets/\w+\.xml").fullmatch, archive.namelist()):
                with archive.open(name) as sheet:
                    corner = _LAST_CELL.search(sheet.read(4096))
                if corner and 26 ** len(corner[1]) * int(corner[2]) > 500_000_000:
                    raise PlaygroundError(
                        f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, which is too far. "
                        "Copy the cells that you need and paste them here."
                    )
    file.seek(0)


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
