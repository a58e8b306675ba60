"""Light or dark: as the system has it, unless the user chose."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from playground.ui.drawing.theme import DARK, LIGHT, apply_theme
from playground.ui.settings import preference, settings
from playground.ui.widgets.controls import Menu

_CHOICES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


def _choice() -> str:
    return preference("theme", list(_CHOICES), "system")


def update_theme() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply_theme(app, DARK if _choice() == "dark" or (_choice() != "light" and system_is_dark) else LIGHT)


def choose_theme(choice: str) -> None:
    settings().setValue("theme", choice)
    update_theme()


def fill_theme_menu(menu: Menu) -> None:
    for choice, text in _CHOICES.items():
        menu.add(text, partial(choose_theme, choice), choice == _choice())
