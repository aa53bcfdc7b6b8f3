"""<iotree/reader.h>, through ctypes. Its calls release the GIL."""
from __future__ import annotations

import ctypes
import functools
import itertools
import os
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any, NamedTuple, cast

from . import _places

LIBRARY = "libiotree-reader.so.0"
NO_MEMORY = -4
WORD, CALL_SIZE = 8, 40


class LogError(OSError):
    """A file is no log, is damaged, or can't be read. The message has its name and the cause."""

    __module__ = "iotree"


class _Layer(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("has_files", c_int), ("count", c_size_t),
                ("counters", POINTER(c_char_p)), ("types", POINTER(c_int))]


class _Table(ctypes.Structure):
    _fields_ = [("layer", POINTER(_Layer)), ("count", c_size_t), ("ranks", c_void_p),
                ("values", c_void_p), ("is_missing", c_void_p), ("texts", c_void_p),
                ("texts_size", c_size_t)]


class _Trace(ctypes.Structure):
    _fields_ = [("layer", c_char_p), ("path", c_char_p), ("host", c_char_p), ("rank", c_int64),
                ("count", c_size_t), ("calls", c_void_p)]


# Copies of those structures, which outlast the reader. Their arrays are bytes.

class Layer(NamedTuple):
    name: str
    has_files: bool
    counters: tuple[str, ...]
    types: bytes


class Table(NamedTuple):
    layer: Layer
    length: int
    ranks: bytes = b""
    values: bytes = b""
    is_missing: bytes = b""
    texts: bytes = b""


class Trace(NamedTuple):
    layer: str
    path: str
    host: str
    rank: int
    length: int
    calls: bytes


_layers: dict[bytes, Layer] = {}


def _copy(address: int, size: int) -> bytes:
    """ctypes.string_at would stop at 2 GiB."""
    return cast(bytes, ctypes.cast(address, POINTER(ctypes.c_char))[:size])


def _copy_layer(layer: _Layer) -> Layer:
    if layer.name not in _layers:
        counters = tuple(name.decode() for name in layer.counters[:layer.count])
        _layers[layer.name] = Layer(layer.name.decode(), bool(layer.has_files), counters,
                                    bytes(layer.types[:layer.count]))
    return _layers[layer.name]


def _copy_table(table: _Table) -> Table:
    layer = _copy_layer(table.layer.contents)
    if not table.count:
        return Table(layer, 0)

    cells = table.count * len(layer.counters)
    return Table(layer, table.count, _copy(table.ranks, table.count * WORD),
                 _copy(table.values, cells * WORD), _copy(table.is_missing, cells),
                 _copy(table.texts, table.texts_size))


def _copy_trace(trace: _Trace) -> Trace:
    return Trace(trace.layer.decode(), os.fsdecode(trace.path), os.fsdecode(trace.host), trace.rank,
                 trace.count, _copy(trace.calls, trace.count * CALL_SIZE))


@functools.cache
def _library() -> ctypes.CDLL:
    path = _places.library(LIBRARY)
    if not path:
        raise ImportError(f"reading a log needs {LIBRARY}, which this package was built without: "
                          "install iotree, and put its command on PATH")

    try:
        library = ctypes.CDLL(path)
    except OSError as why:
        raise ImportError(f"reading a log needs {path}, and with it the system's ISA-L, json-c and "
                          f"bzip2 libraries: {why}") from None

    for function in library.iotree_log_error, library.iotree_log_warnings, library.iotree_log_file:
        function.restype = c_char_p
    return library


class Reader:
    """An open log, for one thread. Messages call the log `name`."""

    def __init__(self, path: str, name: str) -> None:
        self._api, self._log = _library(), c_void_p()
        self._path, self._name = path, name

    def __enter__(self) -> Reader:
        try:
            self._check(self._api.iotree_log_open(byref(self._log), os.fsencode(self._path)))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._api.iotree_log_close(self._log)
        self._log = c_void_p()

    def _check(self, status: int) -> None:
        if status:
            message = self._api.iotree_log_error(self._log).decode()
            raise (MemoryError if status == NO_MEMORY else LogError)(
                message.replace(self._path, self._name, 1))

    def check(self) -> None:
        self._check(self._api.iotree_log_check(self._log))

    def warnings(self) -> list[str]:
        return list(self._api.iotree_log_warnings(self._log).decode().splitlines())

    def files(self) -> list[str]:
        paths = (self._api.iotree_log_file(self._log, c_size_t(at)) for at in itertools.count())
        return [os.fsdecode(path) for path in itertools.takewhile(bool, paths)]

    def _json(self, function: Any, *arguments: bytes) -> Any:
        import json

        text = c_char_p()
        self._check(function(self._log, *arguments, byref(text)))
        return json.loads(text.value or b"")

    def summary(self) -> Any:
        return self._json(self._api.iotree_log_summary)

    def listing(self, by: str) -> Any:
        return self._json(self._api.iotree_log_list, by.encode())

    def _array(self, function: Any, kind: type[ctypes.Structure]) -> Any:
        first, count = POINTER(kind)(), c_size_t()
        self._check(function(self._log, byref(first), byref(count)))
        return first[:count.value]

    def tables(self) -> list[Table]:
        return list(map(_copy_table, self._array(self._api.iotree_log_tables, _Table)))

    def traces(self) -> list[Trace]:
        return list(map(_copy_trace, self._array(self._api.iotree_log_traces, _Trace)))
