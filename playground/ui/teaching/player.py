"""Plays a lesson: sets each step's scene, watches its goal and marks its answers."""

from contextlib import suppress
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from playground.files.lessons import Lesson, Step
from playground.nn.base import PlaygroundError
from playground.nn.network import Network
from playground.scene.hiding import is_asking, stop_asking
from playground.scene.numbers import show
from playground.teach.cues import Experiment
from playground.teach.facts import Situation
from playground.teach.lessons import ScriptedStep, Staged, applied, staged
from playground.teach.questions import Question, cell_question
from playground.ui.downloads import fetch_resnet18
from playground.ui.file_dialogs import file_name, preference, settings
from playground.ui.session import Session

Asks = Literal["", "task", "number", "choice"]


def _key(lesson: Lesson[Step]) -> str:
    return f"lessons/{file_name(lesson.title, '')}-{len(lesson.steps)}"


def reached(lesson: Lesson[Step]) -> int:
    """The step to go on from; one past the last if it was finished."""
    return preference(_key(lesson), range(len(lesson.steps) + 1), 0)


class Player(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.lesson: Lesson[Step] | None = None
        self.index = 0
        self.now: Staged | None = None
        self.done = False
        self.feedback: tuple[bool | None, str] = None, ""
        """Right, wrong or neither; and what to say."""
        self.is_altered = False
        """The scene is no longer the one that the step's question is about."""
        self._start = session.trace
        self._settled = session.scene
        self._shows_cues = False
        session.scene_changed.connect(self._watch)
        session.selection_changed.connect(self._watch)

    @property
    def asks(self) -> Asks:
        if not self.now:
            return ""
        step = self.now.step
        if step.choices:
            return "choice"
        return "task" if step.goal else "number" if step.answer or self.now.hides_cell else ""

    @property
    def prompt(self) -> str:
        assert self.now is not None
        return self.now.step.ask or ("Which number belongs in the cell marked “?”" * self.now.hides_cell)

    def start(self, lesson: Lesson[Step], index: int | None = None) -> None:
        if not lesson.steps:
            raise PlaygroundError("This lesson has no steps yet.")
        self.lesson = lesson
        self.go_to(reached(lesson) % len(lesson.steps) if index is None else index)

    def go_to(self, index: int, better: Network | None = None) -> None:
        assert self.lesson is not None
        session, self.now, self.index = self._session, None, index
        session.trainer.stop()
        session.stress.cancel()
        session.trainer.search = session.trainer.weight = None
        try:
            now = staged(self.lesson.steps[index], better)
            session.lend(now.scene, now.selection, now.step.points_at)
        except PlaygroundError as error:  # the other steps may still be sound
            now = Staged(
                ScriptedStep(note=f"This step cannot be shown. {error}"), session.scene, session.selection
            )
            session.lend(now.scene, stop_asking(now.selection, session.trace))
        if now.step.solution and now.step.solution.run == "cues":
            session.stress.set(experiment=Experiment(0))
        self.now, self._start, self._settled = now, session.trace, session.scene
        self.done, self.feedback, self.is_altered, self._shows_cues = not self.asks, (None, ""), False, False
        self._remember(index)
        self._watch()
        self.changed.emit()

    def _remember(self, index: int) -> None:
        if self.lesson and reached(self.lesson) < len(self.lesson.steps):
            settings().setValue(_key(self.lesson), index)

    def move(self, by: int) -> None:
        """Going on from the last step finishes the lesson."""
        if self.lesson and self.index + by >= len(self.lesson.steps):
            self._remember(len(self.lesson.steps))
            self.leave()
        elif self.lesson and self.index + by >= 0:
            self.go_to(self.index + by)

    def click_on(self, by: int) -> None:
        """For a clicker: first the answer, then the next step."""
        if by > 0 and not self.done and not self.feedback[1].endswith("…"):
            self.show_me()
        else:
            self.move(by)

    def use_better_network(self) -> None:
        fetch_resnet18(self._window, partial(self.go_to, self.index))

    def leave(self) -> None:
        self._session.give_back()

    def keep_scene(self) -> None:
        """Leave, with the lesson's scene on top of the user's own. Undo leads back."""
        session = self._session
        scene, selection = session.scene, stop_asking(session.selection, session.trace)
        self.leave()
        session.switch("Keep the lesson's scene", scene, is_work=True, selection=selection)

    def _watch(self) -> None:
        session, now = self._session, self.now
        if now and not session.own:
            self.lesson = self.now = None
            self.changed.emit()
        elif now and not self.done:
            lab = session.stress
            cues = len(lab.experiment.steps)
            situation = Situation(
                session.trace, session.selection, self._start, session.trainer.run, lab.sweep, cues
            )
            if now.is_reached(situation):
                self._finish(True, "Done.")
            elif self._shows_cues and cues and not lab.working_on:
                lab.next_step()
        if self.now and self.is_altered != (self.asks != "task" and session.scene is not self._settled):
            self.is_altered = not self.is_altered
            self.changed.emit()

    def _question(self) -> Question:
        assert self.now is not None
        session, selection = self._session, self.now.selection
        if not self.now.hides_cell:
            return self.now.number_question
        if is_asking(session.selection, session.trace):
            return cell_question(session.trace, session.selection.layer, session.selection.cell)
        return cell_question(self._start, selection.layer, selection.cell)

    def answer(self, text: str) -> None:
        assert self.now is not None
        if self.asks == "choice":
            right, said = text == self.now.step.answer, "Not that."
            diagnosis = self.now.step.slips.get(text, "")
        else:
            question = self._question()
            given = question.read(text)
            right, said, diagnosis = (
                question.is_right(given),
                f"Not {show(given, 7)}.",
                question.diagnosis(given),
            )
        if right:
            self._finish(True, "Right.")
        else:
            self.feedback = False, f"{said} {diagnosis or 'Try again.'}"
            self.changed.emit()

    def show_me(self) -> None:
        if not self.now or self.done:
            return
        session, solution = self._session, self.now.step.solution
        if self.asks != "task":
            answer = self.now.step.answer if self.asks == "choice" else self._question().written
            self._finish(None, f"The answer: {answer.rstrip('.')}.")
        elif solution and solution.run:
            self.go_to(self.index)
            self.feedback, self._shows_cues = (None, "Working…"), solution.run == "cues"
            self.changed.emit()
            session.stress.conditions = ("distance",)
            {
                "step": session.trainer.one_step,
                "train": session.trainer.start,
                "measure": session.stress.measure,
                "cues": session.stress.next_step,
            }[solution.run]()
        else:
            self._finish(None, "Like this.")

    def _finish(self, right: bool | None, said: str) -> None:
        assert self.now is not None
        session, now, self.done = self._session, self.now, True
        place = session.selection.layer, session.selection.cell
        elsewhere = now.hides_cell and (self.is_altered or place != (now.selection.layer, now.selection.cell))
        self.feedback = right, f"{said} {now.step.why * (not elsewhere)}".strip()
        if now.step.solution and not (right and self.asks == "task"):
            with suppress(PlaygroundError):
                session.lend(*applied(now.step.solution, now.scene, now.selection), now.step.points_at)
                self._settled, self.is_altered = session.scene, False
        session.look(stop_asking)
        self.changed.emit()
