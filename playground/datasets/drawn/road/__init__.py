"""Drawn road scenes, as a 128×128 window of a 1920-pixel, 60° camera would see them."""

CLASSES = ("pedestrian", "cyclist", "car", "empty road")
SIDE = 128
NEAR = 25.0
"""In metres: where a person fills the window."""
