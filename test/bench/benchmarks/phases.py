"""The time and memory of marking phases in C and Python, what they add to a counted call, and
how the time of a run grows with its epochs."""
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import PROGRAMS, Bench, Miscount, execute, output_of, seconds_of, verdict

HEADINGS = ["phases", "cost", "beside", "its cost", "ratio", "target"]
CALLS = 2000


def profiled(bench: Bench, command: Sequence[object], marks: int, bytes_read: int) -> list[float]:
    """What the program printed. Its ten phases must add up to `marks` and `bytes_read`."""
    with bench.folder() as logs:
        printed = execute([*bench.prefix(logs), *command], bench.python_variables).printed
        summary = output_of([bench.iotree, "summary", "--json", *logs.glob("*.darshan")])

    phases = json.loads(summary)["phases"]
    found = len(phases), *(sum(phase[key] for phase in phases) for key in ("count", "bytes_read"))
    if found != (10, marks, bytes_read):
        raise Miscount(f"the phases, their count and their bytes are {found}")
    return printed


def timing(name: str, ns: float, other: str, other_ns: float, limit: int = 0) -> list[str]:
    target = verdict(f"{limit:,} ns", ns < limit) if limit else "-"
    return [name, f"{ns:,.0f} ns", other, f"{other_ns:,.0f} ns", f"{ns / other_ns:.2f}", target]


def growth(language: str, marks: int, kib: float) -> list[str]:
    return [f"memory grown over {marks:,} in {language}, with ten names", f"{kib:,.0f} KiB",
            "-", "-", "-", verdict(0, not kib)]


def linked(bench: Bench, name: str) -> Path:
    libraries = bench.iotree.parents[1] / "lib"
    return bench.build(name, f"-L{libraries}", "-liotree", f"-Wl,-rpath,{libraries}")


def run_ms(bench: Bench, steps: int, marks: str) -> float:
    """Until all logs are written."""
    with bench.folder() as data, bench.folder() as logs:
        seconds = seconds_of([*bench.prefix(logs), linked(bench, "epochs"), data, steps, marks])
        found = len(list(logs.iterdir()))

    if found != 1 + steps * (marks == "epochs"):
        raise Miscount(f"{steps} steps as {marks} left {found} logs")
    return seconds * 1e3


def whole_runs(bench: Bench) -> Iterator[list[str]]:
    few = 10 if bench.quick else 1000
    kinds = [(10 * few, "epochs"), (few, "epochs"), (10 * few, "phases"), (10 * few, "none")]
    rounds = [[run_ms(bench, *kind) for kind in kinds] for _ in range(bench.repeats)]
    many_epochs, few_epochs, phases, unmarked = map(min, zip(*rounds))

    yield [f"a run of {10 * few:,} epochs", f"{many_epochs:,.0f} ms", f"one of {few:,}",
           f"{few_epochs:,.0f} ms", f"{many_epochs / few_epochs:.2f}", "-"]
    yield ["the same steps as phases", f"{phases:,.1f} ms", "unmarked", f"{unmarked:,.1f} ms",
           f"{phases / unmarked:.2f}", "-"]


def rows(bench: Bench) -> Iterator[list[str]]:
    rounds = 5 if bench.quick else 500
    marks = rounds * CALLS
    program = linked(bench, "phases")

    with bench.folder() as data:
        pair, outside, inside, kib = profiled(bench, [program, data, rounds, CALLS], 2 * marks,
                                              64 * marks)
    yield timing("a begin and end in C", pair, "a profiled `pread`", outside, 200)
    yield timing("a `pread` in alternating phases", inside, "one outside any", outside)
    yield growth("C", 2 * marks, kib)

    script = [sys.executable, PROGRAMS / "phases.py", rounds, CALLS]
    marked, empty, kib = profiled(bench, script, marks, 0)
    yield timing("`with iotree.phase(name)`", marked, "`with nullcontext(name)`", empty, 1500)
    marked, empty, _ = execute(script, bench.python_variables).printed
    yield timing("the same when not profiled", marked, "`with nullcontext(name)`", empty)
    yield growth("Python", marks, kib)
    yield from whole_runs(bench)
