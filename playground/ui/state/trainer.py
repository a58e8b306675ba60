"""Drives a training run on a thread, and brings its weights into the scene as they change."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer

from playground.datasets import BUILT_IN_DATA, OWN, DataSet, already_read, data_for, load_data
from playground.errors import PlaygroundError
from playground.files.examples import load_example
from playground.files.networks import BUILT_IN
from playground.nn.arrays import Cell, Pair
from playground.nn.network import STARTER, Network
from playground.progress import Cancelled, Progress
from playground.scene.picture import Picture
from playground.scene.scene import Scene
from playground.training import first_weights
from playground.training.blas import one_blas_thread
from playground.training.hidden_kernel import KernelSearch
from playground.training.run import Checkpoint, Run, Settings
from playground.ui.dialogs.jobs import Task
from playground.ui.state.model import SceneModel
from playground.ui.state.workbench import Workbench

SPEEDS = {"Slow": 0.8, "Medium": 0.06, "Fast": 0.0}
"""Seconds between steps."""
_FRAME_MS = 80


def _has_weight(network: Network, layer: int, *cell: int) -> bool:
    conv = network.convolutions.get(layer)
    return conv is not None and all(index < size for index, size in zip(cell, conv.weight.shape, strict=True))


def _data_called(name: str) -> DataSet | None:
    """Files were read, off this thread, when they were chosen."""
    return None if name == OWN else already_read(name) or load_data(name)


class _Work:
    """All that the thread and the window share. Plain data only."""

    def __init__(self, scene: Scene, data: str, settings: Settings) -> None:
        self.scene, self.data = scene, data
        self.settings = settings
        """The run gets them before each step, so those typed while it was being prepared count too."""
        self.run: Run | None = None
        self.progress = Progress()
        self.pause = 0.0
        self.identity = object()
        """For the undo history, which would otherwise keep every run's pictures alive."""
        self.stop = threading.Event()

    def go(self, steps: int | None) -> None:
        with one_blas_thread(), suppress(Cancelled):
            run = self.run = self.run or self._begin()
            run.settings = self.settings
            while not run.finished:
                run.settings = self.settings
                run.advance()
                if steps == 1 or self.stop.wait(self.pause):
                    break
            run.checkpoint()

    def _begin(self) -> Run:
        data = load_data(self.data, self.scene.examples, self.progress.report)
        run = Run(
            first_weights.adapted(self.scene.network, data, np.random.default_rng(0)),
            data,
            self.settings,
            seed=0,
        )
        run.prepare(self.progress.report)
        return run


class Trainer(Workbench):
    def __init__(self, model: SceneModel) -> None:
        super().__init__(model)
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._poll)
        model.scene_changed.connect(self._scene_changed)

    def reset(self) -> None:
        self.settings, self.speed = Settings(), "Fast"
        self.problem = ""
        self.looking_back: int | None = None
        """The checkpoint that the slider is on, if it is not the newest."""
        self.weight: Cell | None = None
        """(layer, filter, channel, row, column) of the weight whose step is opened up."""
        self.confused: Pair | None = None
        """(true class, answer) of the pictures on show."""
        self.search: KernelSearch | None = None
        self._chosen_data: dict[tuple[str, ...], str] = {}
        """By the classes of the network that it was chosen for."""
        self._work: _Work | None = None
        self._task: Task[None] | None = None
        self._published: Network | None = None

    @property
    def data(self) -> str:
        """What the user chose; or else whatever the network's classes belong to."""
        scene = self._model.scene
        chosen = self._chosen_data.get(scene.network.classes)
        if chosen and scene.network.untouched_name not in BUILT_IN:
            return chosen
        return data_for(scene.network.classes)

    @property
    def running(self) -> bool:
        return self._task is not None

    @property
    def prepared(self) -> float:
        return self._work.progress.part if self._work else 0

    @property
    def run(self) -> Run | None:
        """The run that the scene's weights come from. An edit or an undo parts them; a redo rejoins them."""
        current = self._work is not None and self._model.scene.network is self._published
        return self._work.run if self._work and current else None

    @property
    def checkpoint(self) -> Checkpoint | None:
        run = self.run
        return run.checkpoints[-1 if self.looking_back is None else self.looking_back] if run else None

    def configure(self, **settings: Any) -> None:
        self.settings = replace(self.settings, **settings)
        if self._work:
            self._work.settings = replace(self._work.settings, **settings)
        self.set()

    def set_speed(self, speed: str) -> None:
        if self._work:
            self._work.pause = SPEEDS[speed]
        self.set(speed=speed)

    def choose_data(self, name: str) -> bool:
        """True if an untouched built-in network, made for other data, gave way to a new one."""
        self.stop()
        scene = self._model.scene
        _data_called(name)  # for its refusal
        swaps = name != self.data and (scene.network.untouched_name in (*BUILT_IN, STARTER))
        if swaps:
            self.start_anew(name)
        self._chosen_data[self._model.scene.network.classes] = name
        self.set(problem="", confused=None, _work=None)
        return swaps

    def start_anew(self, name: str) -> None:
        """Put a new network of 8 and 16 filters in the scene."""
        self.stop()
        scene = self._model.scene
        data = _data_called(name)
        classes = (
            data.classes
            if data
            else tuple(scene.examples)
            if len(scene.examples) > 1
            else ("first class", "second class")
        )
        network = first_weights.starter(classes, data is None or data.is_drawing, np.random.default_rng())
        if scene.picture.untouched_example and name in BUILT_IN_DATA:
            scene = scene.with_picture(load_example(BUILT_IN[name].example))
        elif scene.picture.untouched_example and name == OWN:
            scene = scene.with_picture(Picture(np.zeros((56, 56), np.float32)))
        self._chosen_data[classes] = name
        self._model.switch("New network", scene.with_network(network))

    def randomise(self) -> None:
        self.stop()
        self.problem = ""
        scene = self._model.scene
        network = first_weights.randomised(scene.network, np.random.default_rng())
        self._model.switch("Reset to random", scene.with_network(network), is_work=True)

    def toggle(self) -> None:
        if self.running:
            self.stop()
        else:
            self.start()

    def one_step(self) -> None:
        selection = self._model.selection
        self.weight = self.weight or (selection.conv, selection.filter, 0, 0, 0)
        self.start(steps=1)

    def start(self, steps: int | None = None) -> None:
        self.stop()
        scene, run = self._model.scene, self.run
        if self._work is None or run is None or self._work.scene.examples is not scene.examples:
            self._work, self._published = _Work(scene, self.data, self.settings), scene.network
            self.confused = None
        else:
            if self.looking_back is not None:
                run.go_back_to(self.looking_back)
            if run.finished:
                self._work.settings = replace(self._work.settings, epochs=2 * run.epochs)
        self._work.stop.clear()
        self._work.pause = SPEEDS[self.speed]
        self._task = Task(partial(self._work.go, steps))
        self._timer.start()
        self.set(problem="", looking_back=None)

    def stop(self) -> None:
        """Returns once the thread has ended, which takes one step at most."""
        if self._work and self._task:
            self._work.stop.set()
            self._work.progress.cancelled = True
            self._task.thread.join()
            self._poll()

    def look_back(self, position: int) -> None:
        self.stop()
        if run := self.run:
            position = min(position, len(run.checkpoints) - 1)
            self.looking_back = position if position < len(run.checkpoints) - 1 else None
            self._publish(run.checkpoints[position].network)
            self.set()

    def _scene_changed(self) -> None:
        if self.weight and not _has_weight(self._model.scene.network, *self.weight):
            self.weight = None
        if self._model.scene.network is not self._published:
            self.stop()
            self.problem = ""

    def _poll(self) -> None:
        if not self._task:
            return
        task = self._task
        try:
            if task.finished():
                self._task = None
                self._timer.stop()
                task.result()
        except PlaygroundError as error:
            self.problem = str(error)
        run = self.run
        if not (run and self._publish(run.network)):
            self.set()

    def _publish(self, network: Network) -> bool:
        before, self._published = self._published, network
        if network is before:
            return False
        if self._work:
            self._chosen_data[network.classes] = self._work.data
        try:
            self._model.learn(network, self._work and self._work.identity)
        except PlaygroundError:  # on their way to diverging, the weights overflow on the user's picture
            self._published = before
        return self._published is network
