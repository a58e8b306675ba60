"""The settings and results of the Stress test tab, and the thread that its long work runs on."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QTimer

from playground.datasets import load_data
from playground.datasets.drawn.optics import BRAKING, PERSON, REACTION, Camera, stopping_distance
from playground.errors import PlaygroundError
from playground.nn.network import Network, Trace
from playground.progress import Cancelled, Progress
from playground.scene.picture import Picture
from playground.stress.conditions import levels_of
from playground.stress.cues import Experiment
from playground.stress.specimen import Specimen
from playground.stress.sweep import Sweep, levels_for, run_sweep
from playground.training.blas import one_blas_thread
from playground.ui.dialogs.jobs import Task
from playground.ui.state.model import SceneModel
from playground.ui.state.trainer import Trainer
from playground.ui.state.workbench import Workbench

Work = Literal["", "sweep", "experiment"]


def _sweep(network: Network, data: str, examples: Any, levels: Any, progress: Progress) -> Sweep:
    with one_blas_thread():
        return run_sweep(
            network, load_data(data, examples, progress.report), levels, progress=progress.report
        )


class StressLab(Workbench):
    def __init__(self, model: SceneModel, trainer: Trainer) -> None:
        super().__init__(model)
        self._trainer = trainer
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._poll)

    def reset(self) -> None:
        self.camera, self.height = Camera(), PERSON
        self.speed, self.reaction, self.braking, self.enough = 100.0, REACTION, BRAKING, 90.0
        self.conditions: tuple[str, ...] = ("distance",)
        self.chosen_data: tuple[str, tuple[str, ...]] | None = None
        self.point: tuple[int, str | None] | None = None
        """The point of the sweep, and the class, whose misses are on show."""
        self.table_class: str | None = None
        self.swept_data = ""
        self.experiment = Experiment(seed=0)
        self.problem = ""
        self.progress = Progress()
        self._sweep: Sweep | None = None
        self._job: tuple[Task[Any], Work, Callable[[Any], object]] | None = None
        self._clean: tuple[object, Specimen, Trace] | None = None
        self._changed: tuple[object, Picture, Trace] | None = None

    @property
    def levels(self) -> dict[str, float]:
        return levels_of(self._model.selection.levels)

    def runs(self) -> tuple[Picture, Trace, Picture, Trace]:
        """The clean picture, as the network gets it, and its run; then the changed one and its."""
        scene = self._model.scene
        if not self._clean or self._clean[0] is not scene:
            specimen = Specimen.for_sliders(scene.picture, scene.network.preparation)
            self._clean = scene, specimen, scene.network.run(specimen.clean)
        _, specimen, trace = self._clean
        if not self._changed or self._changed[0] != (trace, self.levels):
            picture = specimen.under(self.levels)
            self._changed = (trace, self.levels), picture, scene.network.run(picture, trace)
        return specimen.clean, trace, self._changed[1], self._changed[2]

    @property
    def data(self) -> str:
        if self.chosen_data and self.chosen_data[1] == self._model.scene.network.classes:
            return self.chosen_data[0]
        return self._trainer.data

    @property
    def stopping(self) -> float:
        return stopping_distance(self.speed, self.reaction, self.braking)

    @property
    def sweep(self) -> Sweep | None:
        """Only while it is of the network in the scene."""
        return self._sweep if self._sweep and self._sweep.network is self._model.scene.network else None

    @property
    def working_on(self) -> Work:
        return self._job[1] if self._job else ""

    def measure(self) -> None:
        scene = self._model.scene
        self._trainer.stop()
        levels = levels_for(self.conditions, self.stopping if "pedestrian" in scene.network.classes else None)
        work = partial(_sweep, self._model.scene.network, self.data, scene.examples, levels)
        self._begin("sweep", work, partial(self._take_sweep, self.data))

    def _take_sweep(self, data: str, sweep: Sweep) -> None:
        self._sweep, self.swept_data, self.point, self.table_class = sweep, data, None, None

    def forget_results(self) -> None:
        self.set(_sweep=None, experiment=Experiment(seed=0))

    def next_step(self) -> None:
        experiment = (
            self.experiment if len(self.experiment.steps) < 4 else Experiment(self.experiment.seed + 1)
        )
        self.experiment = experiment
        self._begin(
            "experiment",
            lambda progress: experiment.next_step(progress.report),
            lambda done: self.set(experiment=done),
        )

    def _begin(self, name: Work, work: Callable[[Progress], object], take: Callable[[Any], object]) -> None:
        self.stop()
        self.progress = Progress()
        self._job = Task(partial(work, self.progress)), name, take
        self._timer.start()
        self.set(problem="")

    def stop(self) -> None:
        if self._job:
            self.progress.cancelled = True
            self._job[0].thread.join()
            self._poll()

    def _poll(self) -> None:
        if self._job and self._job[0].finished():
            (task, _, take), self._job = self._job, None
            self._timer.stop()
            try:
                take(task.result())
            except PlaygroundError as error:
                self.problem = str(error)
            except Cancelled:
                pass
        self.set()
