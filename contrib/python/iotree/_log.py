"""A log, whose summary and tables are each made when they are first wanted."""
from __future__ import annotations

import os
import warnings
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Iterator

from ._reader import LogError, Reader, Table
from ._source import Source

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import]

__all__ = ["Log", "LogError", "read", "read_tree"]

# Looking for damage decodes every row. Up to this size of log the rows are then kept for `files`.
# Those of a larger one could take gigabytes from a caller who only wants the summary.
SMALL_LOG = 1 << 20


def read(path: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> Log:
    """Reads a log of iotree or Darshan.

    A file that can't be opened raises the usual OSError, such as FileNotFoundError. One that is no
    log, or is damaged, raises LogError, which is an OSError too.
    """
    name = os.fsdecode(path)
    os.close(os.open(name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY))

    with Reader(name, name) as reader:
        tables = reader.tables() if os.path.getsize(name) <= SMALL_LOG else None
        if tables is None:
            reader.check()
        for line in reader.warnings():
            warnings.warn(line, stacklevel=2)
        return Log(name, Source(reader.files()), tables)


def read_tree(folder: str | bytes | os.PathLike[str] | os.PathLike[bytes],
              table: str = "logs") -> Any:
    """The logs under a folder as a Dask data frame, which its `to_parquet` can write.

    `table` is "logs" for a row for each log, "mounts" for one for each of its mounts, or a layer
    such as "POSIX" for the rows of `Log.rows`. A log that can't be read gives one row, which has
    only `log` and `problem`. The workers must see the folder under the same path.
    """
    from ._tree import frame_of_tree

    return frame_of_tree(os.path.abspath(os.fsdecode(folder)), table)


class Log:
    """What `iotree.read` gives. Times are seconds, and moments count from the job's start. The
    tables need pandas. In a notebook it displays as its report."""

    __module__ = "iotree"

    def __init__(self, path: str, source: Source, tables: list[Table] | None) -> None:
        self.path = path
        self._source = source
        self._kept_tables = tables

    @contextmanager
    def _reader(self) -> Iterator[Reader]:
        with self._source.path() as path, Reader(path, self.path) as reader:
            yield reader

    def _tables(self) -> list[Table]:
        if self._kept_tables:
            return self._kept_tables
        with self._reader() as reader:
            return reader.tables()

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The document of `iotree summary --json`."""
        with self._reader() as reader:
            return {**reader.summary(), "log": self.path}

    @cached_property
    def files(self) -> DataFrame:
        """A row for each file, layer and rank: `path`, `layer`, `rank`, `mount`, `filesystem`, and
        a column for each counter. Rank -1 is all ranks together. A counter of another layer, or
        one that wasn't measured, is missing and not 0."""
        from ._tables import of_files

        return of_files(self._tables())

    def rows(self, layer: str) -> DataFrame:
        """The rows of one layer, as in `files`, with only its own counters. This also gives the
        layers of datasets and variables, "H5D" and "PNETCDF_VAR"."""
        from ._tables import of_layer

        return of_layer(self._tables(), layer)

    def _listing(self, by: str) -> DataFrame:
        from ._tables import of_items

        with self._reader() as reader:
            return of_items(reader.listing(by), by)

    @cached_property
    def processes(self) -> DataFrame:
        """A row for each process, as in `iotree show --by process`."""
        return self._listing("process")

    @cached_property
    def sites(self) -> DataFrame:
        """A row for each call site, as in `iotree show --by site`."""
        return self._listing("site")

    @cached_property
    def datasets(self) -> DataFrame:
        """A row for each HDF5 dataset and PnetCDF variable, as in `iotree show --by dataset`."""
        return self._listing("dataset")

    @cached_property
    def phases(self) -> DataFrame:
        """A row for each phase, as in `iotree show --by phase`. It includes those within it."""
        return self._listing("phase")

    @cached_property
    def traces(self) -> DataFrame:
        """A row for each traced read and write, in the order of their starts."""
        from ._tables import of_traces

        with self._reader() as reader:
            return of_traces(reader.traces())

    def report(self) -> str:
        """The page that `iotree report` writes. It needs that command."""
        from ._report import page

        with self._source.path() as path:
            return page(path)

    def _repr_html_(self) -> str:
        from ._report import framed, instead

        try:
            return framed(self.report())
        except OSError as why:
            return instead(self.summary, why)

    def __repr__(self) -> str:
        return f"<iotree.Log {self.path!r}>"
