"""Where a prediction is typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from playground.ui.widgets.notice import attempt, dismiss_notice
from playground.ui.widgets.number_field import is_shortcut

_EXPORT = QKeyCombination(Qt.KeyboardModifier.ControlModifier, Qt.Key.Key_E)


class AnswerField(QLineEdit):
    """Unlike a NumberField, it starts empty, and only Enter or Check hands it in."""

    def __init__(self, on_enter: Callable[[], object], width: int = 110) -> None:
        super().__init__(placeholderText="Your answer", maxLength=40)
        self.setAccessibleName("Your answer")
        self.setToolTip("Type a number and press Enter")
        self.setTextMargins(5, 0, 0, 0)
        self.setAcceptDrops(False)
        self.setFixedWidth(width)
        self._on_enter = on_enter
        self.returnPressed.connect(self._entered)
        self.textEdited.connect(self._edited)

    def _entered(self) -> None:
        attempt(self, self._on_enter)

    def _edited(self) -> None:
        dismiss_notice(self)

    def event(self, event: QEvent) -> bool:
        if is_shortcut(event) and event.keyCombination() == _EXPORT:
            event.ignore()  # Ctrl+E exports, though some desktops take it for the end of the line
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.text().isprintable() and event.text():
            event.accept()  # even once it is marked and read-only, or the number would land in the picture

    def start(self) -> None:
        self.clear()
        self.setFocus()
