"""The same for IOR and mdtest on two ranks. IOTREE_PEER_IOR names a build for Open MPI."""
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.slowdown import slowdown
from harness import DARSHAN_MPI, MPIRUN, Bench, Measure

PEER = DARSHAN_MPI


def measure(bench: Bench) -> Iterator[Measure]:
    if not os.environ.get("IOTREE_PEER_IOR"):
        return

    programs = Path(os.environ["IOTREE_PEER_IOR"], "bin")
    launcher = [*MPIRUN, "-n", 2]
    files = 100 if bench.quick else 10_000

    with bench.folder() as data:
        ior = [programs / "ior", "-a", "MPIIO", "-F", "-t", "1k", "-o", data / "ior",
               "-b", "1m" if bench.quick else "256m"]
        yield slowdown(bench, "IOR, 1 KiB MPI-IO transfers", ior, launcher)

        mdtest = [programs / "mdtest", "-F", "-u", "-n", files, "-d", data / "mdtest"]
        yield slowdown(bench, f"mdtest, {files:,} files a rank", mdtest, launcher, 2 * files)
