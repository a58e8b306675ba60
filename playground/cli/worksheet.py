"""`playground worksheet`."""

from collections.abc import Sequence
from pathlib import Path

from playground.cli.parsing import Parser, qt_side, whole
from playground.lessons.practice import MOST_STUDENTS


def run(arguments: Sequence[str]) -> int:
    parser = Parser(
        prog="playground worksheet", description="Make a different sheet for each student, with answer keys."
    )
    parser.add_argument(
        "--students", type=whole(1, MOST_STUDENTS), default=30, metavar="N", help="(default: 30)"
    )
    parser.add_argument(
        "--seed", type=whole(0, 2**32), default=0, metavar="N", help="the same seed gives the same sheets"
    )
    parser.add_argument("--paper", choices=("a4", "letter"), help="the default is your region's")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.pdf")
    options = parser.parse_args(arguments)
    parser.need_suffix(options.output, ".pdf")
    qt_side().worksheets(options.output, options.students, options.seed, options.paper)
    return 0
