"""Whether memory, widgets and threads stay flat under long use, and time grows only with the work."""

import gc
import threading
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtWidgets import QApplication

from playground import load_network
from playground.ui.shell.app import application
from tests.benchmarks.timing import milliseconds, photo
from tests.user import User, wait_until


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def round_of_use(user, rng):
    session = user.session
    user.press("Ctrl+1")
    session.open(starting)
    for stroke in range(400):
        session.set_brush(ink=stroke % 10)
        user.drag(user.explore.input.view, *(tuple(rng.integers(8, size=2).tolist()) for _ in range(2)))
    user.press(*[f"Ctrl+{n}" for n in "23451"] * 80)
    user.press(*["F5", "V", "Esc", "Ctrl+E", "Esc"] * 5, "Ctrl+3")
    for _ in range(200):
        session.trainer.randomise()
        session.trainer.start(steps=1)
        wait_until(lambda: not session.trainer.running)


application()
someone = User()
starting = someone.session.scene.picture
print(f"at rest: {megabytes():.0f} MB\nEach round is 400 strokes, 400 tab switches and 200 training runs.")
for number in range(1, 7):
    round_of_use(someone, np.random.default_rng(number))
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    threads = threading.active_count()
    objects, widgets = len(someone.window.findChildren(QObject)), len(QApplication.allWidgets())
    print(f"round {number}: {megabytes():.0f} MB, {widgets} widgets, {objects} objects, {threads} threads")

network = load_network("lines")
for picture in (photo(607, 341), photo(1919, 1079)):
    time = np.median(milliseconds(partial(network.run, picture), 20))
    maps = sum(output.nbytes for output in network.run(picture).outputs)
    print(f"lines on {picture.size}: {time:.1f} ms, {maps / 1e6:.1f} MB of maps")
