"""Choosing files, and what the app remembers between runs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

T = TypeVar("T")
MOST_RECENT = 8


def settings() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


def preference(name: str, choices: Sequence[T], usual: T) -> T:
    stored = str(settings().value(name))
    return next((choice for choice in choices if str(choice) == stored), usual)


def file_name(title: str, suffix: str) -> str:
    return ("-".join(re.findall(r"\w+", title.lower()))[:60] or "untitled") + suffix


def data_folder() -> Path:
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation),
        "convolution-playground",
    )


def recent_files() -> list[Path]:
    stored = settings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    path = path.absolute()
    settings().setValue(
        "recent", [str(p) for p in (path, *(p for p in recent_files() if p != path))][:MOST_RECENT]
    )


def choose_folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent.window(), title, str(settings().value("folder", "")))
    return Path(chosen) if chosen else None


def choose_file(parent: QWidget, title: str, kinds: list[str], save_as: str = "") -> Path | None:
    """A file to open, or with `save_as` a name to write to."""
    dialog = QFileDialog(parent.window(), title, str(settings().value("folder", "")))
    dialog.setNameFilters(kinds)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        settings().setValue("folder", str(path.parent))
    return path
