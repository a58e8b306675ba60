"""Decoding several images at once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def for_each(count: int, work: Callable[[int], T], most_threads: int = 4) -> list[T]:
    """`work` for each number below `count`. The first exception stops the rest."""
    with ThreadPoolExecutor(min(most_threads, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, range(count)))
