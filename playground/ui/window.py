"""The main window: menus, toolbar and tabs around one session."""

from functools import partial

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
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from playground.files.examples import GRIDS, PHOTOS
from playground.files.networks import BUILT_IN
from playground.files.opening import OpenedScene
from playground.ui import exporting, help
from playground.ui.actions import Action, Submenu, menus
from playground.ui.documents import Documents, local_files
from playground.ui.explore.kernel_card import KernelView
from playground.ui.explore.tab import ExploreTab
from playground.ui.recovery import Recovery
from playground.ui.session import Session
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.controls import Button, Dropdown, Menu, label, plain_tip
from playground.ui.widgets.editable import CellEditor, EditableCanvas, starts_a_number
from playground.ui.widgets.notice import attempt, dismiss_notice
from playground.ui.widgets.number_field import finish_typing
from playground.ui.widgets.panel import Card, Panel

_PICTURE_TIP = "Examples, or a file of your own"


class MainWindow(QMainWindow):
    def __init__(self, opened: OpenedScene) -> None:
        super().__init__()
        self.session = Session(opened, self)
        self.documents = Documents(self, self.session)
        self.recovery = Recovery(self, self.session)
        self.explore = ExploreTab(self.session)
        self._gesture: object = None
        self._typed_in: Canvas | None = None
        self.commands: dict[str, QAction] = {}
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._build_toolbar())
        layout.addWidget(self.explore, 1)
        self.setCentralWidget(page)
        self._build_menus()
        self.setAcceptDrops(True)
        self.session.scene_changed.connect(self._refresh)
        self._refresh()
        self.explore.input.view.setFocus()

    @property
    def tab(self) -> Panel:
        return self.explore

    def _build_toolbar(self) -> QFrame:
        self.picture_menu = Dropdown("Picture", _PICTURE_TIP, self._fill_pictures)
        self.network_menu = Dropdown("Network", "Start again from a built-in network", self._fill_networks)
        self.undo_button = Button("↩", "Undo", partial(self.session.travel, -1), "Undo")
        self.redo_button = Button("↪", "Redo", partial(self.session.travel, 1), "Redo")
        self.export_menu = Dropdown(
            "Export",
            "Save or copy a figure",
            lambda menu: exporting.fill_export_menu(menu, self.tab),
            "Export",
        )
        bar = QFrame()
        bar.setObjectName("toolbar")
        layout = QHBoxLayout(bar)
        layout.setContentsMargins(14, 4, 14, 8)
        layout.setSpacing(6)
        tab = label("Explore", "plain")
        tab.setStyleSheet("font-size: 15px; font-weight: 600; min-height: 32px")
        layout.addWidget(tab)
        layout.addStretch()
        for widget in (label("Picture"), self.picture_menu, label("Network"), self.network_menu):
            layout.addWidget(widget)
        layout.addSpacing(18)
        for button in (self.undo_button, self.redo_button, self.export_menu):
            layout.addWidget(button)
        return bar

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
        scene, history = self.session.scene, self.session.history
        dismiss_notice(self)
        if history.current.gesture is not None and history.current.gesture is self._gesture:
            return  # the rest of a stroke or a drag changes nothing below
        self._gesture = history.current.gesture
        self.picture_menu.show_choice(scene.picture.name or "Your own")
        self.picture_menu.setToolTip(plain_tip(scene.picture.note or _PICTURE_TIP))
        self.network_menu.show_choice(scene.network.name or "Your own")
        for button, step, direction in (
            (self.undo_button, history.current, -1),
            (self.redo_button, history.neighbour(1), 1),
        ):
            name, possible = button.accessibleName(), history.neighbour(direction) is not None
            button.setEnabled(possible)
            button.setToolTip(plain_tip(f"{name}: {step.label}") if possible and step else name)
            self.commands[name].setEnabled(possible)
        path = self.documents.path
        self.setWindowTitle(f"{path.name if path else 'Untitled'}[*] – Convolution Playground")
        self.setWindowModified(history.has_unsaved_work)

    def _fill_pictures(self, menu: Menu) -> None:
        for examples in (GRIDS, PHOTOS):
            for name in examples:
                menu.add(
                    name, partial(self.documents.show_example, name), name == self.session.scene.picture.name
                )
            menu.addSeparator()
        menu.add("Open a file…\tCtrl+O", self.documents.choose_and_open)
        menu.add("Paste\tCtrl+V", lambda: self.documents.receive(QApplication.clipboard().mimeData()))

    def _fill_networks(self, menu: Menu) -> None:
        for name, description in BUILT_IN.items():
            menu.add(
                f"{name}\t{description}",
                partial(self.documents.use_network, name),
                name == self.session.scene.network.name,
            )

    def show_keys(self) -> None:
        help.show_keys(self, menus(self))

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
        return found[0] if found and found[0].numbers() is not None else self.explore.input.picture_view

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
        if starts_a_number(event) and isinstance(canvas, EditableCanvas):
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
        event.setAccepted(self.documents.may_close())
        if event.isAccepted():
            self.recovery.close()
