"""ResNet-18 beside PyTorch, and the window's memory."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from playground import Picture, load_network
from tests.benchmarks.timing import milliseconds, photo


def ours():
    network, picture = load_network("resnet18"), photo(224, 224)
    return np.median(milliseconds(lambda: network.run(Picture(picture.values, 255)), 60))


def pytorch():
    """The same folded weights, so PyTorch is spared its batch norms too."""
    import torch
    from torch.nn import functional

    network = load_network("resnet18")
    weights = {
        i: (torch.tensor(each.weight), torch.tensor(each.bias))
        for i, each in enumerate(network.layers)
        if each.parameter_count
    }

    def run():
        kept = {-1: torch.rand(1, 3, 224, 224)}
        for i, layer in enumerate(network.layers[:-3]):
            x = [kept[source] for source in network.sources(i)]
            if layer.kind == "conv":
                kept[i] = functional.conv2d(*x, *weights[i], layer.stride, layer.padding[:2])
            else:
                kept[i] = (
                    functional.max_pool2d(*x, 3, 2, 1)
                    if layer.kind == "pool"
                    else getattr(torch, layer.kind)(*x)
                )
        return functional.linear(kept[i].mean((2, 3)), *weights[i + 2]).softmax(1)

    with torch.inference_mode():
        return np.median(milliseconds(run, 60))


def memory():
    from PySide6.QtTest import QTest

    from playground.files.opening import starting_scene
    from playground.scene.edits import picture_edits
    from playground.scene.scene import Scene
    from playground.ui.shell.app import open_window

    def report(when):
        QTest.qWait(300)
        print(f"memory {when}: {int(Path('/proc/self/statm').read_text().split()[1]) * 4096 / 1e6:.0f} MB")

    session = (window := open_window(starting_scene())).session
    report("at rest (target 250)")
    session.switch("", Scene(photo(1920, 1080), load_network("resnet18")))
    session.show_tab("network")
    report("with a 1920×1080 photo and ResNet-18 (target 1000)")
    for stroke in range(300):
        session.edit_picture(
            "", lambda picture, at=stroke: picture_edits.paint(picture, [(at, 0), (at, 900)], 0)
        )
        QTest.qWait(1)
        if stroke in (49, 299):
            report(f"after {stroke + 1} strokes on it")
    window.recovery.close()
    return ""


def in_a_new_process(name):
    return subprocess.check_output([sys.executable, "-m", __spec__.name, name], text=True)


if sys.argv[1:]:
    print(globals()[sys.argv[1]]())
else:
    mine, peer = np.median(
        [[float(in_a_new_process(name)) for name in ("ours", "pytorch")] for _ in range(3)], axis=0
    )
    print(f"ResNet-18: {mine:.1f} ms; PyTorch {peer:.1f} ms; ratio {mine / peer:.2f} (target 1.5)")
    print(in_a_new_process("memory"))
