"""The one object that every panel reads from and sends its edits to."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

from PySide6.QtCore import QObject, Signal

from playground.errors import PlaygroundError
from playground.files.opening import OpenedScene
from playground.nn.field import receptive_field
from playground.nn.layer import Reach
from playground.nn.layers.conv import Conv
from playground.nn.network import Network, Trace
from playground.scene.edits.picture_edits import paper
from playground.scene.history import Document, History, Step
from playground.scene.picture import Picture
from playground.scene.scene import Scene
from playground.scene.stages import Stage, stage_at
from playground.scene.view.selection import Selection, carried_over, reads_picture
from playground.scene.view.viewport import follow_window
from playground.ui.state.inspector import Inspector
from playground.ui.state.stress_lab import StressLab
from playground.ui.state.trainer import Trainer

if TYPE_CHECKING:
    from playground.lessons.practice import Practice

Tool = Literal["paint", "erase", "move"]


@dataclass(frozen=True)
class Brush:
    tool: Tool
    ink: float
    size: int | None = None
    """None follows the zoom, so that a stroke shows on a whole photo and is one cell wide among numbers."""


def _tool_for(picture: Picture) -> Tool:
    """A click on a photo is meant to look at it, not to draw on it."""
    return "move" if picture.is_image else "paint"


def _brush_for(picture: Picture) -> Brush:
    return Brush(_tool_for(picture), picture.white - paper(picture))


class Session(QObject):
    scene_changed = Signal()
    selection_changed = Signal()

    def __init__(
        self, opened: OpenedScene, parent: QObject | None = None, trace: Trace | None = None
    ) -> None:
        super().__init__(parent)
        self.history = History(Step(opened.scene, document=Document(opened.path, opened.stamp)))
        self.trace = opened.scene.network.run(opened.scene.picture, trace)
        self.selection = carried_over(opened.selection, self.trace)
        self._field: tuple[object, dict[int, Reach]] = None, {}
        self.is_snapshot = False
        self.points_at = ""
        """The title of the card that a lesson is talking about."""
        self.lesson_asks = False
        """A lesson takes the answer for the hidden cell."""
        self.own: tuple[History, Selection] | None = None
        """The user's own work, while a lesson has the window."""
        self._lent: list[History] = []
        """Of the lesson's steps: the one on show, and those that were worked on."""
        self.trainer = Trainer(self)
        self.inspector = Inspector(self)
        self.stress = StressLab(self)
        self.brush = _brush_for(opened.scene.picture)
        self._own_tools: tuple[Brush, list[Callable[[], None]]] = self.brush, []

    @property
    def scene(self) -> Scene:
        return self.history.current.scene

    @property
    def stage(self) -> Stage:
        return stage_at(self.scene.network, self.selection.conv)

    @property
    def conv(self) -> Conv:
        return self.scene.network.convolutions[self.selection.conv]

    @property
    def slice(self) -> int:
        """Which slice of the selected filter reads the input channel on show."""
        return (self.selection.channel or 0) % int(self.conv.weight.shape[1])

    @property
    def brush_size(self) -> int:
        zoomed = (
            self.selection.tab == "explore"
            and not self.trace.prepared.steps
            and reads_picture(self.selection, self.trace)
        )
        cells = max(self.scene.picture.size) / (max(self.selection.zoom, 1) if zoomed else 1)
        return self.brush.size or (1 if cells < 32 else max(2, int(cells / 60)))

    @property
    def field(self) -> dict[int, Reach]:
        """The selected cell's receptive field. Painting does not change it, so it is kept."""
        shapes = self.trace.shapes
        key = self.trace.network, shapes, self.selection.layer, self.selection.cell
        if key != self._field[0]:
            self._field = (
                key,
                receptive_field(self.trace.network, shapes, self.selection.layer, self.selection.cell),
            )
        return self._field[1]

    def snapshot(self) -> "Session":
        """The same view with a life of its own, for a figure."""
        copy = Session(OpenedScene(self.scene, self.selection), trace=self.trace)
        copy.trainer, copy.inspector, copy.stress = self.trainer, self.inspector, self.stress
        copy.is_snapshot = True
        if self.selection.tab == "practice":  # no other figure needs a question made
            copy.practice = self.practice
        return copy

    def lend(self, history: History, selection: Selection, points_at: str = "") -> None:
        """Show a lesson's scene. The user's own, with its undo history, waits for `give_back`."""
        scene = history.current.scene

        def record() -> None:
            self.points_at, self.lesson_asks = points_at, selection.quiz == "asking"
            self.own, self.history = self.own_work, history
            self._lent = [*(each for each in self._lent if each is not history and each.unsaved), history]
            self.brush = _brush_for(scene.picture)

        if not self.own:
            self._own_tools = self.brush, [bench.set_aside() for bench in (self.trainer, self.stress)]
        self._show(scene, record, selection)

    def give_back(self) -> None:
        """What was made in the lesson is then one undo away."""
        if own := self.own:
            self.trainer.stop()
            self.stress.stop()

            def restore() -> None:
                if made := [step for history in self._lent for step in history.unsaved]:
                    own[0].keep(made)
                self.own, self.history, self.points_at, self.lesson_asks = None, own[0], "", False
                self._lent = []
                self.brush, benches = self._own_tools
                for bring_back in benches:
                    bring_back()

            self._show(own[0].current.scene, restore, own[1])

    @property
    def own_work(self) -> tuple[History, Selection]:
        return self.own or (self.history, self.selection)

    @property
    def _histories(self) -> list[History]:
        return [self.own_work[0], *self._lent]

    @property
    def unsaved(self) -> dict[Step, Selection]:
        """All the work that no file holds, oldest first, each with what to look at in it."""
        looks = {self.own_work[0].current: self.own_work[1], self.history.current: self.selection}
        return {step: looks.get(step, Selection()) for each in self._histories for step in each.unsaved}

    @property
    def is_modified(self) -> bool:
        return any(history.is_modified for history in self._histories)

    @cached_property
    def practice(self) -> "Practice":
        from playground.lessons.practice import Practice  # not needed to start

        return Practice()

    def edit(self, label: str, change: Callable[[Scene], Scene], gesture: object = None) -> None:
        """Make one undo step, or extend the last if it has the same gesture. A refusal changes nothing."""
        scene = change(self.scene)
        if scene is not self.scene:
            self._push(
                Step(scene, label, is_work=True, document=self.history.current.document, gesture=gesture)
            )

    def edit_picture(self, label: str, change: Callable[[Picture], Picture], gesture: object = None) -> None:
        self.edit(label, lambda scene: scene.with_picture(change(scene.picture)), gesture)

    def switch(
        self,
        label: str,
        scene: Scene,
        is_work: bool = False,
        selection: Selection | None = None,
        ahead: Trace | None = None,
    ) -> None:
        """Bring in another picture or network. It counts as work if no file holds it, as after a paste."""
        self._push(
            Step(scene, label, is_work, replaces=True, document=self.history.current.document),
            selection,
            ahead,
        )

    def open(self, opened: OpenedScene | Picture, is_work: bool = False, ahead: Trace | None = None) -> None:
        if isinstance(opened, OpenedScene):
            self.give_back()  # or the file's edits would go when the lesson ends
            document = Document(opened.path, opened.stamp)
            self._push(Step(opened.scene, "Open", is_work, True, document), opened.selection, ahead)
            return
        try:
            self.switch(f"Open {opened.name}", self.scene.with_picture(opened), is_work, ahead=ahead)
        except PlaygroundError as error:
            raise PlaygroundError(f"Cannot open {opened.name}. {error}") from None

    def learn(self, network: Network, run: object) -> None:
        """Take in the newest weights of a training run."""
        scene, steps = self.scene.with_network(network), self.history.steps_of(run, self.scene.network)
        if steps:
            self._show(scene, lambda: self.history.retrain(steps, network))
        else:
            self._push(Step(scene, "Train", is_work=True, document=self.history.current.document, run=run))

    def mark_saved(self, scene: Scene) -> None:
        for history in self._histories:
            history.mark_saved(scene)
        self.scene_changed.emit()

    def travel(self, direction: int) -> None:
        """Undo (−1) or redo (+1)."""
        for distance in count(direction, direction):
            if not (step := self.history.neighbour(distance)):
                return
            # Training gives a run's steps new weights, with which a picture painted meanwhile may overflow.
            with suppress(PlaygroundError):
                return self._show(step.scene, partial(self.history.move, distance))

    def select(self, selection: Selection) -> None:
        if selection.position != self.selection.position:
            selection = follow_window(selection, self.trace)
        self.lesson_asks &= selection.quiz != "off"
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def look(self, change: Callable[..., Selection], *arguments: Any) -> None:
        """Apply one of the functions of (selection, trace, ...) from scene.selection or scene.viewport."""
        self.select(change(self.selection, self.trace, *arguments))

    def set_brush(self, **settings: Any) -> None:
        self.brush = replace(self.brush, **settings)
        self.selection_changed.emit()

    def _push(self, step: Step, selection: Selection | None = None, ahead: Trace | None = None) -> None:
        self._show(step.scene, lambda: self.history.push(step), selection, step.gesture is not None, ahead)

    def _show(
        self,
        scene: Scene,
        record: Callable[[], None],
        selection: Selection | None = None,
        by_hand: bool = False,
        ahead: Trace | None = None,
    ) -> None:
        """`ahead` is a run of this scene that a worker has made, so that the window need not."""
        # Run first: if the scene cannot run, nothing below happens and the last good one stays.
        trace = scene.network.run(scene.picture, ahead or self.trace)
        selection = (
            carried_over(selection, trace) if selection else carried_over(self.selection, trace, self.trace)
        )
        old, new = self.scene.picture, scene.picture
        if old.white != new.white or (
            new is not old and not by_hand and self.brush.ink == paper(new) != paper(old)
        ):
            self.brush = replace(self.brush, ink=new.white - paper(new))
        if old.is_image != new.is_image:
            self.brush = replace(self.brush, tool=_tool_for(new))
        if old.size != new.size:
            self.brush = replace(self.brush, size=None)
        record()
        self.trace, self.selection = trace, selection
        self.scene_changed.emit()
