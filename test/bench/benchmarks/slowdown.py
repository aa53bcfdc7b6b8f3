"""How much longer whole programs take, from their start until their log is written."""
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from benchmarks.manyfiles import darshan_limits
from harness import DARSHAN, PROGRAMS, Bench, Measure, output_of

PEER = DARSHAN


def slowdown(bench: Bench, name: str, command: Sequence[object], launcher: Sequence[object] = (),
             files: int = 10_000, data: Path | None = None) -> Measure:
    """Darshan's limits are raised so that it too keeps every file. It leaves out all under /dev
    unless it is told otherwise."""
    config = darshan_limits(files) + (f"NAME_INCLUDE ^{data} *\n" if data else "")

    def percent() -> float:
        bare, profiled = bench.wall_seconds(command, launcher, config, data)
        return 100 * (profiled / bare - 1)

    return Measure(f"slowdown of {name}", "%", percent)


def with_target(measure: Measure) -> Measure:
    return replace(measure, target=Fraction(1, 2), limit=3)


def measure(bench: Bench) -> Iterator[Measure]:
    with bench.folder() as data:
        loader = [sys.executable, PROGRAMS / "loader.py"]
        samples = 250 if bench.quick else 5000
        output_of([*loader, "make", data, samples])
        yield with_target(slowdown(bench, "a Python data loader", [*loader, "run", data, samples]))

        for threads, where in (1, "one thread"), (2, "two threads"):
            fio = ["fio", "--name=small", f"--directory={data}", "--thread", f"--numjobs={threads}",
                   "--rw=randread", "--bs=512", "--size=8m", "--invalidate=0", "--ioengine=psync",
                   f"--loops={1 if bench.quick else 20}"]
            if shutil.which("fio"):
                yield slowdown(bench, f"`fio`, cached 512-byte reads, {where}", fio)
