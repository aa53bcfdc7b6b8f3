"""Time added to one call, with default settings and every call counted."""
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from harness import DARSHAN, Bench, Measure, execute

PEER = DARSHAN
CALLS = 2000
TIMED_BY_THE_FLOOR = "pread", "open"


class Call(NamedTuple):
    label: str
    counter: str
    in_setup: int  # how many more of them each thread makes before its rounds
    targets: dict[int, int | None]  # by number of threads: N, for at most 1/N of Darshan's


MODES = {
    "pread": Call("`pread`", "POSIX_READS", 0, {1: 8, 2: None}),
    "pwrite": Call("`pwrite`", "POSIX_WRITES", 1, {1: None}),
    "fwrite": Call("`fwrite`", "STDIO_WRITES", 0, {1: 15, 2: 33}),
    "fputc": Call("`fputc`", "STDIO_WRITES", 0, {1: 15}),
    "open": Call("`open`+`close`", "POSIX_OPENS", 1, {1: 5, 2: 15}),
}


def rounds_of(bench: Bench) -> int:
    return 5 if bench.quick else 101


def clock_ns(bench: Bench, mode: str, threads: int) -> float:
    with bench.folder() as data:
        return execute([*bench.preloading("clock_library"), bench.build("callcost"), mode, data,
                        threads, rounds_of(bench), CALLS]).printed[1]


def added_ns(bench: Bench, mode: str, threads: int) -> float:
    call = MODES[mode]
    rounds = rounds_of(bench)
    expected = {call.counter: threads * (rounds * CALLS + call.in_setup)}

    with bench.folder() as data:
        command = [bench.build("callcost"), mode, data, threads, rounds, CALLS]
        _, added = bench.profile(command, data, expected).printed
    return added


def measure(bench: Bench) -> Iterator[Measure]:
    for threads, where in (1, ""), (2, ", two threads"):
        for mode, call in MODES.items():
            if threads in call.targets:
                share = call.targets[threads]
                floor = Measure("reading the clock adds", "",
                                partial(clock_ns, bench, mode, threads))
                yield Measure(f"added to {call.label}{where}", "ns",
                              partial(added_ns, bench, mode, threads),
                              Fraction(1, share) if share else None,
                              floor=floor if share and mode in TIMED_BY_THE_FLOOR else None)
