"""How memory and the time to write the log grow from 100,000 files to a million."""
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Bench, Measure, Miscount, execute

PEER = None


def cost(bench: Bench, data: Path, files: int) -> tuple[float, float]:
    """The MiB that are added to the program, and the milliseconds from its end to the log."""
    command = [bench.build("manyfiles"), data, files]
    bare_kib, _ = execute(command).printed
    log = bench.scratch / "million.darshan"
    runs = [execute([bench.iotree, "run", "--quiet", "--memory-limit", "2GiB", "--log-name", log,
                     *command]) for _ in range(bench.repeats)]

    summary = json.loads(subprocess.check_output([bench.iotree, "summary", "--json", log]))
    if (kept := summary["layers"]["posix"]["files"]) != files:
        raise Miscount(f"iotree has {kept} files, not {files}")
    return ((median(run.printed[0] for run in runs) - bare_kib) / 1024,
            median(run.end_ns - run.printed[1] for run in runs) / 1e6)


def measure(bench: Bench) -> Iterator[Measure]:
    files = 10_000 if bench.quick else 1_000_000
    with bench.folder() as data:
        few_mib, few_ms = cost(bench, data, files // 10)
        mib, ms = cost(bench, data, files)

    yield Measure(f"memory for {files:,} files", "MiB", mib)
    yield Measure(f"the same, over that for {files // 10:,}", "times", mib / few_mib)
    yield Measure(f"shutting down with {files:,} files", "ms", ms)
    yield Measure(f"the same, over that with {files // 10:,}", "times", ms / few_ms)
