"""The same for IOR and mdtest on two ranks. IOTREE_PEER_IOR names a build for Open MPI."""
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.slowdown import slowdown, with_target
from harness import DARSHAN_MPI, MPIRUN, Bench, Measure

PEER = DARSHAN_MPI


def measure(bench: Bench) -> Iterator[Measure]:
    if not os.environ.get("IOTREE_PEER_IOR"):
        return

    programs = Path(os.environ["IOTREE_PEER_IOR"], "bin")
    launcher = [*MPIRUN, "-n", 2]
    files = 100 if bench.quick else 10_000

    # On a disk, writing the pages back varies by more than either profiler costs.
    with TemporaryDirectory(dir="/dev/shm") as memory:
        ior = [programs / "ior", "-a", "MPIIO", "-F", "-t", "1k", "-o", f"{memory}/ior",
               "-b", "1m" if bench.quick else "256m"]
        yield with_target(slowdown(bench, "IOR, 1 KiB MPI-IO transfers", ior, launcher,
                                   data=Path(memory)))

    with bench.folder() as data:
        mdtest = [programs / "mdtest", "-F", "-u", "-n", files, "-d", data / "mdtest"]
        yield with_target(slowdown(bench, f"mdtest, {files:,} files a rank", mdtest, launcher,
                                   2 * files))
