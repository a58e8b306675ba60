"""The pictures of the Picture menu."""

from dataclasses import replace

from playground.files.pictures import load_picture
from playground.files.resources import resource
from playground.scene.picture import Picture

GRIDS = {
    "Bar with a foot": "bar-with-a-foot.csv",
    "Edge": "edge.csv",
    "Horizontal bar": "horizontal-bar.csv",
    "Rising diagonal": "rising.csv",
    "Falling diagonal": "falling.csv",
    "Uniform": "uniform.csv",
    "Single dot": "dot.csv",
    "Numbers 1 to 36": "one-to-36.csv",
    "Blank grid": "blank.csv",
}
DRAWINGS = {name.capitalize(): f"{name}.csv" for name in ("square", "triangle", "cross", "circle", "seven")}
PHOTOS = {
    "Cat": "chelsea.png",
    "Coffee": "coffee.png",
    "Rocket": "rocket.jpg",
    "Photographer": "camera.png",
    "Brick wall": "brick.png",
}
# Their names let the Stress test tab draw the same scene again from farther away.
ROAD_SCENES = {
    f"Drawn {subject} {number}": f"{subject}.png"
    for subject, number in (("pedestrian", 21), ("cyclist", 4), ("car", 2))
}
EXAMPLES = GRIDS | DRAWINGS | ROAD_SCENES | PHOTOS


def load_example(name: str) -> Picture:
    return replace(load_picture(resource("pictures", EXAMPLES[name])), name=name, note="")
