"""What a profiler adds to MPI_Finalize when every rank has used the same files, on Open MPI."""
import shutil
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

from benchmarks.manyfiles import darshan_limits
from harness import DARSHAN_MPI, MPIRUN, Bench, Measure, Miscount, execute

PEER = DARSHAN_MPI


def added_ms(bench: Bench, data: Path, ranks: int, files: int) -> float:
    """A profiled run less a bare one."""
    launcher = [*MPIRUN, "-n", ranks]
    command = [bench.build("finalize", compiler="mpicc.openmpi"), data, files]
    expected = {"POSIX_BYTES_WRITTEN": 100 * files * ranks}
    bare_ns, _ = execute([*launcher, *command]).printed

    with bench.folder() as logs:
        ns, _ = execute([*launcher, *bench.prefix(logs, darshan_limits(files)), *command]).printed
        if (got := bench.totals(logs, data, expected)) != expected:
            raise Miscount(f"the log of {ranks} ranks has {dict(got)}, not {expected}")
    return (ns - bare_ns) / 1e6


def measure(bench: Bench) -> Iterator[Measure]:
    if not (shutil.which(MPIRUN[0]) and shutil.which("mpicc.openmpi")):
        return

    cases = [(2, 500, None)] if bench.quick else [(2, 20_000, Fraction(1, 2)), (2, 1000, None),
                                                  (16, 1000, Fraction(2, 3))]
    for ranks, files, target in cases:
        with bench.folder() as data:
            yield Measure(f"added to `MPI_Finalize`, {files:,} shared files on {ranks} ranks", "ms",
                          partial(added_ms, bench, data, ranks, files), target)
