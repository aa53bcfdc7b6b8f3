"""Builds a benchmark's program, runs it under a profiler, and checks what that counted."""
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"


class Miscount(Exception):
    """A profiler's log disagrees with what the program did, so its cost means nothing."""


@dataclass(frozen=True)
class Measure:
    """One row of the table. `target` is N where we should cost at most 1/N of Darshan."""

    name: str
    unit: str
    value: float
    target: int | None = None


@dataclass(frozen=True)
class Outcome:
    """The numbers that a program printed, and the monotonic clock once its log was written."""

    printed: list[float]
    end_ns: int


def execute(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Outcome:
    """The user's own settings for either profiler don't reach the command."""
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("IOTREE_", "DARSHAN_"))}
    done = subprocess.run([str(word) for word in command], env=inherited | dict(variables or {}),
                          stdout=subprocess.PIPE, text=True, check=True)
    return Outcome([float(word) for word in done.stdout.split()], time.monotonic_ns())


@dataclass(frozen=True)
class Bench:
    """What a benchmark is given. It measures Darshan if `darshan` is set, and else iotree."""

    iotree: Path
    darshan: Path | None
    scratch: Path
    quick: bool

    @property
    def profiler(self) -> str:
        return "Darshan" if self.darshan else "iotree"

    @property
    def repeats(self) -> int:
        return 1 if self.quick else 3

    def build(self, name: str) -> Path:
        program = self.scratch / name
        if not program.exists():
            subprocess.run(["gcc", f"@{PROGRAMS}/compile_flags.txt", f"{PROGRAMS}/{name}.c",
                            "-o", str(program), "-ldl"], check=True)
        return program

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)

    def profile(self, command: Sequence[object], data: Path, expected: Mapping[str, int],
                darshan_config: str = "") -> Outcome:
        """Runs the command; the counters of its files in `data` must add up to `expected`."""
        with self.folder() as logs:
            if self.darshan:
                (logs / "config").write_text(darshan_config)
                outcome = execute(command, {
                    "LD_PRELOAD": f"{self.darshan}/lib/libdarshan.so",
                    "DARSHAN_ENABLE_NONMPI": "1",
                    "DARSHAN_LOG_DIR_PATH": str(logs),
                    "DARSHAN_CONFIG_PATH": str(logs / "config"),
                })
            else:
                launcher = [self.iotree, "run", "--quiet", "--log-dir", logs, "--"]
                outcome = execute([*launcher, *command])
            totals = self.totals(logs, data, expected)

        for counter, want in expected.items():
            if totals[counter] != want:
                raise Miscount(f"{self.profiler} has {counter} {totals[counter]}, not {want}")
        return outcome

    def totals(self, logs: Path, data: Path, wanted: Mapping[str, int]) -> Counter[str]:
        totals: Counter[str] = Counter()
        for log in logs.glob("*.darshan"):
            with subprocess.Popen([self.iotree, "parse", log], stdout=subprocess.PIPE,
                                  text=True) as parser:
                for line in parser.stdout or ():
                    fields = line.split("\t")
                    if len(fields) > 6 and fields[3] in wanted and data in Path(fields[5]).parents:
                        totals[fields[3]] += int(fields[4])
        return totals
