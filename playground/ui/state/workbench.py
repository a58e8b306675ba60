"""What a tab keeps besides the scene: its settings and its results."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from playground.ui.state.model import SceneModel


class Workbench(QObject):
    def __init__(self, model: SceneModel) -> None:
        super().__init__(model)
        self._model = model
        self.reset()

    def reset(self) -> None:
        """Give every setting and result its first value."""

    def stop(self) -> None:
        """End its long work, and wait for the thread."""

    def set(self, **what: Any) -> None:
        vars(self).update(what)
        self._model.selection_changed.emit()

    def set_aside(self) -> Callable[[], None]:
        """Start afresh for a lesson. What this returns brings the user's own back."""
        self.stop()
        kept = dict(vars(self))
        self.reset()
        return lambda: vars(self).update(kept)
