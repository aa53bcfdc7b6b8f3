"""Indexing a site's logs with `iotree jobs` beside darshan-parser, and questions to the index."""
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.parse import E3SM, PEER
from harness import Bench, Miscount, output_of, usage_of, verdict

HEADINGS = ["measure", "iotree", "darshan-parser", "ratio", "target"]

ACCOUNTS, PARSED = 10, 2000

# Short jobs, whose small logs leave darshan-parser least to do.
JOBS = [["dd", "if=/dev/zero", "of=zeros", "bs=4k", "count=100", "status=none"],
        ["sh", "-c", "seq 1000 >numbers; sort numbers >sorted; gzip -f sorted"],
        [sys.executable, "-c", "for i in range(20): open(f'part{i}', 'w').write('x')"],
        ["tar", "cf", "parts.tar", *(f"part{i}" for i in range(20))]]


def own_logs(bench: Bench, folder: Path) -> list[Path]:
    for account in range(ACCOUNTS):
        for job in JOBS:
            output_of(["env", "--chdir", folder, *bench.prefix(folder), *job],
                      {"SLURM_JOB_ACCOUNT": f"project{account}"})
    return sorted(folder.glob("*.darshan"))


def plant(top: Path, samples: list[Path], count: int) -> list[Path]:
    """Copies of the samples in turn, over five years of folders by date."""
    paths = []
    for number in range(count):
        day = number * 5 * 12 * 28 // count
        folder = top / f"{2020 + day // (12 * 28)}/{day // 28 % 12 + 1}/{day % 28 + 1}"
        folder.mkdir(parents=True, exist_ok=True)
        paths.append(Path(shutil.copyfile(samples[number % len(samples)],
                                          folder / f"job{number}.darshan")))
    os.sync()
    return paths


def parser_seconds(paths: list[Path]) -> tuple[float, float] | None:
    """Wall and processor time for each log. A shell would add its own, so none is used."""
    if not os.environ.get(PEER.variable):
        return None

    parser = f"{os.environ[PEER.variable]}/{PEER.library}"
    discard = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start, processor = time.monotonic(), 0.0
    for path in paths:
        pid = os.posix_spawn(parser, [parser, "--total", "--perf", path], {}, file_actions=discard)
        usage = os.wait4(pid, 0)[2]
        processor += usage.ru_utime + usage.ru_stime
    return (time.monotonic() - start) / len(paths), processor / len(paths)


def ask(bench: Bench, top: Path, *flags: str) -> tuple[list[dict], float, float, float]:
    """The groups; and the wall time, processor time and peak MiB."""
    start = time.monotonic()
    usage = usage_of([bench.iotree, "jobs", top, "--quiet", "--index", top / "index", "--json",
                      *flags])
    wall = time.monotonic() - start
    return [json.loads(line) for line in usage.text.splitlines()], wall, usage.seconds, usage.mib


def beside(name: str, ours: float, theirs: float | None, has_target: bool) -> list[str]:
    if not theirs:
        return [name, f"{ours * 1e6:,.0f} µs", "skipped", "", ""]
    return [name, f"{ours * 1e6:,.0f} µs", f"{theirs * 1e6:,.0f} µs", f"1/{theirs / ours:.1f}",
            verdict("1/10", 10 * ours <= theirs) if has_target else ""]


def indexing(bench: Bench, top: Path, samples: list[Path], count: int, what: str
             ) -> Iterator[list[str]]:
    paths = plant(top, samples, count)
    written = [json.loads(line)["total"]["bytes_written"] for line in
               output_of([bench.iotree, "summary", "--json", *samples]).splitlines()]
    ours, theirs = [], []

    for _ in range(bench.repeats):
        (top / "index").unlink(missing_ok=True)
        groups, *costs = ask(bench, top, "--by", "user")
        ours.append(costs)
        theirs.append(parser_seconds(paths[:PARSED // len(samples) * len(samples)]))
        if sum(group["bytes_written"] for group in groups) != sum(
                written[number % len(samples)] for number in range(count)):
            raise Miscount(f"the index of {what} has other bytes than their summaries")

    wall, processor, mib = map(median, zip(*ours))
    their_wall, their_processor = map(median, zip(*theirs)) if theirs[0] else (None, None)
    yield beside(f"indexing {count:,} {what}, for each", wall / count, their_wall, True)
    yield beside("the same in processor time", processor / count, their_processor, False)
    yield ["its memory", f"{mib:.1f} MiB", "", "", verdict("256 MiB", mib < 256)]


def timed(bench: Bench, top: Path, name: str, limit: int, *flags: str) -> list[str]:
    seconds = median(ask(bench, top, *flags)[1] for _ in range(bench.repeats))
    return [name, f"{seconds * 1e3:,.0f} ms", "", "", verdict(f"{limit} s", seconds < limit)]


def rows(bench: Bench) -> Iterator[list[str]]:
    count = 400 if bench.quick else 100_000

    with bench.folder() as top, bench.folder() as samples:
        yield from indexing(bench, top, own_logs(bench, samples), count, "logs of short jobs")
        for facet in "user", "mount", "month":
            yield timed(bench, top, f"a question by {facet}", 1, "--no-update", "--by", facet)
        yield timed(bench, top, "the 20 costliest jobs", 1, "--no-update", "--top", "20")
        yield timed(bench, top, "an update with nothing new, and a question by user", 5,
                    "--by", "user")

    if E3SM.exists():
        with bench.folder() as top:
            public = sorted(E3SM.parent.glob("*.darshan"))
            yield from indexing(bench, top, public, count // 10, "copies of Darshan's public logs")
