"""The cards of the Network tab."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHBoxLayout

from playground.scene.selection import select_layer
from playground.ui.network.details import DetailCard, detail_shown
from playground.ui.network.overview_card import OverviewCard
from playground.ui.session import Session
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.panel import Tab
from playground.ui.widgets.picture_card import PictureCard
from playground.ui.widgets.softmax_card import SoftmaxCard


class NetworkTab(Tab):
    title = "Network"
    figure_size = QSize(1366, 700)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.picture = PictureCard(session, figure)
        self.layers = OverviewCard(session, figure)
        self.softmax = SoftmaxCard(session, figure, brief=True)
        self.details = DetailCard(session, figure)
        cards = QHBoxLayout()
        cards.setSpacing(10)
        for card, width in ((self.picture, 206), (self.layers, 966), (self.softmax, 150)):
            cards.addWidget(card, width)
        self.page.addLayout(cards, 485)
        self.page.addWidget(self.details)

    @property
    def picture_view(self) -> Canvas:
        return self.picture.view

    def refresh(self) -> None:
        table = detail_shown(self.session) == "table"
        if self.is_new(table, self.softmax.applies_to(self.session)):
            self.softmax.setVisible(self.softmax.applies_to(self.session))
            self.page.setStretch(1, 480 if table else 180)

    def zoom(self, factor: float) -> None:
        self.layers.overview.zoom_by(factor)

    def toggle_zoom(self) -> None:
        self.layers.toggle_fit()

    def next_layer(self, direction: int) -> None:
        self.session.look(
            select_layer, (self.session.selection.layer + direction) % len(self.session.trace.outputs)
        )
