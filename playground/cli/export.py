"""`playground export`: a figure, with no window."""

from collections.abc import Sequence
from pathlib import Path

from playground.cli.parsing import qt_side, scene_parser
from playground.files.access import refuse_overwriting
from playground.files.animations import frame_files
from playground.files.opening import starting_scene
from playground.ui.tabs.views import MOST_FRAMES, USUAL_FRAMES, VIEWS


def run(arguments: Sequence[str]) -> None:
    parser = scene_parser("playground export", "Save a figure. It needs no display.")
    parser.add_argument(
        "--view", choices=VIEWS, help="a tab or one panel (default: explore; close-up for frames)"
    )
    parser.add_number("--scale", "N", "pixels a point, 1 to 4 (default: 2; 1 for frames)")
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--clear", action="store_true", help="paint no background")
    about = f"slide the window in at most N frames: a GIF (default: {USUAL_FRAMES}), or OUT-001.png on"
    parser.add_whole("--frames", 2, MOST_FRAMES, about)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.png|svg|pdf|gif")
    options = parser.parse_args(arguments)
    suffix = parser.need_suffix(options.output, ".png", ".svg", ".pdf", ".gif")
    frames = options.frames or (USUAL_FRAMES if suffix == ".gif" else None)
    view = options.view or ("close-up" if frames else "explore")
    scale = (1 if frames else 2) if options.scale is None else options.scale
    if not 1 <= scale <= 4:
        parser.error("--scale must be from 1 to 4")
    if frames and suffix not in (".png", ".gif"):
        parser.error("--frames makes a GIF or PNG files, so the name must end in .gif or .png")
    if frames and VIEWS[view][0] != "explore":
        parser.error(f"the window slides in explore and its panels, not in {view}")
    for output in frame_files(options.output) if frames and suffix == ".png" else [options.output]:
        refuse_overwriting(output, options.file, options.network)
    opened = starting_scene(options.file, options.network)
    if opened.lesson:
        parser.error("a lesson holds many scenes, so open it in the window and export a step from there")
    qt_side().export(opened, view, scale, options.dark, options.clear, frames, options.output)
