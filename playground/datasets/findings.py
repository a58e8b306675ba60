"""What was found in a user's data, in words."""

import numpy as np

from playground.datasets.data_set import DataSet

_MOST_EXAMPLES = 3


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _listed(items: list[str], most: int) -> str:
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {len(items) - most:,} more"


def classes_found(data: DataSet, most: int = 200) -> str:
    counts = np.bincount(data.labels, minlength=len(data.classes))
    each = [f"{name} ({count:,})" for name, count in zip(data.classes, counts, strict=True)]
    return f"{len(data.labels):,} pictures in {len(data.classes):,} classes: {_listed(each, most)}."


def files_left_out(data: DataSet) -> int:
    return len(data.unreadable) + sum(len(each.files) for each in data.left_out)


def in_brief(data: DataSet) -> str:
    left_out = files_left_out(data)
    found = f"Found {classes_found(data, 10)}"
    return f"{found} Left out: {_counted(left_out, 'file', 'files')}." if left_out else found


def findings(data: DataSet, most_files: int = _MOST_EXAMPLES) -> list[str]:
    """Whole sentences. There are none for a built-in set."""
    if data.origins is None:
        return []
    lines = [
        f"Found {classes_found(data)}",
        f"{len(data.training):,} to learn from, and {len(data.held_out):,} held out.",
    ]
    owners, groups = data.origins.owner_holds_out, data.origins.groups
    if copies := len(groups) - len(np.unique(groups)):
        lines.append(
            f"Copies or near-copies of another picture, which are never on opposite sides: {copies:,}."
        )
    if unused := len(groups) - len(data.training) - len(data.held_out):
        lines.append(f"Not learned from, since they are copies of held-out pictures: {unused:,}.")
    if moved := int(owners[data.training].sum()):
        lines.append(f"Meant as a test, but not held out, since they or their copies are learned: {moved:,}.")
    tested = set(data.labels[data.held_out].tolist())
    if untested := [name for label, name in enumerate(data.classes) if label not in tested]:
        lines.append(f"Nothing is held out of {_listed(untested, 10)}, so the score says nothing about that.")
    lines += [
        f"Left out as {reason}: {_counted(len(files), 'file', 'files')} ({_listed(list(files), most_files)})."
        for reason, files in data.left_out
    ]
    return lines + [f"Left out: {problem}" for problem in data.unreadable]
