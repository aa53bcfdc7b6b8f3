"""Builds a benchmark's program, runs it under a profiler, and checks what that counted."""
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"


class Miscount(Exception):
    """A profiler's log disagrees with what the program did, so its cost means nothing."""


@dataclass(frozen=True)
class Peer:
    """What a benchmark compares us with. `variable` names a folder that holds `library`."""

    name: str
    variable: str
    library: str


DARSHAN = Peer("Darshan", "IOTREE_PEER_DARSHAN_SERIAL", "lib/libdarshan.so")


@dataclass(frozen=True)
class Measure:
    """One row of the table. We should cost at most `target` times what the peer does."""

    name: str
    unit: str
    value: float
    target: Fraction | None = None


@dataclass(frozen=True)
class Outcome:
    """The numbers that a program printed, and the monotonic clock once its log was written."""

    printed: list[float]
    end_ns: int


def execute(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Outcome:
    """The user's own settings for us or a peer don't reach the command."""
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("IOTREE_", "DARSHAN_", "UCX_"))}
    done = subprocess.run([str(word) for word in command], env=inherited | dict(variables or {}),
                          stdout=subprocess.PIPE, text=True, check=True)
    return Outcome([float(word) for word in done.stdout.split()], time.monotonic_ns())


@dataclass(frozen=True)
class Bench:
    """What a benchmark is given. It measures the peer installed in `peer`, or else iotree."""

    iotree: Path
    peer: Path | None
    scratch: Path
    quick: bool

    @property
    def repeats(self) -> int:
        return 1 if self.quick else 3

    def build(self, name: str, *flags: str, compiler: str = "gcc") -> Path:
        program = self.scratch / name
        if not program.exists():
            subprocess.run([compiler, f"@{PROGRAMS}/compile_flags.txt", f"{PROGRAMS}/{name}.c",
                            "-o", str(program), "-ldl", *flags], cwd=PROGRAMS, check=True)
        return program

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)

    def profile(self, command: Sequence[object], data: Path, expected: Mapping[str, int],
                darshan_config: str = "") -> Outcome:
        """Runs the command under iotree or Darshan. The counters of its files in `data` must add
        up to `expected`."""
        with self.folder() as logs:
            if self.peer:
                (logs / "config").write_text(darshan_config)
                outcome = execute(command, {
                    "LD_PRELOAD": str(self.peer / DARSHAN.library),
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
                profiler = DARSHAN.name if self.peer else "iotree"
                raise Miscount(f"{profiler} has {counter} {totals[counter]}, not {want}")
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
