"""Starting Qt, with a window or without a display."""

import gc
import signal
import sys
from dataclasses import replace
from pkgutil import resolve_name

from PySide6.QtCore import QSize, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from playground.files.access import PathLike
from playground.files.opening import OpenedScene
from playground.ui.appearance import update_theme
from playground.ui.errors import ErrorReporter, explain_failed_start
from playground.ui.figures import save_figure
from playground.ui.file_dialogs import remember
from playground.ui.session import Session
from playground.ui.theme import DARK, LIGHT, apply_theme
from playground.ui.widgets.notice import say
from playground.ui.window import TABS, MainWindow

VIEWS = {
    "explore": TABS["explore"],
    "network": TABS["network"],
    "input": "playground.ui.explore.input_card:InputCard",
    "kernel": "playground.ui.explore.kernel_card:KernelCard",
    "feature-map": "playground.ui.explore.map_cards:FeatureMapCard",
    "relu": "playground.ui.explore.map_cards:ReluCard",
    "pool": "playground.ui.explore.map_cards:PoolCard",
    "softmax": "playground.ui.widgets.softmax_card:SoftmaxCard",
    "arithmetic": "playground.ui.explore.strip:ArithmeticStrip",
    "layers": "playground.ui.network.overview_card:OverviewCard",
    "table": "playground.ui.network.details:DetailCard",
}
_FIRST_SIZE = QSize(1366, 768)


def application(*arguments: str) -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        qInstallMessageHandler(explain_failed_start)
        app = QApplication(["playground", *arguments])
        qInstallMessageHandler(None)
    app.setApplicationName("Convolution Playground")
    app.setStyle("Fusion")
    return app


def open_window(opened: OpenedScene) -> MainWindow:
    app = application()
    sys.setswitchinterval(0.0005)  # or a busy worker thread would hold up every repaint
    update_theme()
    app.styleHints().colorSchemeChanged.connect(update_theme)
    window = MainWindow(opened)
    room = window.screen().availableSize()
    window.resize(_FIRST_SIZE.boundedTo(room))
    if room.width() <= _FIRST_SIZE.width() or room.height() <= _FIRST_SIZE.height() + 40:
        window.showMaximized()
    else:
        window.show()
    gc.freeze()  # or collections that walk all of Qt's classes would drop frames
    if opened.path:
        remember(opened.path)
    elif opened.scene.picture.note:
        say(window, opened.scene.picture.note)
    window.recovery.offer()
    return window


def run_window(opened: OpenedScene, network_to_fetch: str | None = None) -> int:
    window = open_window(opened)
    sys.excepthook = ErrorReporter(window)
    if network_to_fetch:
        window.documents.use_network(network_to_fetch)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would never run inside Qt's loop
    return QApplication.exec()


def export(opened: OpenedScene, view: str, scale: float, dark: bool, path: PathLike) -> None:
    apply_theme(application("-platform", "offscreen"), DARK if dark else LIGHT)
    session = Session(opened)
    selection = replace(
        session.selection,
        hierarchy=False,
        tab="network" if view in ("network", "layers", "table") else "explore",
    )
    session.select(replace(selection, detail="table") if view == "table" else selection)
    save_figure(resolve_name(VIEWS[view]), session, scale, path)
