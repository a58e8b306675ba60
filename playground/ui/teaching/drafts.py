"""The lesson being made, kept on disk between runs. Each window has a draft of its own."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from os import urandom
from pathlib import Path
from zlib import crc32

import msgspec
from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from playground.errors import PlaygroundError
from playground.files.lessons import SUFFIX, Lesson, load_lesson, save_lesson
from playground.ui.dialogs.autosave import Autosave, claim, remove
from playground.ui.settings import data_folder, settings


def _checksum(lesson: Lesson) -> str:
    return str(crc32(msgspec.msgpack.encode(lesson)))


class Drafts:
    def __init__(self, editor: QWidget) -> None:
        self.lesson: Lesson = Lesson()
        self._path = data_folder() / f"draft-{urandom(4).hex()}{SUFFIX}"
        self._lock: QLockFile | None = None
        self._autosave = Autosave(editor, self._writer)

    def others(self) -> dict[Path, datetime]:
        """The drafts that no running window has, newest first."""
        written = {}
        for path in data_folder().glob(f"draft*{SUFFIX}"):
            with suppress(OSError):
                if claim(path):
                    written[path] = datetime.fromtimestamp(path.stat().st_mtime)
        return dict(sorted(written.items(), key=lambda each: each[1], reverse=True))

    def resume(self) -> None:
        """Go on with the newest that can be read. One that cannot stays: a newer version may read it."""
        refusal = None
        for path in self.others():
            try:
                return self.take_up(path)
            except PlaygroundError as error:
                refusal = refusal or error
        if refusal:
            raise refusal

    def take_up(self, path: Path) -> None:
        """The draft in hand stays on disk, among the others."""
        lock = claim(path)
        if not lock:
            raise PlaygroundError("Another window is now working on that draft.")
        lesson = load_lesson(path)
        if self.flush():
            self.lesson, self._path, self._lock = lesson, path, lock

    def change(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._autosave.changed()

    def flush(self) -> bool:
        return self._autosave.flush()

    def release(self) -> None:
        self.flush()
        self._lock = None

    @property
    def is_unsaved(self) -> bool:
        return bool(self.lesson.steps) and settings().value(self._saved_key) != _checksum(self.lesson)

    def mark_saved(self) -> None:
        """A file of the user's holds the lesson as it is now."""
        settings().setValue(self._saved_key, _checksum(self.lesson))

    @property
    def _saved_key(self) -> str:
        return f"saved-drafts/{self._path.stem}"

    def _writer(self) -> Callable[[], None]:
        self._lock = self._lock or claim(self._path)
        if self.lesson == Lesson():
            return partial(remove, self._path)
        return partial(save_lesson, self._path, self.lesson)
