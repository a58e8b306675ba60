"""How long work says how far it is, and is told to stop."""

import threading
from contextvars import ContextVar


class Cancelled(Exception): ...


class Progress:
    """Shared with a worker, which calls `report` or `wait` and is stopped by them after a `cancel`."""

    def __init__(self) -> None:
        self.part = 0.0
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, part: float) -> None:
        self.part = part
        self.wait(0)

    def wait(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Cancelled


this_threads_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


def stop_if_cancelled() -> None:
    """For code deep inside long work, which is handed no Progress. Outside a worker it does nothing."""
    if progress := this_threads_progress.get():
        progress.wait(0)
