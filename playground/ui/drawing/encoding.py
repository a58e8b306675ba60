"""Qt's writers for PNG and PDF."""

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPdfWriter

from playground.errors import PlaygroundError

POINTS_AN_INCH = 96


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    writer.setCompression(20)
    if not writer.write(image):
        raise PlaygroundError(f"The PNG could not be made: {writer.errorString()}.")
    return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, page: QPageSize, title: str) -> QPdfWriter:
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("Convolution Playground")
    writer.setResolution(POINTS_AN_INCH)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    return writer
