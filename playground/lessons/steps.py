"""The built-in lessons, and what any lesson's step shows and accepts."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import inf
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import structs

from playground.errors import PlaygroundError
from playground.files.examples import load_example
from playground.files.lessons import MOST_CHOICES, Lesson, Step, unpacked
from playground.files.networks import load_network
from playground.files.opening import picture_for
from playground.files.resources import resource
from playground.lessons.facts import Situation, fact, filled
from playground.lessons.questions import Question, read_answer
from playground.nn.network import Network, Trace
from playground.scene.edits import filter_edits, layer_edits, picture_edits
from playground.scene.picture import Picture
from playground.scene.scene import Scene
from playground.scene.view import viewport
from playground.scene.view.selection import Selection, first_look, select, select_layer
from playground.training.first_weights import starter


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A recipe for a scene. As a step's solution, it is applied on top of the step's own."""

    network: str = "lines"
    """A built-in name; with `untrained`, a new small network for its classes."""
    untrained: bool = False
    picture: str = ""
    numbers: list[list[float]] = []
    paint: list[tuple[int, int]] = []
    nudge: int = 0
    kernel: list[list[float]] = []
    bias: float | None = None
    padding: int | None = None
    stride: int | None = None
    filters: tuple[int, int] | None = None
    """A layer, and how many it is to have."""
    select: list[int] = []
    """A layer and a cell of it; or only a layer, for its strongest cell."""
    zoom: bool = False
    view: dict[str, Any] = {}
    """Fields of the selection."""
    speed: float = 0
    """Of the car that must stop, in km/h."""
    run: Literal["", "step", "train", "measure", "cues"] = ""
    """Long work, for the window to start."""


class Goal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    fact: str
    least: float = -inf
    most: float = inf


class ScriptedStep(Step, frozen=True, forbid_unknown_fields=True):
    """A built-in step. Its scene is a recipe, and its texts hold {facts}."""

    setup: Setup = Setup()
    slips: dict[str, str] = msgspec.field(default_factory=dict)
    """Wrong answers, and what to say to each."""
    goal: Goal | None = None
    solution: Setup | None = None
    """What Show me does for a task; for a question, what is shown once it is answered."""
    better_with: str = ""
    fills_screen: bool = False
    """Present shows only the card that it points at."""
    within: float | None = None
    """How far off a number may be."""


@cache
def built_in_lessons() -> tuple[Lesson[ScriptedStep], ...]:
    files = sorted(resource("lessons").glob("*.toml"))
    return tuple(msgspec.toml.decode(file.read_bytes(), type=Lesson[ScriptedStep]) for file in files)


def lesson_after(lesson: Lesson[Step]) -> Lesson[Step] | None:
    return next((after for before, after in pairwise(built_in_lessons()) if before is lesson), None)


def applied(setup: Setup, scene: Scene, selection: Selection | None = None) -> tuple[Scene, Selection, Trace]:
    picture = load_example(setup.picture) if setup.picture else scene.picture
    if setup.numbers:
        picture = Picture(np.array(setup.numbers, np.float32))
    if setup.paint:
        picture = picture_edits.paint(picture, setup.paint, picture.white)
    if setup.nudge:
        picture = picture_edits.nudge(picture, 0, setup.nudge)
    scene = scene.with_picture(picture)
    if setup.kernel:
        scene = filter_edits.set_kernel(scene, 0, (0,), np.array([setup.kernel], np.float32))
    if setup.bias is not None:
        scene = filter_edits.set_bias(scene, 0, 0, setup.bias)
    if setup.padding is not None:
        scene = layer_edits.configure(scene, 0, padding=4 * (setup.padding,))
    if setup.stride:
        scene = layer_edits.configure(scene, 0, stride=2 * (setup.stride,))
    if setup.filters:
        scene = filter_edits.set_outputs(scene, *setup.filters, np.random.default_rng(0))
    trace = scene.network.run(scene.picture)
    selection = selection or first_look(Selection(), trace)
    if setup.select:
        layer, *cell = setup.select
        selection = (
            select(selection, trace, layer, tuple(cell)) if cell else select_layer(selection, trace, layer)
        )
    if setup.zoom:
        selection = viewport.zoom(viewport.zoom_to_numbers(selection, trace), trace, 1.5)
    return scene, msgspec.convert(vars(selection) | setup.view, Selection), trace


@dataclass(frozen=True, eq=False)
class Staged:
    """A step with its scene built and its facts filled in."""

    step: ScriptedStep
    scene: Scene
    selection: Selection

    @property
    def hides_cell(self) -> bool:
        asking = self.selection.quiz == "asking" and self.selection.tab == "explore"
        return asking and not self.step.answer

    @property
    def number_question(self) -> Question:
        slips = tuple((read_answer(wrong), why) for wrong, why in self.step.slips.items())
        return Question(self.step.ask, read_answer(self.step.answer), slips, within=self.step.within)

    def is_reached(self, now: Situation) -> bool:
        if goal := self.step.goal:
            # The learner may have taken away the layer or the class that the goal is about.
            with suppress(LookupError, ValueError, PlaygroundError):
                return goal.least <= float(fact(goal.fact, now)) <= goal.most
        return False


def staged(step: Step, better: Network | None = None) -> Staged:
    """A teacher's texts are left exactly as they were written."""
    if not isinstance(step, ScriptedStep):
        return Staged(ScriptedStep(**structs.asdict(step)), *unpacked(step))
    network = better or load_network(step.setup.network)
    scene = Scene(picture_for(network), network)
    if step.setup.untrained:
        scene = scene.with_network(starter(network.classes, True, np.random.default_rng(0)))
    scene, selection, trace = applied(step.setup, scene)
    now = Situation(trace, selection, trace)
    texts = {name: filled(getattr(step, name), now) for name in ("note", "ask", "answer", "why")}
    for name in ("note", "ask", "why"):  # so that no quantity breaks across lines
        texts[name] = re.sub(r"(?<=\d) (?=×|k?m\b)|(?<=×) ", "\xa0", texts[name])
    choices = tuple(filled(choice, now) for choice in step.choices)
    slips = {filled(wrong, now): filled(why, now) for wrong, why in step.slips.items()}
    return Staged(structs.replace(step, choices=choices, slips=slips, **texts), scene, selection)


def check_lesson(lesson: Lesson[Step]) -> None:
    """Refuse a question that nobody could get right."""
    for number, step in enumerate(lesson.steps, 1):
        if isinstance(step, ScriptedStep):  # those are held by tests
            continue
        problem = ""
        if (
            (step.ask or step.choices)
            and not step.answer
            and not Staged(ScriptedStep(), *unpacked(step)).hides_cell
        ):
            problem = "has a question but no answer"
        elif len(step.choices) > MOST_CHOICES:
            problem = f"has more than {MOST_CHOICES} choices"
        elif step.choices and step.answer not in step.choices:
            problem = "has an answer that is not among its choices"
        elif step.answer and not step.choices:
            try:
                read_answer(step.answer)
            except PlaygroundError:
                problem = "needs a number for its answer, or some wrong choices"
        if problem:
            raise PlaygroundError(f"Step {number} {problem}. Mend it in Teach › Make a lesson.")
