"""Asking before the one download that the app ever makes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from playground.files import pretrained
from playground.nn.network import Network
from playground.progress import Progress
from playground.ui.dialogs.file_dialogs import choose_file
from playground.ui.dialogs.jobs import Job
from playground.ui.widgets.asking import Choice, question_box


def _load_after(step: Callable[[], object]) -> Network:
    step()
    return pretrained.load()


def with_weights(window: QWidget, needed_by: str, action: Callable[[], object]) -> None:
    """Do something that may need the weights. If they are missing, offer them and then do it."""
    try:
        action()
    except pretrained.MissingWeights:
        fetch_resnet18(window, lambda _: action(), needed_by)


def fetch_resnet18(window: QWidget, use: Callable[[Network], object], needed_by: str = "") -> None:
    if pretrained.is_installed():
        Job(window, "Loading ResNet-18…", pretrained.load, use)
        return
    box = question_box(
        window,
        "Download ResNet-18",
        f"{needed_by} needs ResNet-18. Download it? It is 47 MB, and is needed only once."
        if needed_by
        else "Download ResNet-18? It is 47 MB, and is needed only once.",
        {Choice.Yes: "Download", Choice.Open: "Choose the file…", Choice.Cancel: "Cancel"},
        f"It comes from {pretrained.ADDRESS}, under the Apache-2.0 licence. With no connection here, "
        f"fetch {pretrained.FILE} from there on another computer, and choose that file.",
    )

    def answered(answer: int) -> None:
        if answer == Choice.Yes:
            progress = Progress()
            work = partial(_load_after, partial(pretrained.download, progress.report))
            Job(window, "Downloading ResNet-18…", work, use, progress)
        elif answer == Choice.Open and (
            path := choose_file(window, "ResNet-18's weights", ["Weights (*.safetensors)", "All files (*)"])
        ):
            Job(window, "Checking the file…", partial(_load_after, partial(pretrained.install, path)), use)

    box.finished.connect(answered)
    box.open()
