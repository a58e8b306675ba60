"""The controls for the selected layer: its settings, its place, and removing it."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from playground.nn.conv import Conv
from playground.nn.head import Dense, Flatten, Softmax
from playground.nn.layer import Layer
from playground.nn.pool import GlobalPool, Pool
from playground.scene import building, filter_edits, layer_edits
from playground.scene.labels import layer_name, scores_layer
from playground.scene.numbers import whole_number
from playground.scene.scene import Scene
from playground.scene.selection import select_layer
from playground.ui.session import Session
from playground.ui.widgets.controls import Button, Dropdown, Menu, ask, label, row
from playground.ui.widgets.number_field import NumberField


@dataclass(frozen=True)
class Setting:
    kind: type[Layer]
    name: str
    tip: str
    least: int
    most: int
    read: Callable[[Any], int]
    write: Callable[[Scene, int, int], Scene]


def _square(field: str, sides: int = 2) -> Callable[[Scene, int, int], Scene]:
    return lambda scene, index, value: layer_edits.configure(scene, index, **{field: (value,) * sides})


def _outputs(scene: Scene, index: int, count: int) -> Scene:
    return filter_edits.set_outputs(scene, index, count, np.random.default_rng())


def _block(scene: Scene, index: int, size: int) -> Scene:
    """Blocks that lie side by side stay so."""
    pool = scene.network.layers[index]
    assert isinstance(pool, Pool)
    Pool(size=(size, size)).output_shape(
        scene.network.shapes(scene.input_shape)[scene.network.sources(index)[0]]
    )
    return layer_edits.configure(
        scene, index, size=(size, size), stride=(size, size) if pool.stride == pool.size else pool.stride
    )


_STRIDE_TIP = "How many cells the window moves each step"
SETTINGS = (
    Setting(
        Conv,
        "Filters",
        "How many maps it makes",
        1,
        filter_edits.MAX_FILTERS,
        lambda c: len(c.weight),
        _outputs,
    ),
    Setting(
        Conv,
        "Kernel",
        "The kernel's rows and columns",
        1,
        filter_edits.MAX_KERNEL,
        lambda c: c.weight.shape[2],
        lambda scene, index, size: filter_edits.set_kernel_size(scene, index, (size, size)),
    ),
    Setting(Conv, "Stride", _STRIDE_TIP, 1, 32, lambda c: c.stride[0], _square("stride")),
    Setting(
        Conv,
        "Pad",
        "How many rings of zeros go around its input",
        0,
        32,
        lambda c: c.padding[0],
        _square("padding", 4),
    ),
    Setting(
        Conv,
        "Dilation",
        "How far apart the kernel's cells are",
        1,
        32,
        lambda c: c.dilation[0],
        _square("dilation"),
    ),
    Setting(Pool, "Block", "The block's rows and columns", 1, 32, lambda p: p.size[0], _block),
    Setting(Pool, "Stride", _STRIDE_TIP, 1, 32, lambda p: p.stride[0], _square("stride")),
    Setting(
        Dense,
        "Neurons",
        "How many numbers it makes",
        1,
        filter_edits.MAX_FILTERS,
        lambda d: len(d.weight),
        _outputs,
    ),
)


def switch_selected_filter(session: Session) -> None:
    selection = session.selection
    session.edit(
        "Switch a filter", lambda scene: filter_edits.switch_filter(scene, selection.conv, selection.filter)
    )


class LayerBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.name = label("", "strong")
        self.name.setMinimumWidth(1)  # in a narrow window it gives way, and `resizeEvent` hides it
        self.fields = {
            setting: NumberField(
                setting.name, setting.tip, partial(self._set, setting), 40 if setting.most > 99 else 28
            )
            for setting in SETTINGS
        }
        self._holders = {
            setting: row(setting.name, field, spacing=3) for setting, field in self.fields.items()
        }
        self.variant = Dropdown("Kind", "Change what kind of layer it is", self._fill_variants)
        self.classes = Button("Classes…", "Rename, add or remove classes", self._ask_classes)
        self.switch = Button(
            "",
            "Silence the selected filter and watch the answer (O)",
            partial(switch_selected_filter, session),
            "Switch filter",
        )
        self.earlier = Button("←", "Move this layer earlier", partial(self._move, -1), "Move earlier")
        self.later = Button("→", "Move this layer later", partial(self._move, 1), "Move later")
        self.remove = Button("Remove", "Remove this layer", self._remove)
        for holder in self._holders.values():
            holder.setContentsMargins(6, 0, 0, 0)
            holder.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(3, 3, 0, 0)
        layout.setSpacing(6)
        for widget in (self.name, self.variant, *self._holders.values(), self.classes):
            layout.addWidget(widget)
        layout.addStretch()
        for widget in (self.switch, self.earlier, self.later, self.remove):
            layout.addWidget(widget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.name.setVisible(self.width() > 740)

    @property
    def _index(self) -> int:
        return self._session.selection.layer

    def refresh(self) -> None:
        network, selection = self._session.scene.network, self._session.selection
        if self._shown == (shown := (network, selection.layer, selection.filter)):
            return
        self._shown, layer = shown, network.layers[self._index]
        names_classes = isinstance(layer, Softmax) or self._index == scores_layer(network)
        self.name.setText(layer_name(network, self._index))
        for setting, field in self.fields.items():
            self._holders[setting].setVisible(isinstance(layer, setting.kind) and not names_classes)
            if isinstance(layer, setting.kind):
                field.show_value(setting.read(layer))
        self.variant.setVisible(isinstance(layer, Pool | GlobalPool | Flatten))
        self.variant.show_choice(layer.title)
        self.classes.setVisible(names_classes)
        self.switch.setVisible(self._index in self._session.stage)
        self.switch.setText(
            "Filter " + ("on" if selection.filter in self._session.conv.switched_off else "off")
        )

    def _set(self, setting: Setting, value: float) -> None:
        index, number = self._index, whole_number(value, setting.name, setting.least, setting.most)
        if isinstance(self._session.scene.network.layers[index], setting.kind):
            self._session.edit(
                f"Change {setting.name.lower()}", lambda scene: setting.write(scene, index, number)
            )

    def _fill_variants(self, menu: Menu) -> None:
        index = self._index
        layer = self._session.scene.network.layers[index]
        variants = building.TO_A_LIST
        if isinstance(layer, Pool):
            variants = {
                pool.title: pool for pool in (replace(layer, mode="max"), replace(layer, mode="average"))
            }
        for title, variant in variants.items():
            menu.add(title, partial(self._swap, variant), title == layer.title)

    def _swap(self, layer: Layer) -> None:
        index = self._index
        if layer.title != self._session.scene.network.layers[index].title:
            self._session.edit(layer.title, lambda scene: building.swap(scene, index, layer))
            self._session.look(select_layer, index)

    def _move(self, direction: int) -> None:
        index = self._index
        self._session.edit("Move a layer", lambda scene: building.move(scene, index, direction))
        self._session.look(select_layer, index + direction)

    def _remove(self) -> None:
        index = self._index
        self._session.edit("Remove a layer", lambda scene: layer_edits.remove(scene, index))
        self._session.look(select_layer, max(index - 1, 0))

    def _ask_classes(self) -> None:
        def accept(texts: Sequence[str]) -> None:
            names = next(csv.reader(texts, skipinitialspace=True), [])
            self._session.edit(
                "Change the classes",
                lambda scene: building.set_classes(scene, names, np.random.default_rng()),
            )

        names = (f'"{name}"' if "," in name else name for name in self._session.scene.network.classes)
        ask(self, "Classes", {"Names, with commas between": ", ".join(names)}, accept)
