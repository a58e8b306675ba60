"""A panel as a figure: its content without its buttons, the same on every screen."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import shiboken6
from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QPoint, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter
from PySide6.QtWidgets import QWidget

from playground.errors import PlaygroundError
from playground.files.access import PathLike, as_path, writing
from playground.files.migrations import as_id
from playground.files.resources import resource
from playground.ui.cards.panel import Panel
from playground.ui.drawing.encoding import POINTS_AN_INCH, pdf_writer, png_bytes
from playground.ui.drawing.grid import VectorPainter
from playground.ui.drawing.theme import DARK, LIGHT, Theme, drawing_in, font, theme
from playground.ui.settings import preference, settings
from playground.ui.state.session import Session
from playground.ui.tabs.explore.tab import CloseUp
from playground.ui.tabs.views import tab_class
from playground.ui.widgets.canvas import Canvas

SCALES = (1, 2, 3, 4)
BACKGROUNDS = {
    "light": LIGHT,
    "dark": DARK,
    "clear": replace(LIGHT, clear=True),
    "clear-for-dark-slides": replace(DARK, clear=True),
}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def last_used(setting: str, ids: Collection[str], at_first: str) -> str:
    stored = as_id(str(settings().value(setting)))
    return stored if stored in ids else at_first


def usual_background() -> str:
    return last_used("background", BACKGROUNDS, "dark" if theme() is DARK else "light")


def usual_scale() -> int:
    return preference("scale", SCALES, 2)


@dataclass(frozen=True)
class Figure:
    kind: type[Panel]
    session: Session
    theme: Theme = LIGHT
    scale: float = 2
    """Pixels a point, where there are pixels."""

    @contextmanager
    def laid_out(self) -> Iterator[Panel]:
        """A fresh panel at its figure size, so that the window's size and pointer leave no trace."""
        if not self.kind.applies_to(self.session):
            raise PlaygroundError(f"This stage of the network has no {self.kind.title} to export.")
        panel = self.kind(self.session.snapshot(), figure=True)
        try:
            panel.session.setParent(panel)  # so that it goes now, not in some thread's garbage collection
            panel.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            panel.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            panel.setFixedSize(self.kind.figure_size)
            panel.show()
            for _ in range(3):  # each pass settles one level of nested layouts
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            yield panel
        finally:
            shiboken6.delete(panel)

    def _paint(self, painter: QPainter, panel: Panel) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        with drawing_in(self.theme):
            for part in (panel, *panel.findChildren(QWidget)):
                if isinstance(part, Panel | Canvas) and part.isVisible():
                    painter.save()
                    painter.translate(part.mapTo(panel, QPoint()))
                    part.draw(painter)
                    painter.restore()

    def image_of(self, panel: Panel) -> QImage:
        image = QImage(panel.size() * self.scale, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.scale(self.scale, self.scale)
            self._paint(painter, panel)
        dots = round(POINTS_AN_INCH / 0.0254 * self.scale)  # so that slides size it alike at any scale
        image.setDotsPerMeterX(dots)
        image.setDotsPerMeterY(dots)
        return image

    def image(self) -> QImage:
        with self.laid_out() as panel:
            return self.image_of(panel)

    def png(self) -> bytes:
        return png_bytes(self.image())

    def svg(self) -> bytes:
        from PySide6.QtSvg import QSvgGenerator

        buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # which can clip
        generator.setOutputDevice(buffer)
        generator.setResolution(POINTS_AN_INCH)
        generator.setTitle(self.kind.title)
        generator.setDescription("Made with Convolution Playground")
        with self.laid_out() as panel:
            generator.setSize(panel.size())
            generator.setViewBox(panel.rect())
            with VectorPainter(generator) as painter:
                self._paint(painter, panel)
        return _with_fonts(_NOT_IN_XML.sub("", bytes(buffer.data().data()).decode())).encode()

    def pdf(self) -> bytes:
        inches = QSizeF(self.kind.figure_size) / POINTS_AN_INCH
        page = QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        writer = pdf_writer(buffer := QBuffer(), page, self.kind.title)
        with self.laid_out() as panel, VectorPainter(writer) as painter:
            self._paint(painter, panel)
        return bytes(buffer.data().data())

    def save(self, path: PathLike) -> None:
        """In the format that its name ends in."""
        make = {".svg": self.svg, ".pdf": self.pdf}.get(as_path(path).suffix.lower(), self.png)
        with writing(path) as file:
            file.write(make())


def panel_kinds(session: Session) -> list[type[Panel]]:
    """What the current tab offers to export or to present: itself, and each card on show."""
    tab = tab_class(session.selection.tab)
    with Figure(tab, session).laid_out() as whole:
        kinds = [tab, *map(type, whole.cards())]
    return [CloseUp, *kinds] if session.selection.tab == "explore" else kinds


def _with_fonts(svg: str) -> str:
    """Browsers use the embedded font. Programs that ignore it get one of about the same width."""
    family = font(13).family()
    faces = ""
    for name, weight in (("Regular", 400), ("SemiBold", 600)):
        data = b64encode(resource("fonts", f"Inter-{name}.otf").read_bytes()).decode()
        faces += f'@font-face{{font-family:"{family}";font-weight:{weight};'
        faces += f"src:url(data:font/otf;base64,{data})}}"
    svg = svg.replace(f'font-family="{family}"', f'font-family="{family}, Arial, Helvetica, sans-serif"')
    return svg.replace("<defs>", f"<defs><style>{faces}</style>", 1)
