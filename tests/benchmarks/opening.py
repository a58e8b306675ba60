"""Opening small and large files through Python, the window and the command line."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image
from PySide6.QtWidgets import QApplication

from playground import PlaygroundError, load_picture
from playground.files.opening import starting_scene
from playground.files.scenes import save_scene
from playground.ui.dialogs.jobs import Job
from playground.ui.shell.app import open_window
from tests.benchmarks.timing import longest_stall, milliseconds, photo_image


def make_files(folder):
    pillow_heif.register_heif_opener()
    rng = np.random.default_rng(0)
    # Noise, so that the files are as large as a real phone's.
    phone = Image.fromarray(
        np.asarray(photo_image(8000, 6000)) // 16 * 15 + rng.integers(0, 30, (6000, 8000, 3), np.uint8)
    )
    phone.save(folder / "48-megapixel.jpg", quality=90)
    phone.resize((4032, 3024)).save(folder / "12-megapixel.heic", enc_params={"preset": "ultrafast"})
    photo_image(1920, 1080).save(folder / "screenshot.png")
    np.savetxt(folder / "28x28.csv", rng.integers(0, 256, (28, 28)), "%d", ",")
    np.savetxt(folder / "2048x2048.csv", rng.random((2048, 2048)), "%.4f", ",")
    opened = starting_scene(folder / "48-megapixel.jpg")
    save_scene(folder / "photo.convscene", opened.scene, opened.selection)
    (folder / "truncated-48mp.jpg").write_bytes((folder / "48-megapixel.jpg").read_bytes()[:-100_000])
    (folder / "100000-rows.csv").write_text(("1.25," * 200 + "\n") * 100_000)


def quietly(read, path):
    with suppress(PlaygroundError, OSError, ValueError):
        read(path)


def plainly(path):
    if path.suffix == ".csv":
        return np.loadtxt(path, np.float32, delimiter=",")
    image = Image.open(path).convert("RGB")
    image.thumbnail((2048, 2048), Image.Resampling.LANCZOS)
    return np.asarray(image, np.float32)


def in_the_window(window, path):
    window.documents.open(path)
    stall = longest_stall(lambda: not any(job.running for job in window.findChildren(Job)))
    QApplication.processEvents()
    return stall


def report(window, path):
    ours, peer = (
        np.median(milliseconds(partial(quietly, read, path), 3)) for read in (load_picture, plainly)
    )
    stalls = []
    shown = np.median(milliseconds(lambda: stalls.append(in_the_window(window, path)), 3))
    command = [sys.executable, "-m", "playground", "export", path, "-o", path.with_name("out.png")]
    exported = milliseconds(lambda: subprocess.run(command, capture_output=True, check=False), 1)[0]
    size = path.stat().st_size / 1e6
    print(f"{path.name:22}{size:6.1f}{ours:8.0f}{shown:8.0f}{max(stalls):7.0f}{exported:8.0f}{peer:17.0f}")


with tempfile.TemporaryDirectory() as scratch:
    make_files(Path(scratch))
    main_window = open_window(starting_scene())
    print(f"{'ms':22}{'MB':>6}{'Python':>8}{'window':>8}{'stall':>7}{'export':>8}{'Pillow or numpy':>17}")
    for file in sorted(Path(scratch).iterdir(), key=os.path.getmtime):
        report(main_window, file)
