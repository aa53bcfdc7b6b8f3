"""The functions of <iotree/iotree.h> in this process, if it has them.

They are there when the probes are preloaded. A program that only wants dumps of its own counters
sets IOTREE_STATS_DEST, and then libiotree is loaded. No call blocks for long, so they keep the GIL.
"""
from __future__ import annotations

import ctypes
import os

from . import _places


def _find() -> ctypes.PyDLL | None:
    process = ctypes.PyDLL(None)
    if hasattr(process, "iotree_is_enabled"):
        return process

    path = os.environ.get("IOTREE_STATS_DEST") and _places.library("libiotree.so.0")
    return ctypes.PyDLL(path) if path else None


library = _find()


def is_enabled() -> bool:
    """Whether phases and counters are being recorded."""
    return bool(library and library.iotree_is_enabled())


def c_text(text: str, what: str) -> bytes:
    """Encodes text for the library. What a C string can't hold is refused even without it."""
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{what} can't hold a NUL: {text!r}")
    return text.encode(errors="backslashreplace")
