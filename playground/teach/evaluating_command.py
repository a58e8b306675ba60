"""`playground evaluate`: the window's sweep, as CSV."""

import sys
from pathlib import Path

from playground.files.access import check_writable
from playground.files.opening import starting_scene
from playground.teach.blas import one_blas_thread
from playground.teach.datasets import data_for, load_data
from playground.teach.sweep import levels_for, run_sweep


def evaluate(network: str, data: str | None, by: list[str], seed: int, output: Path | None) -> None:
    if output:
        check_writable(output)
    scene = starting_scene(network=network).scene
    with one_blas_thread():
        sweep = run_sweep(
            scene.network,
            load_data(data or data_for(scene.network.classes), scene.examples),
            levels_for(by),
            seed,
        )
    for problem in sweep.unreadable:
        print(f"Left out: {problem}", file=sys.stderr)
    if output:
        sweep.save_csv(output)
    else:
        sys.stdout.write(sweep.as_csv())
