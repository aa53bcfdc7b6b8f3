"""The time of `iotree.read(log).files` beside PyDarshan's for the same table. Both run in the
interpreter of the benchmarks, which needs pandas, and for the peer all that PyDarshan does."""
import sys
from collections.abc import Iterator
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from benchmarks import report
from benchmarks.parse import E3SM, write_log
from harness import PROGRAMS, Bench, Measure, Miscount, execute

PEER = report.PEER
TENTH = Fraction(1, 10)

# The rows and bytes of each log's first table, which the other side's must have too.
contents: dict[Path, list[float]] = {}


def milliseconds(bench: Bench, log: Path, peers_way: str, repeats: int) -> float:
    variables = report.peer_variables(bench.peer) if bench.peer else bench.python_variables
    command = [sys.executable, PROGRAMS / "table.py", peers_way if bench.peer else "iotree", log,
               1 if bench.quick else repeats]
    seconds, *found = execute(command, variables).printed

    if contents.setdefault(log, found) != found:
        raise Miscount(f"the tables of {log.name} differ: {found} and {contents[log]}")
    return seconds * 1e3


def measure(bench: Bench) -> Iterator[Measure]:
    if not find_spec("pandas"):
        print(f"tables was skipped: {sys.executable} has no pandas", file=sys.stderr)
        return

    if E3SM.exists():
        yield Measure("the table of files of E3SM's log, beside `dtype=\"pandas\"`", "ms",
                      milliseconds(bench, E3SM, "pandas", 30), TENTH)
        yield Measure("the same, beside `to_df()`", "ms", milliseconds(bench, E3SM, "numpy", 100),
                      TENTH)

    records = 1000 if bench.quick else 100_000
    log = bench.scratch / "table.darshan"
    if not log.exists():
        write_log(log, records)
    yield Measure(f"that of {records:,} records, beside `to_df()`", "ms",
                  milliseconds(bench, log, "numpy", 3))
