"""Copies that are written as work changes, and the locks that say which window a copy belongs to."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from playground.ui.dialogs.worker import Worker
from playground.ui.widgets.notice import say

_EVERY_MS = 1000


def claim(path: Path) -> QLockFile | None:
    """A lock for this name, unless a running window has it. Dropping the lock frees the name."""
    with suppress(OSError):  # the write then fails too, and says why
        path.parent.mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # its age says nothing
    # Nor does its content, which may be empty or name another computer. The system knows if it is held.
    if lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError:
        return lock
    return lock if lock.removeStaleLockFile() and lock.tryLock(0) else None


def remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class Autosave(QObject):
    """Writes within a second of a change, even if more keep coming. `writer` gives the work for a thread."""

    def __init__(self, window: QWidget, writer: Callable[[], Callable[[], None]]) -> None:
        super().__init__(window)
        self._window, self._writer = window, writer
        self._worker = Worker(self, every_ms=100)
        self._is_stale = self._has_failed = False
        self._timer = QTimer(self, interval=_EVERY_MS)
        self._timer.timeout.connect(self._tick)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.commitDataRequest.connect(self._log_out)

    def changed(self) -> None:
        self._is_stale = True
        if not self._timer.isActive():
            self._timer.start()

    def flush(self) -> bool:
        """True once the disk holds the work as it is now."""
        self._worker.check(within=None)
        if self._is_stale or self._has_failed:
            self._write()
            self._worker.check(within=None)
        return not self._has_failed

    def stop(self) -> None:
        """Waits for a write that has begun, so that its file can then be removed."""
        self._timer.stop()
        self._is_stale = False
        self._worker.check(within=None)

    def _log_out(self) -> None:
        if self._timer.isActive():
            self.flush()

    def _tick(self) -> None:
        is_dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton  # a write would cost frames
        if is_dragging or self._worker.running:
            return
        if self._is_stale:
            self._write()
        else:
            self._timer.stop()

    def _write(self) -> None:
        self._is_stale = False
        self._worker.start(self._writer(), self._ended, self._ended)

    def _ended(self, problem: str | None) -> None:
        if problem and not self._has_failed:
            say(self._window, f"There is no copy in case of a crash, so save often. {problem}", refused=True)
        self._has_failed = problem is not None
