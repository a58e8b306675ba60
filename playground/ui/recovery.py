"""A copy of the scene, seconds old, that outlives a crash or a kill.

Each window writes its own file and holds a lock on it. A file whose lock has no living owner was left
behind, and the next start offers it.
"""

import os
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from playground.files.opening import OpenedScene, open_file
from playground.files.scenes import SUFFIX, save_scene
from playground.nn.base import PlaygroundError
from playground.ui.jobs import Task
from playground.ui.session import Session
from playground.ui.settings import data_folder
from playground.ui.widgets.asking import Choice, question_box
from playground.ui.widgets.notice import attempt, say

_EVERY_MS = 1500


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only its owner's death frees it, never its age
    return lock


class Recovery(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.path = data_folder() / "recovery" / f"{os.urandom(8).hex()}{SUFFIX}"
        self._lock = _lock_for(self.path)
        self._writing: Task[None] | None = None
        self._stale = self._warned = False
        self._timer = QTimer(self, interval=_EVERY_MS)
        self._timer.timeout.connect(self._tick)
        session.scene_changed.connect(self._changed)

    def _changed(self) -> None:
        self._stale = True
        if not self._timer.isActive():
            self._timer.start()

    def _tick(self) -> None:
        # A write in the middle of a drag would cost frames.
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton or (
            self._writing and not self._writing.finished()
        ):
            return
        self._finish_writing()
        if self._stale:
            self._write()
        else:
            self._timer.stop()

    def _write(self) -> None:
        self._stale, (history, selection) = False, self._session.own_work
        if not history.has_unsaved_work and (history.current.document.path or not history.neighbour(-1)):
            _remove(self.path)
            return
        if not self._lock.isLocked():
            with suppress(OSError):  # the write then fails too, and says why
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.tryLock(0)
        self._writing = Task(partial(save_scene, self.path, history.current.scene, selection, compress=False))

    def _finish_writing(self) -> bool:
        writing, self._writing = self._writing, None
        try:
            if writing:
                writing.result()
        except PlaygroundError as error:
            if not self._warned:
                self._warned = True
                say(
                    self._window, f"There is no copy in case of a crash, so save often. {error}", refused=True
                )
            return False
        return True

    def close(self) -> None:
        """The window is closing in good order, so there is nothing to recover."""
        self._timer.stop()
        self._finish_writing()
        _remove(self.path)
        self._lock.unlock()

    def offer(self) -> None:
        """Ask about the newest scene that was left behind, and then about the next."""
        written = {}
        with suppress(OSError):
            written = {path: path.stat().st_mtime for path in self.path.parent.glob(f"*{SUFFIX}")}
        for path in sorted(written, key=written.__getitem__, reverse=True):
            lock = _lock_for(path)
            if lock.tryLock(0):
                self._ask(path, lock, datetime.fromtimestamp(written[path]))
                return

    def _ask(self, path: Path, lock: QLockFile, when: datetime) -> None:
        text = f"The app ended without closing properly. Restore the scene from {when:%d %B, %H:%M}?"
        buttons = {Choice.Yes: "Restore", Choice.Discard: "Discard", Choice.Cancel: "Ask next time"}
        box = question_box(self._window, "Restore your work", text, buttons)

        def answered(answer: int) -> None:
            settled = answer == Choice.Discard or (answer == Choice.Yes and self._restore(path))
            if settled:
                _remove(path)
            lock.unlock()
            if settled and not path.exists():
                self.offer()

        box.finished.connect(answered)
        box.open()

    def _restore(self, path: Path) -> bool:
        """True once this window's own copy holds the scene."""

        def load() -> None:
            opened = open_file(path)
            if not isinstance(opened, OpenedScene):
                raise PlaygroundError(f"The recovery file {path} is damaged.")
            self._session.open(OpenedScene(opened.scene, opened.selection), is_work=True)

        if not attempt(self._window, load):
            return False
        self._finish_writing()
        self._write()
        return self._finish_writing()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
