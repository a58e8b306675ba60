"""The cards of the Explore tab, in the order that the numbers flow."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHBoxLayout

from playground.scene import selection, viewport
from playground.ui.drawing.text import draw_text
from playground.ui.explore.input_card import InputCard
from playground.ui.explore.kernel_card import KernelCard
from playground.ui.explore.map_cards import FeatureMapCard, PoolCard, ReluCard
from playground.ui.explore.strip import ArithmeticStrip
from playground.ui.session import Session
from playground.ui.theme import theme
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.panel import Card, Tab
from playground.ui.widgets.softmax_card import SoftmaxCard

_GAP = 13
_GRID_WIDTHS = (326, 176, 226, 226, 152, 170)
_PHOTO_WIDTHS = (316, 160, 316, 190, 146, 150)  # before and after, at the same size


class ExploreTab(Tab):
    title = "Explore"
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
        self.chain: list[Card] = [
            self.input,
            self.kernel,
            self.feature_map,
            self.relu,
            self.pool,
            self.softmax,
        ]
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
        self.session.look(viewport.zoom, factor)

    def toggle_zoom(self) -> None:
        self.input.toggle_zoom()

    def next_layer(self, direction: int) -> None:
        self.session.look(selection.next_layer, direction)

    def step(self, by: int) -> None:
        self.strip.step(by)

    def play(self) -> None:
        self.strip.toggle_play()

    def refresh(self) -> None:
        whole_photo = max(self.session.trace.input(self.session.selection.conv).shape[1:]) > 64
        if self.is_new(whole_photo):
            for index, width in enumerate(_PHOTO_WIDTHS if whole_photo else _GRID_WIDTHS):
                self._cards.setStretch(index, width)
            self.update()
        for card in self.chain:
            if card.isHidden() == card.applies_to(self.session):
                card.setVisible(card.applies_to(self.session))
                self.update()

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        for card in self.chain[1:]:
            if not card.isHidden():
                draw_text(
                    painter,
                    QRectF(card.x() - _GAP, card.y(), _GAP, card.height()),
                    "›",
                    18,
                    theme().muted,
                    "centre",
                )
