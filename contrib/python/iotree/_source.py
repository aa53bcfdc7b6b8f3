"""Keeps a log readable after `read` has returned.

Tables are made when they are first wanted. By then a temporary folder may be gone, or the next run
may have written its log under the same name. Holding the file open would run a program with many
logs out of descriptors, so the compressed bytes are held instead.
"""
from __future__ import annotations

import os
from contextlib import contextmanager
from typing import Iterator

from ._reader import LogError

MOST_BYTES_HELD = 64 << 20


def _identity(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _contents(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


class Source:
    """A log and then its late logs, which lie below its folder. Paths are absolute."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._identities = [_identity(path) for path in paths]

        is_small = sum(map(os.path.getsize, paths)) <= MOST_BYTES_HELD
        self._held = [_contents(path) for path in paths] if is_small else []

    @contextmanager
    def path(self) -> Iterator[str]:
        """Gives a path of the log as it was."""
        log = self._paths[0]
        if self._identities == [_identity(path) for path in self._paths]:
            yield log
            return
        if not self._held:
            raise LogError(f"{log}: has changed or gone since it was read")

        import tempfile
        with tempfile.TemporaryDirectory(prefix="iotree-") as folder:
            copies = [folder + path[log.rindex("/"):] for path in self._paths]
            for copy, contents in zip(copies, self._held):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                with open(copy, "wb") as file:
                    file.write(contents)
            yield copies[0]
