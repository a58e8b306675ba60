"""Curves, drawn by pyqtgraph."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QRegion
from PySide6.QtWidgets import QVBoxLayout

from playground.ui.drawing.theme import font, qcolour, theme
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.controls import fill_layout

Points = tuple[Sequence[float], Sequence[float]]


class Chart(Canvas):
    def __init__(self, name: str, styles: dict[str, tuple[str, bool]]) -> None:
        """`styles` gives each curve's theme colour, and whether it is dashed."""
        import pyqtgraph  # a fifth of a second, so only once a chart is wanted

        super().__init__(name)
        self._styles = styles
        self.view = pyqtgraph.PlotWidget(enableMenu=False)
        self.view.setAntialiasing(True)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.view.setMinimumSize(80, 60)
        self._plot = self.view.getPlotItem()
        self._plot.hideButtons()
        # pyqtgraph builds this menu with no parent, so a worker thread's garbage collection could free it.
        self._plot.ctrlMenu.setParent(self, Qt.WindowType.Popup)
        self._plot.getAxis("left").setWidth(34)
        self._plot.layout.setContentsMargins(1, 8, 1, 1)  # a tick at the very top has half its label above it
        self.curves = {name: pyqtgraph.PlotCurveItem(antialias=True) for name in styles}
        self.marker = pyqtgraph.InfiniteLine()
        for item in (*self.curves.values(), self.marker):
            self._plot.addItem(item)
        self._theme: object = None
        fill_layout(QVBoxLayout(self), self.view)

    def show_curves(
        self, curves: dict[str, Points], right: float, top: float, marker: float | None = None
    ) -> None:
        self._take_theme()
        for name, curve in self.curves.items():
            curve.setData(*map(list, curves.get(name, ((), ()))))
        self._plot.setRange(xRange=(0, right), yRange=(0, top), padding=0.03)
        self.marker.setVisible(marker is not None)
        self.marker.setPos(marker or 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._theme:
            self._take_theme()

    def _take_theme(self) -> None:
        if self._theme is theme():
            return
        self._theme = colours = theme()
        self.view.setBackground(colours.card)
        for side in ("left", "bottom"):
            axis = self._plot.getAxis(side)
            axis.setPen(colours.outline)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=font(11), maxTickLevel=0, maxTextLevel=0)
            axis.setTickDensity(1.6)
        self.marker.setPen(colours.muted)
        for name, (colour, dashed) in self._styles.items():
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            pen = QPen(qcolour(getattr(colours, colour)), 2, style)
            pen.setCosmetic(True)
            self.curves[name].setPen(pen)

    def draw(self, painter: QPainter) -> None:
        self._take_theme()
        # pyqtgraph's lines are in data units with cosmetic pens, which SVG readers get wrong.
        lines = [item for item in (*self.curves.values(), self.marker) if item.isVisible()]
        for item in lines:
            item.hide()
        self.view.scene().prepareForPaint()
        self.view.scene().render(painter, self.box, QRectF(self.view.rect()))
        for item in lines:
            item.show()
        place = self._plot.getViewBox().mapViewToScene
        for curve in self.curves.values():
            pen = QPen(curve.opts["pen"])
            pen.setCosmetic(False)
            painter.setPen(pen)
            painter.drawPolyline([place(QPointF(x, y)) for x, y in zip(*curve.getData(), strict=True)])
        if self.marker in lines:
            painter.setPen(qcolour(theme().muted))
            painter.drawLine(*(place(QPointF(self.marker.value(), y)) for y in self._plot.viewRange()[1]))

    def draw_on_screen(self, painter: QPainter, stale: QRegion) -> None:
        self._take_theme()  # the view paints itself
