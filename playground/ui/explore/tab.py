"""The cards of the Explore tab, in the order that the numbers flow."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from playground.ui.drawing.text import draw_text
from playground.ui.explore.input_card import InputCard
from playground.ui.explore.kernel_card import KernelCard
from playground.ui.explore.map_cards import FeatureMapCard, PoolCard, ReluCard
from playground.ui.explore.softmax_card import SoftmaxCard
from playground.ui.explore.strip import ArithmeticStrip
from playground.ui.session import Session
from playground.ui.theme import qcolour, theme
from playground.ui.widgets.panel import Card, Panel

_GAP = 13
_GRID_WIDTHS = (326, 176, 226, 226, 152, 170)
_PHOTO_WIDTHS = (316, 160, 316, 190, 146, 150)  # before and after, at the same size


class ExploreTab(Panel):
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
        page = QVBoxLayout(self)
        page.setContentsMargins(12, 12, 12, 12)
        page.setSpacing(12)
        page.addLayout(cards, 450)
        page.addWidget(self.strip, 208)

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
        painter.fillRect(self.rect(), qcolour(theme().page))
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
