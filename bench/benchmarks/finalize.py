"""What a profiler adds to MPI_Finalize when every rank has used the same files, on Open MPI."""
import shutil
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from benchmarks.manyfiles import darshan_limits
from harness import DARSHAN, Bench, Measure, Miscount, Peer, execute

PEER = Peer(DARSHAN.name, "IOTREE_PEER_DARSHAN", DARSHAN.library)

LAUNCHER = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"]


def profiler(bench: Bench, logs: Path, files: int) -> list[object]:
    if not bench.peer:
        return [bench.iotree, "run", "--quiet", "--log-dir", logs, "--"]

    (logs / "config").write_text(darshan_limits(files))
    return ["env", f"LD_PRELOAD={bench.peer / PEER.library}", f"DARSHAN_LOG_DIR_PATH={logs}",
            f"DARSHAN_CONFIG_PATH={logs}/config"]


def added_ms(bench: Bench, ranks: int, files: int, repeats: int) -> float:
    """The best profiled run less the best bare one."""
    program = bench.build("finalize", compiler="mpicc.openmpi")
    launcher = [*LAUNCHER, "-n", ranks]
    expected = {"POSIX_BYTES_WRITTEN": 100 * files * ranks}
    bare, profiled = [], []

    with bench.folder() as data:
        for _ in range(repeats):
            bare.append(execute([*launcher, program, data, files]).printed[0])
            with bench.folder() as logs:
                command = [*launcher, *profiler(bench, logs, files), program, data, files]
                profiled.append(execute(command).printed[0])
                if len(profiled) == 1 and (got := bench.totals(logs, data, expected)) != expected:
                    raise Miscount(f"the log of {ranks} ranks has {dict(got)}, not {expected}")
    return (min(profiled) - min(bare)) / 1e6


def measure(bench: Bench) -> Iterator[Measure]:
    if not (shutil.which(LAUNCHER[0]) and shutil.which("mpicc.openmpi")):
        return

    cases = [(2, 500, 1)] if bench.quick else [(2, 20_000, 7), (2, 1000, 3), (4, 1000, 3),
                                               (8, 1000, 3), (16, 1000, 3), (32, 1000, 3)]
    for ranks, files, repeats in cases:
        yield Measure(f"added to MPI_Finalize, {files:,} shared files on {ranks} ranks", "ms",
                      added_ms(bench, ranks, files, repeats),
                      Fraction(1, 2) if files == 20_000 else None)
