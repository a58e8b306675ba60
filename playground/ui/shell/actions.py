"""Every command of the menu bar, as a table. The menus, the keys and the shortcut sheet are built from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from playground.scene.stages import stages
from playground.scene.view import quiz, selection
from playground.scene.view.selection import Colours
from playground.ui.cards import painting
from playground.ui.cards.titles import TITLES
from playground.ui.figures import exporting
from playground.ui.shell.appearance import fill_theme_menu
from playground.ui.shell.toolbar import show_tab
from playground.ui.tabs.network.layer_bar import switch_selected_filter
from playground.ui.tabs.views import TAB_TIPS
from playground.ui.widgets.controls import Menu

if TYPE_CHECKING:
    from playground.ui.shell.window import MainWindow


@dataclass(frozen=True)
class Action:
    text: str
    keys: str
    """Alternatives, separated by spaces."""
    run: Callable[[], object]
    in_menu: bool = True


@dataclass(frozen=True)
class Submenu:
    text: str
    fill: Callable[[Menu], object]


Entry = Action | Submenu | None
"""None is a separator."""

_COLOURS: dict[Colours, str] = {
    "auto": "Automatic",
    "signed": "Orange for positive, blue for negative",
    "picture": "Like a picture, black to white",
}


def menus(window: "MainWindow") -> dict[str, list[Entry]]:
    session, documents, explore = window.session, window.documents, window.explore
    strip, look = explore.strip, session.look

    def fill_colours(menu: Menu) -> None:
        for colours, text in _COLOURS.items():
            chosen = replace(session.selection, colours=colours)
            menu.add(text, partial(session.select, chosen), colours == session.selection.colours)

    return {
        "&File": [
            Action("&Open…", "Ctrl+O", documents.choose_and_open),
            Submenu("Open &recent", documents.fill_recent),
            Action(
                "Open numbers as the &kernel…",
                "",
                partial(documents.open_numbers, explore.kernel.slices[0].take),
            ),
            None,
            Action("&Save", "Ctrl+S", window.saving.save),
            Action("Save &as…", "Ctrl+Shift+S", window.saving.save_as),
            Submenu("&Export", lambda menu: exporting.fill_export_menu(menu, window.tab)),
            Action(
                "Save a figure",
                "Ctrl+E",
                lambda: exporting.export_figure(window, window.shown),
                in_menu=False,
            ),
            Action("Save a screenshot", "F12", partial(exporting.save_screenshot, window), in_menu=False),
            Action(
                "Copy the figure", "Ctrl+Shift+C", lambda: exporting.copy_figure(window.shown), in_menu=False
            ),
            None,
            Action("&Quit", "Ctrl+Q", window.close),
        ],
        "&Edit": [
            Action("&Undo", "Ctrl+Z", partial(session.travel, -1)),
            Action("&Redo", "Ctrl+Shift+Z Ctrl+Y", partial(session.travel, 1)),
            None,
            Action("&Copy numbers", "Ctrl+C", window.copy_numbers),
            Action("&Paste", "Ctrl+V", window.paste),
            None,
            *(
                Action(text, text[0], partial(session.set_brush, tool=tool))
                for tool, (text, _) in painting.TOOLS.items()
            ),
            None,
            Action("Switch the filter &off or on", "O", partial(switch_selected_filter, session)),
            Action("Add the &drawing to its class", "D", lambda: window.tab.add_drawing()),
            Action("C&lear the picture", "Ctrl+Del Ctrl+Backspace", partial(painting.clear, session)),
            Action("&Invert the picture", "I", partial(painting.invert, session)),
            *(
                Action(f"Nudge {way.lower()}", f"Shift+{way}", partial(painting.nudge, session, way))
                for way in painting.NUDGES
            ),
        ],
        "&View": [
            *(
                Action(TITLES[name], f"Ctrl+{n}", partial(show_tab, session, name))
                for n, name in enumerate(TAB_TIPS, 1)
            ),
            None,
            Action("&Step", "PgDown", partial(window.step, 1)),
            Action("&Back", "PgUp", partial(window.step, -1)),
            Action("Restart", "Home", strip.restart),
            Action("&Play or pause", "Space", lambda: window.tab.play()),
            Action("&Reveal as I go", "R", strip.toggle_reveal),
            *(
                Action(
                    f"Move the window {way.lower()}", way, partial(window.move_window, *step), in_menu=False
                )
                for way, step in painting.NUDGES.items()
            ),
            None,
            Action("Explain the next &layer", "L", lambda: window.tab.next_layer(1)),
            Action("Explain the layer before", "Shift+L", lambda: window.tab.next_layer(-1), in_menu=False),
            Action("Next &filter", "F", partial(look, selection.next_filter, 1)),
            Action("Previous filter", "Shift+F", partial(look, selection.next_filter, -1), in_menu=False),
            Action("&Hierarchy of what filters detect", "H", partial(look, selection.show_hierarchy)),
            Action(
                "Next stage",
                "S",
                lambda: look(selection.select_stage, stages(session.scene.network).index(session.stage) + 1),
            ),
            Action(
                "Show all of a layer's maps",
                "A",
                lambda: look(selection.toggle_opened, session.selection.layer),
                in_menu=False,
            ),
            Action("Next input channel", "C", partial(explore.input.next_plane, 1)),
            None,
            Action("Zoom &in", "Ctrl++ Ctrl+=", lambda: window.tab.zoom(1.6)),
            Action("Zoom &out", "Ctrl+-", lambda: window.tab.zoom(1 / 1.6)),
            Action("&Zoom to numbers, or back", "Z", lambda: window.tab.toggle_zoom()),
            None,
            Submenu("&Colours of the maps", fill_colours),
            Submenu("&Theme", fill_theme_menu),
        ],
        "&Teach": [
            Action("&Lessons", "F2", lambda: window.classroom.toggle_panel()),
            Action(
                "Next step of the lesson", "Alt+Right", lambda: window.classroom.player.move(1), in_menu=False
            ),
            Action("Step before", "Alt+Left", lambda: window.classroom.player.move(-1), in_menu=False),
            Action("Show me", "Alt+Down", lambda: window.classroom.player.show_me(), in_menu=False),
            Action("&Make a lesson…", "", lambda: window.classroom.edit()),
            None,
            Action("Hide the &cell and ask for it", "Q", partial(look, quiz.toggle_asking)),
            Action("&Hide its whole map", "Shift+Q", partial(look, quiz.toggle_asking, True)),
            Action("P&ractice", "", partial(show_tab, session, "practice")),
            Action("&Worksheets…", "", lambda: window.classroom.make_worksheets()),
            None,
            Action("&Present", "F5 Shift+F5", lambda: window.classroom.toggle_presenting()),
            Action(
                "Present the next panel",
                "V",
                lambda: window.presentation.next_panel() if window.presentation else None,
                in_menu=False,
            ),
            Action(
                "Blank the presentation",
                "B",
                lambda: window.presentation.toggle_blank() if window.presentation else None,
                in_menu=False,
            ),
        ],
        "&Help": [
            Action("&Keys and mouse", "F1", window.show_keys),
            Action("&About", "", window.show_about),
        ],
    }
