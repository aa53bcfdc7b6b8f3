"""Makes pandas tables of what the reader gives. Each table has its own copy of the data.

Text is kept as Python's strings, because Arrow's can't hold a name that isn't UTF-8.
"""
from __future__ import annotations

import os
from typing import Any

from ._reader import Table, Trace

try:
    import numpy
    import pandas  # type: ignore[import]
except ImportError as why:
    raise ImportError(f"a log's tables need pandas, though its summary doesn't: {why}") from why

# The numbers of iotree_type_t.
INTEGER, ID, REAL = range(3)

# A program can count on these layers' columns in `files`, whatever the job did.
ALWAYS = ("POSIX", "STDIO")

CALL = numpy.dtype([("start", "f8"), ("end", "f8"), ("offset", "i8"), ("bytes", "i8"),
                    ("is_write", "i8")])

# The columns of the lists, which an empty table has too. Any other key becomes a further column.
LISTED: dict[str, dict[str, type]] = {
    "process": {"rank": int, "pid": int, "parent_pid": int, "program": object, "command": object,
                "is_shared": bool, "run_time": float, "bytes_read": int, "bytes_written": int,
                "io_time": float},
    "phase": {"name": object, "within": object, "count": int, "time": float, "stall_time": float,
              "io_time": float, "bytes_read": int, "bytes_written": int, "busiest_files": object,
              "findings": object},
    "site": {"function": object, "file": object, "line": int, "object": object, "offset": int,
             "seconds": float, "call_time": float, "kind": object, "path": object},
    "dataset": {"name": object, "path": object, "layer": object, "reads": int, "writes": int,
                "bytes_read": int, "bytes_written": int, "call_time": float, "size": int,
                "chunk_shape": object, "access_shape": object},
}


def _frame(columns: dict[str, Any]) -> pandas.DataFrame:
    return pandas.DataFrame({
        name: pandas.Series(column, dtype=object) if column.dtype.kind == "O" else column
        for name, column in columns.items()}, copy=False)


def _counter_columns(table: Table, first_row: int, rows: int) -> dict[str, Any]:
    """Columns of `rows` values, which are missing but for the layer's own from `first_row` on."""
    types = table.layer.types
    shape, own = (table.length, len(types)), slice(first_row, first_row + table.length)
    values = numpy.zeros((len(types), rows), "i8")
    is_missing = numpy.ones((len(types), rows), bool)

    values[:, own] = numpy.frombuffer(table.values, "i8").reshape(shape).T
    is_missing[:, own] = numpy.frombuffer(table.is_missing, bool).reshape(shape).T
    is_real = numpy.frombuffer(types, "u1") == REAL
    numpy.copyto(values.view("f8"), numpy.nan, where=is_missing & is_real[:, None])

    integers = pandas.arrays.IntegerArray
    return {name: integers(column, mask) if kind == INTEGER else
            column.view("f8") if kind == REAL else integers(column.view("u8"), mask)
            for name, kind, column, mask in zip(table.layer.counters, types, values, is_missing)}


def _of_rows(tables: list[Table]) -> pandas.DataFrame:
    lengths = [table.length for table in tables]
    layers = numpy.array([table.layer.name for table in tables], object).repeat(lengths)
    ranks = numpy.frombuffer(bytearray().join(table.ranks for table in tables), "i8")
    texts = os.fsdecode(b"".join(table.texts for table in tables)).split("\0")[:-1]
    paths, mounts, filesystems = (numpy.array(texts[at::3], object) for at in range(3))

    columns = {"path": paths, "layer": layers, "rank": ranks, "mount": mounts,
               "filesystem": filesystems}
    for at, table in enumerate(tables):
        columns.update(_counter_columns(table, sum(lengths[:at]), sum(lengths)))
    return _frame(columns)


def of_files(tables: list[Table]) -> pandas.DataFrame:
    return _of_rows([table for table in tables
                     if table.layer.has_files and (table.length or table.layer.name in ALWAYS)])


def of_layer(tables: list[Table], layer: str) -> pandas.DataFrame:
    by_name = {table.layer.name: table for table in tables}
    if layer not in by_name:
        raise ValueError(f"a layer is one of {', '.join(by_name)}, not {layer!r}")
    return _of_rows([by_name[layer]])


def of_items(items: list[dict[str, Any]], what: str) -> pandas.DataFrame:
    """Integers are left to pandas, which takes unsigned ones if they need all 64 bits."""
    kinds = LISTED[what]
    keys = dict.fromkeys([*kinds, *(key for item in items for key in item)])
    return pandas.DataFrame({
        key: pandas.Series([item.get(key) for item in items],
                           dtype=None if items and kinds.get(key) is int else kinds.get(key))
        for key in keys})


def of_traces(traces: list[Trace]) -> pandas.DataFrame:
    calls = numpy.frombuffer(b"".join(trace.calls for trace in traces), CALL)
    order = calls["start"].argsort(kind="stable")
    lengths = numpy.array([trace.length for trace in traces], int)
    trace_of_call = numpy.arange(len(traces)).repeat(lengths)[order]

    columns = {field: numpy.array([getattr(trace, field) for trace in traces], kind)[trace_of_call]
               for field, kind in [("path", "O"), ("layer", "O"), ("rank", "i8"), ("host", "O")]}
    columns["operation"] = numpy.array(["read", "write"], object)[calls["is_write"][order]]
    for field in "offset", "bytes", "start", "end":
        columns[field] = calls[field][order]
    return _frame(columns)
