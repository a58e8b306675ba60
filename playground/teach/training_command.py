"""`playground train`: the window's run, with a progress bar."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from playground.files.access import check_writable
from playground.files.networks import save_model
from playground.files.opening import starting_scene
from playground.files.scenes import save_scene
from playground.nn.base import PlaygroundError
from playground.nn.training import Method
from playground.scene.scene import Scene
from playground.scene.selection import Selection, first_look
from playground.teach.blas import one_blas_thread
from playground.teach.datasets import load_data
from playground.teach.learners import adapted, randomised, starter
from playground.teach.run import USUAL_RATES, Run, Settings


def train(
    network: str,
    data: str,
    epochs: int | None,
    batch: int,
    seed: int,
    no_augment: bool,
    fresh: bool,
    method: Method,
    rate: float | None,
    output: Path,
) -> None:
    check_writable(output)  # now, not after the training
    scene, rng = (
        starting_scene(network=None if network == "new" else network).scene,
        np.random.default_rng(seed),
    )
    data_set = load_data(data, scene.examples)
    learner = starter(data_set.classes, data_set.is_drawing, rng) if network == "new" else scene.network
    learner = adapted(learner, data_set, rng)
    settings = Settings(method, rate or USUAL_RATES[method], batch, not no_augment, epochs, settles=True)
    run = Run(randomised(learner, rng) if fresh else learner, data_set, settings, seed)
    run.prepare()
    for problem in run.unreadable:
        print(f"Left out: {problem}", file=sys.stderr)
    try:
        with (
            one_blas_thread(),
            tqdm(
                total=run.epochs,
                bar_format="{l_bar}{bar}| epoch {n:.1f} of {total}, {remaining} left{postfix}",
                mininterval=0.1 if sys.stderr.isatty() else 10,
            ) as bar,
        ):
            while not run.finished:
                run.advance()
                bar.set_postfix_str(f"held out {run.checkpoints[-1].held_out[1]:.1%}", refresh=False)
                bar.update(min(run.epochs_done, run.epochs) - bar.n)
    except PlaygroundError:
        if run.steps:
            _save(scene, run, output)
        raise
    _save(scene, run, output)
    right = round(run.checkpoints[-1].held_out[1] * len(run.held_out))
    total = len(run.held_out)
    print(f"{right} of {total} held-out pictures right ({right / total:.1%}). Saved {output}.")


def _save(scene: Scene, run: Run, output: Path) -> None:
    if scene.network.classes != run.network.classes:
        scene = scene.with_picture(run.data.picture(int(run.held_out[0])))
    scene = replace(scene, network=run.network)
    if output.suffix.lower() == ".onnx":
        save_model(output, scene)
    else:
        save_scene(output, scene, first_look(Selection(), scene.network.run(scene.picture)))
