"""A tree of logs as one Dask data frame, whose workers each read some of the logs.

Every part must have the same columns and types, whatever its logs hold, and Parquet takes only
UTF-8. So the columns are fixed here, and all of them can be missing in a row.
"""
from __future__ import annotations

import importlib
import os
import pwd
import warnings
from typing import Any, Iterator

from ._log import Log, read

try:
    pandas: Any = importlib.import_module("pandas")
    dask_frames: Any = importlib.import_module("dask.dataframe")
except ImportError as why:
    raise ImportError(f"a tree of logs needs Dask's data frames: {why}") from why

TEXT, INTEGER, REAL = "string", "Int64", "float64"

# Every table starts with these.
IDENTITY = {"log": TEXT, "problem": TEXT, "user": TEXT, "app": TEXT, "job_id": INTEGER,
            "start_time": INTEGER}
LOAD = {"io_rank_hours": REAL, "bytes_read": INTEGER, "bytes_written": INTEGER,
        "metadata_calls": INTEGER}
TABLES = {
    "logs": {"uid": INTEGER, "scheduler_job_id": TEXT, "job_name": TEXT, "account": TEXT,
             "partition": TEXT, "step": TEXT, "array_job": TEXT, "array_task": TEXT,
             "command": TEXT, "ranks": INTEGER, "run_time": REAL, "io_time": REAL,
             "stall_time": REAL, **LOAD, "finding": TEXT, "verdict": TEXT,
             "is_incomplete": "boolean"},
    "mounts": {"mount": TEXT, "filesystem": TEXT, **LOAD},
}

# A part is kept small enough for a worker's memory, and a small tree still makes several.
MOST_LOGS, MOST_BYTES, LEAST_PARTS = 1000, 16 << 20, 32


def _find_logs(top: str) -> Iterator[str]:
    """The paths of the logs under `top`, by the rules that `iotree jobs` follows."""
    def refuse(error: OSError) -> None:
        if error.filename == top:
            raise error
        warnings.warn(f"skipped {error.filename}: {error.strerror}")

    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders
                            if not name.startswith(".") and not name.endswith(".late"))
        for link in filter(os.path.islink, (os.path.join(folder, name) for name in folders)):
            warnings.warn(f"skipped {link}: is a link to a folder, which is not followed")

        yield from (os.path.join(folder, name) for name in sorted(names)
                    if name.endswith((".darshan", ".darshan.gz")) and not name.startswith("."))


def _cut_into_parts(paths: list[str]) -> Iterator[list[str]]:
    most_logs = min(len(paths) // LEAST_PARTS + 1, MOST_LOGS)
    part: list[str] = []
    size = 0

    for path in paths:
        part.append(path)
        size += os.path.getsize(path) if os.path.isfile(path) else 0
        if len(part) == most_logs or size >= MOST_BYTES:
            yield part
            part, size = [], 0
    if part:
        yield part


def _plain(value: Any) -> Any:
    if not isinstance(value, str) or value.isascii():
        return value
    return os.fsencode(value).decode(errors="backslashreplace")


def _frame(rows: list[dict[str, Any]], columns: dict[str, Any]) -> Any:
    return pandas.DataFrame({
        name: pandas.Series([_plain(row.get(name)) for row in rows], dtype=kind)
        for name, kind in columns.items()})


def _user_of(summary: dict[str, Any]) -> Any:
    try:
        return summary["user"] or pwd.getpwuid(summary["uid"]).pw_name
    except (KeyError, OverflowError):
        return str(summary["uid"])


def _rows_of(log: Log, table: str) -> list[dict[str, Any]]:
    """The log's rows in `table`. For a layer that is one row, whose IDENTITY `_layer_frame` adds to
    the layer's rows. An epoch's log has none, since its job's log has the same counts."""
    summary = log.summary
    job = {**summary, "user": _user_of(summary)}

    if summary["epoch_number"]:
        return []
    if table == "mounts":
        return [{**job, **mount} for mount in summary["mounts"]]
    return [{**summary["total"], **job,
             "finding": next((finding["rule"] for finding in summary["findings"]), None)}]


def _layer_frame(log: Log, layer: str, job: dict[str, Any]) -> Any:
    rows = log.rows(layer)
    for name in rows.columns[rows.dtypes == object]:
        rows[name] = rows[name].map(_plain).astype(TEXT)

    identity = _frame([job], IDENTITY).iloc[[0] * len(rows)].reset_index(drop=True)
    return pandas.concat([identity, rows.astype({"rank": INTEGER})], axis=1)


def _read_part(paths: list[str], table: str, types: dict[str, Any]) -> Any:
    """`types` is not named `columns`, because Dask would pass its own choice of columns there."""
    rows, frames = [], []

    for path in paths:
        try:
            log = read(path)
            if table in TABLES:
                rows += _rows_of(log, table)
            else:
                frames += [_layer_frame(log, table, job) for job in _rows_of(log, table)]
        except OSError as why:
            rows.append({"log": path, "problem": why.strerror or str(why)})

    frames = [frame for frame in frames if len(frame)]
    if rows or not frames:
        frames.append(_frame(rows, types))
    return pandas.concat(frames, ignore_index=True)


def _layer_columns(paths: list[str], layer: str) -> dict[str, Any]:
    """The reader tells a layer's counters only along with a log, though any will do."""
    for path in paths:
        try:
            return dict(_layer_frame(read(path), layer, {}).dtypes)
        except OSError:
            continue
    return IDENTITY


def frame_of_tree(top: str, table: str) -> Any:
    paths = list(_find_logs(top))
    if not paths:
        raise FileNotFoundError(f"{top}: has no logs")

    columns = {**IDENTITY, **TABLES[table]} if table in TABLES else _layer_columns(paths, table)
    return dask_frames.from_map(_read_part, list(_cut_into_parts(paths)), args=[table, columns],
                                meta=_frame([], columns), label="read-logs")
