"""What a profiler adds to MPI_Finalize when every rank has used the same files, on Open MPI."""
import shutil
from collections.abc import Iterator
from fractions import Fraction

from benchmarks.manyfiles import darshan_limits
from harness import DARSHAN_MPI, MPIRUN, Bench, Measure, Miscount, execute

PEER = DARSHAN_MPI


def added_ms(bench: Bench, ranks: int, files: int, repeats: int) -> float:
    """The best profiled run less the best bare one."""
    program = bench.build("finalize", compiler="mpicc.openmpi")
    launcher = [*MPIRUN, "-n", ranks]
    expected = {"POSIX_BYTES_WRITTEN": 100 * files * ranks}
    bare, profiled = [], []

    with bench.folder() as data:
        for _ in range(repeats):
            bare.append(execute([*launcher, program, data, files]).printed[0])
            with bench.folder() as logs:
                command = [*launcher, *bench.prefix(logs, darshan_limits(files)), program, data,
                           files]
                profiled.append(execute(command).printed[0])
                if len(profiled) == 1 and (got := bench.totals(logs, data, expected)) != expected:
                    raise Miscount(f"the log of {ranks} ranks has {dict(got)}, not {expected}")
    return (min(profiled) - min(bare)) / 1e6


def measure(bench: Bench) -> Iterator[Measure]:
    if not (shutil.which(MPIRUN[0]) and shutil.which("mpicc.openmpi")):
        return

    cases = [(2, 500, 1)] if bench.quick else [(2, 20_000, 7), (2, 1000, 3), (4, 1000, 3),
                                               (8, 1000, 3), (16, 1000, 3), (32, 1000, 3)]
    for ranks, files, repeats in cases:
        yield Measure(f"added to MPI_Finalize, {files:,} shared files on {ranks} ranks", "ms",
                      added_ms(bench, ranks, files, repeats),
                      Fraction(1, 2) if files == 20_000 else None)
