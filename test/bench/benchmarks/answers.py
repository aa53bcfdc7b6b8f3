"""Holds the diagnosis of a slow program against what mending the program really gains.

Each file in ../answers is a program that takes one word. `setup` makes its input. `slow` and
`fixed` do the same job with and without its waste, in a folder that programs/slowfs.c makes remote.
Both are timed without the profiler, and then `slow` is profiled. Comments state what is right:

  cause: RULE... | none     the first finding's rule is one of these
  site: FUNCTION            its first call site
  cflags: FLAGS     ranks: N     local: yes (no slowfs)
"""
import json
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import remote
from harness import MPIRUN, PROGRAMS, Bench, output_of, seconds_of

CASES = PROGRAMS.parent / "answers"
DIRECTIVE = re.compile(r"^(?://|#) (cause|site|cflags|ranks|local): (.+)$", re.M)
INTERPRETERS = {".py": "/usr/bin/python3", ".sh": "sh"}
COMPILERS = {".c": "gcc", ".cc": "g++"}

HEADINGS = ["program", "first finding", "at", "claimed", "gained", "true"]


class Case:
    """One program. It runs only while it is prepared."""

    def __init__(self, bench: Bench, source: Path):
        self.bench, self.source = bench, source
        self.stated = {key: shlex.split(text)
                       for key, text in DIRECTIVE.findall(source.read_text())}

    def build(self, program: Path) -> list[object]:
        if self.source.suffix in INTERPRETERS:
            return [INTERPRETERS[self.source.suffix], self.source]

        compiler = "mpicc.openmpi" if "ranks" in self.stated else COMPILERS[self.source.suffix]
        output_of([compiler, f"@{CASES}/compile_flags.txt", self.source, "-o", program,
                   *self.stated.get("cflags", [])])
        return [program]

    @contextmanager
    def prepared(self) -> Iterator[None]:
        with self.bench.folder() as self.data, self.bench.folder() as self.logs:
            self.program = self.build(self.logs / "program")
            with chdir(self.data):
                output_of([*self.program, "setup"])
            yield

    def seconds(self, way: str, prefix: Sequence[object] = ()) -> float:
        launcher = [*MPIRUN, "-n", *self.stated["ranks"]] if "ranks" in self.stated else []
        place = (nullcontext(self.data) if "local" in self.stated
                 else remote.view(self.bench.scratch, self.data))

        with place as folder, chdir(folder):
            return seconds_of([*launcher, *prefix, *self.program, way])

    def gain(self) -> float:
        slow, fixed = (min(self.seconds(way) for _ in range(2)) for way in ("slow", "fixed"))
        return slow - fixed

    def summary(self) -> Any:
        self.seconds("slow", self.bench.prefix(self.logs))
        log = max(self.logs.glob("*.darshan"), key=lambda path: path.stat().st_size)
        return json.loads(output_of([self.bench.iotree, "summary", "--json", log]))

    def is_explained_by(self, findings: Any) -> bool:
        rule, site = first_of(findings)
        return rule in self.stated["cause"] and site in self.stated.get("site", [site])


def first_of(findings: Any) -> tuple[str, str]:
    """The rule of the first finding, and the function of its first site."""
    sites = findings[0]["sites"] if findings else []
    return findings[0]["rule"] if findings else "none", sites[0]["function"] if sites else ""


def rows(bench: Bench) -> Iterator[list[str]]:
    """The findings must add up to the gain, within a quarter of it and 0.15 s."""
    if problem := remote.problem():
        print(f"The answers were skipped: {problem}.", file=sys.stderr)
        return

    for source in sorted(CASES.glob("listing.py" if bench.quick else "*")):
        if source.suffix not in INTERPRETERS | COMPILERS:
            continue

        case = Case(bench, source)
        with case.prepared():
            gained, findings = case.gain(), case.summary()["findings"]

        claimed = sum(finding["seconds"] for finding in findings)
        is_close = abs(claimed - gained) <= max(gained, 0) / 4 + 0.15
        yield [source.stem, *(f"`{word}`" if findings and word else word
                              for word in first_of(findings)),
               f"{claimed:.2f} s", f"{gained:.2f} s",
               "yes" if is_close and case.is_explained_by(findings) else "NO"]
