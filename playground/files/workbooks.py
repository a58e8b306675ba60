"""Excel and OpenDocument workbooks."""

import re
import zipfile
from typing import BinaryIO

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument.spreadsheet"


def is_workbook(file: BinaryIO) -> bool:
    head = file.read(200)
    try:
        if not head.startswith(b"PK\x03\x04"):
            return head.startswith(_OLD_OFFICE)
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
        return _OPEN_DOCUMENT in head or any(
            re.fullmatch(r"xl/workbook\.\w+|content\.xml", name) for name in names
        )
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return b"[Content_Types].xml" in head or _OPEN_DOCUMENT in head
    finally:
        file.seek(0)
