"""Many threads on the same files: the processor time added to a call, and the memory."""
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from benchmarks.manyfiles import darshan_limits
from harness import DARSHAN, Bench, Measure, execute

PEER = DARSHAN
NANOSECONDS, KIB = 0, 1


def added(bench: Bench, mode: str, threads: int, files: int, calls: int, figure: int) -> float:
    """A profiled run less a bare one."""
    program = bench.build("threads")

    with bench.folder() as data:
        execute([program, "open", data, 1, files, 0])
        command = [program, mode, data, threads, files, calls]
        bare = execute(command)
        profiled = bench.profile(command, data, {"POSIX_READS": calls}, darshan_limits(files))
    return profiled.printed[figure] - bare.printed[figure]


def added_ns(bench: Bench, threads: int) -> float:
    calls = 256 * (100 if bench.quick else 4000)
    return added(bench, "pread", threads, 500, calls, NANOSECONDS) / calls


def measure(bench: Bench) -> Iterator[Measure]:
    for threads, target in (1, None), (16, None), (256, Fraction(1, 5)):
        yield Measure(f"added to `pread`, {threads} thread{'s' * (threads > 1)} on 500 files", "ns",
                      partial(added_ns, bench, threads), target)

    files = 500 if bench.quick else 20_000
    alone, many = (added(bench, "open", threads, files, 64 * files, KIB) for threads in (1, 32))
    yield Measure(f"memory of 32 threads that open {files:,} files", "MiB", many / 1024)
    yield Measure("the same over one thread's", "times", many / max(alone, 1), limit=1.5)
