"""The one way to run long work: a Task. A Job puts one behind a progress bar with Cancel."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, Queue
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from playground.progress import Progress
from playground.ui.widgets.controls import label
from playground.ui.widgets.notice import attempt

T = TypeVar("T")


class Task(Generic[T]):
    """`work` on its own thread. It must hold no Qt object, since those may only be freed on the main one."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._outcome: list[T] = []
        self._error: Exception | None = None
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._outcome.append(work())
        except Exception as error:
            self._error = error

    def finished(self, within: float = 0) -> bool:
        self.thread.join(within)
        return not self.thread.is_alive()

    def result(self) -> T:
        self.thread.join()
        if self._error:
            raise self._error
        return self._outcome[0]


class Job(QProgressDialog):
    """Calls `done` with the result on the main thread, or shows the refusal. Cancel discards the result."""

    def __init__(
        self,
        window: QWidget,
        text: str,
        work: Callable[[], T],
        done: Callable[[T], object],
        progress: Progress | None = None,
    ) -> None:
        for earlier in window.findChildren(Job):
            earlier._end()  # or its late result would replace this one's
        super().__init__("", "Cancel", 0, 0, window)
        self._progress = progress or Progress()
        self.setAutoReset(False)
        self.setLabel(label(text, "plain"))
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self.setBar(self._bar)
        self.setWindowTitle("Please wait")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumDuration(300)
        self.setValue(0)
        task = Task(work)
        self._finished = task.finished
        self._deliver: Callable[[], object] = lambda: attempt(window, lambda: done(task.result()))
        self._poll = QTimer(self, interval=10)
        self._poll.timeout.connect(self._check)
        self.canceled.connect(self._end)
        self._poll.start()
        self._check(within=0.02)  # quick work shows in the same frame

    @property
    def running(self) -> bool:
        return self._poll.isActive()

    def _check(self, within: float = 0) -> None:
        if self._finished(within):
            self._end()
            self._deliver()
        elif self._progress.part:
            self._bar.setRange(0, 100)
            self._bar.setValue(int(100 * self._progress.part))  # the dialog's own would run the event loop

    def _end(self) -> None:
        self._poll.stop()
        self._progress.cancelled = True
        self.reset()
        self.deleteLater()


def drawing_job(
    window: QWidget,
    text: str,
    parts: Generator[T],
    count: int,
    write: Callable[[Iterable[T]], None],
    done: Callable[[], object],
) -> None:
    """Only the main thread may draw, so it makes one part at a time, between events, for a Job to write."""
    queue: Queue[T] = Queue(2)
    shared = Progress()
    job = Job(window, text, partial(write, _received(queue, count, shared)), lambda _: done(), shared)

    def feed() -> None:
        if job.running and not queue.full() and (part := next(parts, None)) is not None:
            queue.put(part)

    feeder = QTimer(job, interval=1)
    feeder.timeout.connect(feed)
    feeder.start()
    job.destroyed.connect(lambda: parts.close())


def _received(queue: Queue[T], count: int, shared: Progress) -> Iterator[T]:
    done = 0
    while done < count:
        shared.report(done / count)
        with suppress(Empty):
            yield queue.get(timeout=0.1)
            done += 1
