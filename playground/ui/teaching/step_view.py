"""A lesson's current step: beside the tabs as a column, or under them as a band."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from playground.files.lessons import MOST_CHOICES
from playground.ui.teaching.answer_field import AnswerField
from playground.ui.teaching.player import Player
from playground.ui.theme import font
from playground.ui.widgets.controls import Button, WrappingButton, label, row
from playground.ui.widgets.notice import set_flag

Direction = QBoxLayout.Direction


def _paragraph(flag: str = "plain") -> QLabel:
    made = label("", flag)
    made.setWordWrap(True)
    made.setAlignment(Qt.AlignmentFlag.AlignTop)
    return made


class StepView(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self._shown: object = None
        self.place, self.note, self.prompt = _paragraph("muted"), _paragraph(), _paragraph("strong")
        self.feedback, self.altered = _paragraph(), _paragraph("muted")
        self.altered.setText("You changed the scene, so these words may no longer fit it.")
        self.choices = [
            WrappingButton("Choose this answer", partial(self._choose, n)) for n in range(MOST_CHOICES)
        ]
        self.answer = AnswerField(self._entered)
        self.check = Button("Check", "Mark the answer (Enter)", self._entered)
        self.better = Button(
            "Show it with ResNet-18", "A real network shows this better", player.use_better_network
        )
        self.reset = Button("Reset", "Set this step's scene again", lambda: player.go_to(player.index))
        self.show_me = Button("Show me", "Give the answer, or do the task (Alt+Down)", player.show_me)
        self.back = Button("‹ Back", "The step before (Alt+Left)", partial(player.move, -1), "Previous step")
        self.next = Button("", "The next step (Alt+Right)", partial(player.move, 1), "Next step")
        self._answer_row, self._aids = row(self.answer, self.check, None), row(self.show_me, self.reset, None)
        self._steps = row(self.back, None, self.next)
        self._choice_box = QBoxLayout(Direction.TopToBottom)
        self._choice_box.setSpacing(5)
        for button in self.choices:
            self._choice_box.addWidget(button)
        telling, asking, going = QVBoxLayout(), QVBoxLayout(), QVBoxLayout()
        for widget in (self.place, self.note, self.better):
            telling.addWidget(widget)
        asking.addWidget(self.prompt)
        asking.addLayout(self._choice_box)
        for part in (self._answer_row, self.feedback, self.altered):
            asking.addWidget(part)
        going.addWidget(self._aids)
        going.addWidget(self._steps)
        self._box = QHBoxLayout(self)
        self._box.setContentsMargins(0, 0, 0, 0)
        for column in (telling, asking, going):
            column.setSpacing(10)
            self._box.addLayout(column)
        telling.addStretch()
        asking.addStretch()
        player.changed.connect(self.refresh)
        self._presents = False

    def lay_out(self, as_band: bool, text_size: int = 15, presents: bool = False) -> None:
        """A presentation leaves out the buttons that a clicker stands in for."""
        self._presents = presents
        self._box.setDirection(Direction.LeftToRight if as_band else Direction.TopToBottom)
        self._choice_box.setDirection(self._box.direction())
        self._box.setSpacing(24 if as_band else 8)
        for index, stretch in enumerate((1, 1, 0) if as_band else (0, 1, 0)):
            self._box.setStretch(index, stretch)
        for words in (self.note, self.prompt, self.feedback, *(button.words for button in self.choices)):
            words.setFont(font(text_size, bold=words is self.prompt))
        self.refresh()

    def _choose(self, number: int) -> None:
        self._player.answer(self.choices[number].accessibleName())

    def _entered(self) -> None:
        self._player.answer(self.answer.text())

    def refresh(self) -> None:
        player, now, lesson = self._player, self._player.now, self._player.lesson
        if not now or not lesson:
            return
        is_open, step = not player.done, now.step
        had_keyboard = self.isAncestorOf(self.window().focusWidget() or self.window())
        self.place.setText(f"{lesson.title}: step {player.index + 1} of {len(lesson.steps)}")
        self.next.setText("Skip ›" if is_open else "Next ›")
        if player.index == len(lesson.steps) - 1:
            self.next.setText("Finish")
        set_flag(self.next, "primary", player.done)
        if had_keyboard and player.done:
            self.next.setFocus()  # before what had it is hidden, so that Enter goes on
        for words, text in ((self.note, step.note), (self.prompt, player.prompt)):
            words.setText(text)
            words.setVisible(bool(text))
        for number, button in enumerate(self.choices):
            button.setVisible(number < len(step.choices) and is_open)
            button.show_words("".join(step.choices[number : number + 1]))
        self._answer_row.setVisible(player.asks == "number" and is_open)
        right, said = player.feedback
        self.feedback.setText({True: "✓ ", False: "✗ ", None: ""}[right] + said)
        self.feedback.setVisible(bool(said))
        set_flag(self.feedback, "refused", right is False)
        self.altered.setVisible(player.is_altered and bool(player.asks) and not now.hides_cell)
        self.better.setVisible(bool(step.better_with) and now.scene.network.name != step.better_with)
        self.show_me.setEnabled(is_open)
        self.back.setEnabled(player.index > 0)
        for buttons in (self._aids, self._steps):
            buttons.setVisible(not self._presents)
        if now is not self._shown:
            self._shown = now
            self.answer.clear()
            self._take_keyboard()
        elif right is False:
            self.answer.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        self._take_keyboard()

    def _take_keyboard(self) -> None:
        """Where the step is answered: here for a question, and in the tab for a task."""
        if self._presents or not self.isVisible():
            return
        if self._player.asks == "number":
            self.answer.setFocus()
        elif self._player.asks == "choice":
            self.prompt.setFocus()  # so that Tab leads to the first choice, and none looks chosen
        elif self._player.asks == "task":
            self.window().setFocus()
