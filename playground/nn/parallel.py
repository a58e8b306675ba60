"""Share a large array operation between the processor's cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

# Memory, not arithmetic, is the limit beyond four threads.
_THREADS = min(4, os.cpu_count() or 1)
_NUMBERS_WORTH_A_THREAD = 500_000


def in_parts(work: Callable[[slice], T], count: int, numbers: int) -> list[T]:
    """Call `work` on slices that cover range(count). `numbers` is how many it touches in all."""
    parts = max(1, min(_THREADS, count, numbers // _NUMBERS_WORTH_A_THREAD))
    first, *rest = (slice(count * i // parts, count * (i + 1) // parts) for i in range(parts))
    if not rest:
        return [work(first)]
    with ThreadPoolExecutor(len(rest)) as pool:
        # The copied context carries numpy's error settings to the thread.
        others = [pool.submit(copy_context().run, work, part) for part in rest]
        return [work(first), *(other.result() for other in others)]
