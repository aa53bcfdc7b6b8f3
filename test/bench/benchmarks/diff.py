"""How the CPU time and the memory of `iotree diff` grow from 100,000 files to a million."""
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Measure, Miscount, execute, usage_of

PEER = None
OTHER_ROWS = 8
TICK = 0.01  # the shortest time that GNU time tells from 0


def make_logs(bench: Bench, folder: Path, files: int) -> list[Path]:
    """Two runs, each in a folder of its own. To save time, the files are in memory, and the second
    run finds those of the first."""
    logs = [folder / "a.darshan", folder / "b.darshan"]

    with tempfile.TemporaryDirectory(dir="/dev/shm") as top:
        data = Path(tempfile.mkdtemp(dir=top))
        for log in logs:
            data = data.rename(data.with_name(log.stem))
            execute([bench.iotree, "run", "--quiet", "--memory-limit", "2GiB", "--log-name", log,
                     bench.build("manyfiles"), data, files])
    return logs


def check(text: str, files: int) -> None:
    """Each file must have found its twin in the other folder, and so have one row. A few more rows
    are of folders and of the program's output."""
    shown = re.findall(r"\b2 +2 +100 B +100 B +\S+/sample-\d+[.]dat$", text, re.MULTILINE)
    more = re.search(r"^and (\d+) more", text, re.MULTILINE)
    rows = len(shown) + (int(more[1]) if more else 0)

    if not shown or not files <= rows <= files + OTHER_ROWS:
        raise Miscount(f"iotree has {rows} pairs of files, not {files}")


def cost(bench: Bench, files: int) -> tuple[float, float]:
    """The CPU seconds and the largest resident size in MiB."""
    with bench.folder() as folder:
        usage = usage_of([bench.iotree, "diff", *make_logs(bench, folder, files)])

    check(usage.text, files)
    return max(usage.seconds, TICK), usage.mib


def measure(bench: Bench) -> Iterator[Measure]:
    files = 10_000 if bench.quick else 1_000_000
    few_seconds, few_mib = cost(bench, files // 10)
    seconds, mib = cost(bench, files)

    yield Measure(f"comparing two logs of {files:,} files", "s", seconds, limit=5.6)
    yield Measure(f"the same, over that of {files // 10:,}", "times", seconds / few_seconds)
    yield Measure(f"memory to compare {files:,} files", "MiB", mib, limit=445)
    yield Measure(f"the same, over that for {files // 10:,}", "times", mib / few_mib)
