"""The network's answer."""

from PySide6.QtCore import QSize

from playground.nn.pool import GlobalPool
from playground.scene.selection import select
from playground.scene.stages import stages
from playground.ui.session import Session
from playground.ui.widgets.bars import MOST_BARS, Bars
from playground.ui.widgets.captions import Caption
from playground.ui.widgets.panel import Card


class SoftmaxCard(Card):
    title = "Softmax"
    figure_size = QSize(340, 380)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.bars = Bars(self._choose)
        self.caption = Caption(lines=4)
        self.stack(self.heading, self.bars, self.caption)

    @classmethod
    def applies_to(cls, session: Session) -> bool:
        return session.trace.probabilities.size > 0

    def _choose(self, index: int) -> None:
        self.session.look(select, len(self.session.trace.outputs) - 1, (index,))

    def refresh(self) -> None:
        selection, trace = self.session.selection, self.session.trace
        network = trace.network
        chosen = selection.cell[0] if selection.layer == len(network.layers) - 1 else None
        self.bars.show_bars(network.classes, trace.probabilities, chosen)
        many = f"top 5 of {len(network.classes)}" * (len(network.classes) > MOST_BARS)
        self.heading.show_text(self.title, "untrained" if network.untrained else many)
        self.caption.show_text(self._route() + " Click a bar to see its sum." * (not self.figure))

    def _route(self) -> str:
        """The layers between the cards on screen and the bars, so that none is hidden."""
        trace, stage = self.session.trace, self.session.stage
        if trace.network.untrained:
            return "The weights are random, so these mean nothing yet."
        rest = range((stage.before_pool if stage.pool is None else stage.pool) + 1, len(trace.outputs) - 1)
        if stage != stages(trace.network)[-1] or len(rest) > 3:
            return f"After {len(rest)} more layers."
        if any(isinstance(trace.network.layers[i], GlobalPool) and not trace.outputs[i].any() for i in rest):
            return "No filter's map is above 0, so there is no evidence."
        return f"After {' › '.join(trace.network.layers[i].title.lower() for i in rest)}."
