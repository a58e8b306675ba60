"""Undo and redo: a list of scenes that share their arrays."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from playground.nn.network import Network
from playground.scene.scene import Scene

MAX_BYTES = 400 * 1024**2
MAX_STEPS = 20_000


@dataclass
class Document:
    """The file that a run of steps belongs to, so that undoing an Open also undoes where Save writes."""

    path: Path | None = None
    saved: Scene | None = None


@dataclass
class Step:
    scene: Scene
    label: str = ""
    unsaved_work: bool = False
    """The user made this step, and no file holds it or anything after it."""
    replaces: bool = False
    """It put something else in the place of the picture or the network."""
    document: Document = field(default_factory=Document)
    gesture: object = None
    """Consecutive steps with the same gesture, such as one stroke, merge."""
    run: object = None
    """The training run that made it."""


class History:
    def __init__(self, first: Step, max_bytes: int = MAX_BYTES) -> None:
        self._steps: list[Step] = []
        self._position = 0
        self._max_bytes = max_bytes
        self._users: Counter[int] = Counter()
        self.bytes = 0
        self._append(first)

    @staticmethod
    def of(scene: Scene) -> "History":
        return History(Step(scene))

    @property
    def current(self) -> Step:
        return self._steps[self._position]

    def neighbour(self, direction: int) -> Step | None:
        """The step that undo (−1) or redo (+1) leads to."""
        index = self._position + direction
        return self._steps[index] if 0 <= index < len(self._steps) else None

    def move(self, direction: int) -> None:
        self.current.gesture = None
        self._position += direction

    def push(self, step: Step) -> None:
        merges = step.gesture is not None and step.gesture == self.current.gesture
        while len(self._steps) > self._position + (not merges):
            self._remove(-1)
        self._append(step)
        while (self.bytes > self._max_bytes or len(self._steps) > MAX_STEPS) and len(self._steps) > 3:
            self._remove(self._least_missed())
        self._position = len(self._steps) - 1

    def steps_of(self, run: object, network: Network) -> list[int]:
        """The step that a training run made, if any, and those since that still have its `network`."""
        first = next(
            (i for i in range(self._position, -1, -1) if self._steps[i].run is run), len(self._steps)
        )
        return list(
            takewhile(lambda i: self._steps[i].scene.network is network, range(first, len(self._steps)))
        )

    def retrain(self, indices: list[int], network: Network) -> None:
        """Give steps new weights. A run so stays one step, however much is painted while it lasts."""
        for step in (self._steps[index] for index in indices):
            self._count(step, -1)
            step.scene, step.unsaved_work = step.scene.with_network(network), True
            self._count(step, 1)

    @property
    def has_unsaved_work(self) -> bool:
        saved = self.current.document.saved
        if saved and saved is not self.current.scene and self.neighbour(1):  # undone to before the save
            return True
        return any(self._steps[index].unsaved_work for index in range(self._position, -1, -1))

    @property
    def has_replaced_work(self) -> bool:
        """Whether some of it is no longer on screen, so that only undo leads to it."""
        return any(self._ends_work(index) for index in range(self._position))

    def mark_saved(self, path: Path) -> None:
        self.current.document.path, self.current.document.saved = path, self.current.scene
        self.current.gesture = None
        for step in self._steps[: self._position + 1]:
            # Work on another file, still reachable by undo, is not in this one.
            step.unsaved_work &= step.document is not self.current.document

    def _least_missed(self) -> int:
        """The oldest step that frees real memory, sparing the last state of any work that was replaced."""
        candidates = range(1, len(self._steps) - 2)
        if self.bytes <= self._max_bytes:
            return next((i for i in candidates if not self._ends_work(i)), 1)

        def size(index: int) -> int:
            return sum(array.nbytes for array in self._steps[index].scene.arrays())

        average = self.bytes // len(self._steps)
        return min(candidates, key=lambda i: (size(i) < average // 2, self._ends_work(i), i), default=1)

    def _ends_work(self, index: int) -> bool:
        return self._steps[index].unsaved_work and self._steps[index + 1].replaces

    def _append(self, step: Step) -> None:
        self._steps.append(step)
        self._count(step, 1)

    def _remove(self, index: int) -> None:
        self._count(self._steps.pop(index), -1)

    def _count(self, step: Step, change: int) -> None:
        """An array that many steps share is counted once."""
        for array in step.scene.arrays():
            before = self._users.pop(id(array), 0)
            if before + change:
                self._users[id(array)] = before + change
            self.bytes += array.nbytes * (bool(before + change) - bool(before))
