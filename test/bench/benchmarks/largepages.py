"""The report on 100,000 files and on 10,000 ranks: the CPU time to make it, beside PyDarshan's if
IOTREE_PEER_PYDARSHAN is set; its size; and the wall time until a browser has drawn it."""
import os
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import report
from benchmarks.parse import best_seconds
from harness import Bench, execute, verdict

sys.path.append(str(Path(__file__).resolve().parents[2] / "e2e"))

HEADINGS = ["log", "making the page", "PyDarshan", "ratio", "its size", "opening it in Chromium",
            "in Firefox"]
BINS = 100

# PyDarshan knows them by their record ids.
HEATMAPS = {16592106915301738621: b"heatmap:POSIX", 3668870418325792824: b"heatmap:MPIIO",
            3989511027826779520: b"heatmap:STDIO"}


def many_files(bench: Bench, folder: Path, files: int) -> Path:
    log = folder / "files.darshan"
    execute([bench.iotree, "run", "--quiet", "--log-name", log, bench.build("manyfiles"), folder,
             files])
    return log


def many_ranks(folder: Path, ranks: int) -> Path:
    """Each has a file of its own, a part of one that all write, and three random heatmaps."""
    from made_logs import MadeLog, posix

    random.seed(0)
    log = MadeLog()
    log.ranks = ranks
    log.names += [*HEATMAPS.items(), *((10 + at, b"/data/out-%d" % at) for at in range(ranks))]
    log.add("POSIX", 4, *(posix(record, rank, written=random.getrandbits(30),
                                seconds=random.random())
                          for rank in range(ranks) for record in (7, 10 + rank)))
    log.add("HEATMAP", 1, *((record, rank, 0.1, BINS, 0, 0,
                             *(random.getrandbits(20) for _ in range(2 * BINS)))
                            for rank in range(ranks) for record in HEATMAPS))
    return Path(log.save(folder / "ranks.darshan"))


def opening(bench: Bench, page: Path, kind: str) -> str:
    """From asking for the page until the second frame after it is ready."""
    import browser
    import pytest

    try:
        shown = getattr(browser, kind)()
    except pytest.skip.Exception:
        return "skipped"

    times = []
    for _ in range(bench.repeats):
        shown.driver.get("about:blank")
        start = time.monotonic()
        shown.visit(page.as_uri())
        shown.settle()
        times.append(time.monotonic() - start)
    shown.driver.quit()
    return f"{median(times):.2f} s; {verdict('2 s', median(times) <= 2)}"


def beside_the_peer(bench: Bench, log: Path, seconds: float) -> list[str]:
    if not (peer := os.environ.get(report.PEER.variable)):
        return ["skipped", "-"]

    theirs = best_seconds(
        report.command(replace(bench, peer=Path(peer)), log, log.with_suffix(".theirs")), 1)
    return [f"{theirs:.1f} s",
            f"1/{theirs / seconds:.0f}; {verdict('1/100', seconds <= theirs / 100)}"]


def rows(bench: Bench) -> Iterator[list[str]]:
    files, ranks = (1000, 100) if bench.quick else (100_000, 10_000)

    with bench.folder() as folder:
        for name, log in [(f"{files:,} files", many_files(bench, folder, files)),
                          (f"{ranks:,} ranks", many_ranks(folder, ranks))]:
            page = log.with_suffix(".html")
            seconds = best_seconds(report.command(bench, log, page), bench.repeats)
            size = page.stat().st_size / 1e6
            yield [name, f"{seconds:.2f} s", *beside_the_peer(bench, log, seconds),
                   f"{size:.1f} MB; {verdict('5 MB', size < 5)}",
                   opening(bench, page, "Browser"), opening(bench, page, "Firefox")]
