"""The window's ways of taking figures and numbers out."""

from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QApplication, QWidget

from playground.files.access import writing
from playground.files.grids import format_grid
from playground.nn.base import Array, PlaygroundError, times
from playground.ui.figures import SCALES, figure_image, save_figure
from playground.ui.file_dialogs import choose_file, settings
from playground.ui.widgets.controls import Menu
from playground.ui.widgets.notice import say
from playground.ui.widgets.panel import Card, Panel


def export_scale() -> int:
    stored = str(settings().value("scale"))
    return next((scale for scale in SCALES if str(scale) == stored), 2)


def _file_name(title: str, suffix: str) -> str:
    return title.lower().replace(" ", "-") + suffix


def save_png(panel: Panel) -> None:
    path = choose_file(
        panel, f"Export {panel.title}", ["PNG images (*.png)"], _file_name(panel.title, ".png")
    )
    if path:
        save_figure(type(panel), panel.session, export_scale(), path)
        say(panel.window(), f"Saved {path.name}.")


def copy_figure(panel: Panel) -> None:
    QApplication.clipboard().setImage(figure_image(type(panel), panel.session, export_scale()))
    say(panel.window(), f"Copied {panel.title} as a picture.")


def copy_numbers(anchor: QWidget, numbers: Array | None) -> None:
    if numbers is None:
        raise PlaygroundError("Point at a grid to copy its numbers.")
    # The clipboard is for this computer's spreadsheet, which expects this computer's decimal mark.
    QApplication.clipboard().setText(
        format_grid(numbers, "\t", "," if QLocale().decimalPoint() == "," else ".")
    )
    say(anchor, f"Copied {times(numbers.shape)} numbers.")


def save_numbers(anchor: QWidget, title: str, numbers: Array) -> None:
    path = choose_file(anchor, "Save the numbers", ["CSV files (*.csv)"], _file_name(title, ".csv"))
    if path:
        with writing(path) as file:
            file.write(format_grid(numbers, ",").encode())
        say(anchor, f"Saved {path.name}.")


def fill_export_menu(menu: Menu, tab: Panel) -> None:
    menu.add("Save the window as PNG…\tCtrl+E", partial(save_png, tab))
    menu.add("Copy the window\tCtrl+Shift+C", partial(copy_figure, tab))
    menu.addSeparator()
    for title, command in (("Save one panel as PNG", save_png), ("Copy one panel", copy_figure)):
        panels = menu.submenu(title)
        for card in tab.findChildren(Card):
            if card.isVisible():
                panels.add(card.title, partial(command, card))
    menu.addSeparator()
    sizes = menu.submenu(f"Resolution: {export_scale()}×")
    for scale in SCALES:
        sizes.add(
            f"{scale}×",
            partial(lambda value: settings().setValue("scale", value), scale),
            scale == export_scale(),
        )
