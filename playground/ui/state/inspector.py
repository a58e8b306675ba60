"""Keeps one inspection of the scene's filters going on a thread, for as long as a panel is showing it."""

import threading
from functools import partial

from PySide6.QtCore import QObject, QTimer

from playground.datasets import BUILT_IN_DATA
from playground.errors import PlaygroundError
from playground.insight.inspection import Inspection
from playground.insight.patches import EXAMPLE_PHOTOS, Survey
from playground.ui.dialogs.jobs import Task
from playground.ui.state.model import SceneModel
from playground.ui.state.trainer import Trainer

_KEPT = 40


class Inspector(QObject):
    def __init__(self, model: SceneModel, trainer: Trainer) -> None:
        super().__init__(model)
        self._trainer = trainer
        self._model = model
        self._chosen_source: str | None = None
        self.problem = ""
        self._about: object = None
        self._surveys: dict[str, Survey] = {}
        self._known: dict[object, Inspection] = {}
        self._current: Inspection | None = None
        self._task: Task[None] | None = None
        self._stop = threading.Event()
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._poll)

    @property
    def source(self) -> str:
        """Where the patches come from: what the user chose, or else what the network was made for."""
        data = self._trainer.data
        return self._chosen_source or (data if data in BUILT_IN_DATA else EXAMPLE_PHOTOS)

    @property
    def working(self) -> bool:
        return self._timer.isActive()

    def choose_source(self, source: str) -> None:
        self._chosen_source = source
        self._model.selection_changed.emit()

    def inspection(self, wanted: dict[int, int | None], start: bool = True) -> Inspection:
        trace = self._model.trace
        if self._about != (about := (trace.network, trace.prepared.values.shape)):
            self._about, self._surveys, self._known = about, {}, {}
        key = self.source, *wanted.items()
        if key not in self._known:
            self._known = dict(list(self._known.items())[-_KEPT:])
            self._known[key] = Inspection(
                trace.network, trace.shapes, trace.prepared.white, self.source, wanted, self._surveys
            )
        if start and self._known[key] is not self._current:
            self.pause()
            self._current, self.problem = self._known[key], ""
            self._timer.start()  # the next poll starts it, so that a drag does not start hundreds
        return self._known[key]

    def pause(self) -> None:
        self._stop.set()
        self._current = None

    def close(self) -> None:
        self.pause()
        self._timer.stop()
        if self._task:
            self._task.thread.join()

    def _poll(self) -> None:
        task, was_stopped = self._task, self._stop.is_set()
        if task is None or task.finished():
            self._task = None
            if self._current and (task is None or was_stopped):
                self._stop = threading.Event()
                self._task = Task(partial(self._current.go, self._stop))
            else:
                self._timer.stop()
                self._report(task)
        # Even after a pause: one panel's hiding must not stop the work of another that is still showing.
        self._model.selection_changed.emit()

    def _report(self, task: Task[None] | None) -> None:
        try:
            if task:
                task.result()
        except PlaygroundError as error:
            self.problem = str(error)
