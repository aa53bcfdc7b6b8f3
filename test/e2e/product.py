"""Drives the built `iotree` as a user would, and reads its logs back."""
import os
import subprocess
import time
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IOTREE_TEST_BUILD", REPOSITORY / "build")).resolve()

# Where `import iotree` finds the package.
PACKAGES = BUILD / "lib/iotree/python"

# Only so that a hang ends: no test depends on how long anything takes.
PATIENCE = 120
PATIENCE_FOR_A_BUILD = 4 * PATIENCE

SYSCALLS = ["--quiet", "--syscalls"]

Row = namedtuple("Row", "module rank record counter value name mount fs_type")


def run(*command, status=0, env=None, timeout=PATIENCE, **options):
    """Runs a command to its end and gives the CompletedProcess, with its output as text.

    `status` is the exit status it must have (None: any), and `env` adds to the environment.
    """
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    done = subprocess.run([str(word) for word in command], env=environment(env), timeout=timeout,
                          encoding="utf-8", errors="surrogateescape", **options)
    assert status in (None, done.returncode), f"status {done.returncode}: {done.stderr}"
    return done


def environment(additions):
    return os.environ | {name: str(value) for name, value in (additions or {}).items()}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class Iotree:
    """The program. `iotree("parse", log)` runs it, with the options of `run`."""

    path = BUILD / "bin" / "iotree"
    preload = BUILD / "lib" / "libiotree-preload.so"

    def __call__(self, *arguments, **options):
        return run(self.path, *arguments, **options)

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__


class Parsed:
    """What `iotree parse` or darshan-parser printed: `header` by name, and the counters' `rows`."""

    def __init__(self, text):
        self.header, self.rows = {}, []
        for line in text.split("\n"):
            if line.startswith("#"):
                name, _, value = line[1:].partition(":")
                self.header.setdefault(name.strip(), value.strip())
            elif line:
                module, rank, record, counter, value, *place = line.split("\t")
                number = float(value) if "." in value else int(value)
                self.rows.append(Row(module, int(rank), int(record), counter, number, *place))

    def files(self, folder):
        """{path relative to `folder`: counters} for the files in it, summed over ranks."""
        files = defaultdict(Counter)
        for row in self.rows:
            if row.name.startswith(f"{folder}/"):
                files[row.name.removeprefix(f"{folder}/")][row.counter] += row.value
        return dict(files)


class Profile(Parsed):
    """One profiled command: how it ended (`done`), its `log`, and `profile[name]`, the counters
    of a file in the folder where it ran."""

    def __init__(self, done, log, folder):
        super().__init__(Iotree()("parse", log).stdout)
        self.done, self.log, self.counters = done, log, self.files(folder)

    def __getitem__(self, name):
        return self.counters[name]
