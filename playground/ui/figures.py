"""A panel as a figure: its content without its buttons, the same pixels on every screen."""

from collections.abc import Iterator
from contextlib import contextmanager

import shiboken6
from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QWidget

from playground.files.access import PathLike, writing
from playground.nn.base import PlaygroundError
from playground.ui.session import Session
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.panel import Panel

SCALES = (1, 2, 3, 4)


@contextmanager
def laid_out(kind: type[Panel], session: Session) -> Iterator[Panel]:
    """A fresh panel at its figure size, so that the window's size and pointer leave no trace."""
    if not kind.applies_to(session):
        raise PlaygroundError(f"This stage of the network has no {kind.title} to export.")
    panel = kind(session.snapshot(), figure=True)
    try:
        panel.session.setParent(panel)  # so that it goes now, not in some thread's garbage collection
        panel.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        panel.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        panel.setFixedSize(kind.figure_size)
        panel.show()
        for _ in range(3):  # each pass settles one level of nested layouts
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        yield panel
    finally:
        shiboken6.delete(panel)


def paint_figure(painter: QPainter, panel: Panel) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for part in (panel, *panel.findChildren(QWidget)):
        if isinstance(part, Panel | Canvas) and part.isVisible():
            painter.save()
            painter.translate(part.mapTo(panel, QPoint()))
            part.draw(painter)
            painter.restore()


def figure_image(kind: type[Panel], session: Session, scale: float) -> QImage:
    with laid_out(kind, session) as panel:
        image = QImage(panel.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            paint_figure(painter, panel)
    image.setDotsPerMeterX(
        round(3780 * scale)
    )  # 96 to the inch at 1×, so that slides size it alike at any scale
    image.setDotsPerMeterY(round(3780 * scale))
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    writer.setCompression(20)
    if not writer.write(image):
        raise PlaygroundError(f"The PNG could not be made: {writer.errorString()}.")
    return bytes(buffer.data().data())


def save_figure(kind: type[Panel], session: Session, scale: float, path: PathLike) -> None:
    data = png_bytes(figure_image(kind, session, scale))
    with writing(path) as file:
        file.write(data)
