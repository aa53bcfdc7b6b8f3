"""What call sites cost: calls with and without them, and the stacks' own time and memory."""
import json
import sys
from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.callcost import CALLS, rounds_of
from harness import PROGRAMS, Bench, Measure, execute, output_of

PEER = None


def call_ns(bench: Bench, mode: str, has_sites: str) -> tuple[float, float]:
    """A bare call's time, and what the probes add."""
    with bench.folder() as data:
        bare, added = execute([*bench.prefix(data), bench.build("callcost"), mode, data, 1,
                               rounds_of(bench), CALLS],
                              {"IOTREE_CALL_SITES": has_sites}).printed
    return bare, added


def stacks_of(bench: Bench, what: str, command: Sequence[object]) -> Iterator[Measure]:
    with bench.folder() as logs:
        output_of([*bench.prefix(logs), *command])
        summary = json.loads(output_of([bench.iotree, "summary", "--json",
                                        *logs.glob("*.darshan")]))

    stacks = summary["stacks"]
    in_calls = summary["directory_time"] + sum(
        summary["total"][key] for key in ("read_time", "write_time", "meta_time"))
    yield Measure(f"taking stacks {what}, of the time in calls", "%",
                  100 * stacks["own_time"] / in_calls, limit=2)
    yield Measure("one stack", "µs", 1e6 * stacks["own_time"] / max(stacks["taken"], 1))
    yield Measure("their memory", "KiB", stacks["bytes"] / 1024, limit=4096)


def measure(bench: Bench) -> Iterator[Measure]:
    for mode, label in ("pread", "`pread`"), ("open", "`open`+`close`"):
        turns = [(call_ns(bench, mode, "yes"), call_ns(bench, mode, "no"))
                 for _ in range(1 if bench.quick else 15)]
        yield Measure(f"added to a profiled {label} by call sites", "%",
                      100 * median((on[1] - off[1]) / sum(off) for on, off in turns), limit=5)

    with bench.folder() as data:
        yield from stacks_of(bench, "in C", [bench.build("callcost"), "pread", data, 1,
                                             rounds_of(bench), CALLS])
        yield from stacks_of(bench, "in Python, on paths that never repeat",
                             [sys.executable, PROGRAMS / "winding.py", data / "file",
                              100 if bench.quick else 20000])
