"""Time added to one call with tracing on, and every call in the trace."""
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from benchmarks.callcost import CALLS, MODES, rounds_of
from harness import DARSHAN, Bench, Measure

PEER = DARSHAN

# Darshan gives its trace 1 KiB for each record allowed, and takes that from MODMEM, in MiB.
DARSHAN_LIMITS = "MAX_RECORDS 200000 DXT_POSIX\nMODMEM 512\n"


def added_ns(bench: Bench, mode: str) -> float:
    call = MODES[mode]
    rounds = rounds_of(bench)
    expected = {call.counter: rounds * CALLS + call.in_setup}

    with bench.folder() as data:
        command = [bench.build("callcost"), mode, data, 1, rounds, CALLS]
        _, added = bench.profile(command, data, expected, DARSHAN_LIMITS,
                                 traced_calls=rounds * CALLS + 1).printed
    return added


def measure(bench: Bench) -> Iterator[Measure]:
    for mode in "pread", "pwrite":
        yield Measure(f"added to {MODES[mode].label}, traced", "ns", partial(added_ns, bench, mode),
                      Fraction(1, 3))
