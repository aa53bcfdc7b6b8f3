"""Memory for each file, and the time from the program's end until its log is written."""
from collections.abc import Iterator
from fractions import Fraction
from statistics import median

from harness import DARSHAN, Bench, Measure, execute

PEER = DARSHAN


def darshan_limits(files: int) -> str:
    """Darshan keeps 1,024 files unless all three are raised. The sizes are in MiB."""
    return (f"MAX_RECORDS {files + 100} POSIX\nMODMEM {4 + files // 1400}\n"
            f"NAMEMEM {1 + files // 6000}\n")


def measure(bench: Bench) -> Iterator[Measure]:
    files = 2000 if bench.quick else 100_000
    limits = darshan_limits(files)
    expected = {"POSIX_OPENS": files, "POSIX_BYTES_WRITTEN": 100 * files}

    with bench.folder() as data:
        command = [bench.build("manyfiles"), data, files]
        bare_kib, _ = execute(command).printed
        runs = [bench.profile(command, data, expected, limits) for _ in range(bench.repeats)]

    added_kib = median(run.printed[0] for run in runs) - bare_kib
    shutdown_ns = median(run.end_ns - run.printed[1] for run in runs)
    yield Measure(f"memory for each of {files:,} files", "bytes", added_kib * 1024 / files)
    yield Measure(f"shutting down with {files:,} files", "ms", shutdown_ns / 1e6,
                  Fraction(1, 2))
