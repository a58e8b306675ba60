"""Bytes as text."""

import io
import re
from typing import TextIO

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Notepad, Excel and PowerShell save


def is_text(head: bytes) -> bool:
    return head.startswith((b"\xff\xfe", b"\xfe\xff")) or not re.search(
        rb"[\0-\x08\x0e-\x19]", head.rstrip(b"\0") or head
    )


def open_text(data: bytes) -> TextIO:
    """A byte that fits no encoding becomes U+FFFD, which no reader takes for a number."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    encoding = match.encoding if match else "utf_8"
    return io.TextIOWrapper(io.BytesIO(data), encoding.replace("utf_8", "utf_8_sig"), errors="replace")
