"""For training and sweeps: their products are too small to share out, and idle BLAS threads spin."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_lock = threading.Lock()
_limits: list[Any] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so it is lifted when the last of several users leaves."""
    from threadpoolctl import threadpool_limits

    with _lock:
        _limits.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
