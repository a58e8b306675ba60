"""The main window: menus, toolbar and tabs around one session."""

from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QVBoxLayout, QWidget

from playground.files.opening import OpenedScene
from playground.scene.selection import TabName
from playground.ui import exporting, help
from playground.ui.actions import Action, Submenu, menus
from playground.ui.documents import Documents, local_files
from playground.ui.explore.kernel_card import KernelView
from playground.ui.explore.tab import ExploreTab
from playground.ui.recovery import Recovery
from playground.ui.session import Session
from playground.ui.toolbar import Toolbar
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.controls import Menu
from playground.ui.widgets.editable import CellEditor, EditableCanvas, starts_a_number
from playground.ui.widgets.notice import attempt, dismiss_notice
from playground.ui.widgets.number_field import finish_typing
from playground.ui.widgets.panel import Card, Tab

# Imported when first shown, so that the window opens sooner.
TABS: dict[TabName, str] = {
    "explore": "playground.ui.explore.tab:ExploreTab",
    "network": "playground.ui.network.tab:NetworkTab",
    "train": "playground.ui.train.tab:TrainTab",
    "stress test": "playground.ui.stress.tab:StressTab",
}


class MainWindow(QMainWindow):
    def __init__(self, opened: OpenedScene) -> None:
        super().__init__()
        self.session = Session(opened, self)
        self.documents = Documents(self, self.session)
        self.recovery = Recovery(self, self.session)
        self.toolbar = Toolbar(
            self.session, self.documents, lambda menu: exporting.fill_export_menu(menu, self.tab)
        )
        self.explore = ExploreTab(self.session)
        self._tabs: dict[TabName, Tab] = {"explore": self.explore}
        self._typed_in: Canvas | None = None
        self._titled: object = None
        self.commands: dict[str, QAction] = {}
        self._page = QVBoxLayout()
        self._page.setContentsMargins(0, 0, 0, 0)
        self._page.setSpacing(0)
        self._page.addWidget(self.toolbar)
        self._page.addWidget(self.explore, 1)
        self.setCentralWidget(central := QWidget())
        central.setLayout(self._page)
        self._build_menus()
        self.setAcceptDrops(True)
        self.session.scene_changed.connect(self._refresh)
        self.session.selection_changed.connect(self._show_tab)
        self._refresh()
        self.tab.picture_view.setFocus()

    @property
    def tab(self) -> Tab:
        """Each is built when first shown, which keeps the start quick."""
        name = self.session.selection.tab
        if name not in self._tabs:
            self._tabs[name] = resolve_name(TABS[name])(self.session)
            self._page.addWidget(self._tabs[name], 1)
        return self._tabs[name]

    def _show_tab(self) -> None:
        current = self.tab
        others = [tab for tab in self._tabs.values() if tab is not current and not tab.isHidden()]
        for tab in others:
            tab.hide()
        if others or current.isHidden():
            current.show()
            current.picture_view.setFocus()
            dismiss_notice(self)

    def _build_menus(self) -> None:
        for title, entries in menus(self).items():
            menu = Menu(self)
            menu.setTitle(title)
            self.menuBar().addMenu(menu)
            for entry in entries:
                if isinstance(entry, Submenu):
                    menu.submenu(entry.text, entry.fill)
                elif entry is None:
                    menu.addSeparator()
                else:
                    action = self.commands[entry.text.replace("&", "")] = QAction(entry.text, self)
                    action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split()])
                    action.triggered.connect(partial(self._run, entry))
                    self.addAction(action)
                    if entry.in_menu:
                        menu.addAction(action)

    def _run(self, action: Action, _checked: bool = False) -> None:
        focus = QApplication.focusWidget()
        self._typed_in = focus.canvas if isinstance(focus, CellEditor) else None
        finish_typing()
        attempt(self, action.run)
        self._typed_in = None

    def _refresh(self) -> None:
        history, path = self.session.history, self.documents.path
        if not self.session.trainer.running:
            dismiss_notice(self)
        self._show_tab()
        titled = (
            path,
            history.has_unsaved_work,
            history.neighbour(-1) is not None,
            history.neighbour(1) is not None,
        )
        if titled != self._titled:
            self._titled = titled
            self.setWindowTitle(f"{path.name if path else 'Untitled'}[*] – Convolution Playground")
            self.setWindowModified(titled[1])
            self.commands["Undo"].setEnabled(titled[2])
            self.commands["Redo"].setEnabled(titled[3])

    def show_keys(self) -> None:
        keys = {
            title: {
                entry.text: entry.keys.split()[0]
                for entry in entries
                if isinstance(entry, Action) and entry.keys
            }
            for title, entries in menus(self).items()
        }
        help.show_keys(self, keys)

    def show_about(self) -> None:
        help.show_about(self)

    def target_canvas(self) -> Canvas:
        """Where typing, Copy and Paste go: the canvas reached by Tab or pointed at, else the picture."""
        if self._typed_in:
            return self._typed_in
        canvases = [canvas for canvas in self.tab.findChildren(Canvas) if canvas.isVisible()]
        found = [c for c in canvases if c.reached_by_keyboard] or [
            c for c in canvases if c.pointer is not None
        ]
        return found[0] if found and found[0].numbers() is not None else self.tab.picture_view

    def copy_numbers(self) -> None:
        canvas = self.target_canvas()
        exporting.copy_numbers(canvas, canvas.numbers())

    def paste(self) -> None:
        self._receive(QApplication.clipboard().mimeData(), self.target_canvas())

    def _receive(self, data: QMimeData | None, target: QWidget | None) -> None:
        """Numbers put on the kernel become the kernel; anything else, anywhere, becomes the picture."""
        files = local_files(data) if data else []
        if (
            isinstance(target, KernelView)
            and files
            and files[0].suffix.lower() in (".csv", ".tsv", ".txt", ".npy")
        ):
            self.documents.open_numbers(target.take, files[0])
        elif isinstance(target, KernelView) and data and not files and data.text().strip():
            target.paste_numbers(data.text())
        else:
            self.documents.receive(data)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        if data.hasUrls() or data.hasImage() or data.hasText():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        # Always a copy: accepting a move would make the source delete the cells or the file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        attempt(self, lambda: self._receive(event.mimeData(), self.childAt(event.position().toPoint())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        canvas = self.target_canvas()
        if starts_a_number(event) and isinstance(canvas, EditableCanvas) and canvas.isVisible():
            canvas.start_typing(event.text())
        elif event.key() == Qt.Key.Key_Escape:
            dismiss_notice(self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        widget = self.childAt(event.pos()) if by_mouse else self.target_canvas()
        card = next(
            (
                card
                for card in self.tab.findChildren(Card)
                if widget is card or (widget and card.isAncestorOf(widget))
            ),
            None,
        )
        if widget is None or card is None:
            return
        menu = Menu(widget, parent=self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        numbers = widget.numbers() if isinstance(widget, Canvas) else None
        if numbers is not None:
            menu.add("Copy the numbers", partial(exporting.copy_numbers, widget, numbers))
            menu.add("Save the numbers as CSV…", partial(exporting.save_numbers, widget, card.title, numbers))
            if getattr(widget, "takes_typing", False):
                menu.add("Paste", lambda: self._receive(QApplication.clipboard().mimeData(), widget))
            menu.addSeparator()
        menu.add("Copy this panel as a picture", partial(exporting.copy_figure, card))
        menu.add("Save this panel as PNG…", partial(exporting.save_png, card))
        menu.popup(event.globalPos() if by_mouse else widget.mapToGlobal(QPoint(20, 20)))

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        self.explore.strip.pause()
        self.session.trainer.stop()
        event.setAccepted(self.documents.may_close())
        if event.isAccepted():
            self.session.inspector.close()
            self.session.stress.cancel()
            self.recovery.close()
