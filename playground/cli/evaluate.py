"""`playground evaluate`: the window's sweep, as CSV."""

import io
import sys
from dataclasses import replace
from pathlib import Path

from playground.datasets import data_for, findings, load_data
from playground.files.access import check_writable, reading, refuse_overwriting
from playground.files.opening import starting_scene
from playground.stress.sweep import CSV_HEADING, levels_for, run_sweep
from playground.training.blas import one_blas_thread


def _data_file_at(output: Path, data: str | None) -> Path | None:
    """A file in the data's folder, such as its labels, is an input. An earlier result there is not."""
    if not (data and output.is_file() and output.resolve().is_relative_to(Path(data).resolve())):
        return None
    with reading(output) as file:
        return None if file.read(len(CSV_HEADING)) == CSV_HEADING.encode() else output


def evaluate(network: str, data: str | None, by: list[str], seed: int, output: Path | None) -> None:
    if output:
        refuse_overwriting(output, network, data, _data_file_at(output, data))
        check_writable(output)
    scene = starting_scene(network=network).scene
    with one_blas_thread():
        sweep = run_sweep(
            scene.network,
            load_data(data or data_for(scene.network.classes), scene.examples),
            levels_for(by),
            seed,
        )
    for line in findings(replace(sweep.data, unreadable=sweep.unreadable)):
        print(line, file=sys.stderr)
    if output:
        sweep.save_csv(output)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(
                encoding="utf-8", errors="replace"
            )  # as in a file, whatever the pipe's own
        sys.stdout.write(sweep.as_csv())
