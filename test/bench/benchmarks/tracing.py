"""Time added to one call with tracing on, and every call in the trace."""
from collections.abc import Iterator
from fractions import Fraction
from statistics import median

from benchmarks.callcost import CALLS, MODES
from harness import DARSHAN, Bench, Measure

PEER = DARSHAN

# Darshan gives its trace 1 KiB for each record allowed, and takes that from MODMEM, in MiB.
DARSHAN_LIMITS = "MAX_RECORDS 200000 DXT_POSIX\nMODMEM 512\n"


def added_ns(bench: Bench, mode: str) -> float:
    call = MODES[mode]
    rounds = 5 if bench.quick else 301
    expected = {call.counter: rounds * CALLS + call.in_setup}

    with bench.folder() as data:
        command = [bench.build("callcost"), mode, data, 1, rounds, CALLS]
        _, added = bench.profile(command, data, expected, DARSHAN_LIMITS,
                                 traced_calls=rounds * CALLS + 1).printed
    return added


def measure(bench: Bench) -> Iterator[Measure]:
    for mode in "pread", "pwrite":
        added = median(added_ns(bench, mode) for _ in range(bench.repeats))
        yield Measure(f"added to {MODES[mode].label}, traced", "ns", added, Fraction(1, 3))
