"""The main window: menus, toolbar and tabs around one session."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from playground.files.opening import OpenedScene
from playground.files.pictures import IMAGE_SUFFIXES
from playground.scene.view.selection import TabName, move
from playground.ui.cards.panel import Panel, Tab
from playground.ui.dialogs import help
from playground.ui.figures import exporting
from playground.ui.shell.actions import Action, Submenu, menus
from playground.ui.shell.documents import Documents, local_files
from playground.ui.shell.panel_menu import show_panel_menu
from playground.ui.shell.recovery import Recovery
from playground.ui.shell.saving import Saving
from playground.ui.shell.toolbar import Toolbar
from playground.ui.state.session import Session
from playground.ui.tabs.explore.kernel_card import KernelView
from playground.ui.tabs.explore.tab import ExploreTab
from playground.ui.tabs.views import tab_class
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.controls import Menu
from playground.ui.widgets.editable import CellEditor, EditableCanvas, starts_a_number
from playground.ui.widgets.notice import attempt, dismiss_notice
from playground.ui.widgets.number_field import finish_typing, focused_widget

if TYPE_CHECKING:
    from playground.ui.shell.classroom import Classroom
    from playground.ui.teaching.presentation import Presentation

_NEVER_A_KERNEL = (*IMAGE_SUFFIXES, ".convscene", ".convlesson", ".onnx")


class MainWindow(QMainWindow):
    WIDEST_TAB = 1010

    def __init__(self, opened: OpenedScene) -> None:
        super().__init__()
        self.session = Session(opened, self)
        self.documents = Documents(self, self.session, lambda lesson: self.classroom.play(lesson))
        self.saving = Saving(self, self.session)
        self.recovery = Recovery(self, self.session)
        self.toolbar = Toolbar(self)
        self.presentation: Presentation | None = None
        self.explore = ExploreTab(self.session)
        self._tabs: dict[TabName, Tab] = {"explore": self.explore}
        self._typed_in: Canvas | None = None
        self._titled: object = None
        self.commands: dict[str, QAction] = {}
        self._desk, self.body = QWidget(), QHBoxLayout()
        self._page, desk = QVBoxLayout(central := QWidget()), QVBoxLayout(self._desk)
        for layout in (self._page, desk, self.body):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
        self._page.addWidget(self._desk)
        desk.addWidget(self.toolbar)
        desk.addLayout(self.body, 1)
        self.body.addWidget(self.explore, 1)
        self.setCentralWidget(central)
        self.setMinimumSize(self.WIDEST_TAB, 540)  # stated, or a new tab would push the window off the screen
        self._build_menus()
        self.setAcceptDrops(True)
        self.session.scene_changed.connect(self._refresh)
        self.session.selection_changed.connect(self._show_tab)
        self._refresh()
        self.tab.picture_view.setFocus()

    @property
    def tab(self) -> Tab:
        """The one that commands go to."""
        return self.shown if isinstance(self.shown, Tab) else self._tab_on_desk()

    @property
    def shown(self) -> Panel:
        return self.presentation.panel if self.presentation else self._tab_on_desk()

    def _tab_on_desk(self) -> Tab:
        """Each is built when first shown, which keeps the start quick."""
        name = self.session.selection.tab
        if name not in self._tabs:
            self._tabs[name] = tab_class(name)(self.session)
            self.body.insertWidget(0, self._tabs[name], 1)
        return self._tabs[name]

    @cached_property
    def classroom(self) -> "Classroom":
        from playground.ui.shell.classroom import Classroom  # not needed to start

        return Classroom(self)

    def show_presentation(self, presentation: "Presentation | None") -> None:
        self.presentation = presentation
        self._desk.setVisible(not presentation)
        self.menuBar().setVisible(not presentation)
        if presentation:
            self._page.addWidget(presentation)
        (presentation or self.tab.picture_view).setFocus()

    def step(self, by: int) -> None:
        """A clicker's key. In a presentation it drives the lesson, if there is one."""
        if self.presentation and self.presentation.blank.isVisible():
            self.presentation.toggle_blank()
        elif self.presentation and self.session.own:
            self.classroom.player.click_on(by)
        else:
            self.tab.step(by)

    def move_window(self, down: int, right: int) -> None:
        if self.presentation and right:  # some clickers send these
            self.step(right)
        else:
            self.session.look(move, down, right)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if "classroom" in vars(self):
            self.classroom.arrange()

    def _show_tab(self) -> None:
        current = self._tab_on_desk()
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
        focus = focused_widget()
        self._typed_in = focus.canvas if isinstance(focus, CellEditor) else None
        finish_typing()
        attempt(self, action.run)
        self._typed_in = None

    def _refresh(self) -> None:
        history = self.session.history
        path = history.current.document.path
        if not self.session.trainer.running:
            dismiss_notice(self)
        self._show_tab()
        titled = (
            path,
            self.session.is_modified,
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
        canvases = [canvas for canvas in self.shown.findChildren(Canvas) if canvas.isVisible()]
        found = [c for c in canvases if c.reached_by_keyboard] or [
            c for c in canvases if c.pointer is not None
        ]
        return found[0] if found and found[0].numbers() is not None else self.tab.picture_view

    def copy_numbers(self) -> None:
        canvas = self.target_canvas()
        exporting.copy_numbers(canvas, canvas.numbers())

    def paste(self, onto: QWidget | None = None) -> None:
        self._receive(QApplication.clipboard().mimeData(), onto or self.target_canvas())

    def _receive(self, data: QMimeData | None, target: QWidget | None) -> None:
        """Numbers put on the kernel become the kernel; anything else, anywhere, becomes the picture."""
        files = local_files(data) if data else []
        if isinstance(target, KernelView) and files and files[0].suffix.lower() not in _NEVER_A_KERNEL:
            self.documents.open_numbers(partial(target.take, slices=(target.channel,)), files[0])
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
        if self.presentation and event.key() == Qt.Key.Key_Period:  # a clicker's key for a black screen
            self.presentation.toggle_blank()
        elif starts_a_number(event) and self.presentation and self.presentation.takes_answer(event.text()):
            pass
        elif starts_a_number(event) and isinstance(canvas, EditableCanvas) and canvas.isVisible():
            if self.presentation:
                self.presentation.projection.setFocus()
            canvas.start_typing(event.text())
        elif event.key() == Qt.Key.Key_Escape and self.presentation:
            self.classroom.toggle_presenting()
        elif event.key() == Qt.Key.Key_Escape:
            dismiss_notice(self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        widget = self.childAt(event.pos()) if by_mouse else self.target_canvas()
        if widget and not self.presentation:
            show_panel_menu(
                self, widget, event.globalPos() if by_mouse else widget.mapToGlobal(QPoint(20, 20))
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        self.explore.strip.pause()
        self.session.trainer.stop()
        classroom = self.classroom if "classroom" in vars(self) else None
        event.ignore()  # so that the window stays if a question ends in a refusal
        attempt(
            self,
            lambda: event.setAccepted((not classroom or classroom.may_close()) and self.saving.may_close()),
        )
        if event.isAccepted():
            if classroom:
                classroom.close()
            self.session.give_back()
            self.session.inspector.close()
            self.session.stress.stop()
            self.recovery.close()
            for dialog in self.findChildren(QDialog):
                dialog.close()  # which cancels a job
