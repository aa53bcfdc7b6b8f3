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

from turns import Trial

PROGRAMS = Path(__file__).resolve().parent / "programs"
TRACED = "traced calls"


class Miscount(Exception):
    """A profiler's log disagrees with what the program did, so its cost means nothing."""


@dataclass(frozen=True)
class Peer:
    """What a benchmark compares us with. `variable` names a folder that holds `library`."""

    name: str
    variable: str
    library: str


DARSHAN = Peer("Darshan", "IOTREE_PEER_DARSHAN_SERIAL", "lib/libdarshan.so")
DARSHAN_MPI = Peer(DARSHAN.name, "IOTREE_PEER_DARSHAN", DARSHAN.library)

MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"]


@dataclass(frozen=True)
class Measure:
    """One side of a row. If its value is a trial, the sides take turns at running theirs.

    We should cost at most `target` times what the peer does, or else at most `limit`. A `floor` is
    what the same costs with a profiler that does nothing."""

    name: str
    unit: str
    value: float | Trial
    target: Fraction | None = None
    limit: float = 0
    floor: "Measure | None" = None


@dataclass(frozen=True)
class Outcome:
    """The numbers that a program printed, and the monotonic clock once its log was written."""

    printed: list[float]
    end_ns: int


@dataclass(frozen=True)
class Usage:
    """What a program printed, its processor time, and its largest resident size."""

    text: str
    seconds: float
    mib: float


def verdict(target: object, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'missed'}"


def output_of(command: Sequence[object], variables: Mapping[str, str] | None = None) -> str:
    """The user's own settings for us or a peer don't reach the command."""
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("IOTREE_", "DARSHAN_", "UCX_"))}
    return subprocess.run([str(word) for word in command], env=inherited | dict(variables or {}),
                          stdout=subprocess.PIPE, text=True, check=True).stdout


def execute(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Outcome:
    printed = output_of(command, variables)
    return Outcome([float(word) for word in printed.split()], time.monotonic_ns())


def seconds_of(command: Sequence[object]) -> float:
    start = time.monotonic()
    output_of(command)
    return time.monotonic() - start


def usage_of(command: Sequence[object]) -> Usage:
    """A child's own figure would include this interpreter's memory, so GNU time takes it."""
    done = subprocess.run(["time", "--format", "%U %S %M", *map(str, command)],
                          capture_output=True, text=True, check=True)
    user, system, kib = map(float, done.stderr.split()[-3:])
    return Usage(done.stdout, user + system, kib / 1024)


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

    @property
    def python_variables(self) -> dict[str, str]:
        """Those with which an interpreter finds our package."""
        return {"PYTHONPATH": str(self.iotree.parents[1] / "lib/iotree/python"),
                "PYTHONDONTWRITEBYTECODE": "1"}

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
                darshan_config: str = "", traced_calls: int = 0) -> Outcome:
        """Runs the command under iotree or Darshan. The counters of its files in `data` must add
        up to `expected`. With `traced_calls` both trace, and must have that many of its calls."""
        with self.folder() as logs:
            tracing = {"DXT_ENABLE_IO_TRACE": "1", "IOTREE_TRACE": "yes"} if traced_calls else {}
            outcome = execute([*self.prefix(logs, darshan_config, serial=True), *command], tracing)
            totals = self.totals(logs, data, expected)
            if traced_calls:
                totals[TRACED] = self.traced_calls(logs, data)
                expected = {**expected, TRACED: traced_calls}

        for counter, want in expected.items():
            if totals[counter] != want:
                profiler = DARSHAN.name if self.peer else "iotree"
                raise Miscount(f"{profiler} has {counter} {totals[counter]}, not {want}")
        return outcome

    def prefix(self, logs: Path, darshan_config: str = "", serial: bool = False) -> list[object]:
        """What goes before a program, or before each rank's, to profile it into `logs`."""
        if not self.peer:
            return [self.iotree, "run", "--quiet", "--log-dir", logs, "--"]

        # A Darshan with memory-mapped logs leaves one behind for each process that is killed.
        (logs / "mapped").mkdir()
        (logs / "config").write_text(darshan_config)
        return ["env", f"LD_PRELOAD={self.peer / DARSHAN.library}", f"DARSHAN_LOG_DIR_PATH={logs}",
                f"DARSHAN_CONFIG_PATH={logs}/config", f"DARSHAN_MMAP_LOGPATH={logs}/mapped",
                *["DARSHAN_ENABLE_NONMPI=1"] * serial]

    def preloading(self, name: str) -> list[object]:
        """What goes before a program to give it one of the benchmarks' own libraries."""
        return ["env", f"LD_PRELOAD={self.build(name, '-shared', '-fPIC')}"]

    def wall_seconds(self, command: Sequence[object], launcher: Sequence[object] = (),
                     darshan_config: str = "", data: Path | None = None) -> tuple[float, float]:
        """Of a bare run, and of a profiled one until its log is written. The log must have writes
        to files in `data`, if that is given."""
        bare = seconds_of([*launcher, *command])
        with self.folder() as logs:
            prefix = self.prefix(logs, darshan_config, serial=not launcher)
            profiled = seconds_of([*launcher, *prefix, *command])
            if not any(logs.glob("*.darshan")):
                raise Miscount(f"{command[0]} left no log")
            if data and not self.totals(logs, data, {"POSIX_WRITES": 0}).total():
                raise Miscount(f"the log of {command[0]} has no writes in {data}")
        return bare, profiled

    def traced_calls(self, logs: Path, data: Path) -> int:
        calls, is_wanted = 0, False
        for log in logs.glob("*.darshan"):
            with subprocess.Popen([self.iotree, "parse", "--dxt", log], stdout=subprocess.PIPE,
                                  text=True) as parser:
                for line in parser.stdout or ():
                    if line.startswith("# DXT, file_id"):
                        is_wanted = f"file_name: {data}/" in line
                    calls += is_wanted and line.startswith(" X_POSIX")
        return calls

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
