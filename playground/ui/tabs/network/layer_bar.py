"""The controls for the selected layer: its settings, its place, and removing it."""

import csv
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from playground.nn.layer import Layer
from playground.nn.layers import KINDS
from playground.scene.edits import building, filter_edits, layer_edits
from playground.scene.explain.labels import layer_name
from playground.scene.numbers import whole_number
from playground.scene.view.selection import select_layer
from playground.ui.state.session import Session
from playground.ui.widgets.controls import Button, Dropdown, Menu, ask, label, row
from playground.ui.widgets.number_field import NumberField

_SETTINGS = {name: setting for kind in KINDS.values() for name, setting in kind.settings.items()}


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
            key: NumberField(
                setting.name, setting.tip, partial(self._set, key), 40 if setting.most > 99 else 28
            )
            for key, setting in _SETTINGS.items()
        }
        self._holders = {
            key: row(_SETTINGS[key].name, field, spacing=3) for key, field in self.fields.items()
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
        names_classes = layer.gives_answer or self._index == network.scores_layer
        self.name.setText(layer_name(network, self._index))
        for key, field in self.fields.items():
            self._holders[key].setVisible(key in layer.settings and not names_classes)
            if key in layer.settings:
                field.show_value(layer.settings[key].read(layer))
        self.variant.setVisible(layer.makes_a_list or bool(layer.variants))
        self.variant.show_choice(layer.title)
        self.classes.setVisible(names_classes)
        self.switch.setVisible(self._index in self._session.stage)
        self.switch.setText(
            "Filter " + ("on" if selection.filter in self._session.conv.switched_off else "off")
        )

    def _set(self, key: str, value: float) -> None:
        index = self._index
        if setting := self._session.scene.network.layers[index].settings.get(key):
            number = whole_number(value, setting.name, setting.least, setting.most)
            self._session.edit(
                f"Change {setting.name.lower()}",
                lambda scene: building.change_setting(scene, index, setting, number),
            )

    def _fill_variants(self, menu: Menu) -> None:
        layer = self._session.scene.network.layers[self._index]
        for variant in building.variants(self._session.scene, self._index):
            menu.add(variant.title, partial(self._swap, variant), variant.title == layer.title)

    def _swap(self, layer: Layer) -> None:
        index = self._index
        if layer.title != self._session.scene.network.layers[index].title:
            self._session.edit(layer.title, lambda scene: building.swap(scene, index, layer))
            self._session.navigate(select_layer, index)

    def _move(self, direction: int) -> None:
        index = self._index
        self._session.edit("Move a layer", lambda scene: building.move(scene, index, direction))
        self._session.navigate(select_layer, index + direction)

    def _remove(self) -> None:
        index = self._index
        self._session.edit("Remove a layer", lambda scene: layer_edits.remove(scene, index))
        self._session.navigate(select_layer, max(index - 1, 0))

    def _ask_classes(self) -> None:
        def accept(texts: Sequence[str]) -> None:
            names = next(csv.reader(texts, skipinitialspace=True), [])
            self._session.edit(
                "Change the classes",
                lambda scene: building.set_classes(scene, names, np.random.default_rng()),
            )

        names = (f'"{name}"' if "," in name else name for name in self._session.scene.network.classes)
        ask(self, "Classes", {"Names, with commas between": ", ".join(names)}, accept)
