"""The tabs and panels by name. Each is imported when first wanted, so that the window opens sooner."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from playground.scene.selection import TabName

if TYPE_CHECKING:
    from playground.ui.widgets.panel import Tab

USUAL_FRAMES, MOST_FRAMES = 60, 999
TABS: dict[TabName, str] = {
    "explore": "playground.ui.explore.tab:ExploreTab",
    "network": "playground.ui.network.tab:NetworkTab",
    "train": "playground.ui.train.tab:TrainTab",
    "stress test": "playground.ui.stress.tab:StressTab",
    "practice": "playground.ui.teaching.practice_tab:PracticeTab",
}
VIEWS: dict[str, tuple[TabName, str]] = {
    "explore": ("explore", TABS["explore"]),
    "close-up": ("explore", "playground.ui.explore.tab:CloseUp"),
    "input": ("explore", "playground.ui.explore.input_card:InputCard"),
    "kernel": ("explore", "playground.ui.explore.kernel_card:KernelCard"),
    "feature-map": ("explore", "playground.ui.explore.map_cards:FeatureMapCard"),
    "relu": ("explore", "playground.ui.explore.map_cards:ReluCard"),
    "pool": ("explore", "playground.ui.explore.map_cards:PoolCard"),
    "softmax": ("explore", "playground.ui.widgets.softmax_card:SoftmaxCard"),
    "arithmetic": ("explore", "playground.ui.explore.strip:ArithmeticStrip"),
    "network": ("network", TABS["network"]),
    "layers": ("network", "playground.ui.network.overview_card:OverviewCard"),
    "table": ("network", "playground.ui.network.details:DetailCard"),
    "filters": ("train", "playground.ui.train.filter_wall:FilterCard"),
    "stress": ("stress test", TABS["stress test"]),
}
"""What `playground export` can draw from a scene alone, and the tab that each is on."""


def tab_class(name: TabName) -> "type[Tab]":
    kind: type[Tab] = resolve_name(TABS[name])
    return kind
