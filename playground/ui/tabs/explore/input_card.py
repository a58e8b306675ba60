"""The stage's input: the picture, or in a deeper stage the maps of the one before."""

from dataclasses import replace

from PySide6.QtCore import QSize

from playground.nn.arrays import times
from playground.scene.explain.labels import channel_name
from playground.scene.explain.remarks import preparation_in_words
from playground.scene.numbers import show
from playground.scene.view import viewport
from playground.scene.view.selection import reads_picture, window_of
from playground.ui.cards.map_view import InputView, PictureView
from playground.ui.cards.painting import PaintControls
from playground.ui.cards.panel import Card
from playground.ui.drawing.grid import Grid, Mark
from playground.ui.drawing.scales import input_scale
from playground.ui.state.session import Session
from playground.ui.widgets.captions import Caption, Legend
from playground.ui.widgets.controls import Button, row
from playground.ui.widgets.thumbnails import Thumbnails


class InputCard(Card):
    id = "input"
    figure_size = QSize(460, 500)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.view = InputView(session, "Input")
        # Shown beside the input when the network does not get the picture as it is.
        self.source = PictureView(session, "Your picture")
        tip = "Zoom in to the window's numbers, or back out (Z). Scroll to zoom freely."
        self.zoom = Button("", tip, self.toggle_zoom, "Zoom")
        self.planes = Thumbnails("Channels", "Choose a channel (C)", self._choose_plane)
        self.caption = Caption(lines=None)
        self.legend = Legend()
        self.controls = PaintControls(session)
        top, views = row(self.heading, self.zoom), row(self.source, self.view, spacing=0)
        self.stack(top, views, self.caption, self.planes, self.legend, *self.controls.rows)

    @property
    def _first_plane(self) -> int:
        """A colour picture has one more thumbnail, in front, for all three planes together."""
        return int(reads_picture(self.session.selection, self.session.trace))

    @property
    def _chosen_plane(self) -> int:
        channel = self.session.selection.channel
        return 0 if channel is None else channel + self._first_plane

    def _choose_plane(self, index: int) -> None:
        channel = index - self._first_plane
        self.session.select(replace(self.session.selection, channel=None if channel < 0 else channel))

    def next_plane(self, direction: int) -> None:
        if (count := len(self.session.trace.input(self.session.selection.conv))) > 1:
            self._choose_plane((self._chosen_plane + direction) % (count + self._first_plane))

    def toggle_zoom(self) -> None:
        if self.session.selection.zoom > 1:
            self.session.select(replace(self.session.selection, zoom=1))
        else:
            self.session.navigate(viewport.zoom_to_numbers)

    def refresh(self) -> None:
        selection, trace = self.session.selection, self.session.trace
        values, window = trace.input(selection.conv), window_of(trace, selection.conv)
        scale, is_picture = input_scale(trace, selection.conv), reads_picture(selection, trace)
        source = trace.network.sources(selection.conv)[0]
        first = self._first_plane

        def plane(index: int) -> Grid:
            return Grid(values[index - first], scale) if index >= first else Grid.of_picture(values, scale)

        def name(index: int) -> str:
            return channel_name(trace, source, index - first) if index >= first else "red, green and blue"

        chosen = self._chosen_plane
        unused = window.unused(*values.shape[1:])
        grid = Grid(plane(chosen).values, scale, window.padding, unused)
        mark = Mark(window.taps(0, selection.position[0]), window.taps(1, selection.position[1]), "window")
        self.view.show_grid(grid, [mark], viewport.input_region(selection, trace))
        self.planes.show_choices((len(values) + first) * (len(values) > 1), chosen, plane, name)
        self.source.setVisible(is_picture and trace.is_prepared)
        if not self.source.isHidden():
            self.source.show_picture()
        self.legend.show_scale(scale)

        size = values.shape[1:]
        heading_has_key = is_picture and len(values) == 1 and max(size) <= 12
        if len(values) > 1:
            detail = f"{times((*size, len(values)))}, {name(chosen) if chosen >= first else 'R G B'}"
        elif heading_has_key:
            detail = f"{times(size, ' ')}    {show(scale.low)} is black, {show(scale.high)} is white"
        else:
            detail = times(size, " ")
        self.heading.show_text(self.title, detail)
        preparation = trace.prepared.steps, self.session.scene.picture.size
        if not self.is_new(is_picture, preparation, window, values.shape, selection.zoom, self.session.brush):
            return
        self.view.takes_typing = is_picture and not trace.is_prepared
        self.planes.setVisible(len(values) > 1)
        self.legend.setVisible(not is_picture)
        notes = [] if self.source.isHidden() else [preparation_in_words(trace)]
        if any(window.padding):
            notes.append("Hatched cells are padding: zeros, not picture.")
        if any(unused):
            notes.append("Struck-out cells are never read.")
        if self.figure and is_picture and not heading_has_key:
            notes.append(f"{show(scale.low)} is black and {show(scale.high)} is white.")
        self.caption.show_text(" ".join(notes))
        self.caption.setVisible(bool(notes))
        self.zoom.setText("Zoom out" if selection.zoom > 1 else "Zoom to numbers")
        self.zoom.setVisible(not self.figure and (selection.zoom > 1 or max(size) > 12))
        for controls in self.controls.rows:
            controls.setVisible(is_picture and not self.figure)
        self.controls.refresh()
