"""What painting does, and how that follows the picture."""

from dataclasses import dataclass, replace
from typing import Literal

from playground.scene.edits.picture_edits import paper
from playground.scene.picture import Picture
from playground.scene.view.selection import reads_picture
from playground.ui.state.model import SceneModel

Tool = Literal["paint", "erase", "move"]


@dataclass(frozen=True)
class Brush:
    tool: Tool
    ink: float
    size: int | None = None
    """None follows the zoom, so that a stroke shows on a whole photo and is one cell wide among numbers."""

    @staticmethod
    def suiting(picture: Picture) -> "Brush":
        """A click on a photo is meant to look at it, not to draw on it."""
        return Brush("move" if picture.is_image else "paint", picture.white - paper(picture))

    def following(self, old: Picture, new: Picture, by_hand: bool) -> "Brush":
        """The user's choices stay, unless they cannot suit the new picture."""
        brush = self
        if old.white != new.white or (
            new is not old and not by_hand and self.ink == paper(new) != paper(old)
        ):
            brush = replace(brush, ink=Brush.suiting(new).ink)
        if old.is_image != new.is_image:
            brush = replace(brush, tool=Brush.suiting(new).tool)
        return brush if old.size == new.size else replace(brush, size=None)

    def width_in(self, model: SceneModel) -> int:
        selection, trace = model.selection, model.trace
        zoomed = selection.tab == "explore" and not trace.prepared.steps and reads_picture(selection, trace)
        cells = max(model.scene.picture.size) / (max(selection.zoom, 1) if zoomed else 1)
        return self.size or (1 if cells < 32 else max(2, int(cells / 60)))
