"""The time and memory of marking phases in C and Python, and what they add to a counted call."""
import json
import sys
from collections.abc import Iterator, Sequence

from harness import PROGRAMS, Bench, Miscount, execute, output_of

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
    target = f"{limit:,} ns: {'met' if ns < limit else 'MISSED'}" if limit else "-"
    return [name, f"{ns:,.0f} ns", other, f"{other_ns:,.0f} ns", f"{ns / other_ns:.2f}", target]


def growth(language: str, marks: int, kib: float) -> list[str]:
    return [f"memory grown over {marks:,} in {language}, with ten names", f"{kib:,.0f} KiB",
            "-", "-", "-", f"0: {'MISSED' if kib else 'met'}"]


def rows(bench: Bench) -> Iterator[list[str]]:
    rounds = 5 if bench.quick else 500
    marks = rounds * CALLS
    libraries = bench.iotree.parents[1] / "lib"
    program = bench.build("phases", f"-L{libraries}", "-liotree", f"-Wl,-rpath,{libraries}")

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
