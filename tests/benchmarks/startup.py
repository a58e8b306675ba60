"""From starting the process to the end of the first paint, beside an empty window with pyqtgraph imported."""

import subprocess
import sys

import numpy as np

from tests.benchmarks.timing import milliseconds

EXIT_AFTER_PAINT = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda self, event: QTimer.singleShot(0, lambda: os._exit(0))
"""
OURS = "from playground.cli import main; main([])"
EMPTY = """
import pyqtgraph
class Window(QMainWindow): pass
app = QApplication([]); window = Window(); window.resize(1366, 768); window.show(); app.exec()
"""


def start(code):
    command = [sys.executable, "-c", EXIT_AFTER_PAINT + code]
    return milliseconds(lambda: subprocess.run(command, check=True), 1)[0]


ours, empty = np.median([(start(OURS), start(EMPTY)) for _ in range(11)], axis=0)
print(
    f"start to first frame {ours:.0f} ms; empty window {empty:.0f} ms; ratio {ours / empty:.2f} (target 1.5)"
)
