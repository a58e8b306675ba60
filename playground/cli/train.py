"""`playground train`: the window's run, with a progress bar."""

import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

from playground.datasets import findings, load_data, scenes_in
from playground.errors import PlaygroundError
from playground.files.access import check_writable, refuse_overwriting
from playground.files.networks import save_model
from playground.files.opening import OpenedScene, starting_scene
from playground.files.scenes import save_scene
from playground.nn.training import Method
from playground.scene.view.selection import Selection, first_look
from playground.training.advice import why_not_learning
from playground.training.blas import one_blas_thread
from playground.training.first_weights import adapted, randomised, starter
from playground.training.run import USUAL_RATES, Run, Settings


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
    refuse_overwriting(output, data, *(scenes_in(data) if output.exists() else ()))
    opened, rng = starting_scene(network=None if network == "new" else network), np.random.default_rng(seed)
    if not opened.path or output.suffix.lower() == ".onnx":  # a scene may take in its own new weights
        refuse_overwriting(output, network)
    with tqdm(
        desc="Reading the pictures", total=1, bar_format="{l_bar}{bar}|", delay=1, leave=False, disable=None
    ) as reading:
        data_set = load_data(data, opened.scene.examples, lambda part: reading.update(part - reading.n))
    learner = (
        starter(data_set.classes, data_set.is_drawing, rng) if network == "new" else opened.scene.network
    )
    learner = adapted(learner, data_set, rng)
    settings = Settings(method, rate or USUAL_RATES[method], batch, not no_augment, epochs, settles=True)
    run = Run(randomised(learner, rng) if fresh else learner, data_set, settings, seed)
    for line in findings(run.data):
        print(line, file=sys.stderr)
    run.prepare()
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
    except PlaygroundError as error:
        if not run.steps:
            raise PlaygroundError(f"{error} Nothing was learned, so nothing was saved.") from None
        _save(opened, run, output)
        raise PlaygroundError(f"{error} The weights from step {run.steps} are saved in {output}.") from None
    _save(opened, run, output)
    right = round(run.checkpoints[-1].held_out[1] * len(run.held_out))
    total = len(run.held_out)
    print(f"{right} of {total} held-out pictures right ({right / total:.1%}). Saved {output}.")
    if advice := why_not_learning(run):
        print(advice, file=sys.stderr)


def _save(opened: OpenedScene, run: Run, output: Path) -> None:
    """A user's scene changes in nothing but its network. A network that came alone gets a picture to suit."""
    scene = opened.scene
    if not opened.path and scene.network.classes != run.network.classes:
        scene = scene.with_picture(run.data.picture(int(run.held_out[0])))
    scene = scene.with_network(run.network)
    if output.suffix.lower() == ".onnx":
        save_model(output, scene)
    elif opened.path:
        save_scene(output, scene, opened.selection)
    else:
        save_scene(output, scene, first_look(Selection(), scene.network.run(scene.picture)))
