"""The feature map, the ReLU and the pool."""

from functools import partial

from playground.nn.arrays import Pair, times
from playground.nn.channels import never_negative
from playground.nn.explain import Pooled, PoolMode
from playground.nn.layers.pool import Pool
from playground.scene.edits import layer_edits
from playground.scene.kernels import filter_name
from playground.scene.view.quiz import ask_for, hidden, is_asking
from playground.scene.view.selection import pool_cell, select, select_filter, window_of
from playground.scene.view.viewport import output_region
from playground.ui.cards.map_view import MapView
from playground.ui.cards.panel import Card
from playground.ui.drawing.grid import Grid, Mark
from playground.ui.drawing.scales import filter_scale
from playground.ui.state.session import Session
from playground.ui.widgets.captions import Caption, Legend
from playground.ui.widgets.controls import Dropdown, Menu, row
from playground.ui.widgets.thumbnails import Thumbnails


class MapCard(Card):
    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.view = MapView(session, self.title, "Click a cell to see its arithmetic. Scroll to zoom.")
        self.caption = Caption(lines=2, centred=True)
        self.filters = Thumbnails(
            f"{self.title} of each filter", "Choose a filter (F)", partial(session.navigate, select_filter)
        )
        self.legend = Legend()
        self.stack(self.heading, self.view, self.caption, self.filters, self.legend)

    def show_layer(self, layer: int, remark: str = "") -> None:
        selection, trace, stage = self.session.selection, self.session.trace, self.session.stage
        maps, scale_of = trace.outputs[layer], partial(filter_scale, trace, stage.conv, selection.colours)
        unseen, pooled = hidden(selection, trace, layer), pool_cell(selection, trace, stage)
        marks: list[Mark] = []
        asked = "?" * (layer == selection.layer and is_asking(selection, trace))
        unused: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())
        if layer == stage.pool:
            marks = [Mark.cell(pooled, "block", text=asked)] if pooled else []
        else:
            if layer == stage.before_pool and stage.pool is not None:
                window = window_of(trace, stage.pool)
                unused = window.unused(*maps.shape[1:])
                marks = (
                    [Mark(window.taps(0, pooled[0]), window.taps(1, pooled[1]), "block")] if pooled else []
                )
            if selection.layer != stage.pool or self._pool_has_a_winner():
                marks.append(Mark.cell(selection.position, "window", text=asked))
        self.view.layer = layer
        self.view.marked = (pooled or (0, 0)) if layer == stage.pool else selection.position
        grid = Grid(maps[selection.filter], scale_of(selection.filter), unused=unused, hidden=unseen)
        self.view.show_grid(grid, marks, output_region(selection, trace, layer))
        dropped = any(unused) and max(maps.shape[1:]) <= 64
        self.caption.show_text(remark or "Struck-out cells fill no block, so pooling drops them." * dropped)
        self.filters.show_choices(
            len(maps),
            selection.filter,
            lambda index: Grid(maps[index], scale_of(index), hidden=unseen),
            partial(filter_name, self.session.conv),
        )
        self.legend.show_scale(
            grid.scale,
            never_negative=never_negative(trace.network, layer),
            secret=is_asking(selection, trace),
        )

    def ask_for(self, cell: Pair, whole_map: bool) -> None:
        selection, trace = self.session.selection, self.session.trace
        chosen = select(selection, trace, self.view.layer, (selection.filter, *cell))
        self.session.select(ask_for(chosen, trace, whole_map))

    def _pool_has_a_winner(self) -> bool:
        cell = self.session.trace.explain(self.session.selection.layer, self.session.selection.cell)
        return (
            isinstance(cell, Pooled)
            and cell.mode == "max"
            and not is_asking(self.session.selection, self.session.trace)
        )

    def size_of(self, layer: int) -> str:
        size = self.session.trace.outputs[layer].shape[1:]
        return times(size, " " * (max(size) < 100))


class FeatureMapCard(MapCard):
    id = "feature-map"

    def refresh(self) -> None:
        self.heading.show_text(self.title, self.size_of(self.session.stage.conv))
        self.show_layer(self.session.stage.conv)


class ReluCard(MapCard):
    id = "relu"

    @classmethod
    def applies_to(cls, session: Session) -> bool:
        return session.stage.relu is not None

    def refresh(self) -> None:
        assert self.session.stage.relu is not None
        layer = self.session.scene.network.layers[self.session.stage.relu]
        self.heading.show_text(
            layer.title, "negatives become 0" if layer.signs == "never negative" else "cell by cell"
        )
        self.show_layer(self.session.stage.relu)


class PoolCard(MapCard):
    id = "pool"

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.choice = Dropdown(
            "Pooling", "Max or average, the block's size, or no pooling", self._fill_choices
        )
        self.absent = Caption(lines=4, centred=True)
        self.absent.show_text("No pooling: the map goes on at full size.")
        self.absent.setMaximumHeight(10_000)
        self.absent.setSizePolicy(self.view.sizePolicy())
        self.column.insertWidget(2, self.absent)
        self.column.insertWidget(1, self.control(row(None, self.choice, None, spacing=0)))

    @property
    def _pool(self) -> Pool | None:
        index = self.session.stage.pool
        return None if index is None else self.session.scene.network.pools[index]

    def refresh(self) -> None:
        index, pool = self.session.stage.pool, self._pool
        if self.is_new(pool is None):
            for widget in (self.view, self.caption, self.filters, self.legend):
                widget.setVisible(pool is not None)
            self.absent.setVisible(pool is None)
        if index is None or pool is None:
            self.heading.show_text(self.title)
            self.choice.show_choice("None")
            return
        block = window_of(self.session.trace, index).size
        self.heading.show_text("Max pool" if pool.mode == "max" else "Avg pool", self.size_of(index))
        self.choice.show_choice(f"{pool.mode.capitalize()} {times(block, ' ')}")
        too_small = f"The map is too small for {times(pool.size)}." * (block != pool.size)
        unusual = f", stride {pool.stride[0]}, padding {pool.padding[0]}" * (
            pool.stride != pool.size or any(pool.padding)
        )
        self.show_layer(
            index, too_small or f"blocks of {times(block)}{unusual}" * (self.figure or bool(unusual))
        )

    def _set(self, mode: PoolMode | None, size: int = 2) -> None:
        self.session.edit(
            "Change the pooling", lambda scene: layer_edits.set_pool(scene, self.session.stage, mode, size)
        )

    def _fill_choices(self, menu: Menu) -> None:
        pool = self._pool
        modes: tuple[PoolMode, ...] = ("max", "average")
        for mode in modes:
            for size in (2, 3, 4):
                chosen = pool is not None and (pool.mode, pool.size, pool.stride) == (
                    mode,
                    (size, size),
                    (size, size),
                )
                menu.add(f"{mode.capitalize()} {size} × {size}", partial(self._set, mode, size), chosen)
            menu.addSeparator()
        menu.add("None", partial(self._set, None), pool is None)
