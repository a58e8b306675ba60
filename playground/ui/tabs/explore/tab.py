"""The cards of the Explore tab, in the order that the numbers flow."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout

from playground.scene.view import selection, viewport
from playground.ui.cards.panel import Card, Tab
from playground.ui.cards.softmax_card import SoftmaxCard
from playground.ui.drawing.text import draw_label
from playground.ui.state.session import Session
from playground.ui.tabs.explore.input_card import InputCard
from playground.ui.tabs.explore.kernel_card import KernelCard
from playground.ui.tabs.explore.map_cards import FeatureMapCard, PoolCard, ReluCard
from playground.ui.tabs.explore.strip import ArithmeticStrip
from playground.ui.widgets.canvas import Canvas

_CHAIN: tuple[type[Card], ...] = InputCard, KernelCard, FeatureMapCard, ReluCard, PoolCard, SoftmaxCard
_GAP = 13
_GRID_WIDTHS = (326, 176, 226, 226, 152, 170)
_NARROW_WIDTHS = (300, 140, 240, 190, 120, 135)  # the feature map has the longest numbers
_PHOTO_WIDTHS = (316, 160, 316, 190, 146, 150)  # before and after, at the same size


class ExploreTab(Tab):
    id = "explore"
    figure_size = QSize(1366, 640)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.input = InputCard(session, figure)
        self.kernel = KernelCard(session, figure)
        self.feature_map = FeatureMapCard(session, figure)
        self.relu = ReluCard(session, figure)
        self.pool = PoolCard(session, figure)
        self.softmax = SoftmaxCard(session, figure)
        self.strip = ArithmeticStrip(session, figure)
        self.chain = self.input, self.kernel, self.feature_map, self.relu, self.pool, self.softmax
        self._cards = cards = QHBoxLayout()
        cards.setSpacing(_GAP)
        for card in self.chain:
            cards.addWidget(card)
        self.page.addLayout(cards, 450)
        self.page.addWidget(self.strip, 208)

    @property
    def picture_view(self) -> Canvas:
        return self.input.view if self.input.source.isHidden() else self.input.source

    def zoom(self, factor: float) -> None:
        self.session.navigate(viewport.zoom, factor)

    def toggle_zoom(self) -> None:
        self.input.toggle_zoom()

    def next_layer(self, direction: int) -> None:
        self.session.navigate(selection.next_layer, direction)

    def step(self, by: int) -> None:
        self.strip.step(by)

    def play(self) -> None:
        self.strip.toggle_play()

    def refresh(self) -> None:
        wanted = zip(self._widths(), self.chain, strict=True)
        widths = [width if card.applies_to(self.session) else 0 for width, card in wanted]
        if self.is_new(widths):
            for index, card in enumerate(self.chain):
                self._cards.setStretch(index, widths[index])
                card.setVisible(widths[index] > 0)
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _widths(self) -> tuple[int, ...]:
        """Each card's part of the row. 0 leaves it out."""
        whole_photo = max(self.session.trace.input(self.session.selection.conv).shape[1:]) > 64
        return _PHOTO_WIDTHS if whole_photo else _NARROW_WIDTHS if self.width() < 1250 else _GRID_WIDTHS

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        for card in [card for card in self.chain if not card.isHidden()][1:]:
            gap = QRectF(card.x() - _GAP, card.y(), _GAP, card.height())
            draw_label(painter, gap, "›", 18)


class CloseUp(ExploreTab):
    """Only the cards around the selected cell, so that their numbers are large."""

    id = "close-up"
    figure_size = QSize(1024, 640)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.strip.arithmetic.onward = False
        self.page.setStretch(1, 225)
        for card in (self.feature_map, self.relu, self.pool):
            card.caption.setFixedHeight(18)

    @classmethod
    def shows(cls, session: Session, card: str) -> bool:
        """Whether the card with this id is among them."""
        widths = zip(_CHAIN, _close_widths(session), strict=True)
        return all(width for each, width in widths if each.id == card)

    def _widths(self) -> tuple[int, ...]:
        return _close_widths(self.session)


def _close_widths(session: Session) -> tuple[int, ...]:
    layer, stage = session.selection.layer, session.stage
    if layer == stage.conv:
        return 400, 240, 340, 0, 0, 0
    return (0, 0, 350, 350, 280, 0) if layer in stage else (400, 0, 0, 0, 280, 300)
