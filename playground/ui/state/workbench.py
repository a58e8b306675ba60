"""What a tab keeps besides the scene: its settings and its results."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

if TYPE_CHECKING:
    from playground.ui.state.session import Session


class Workbench(QObject):
    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self.reset()

    def reset(self) -> None:
        """Give every setting and result its first value."""

    def stop(self) -> None:
        """End its long work, and wait for the thread."""

    def set(self, **what: Any) -> None:
        vars(self).update(what)
        self._session.selection_changed.emit()

    def set_aside(self) -> Callable[[], None]:
        """Start afresh for a lesson. What this returns brings the user's own back."""
        self.stop()
        kept = dict(vars(self))
        self.reset()
        return lambda: vars(self).update(kept)
