"""Builds MPI programs, starts them with each library's own mpirun, and reads the job's logs."""
import re
from pathlib import Path

import pytest

from counting import LINKED
from product import REPOSITORY, Iotree, Parsed, run
from tools import need

PROGRAMS = Path(__file__).parent / "mpi"
ANYWHERE = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
            "OMPI_MCA_rmaps_base_oversubscribe": 1,
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}


class Log(Parsed):
    """`log[name]` has the counters of a file in the current folder, the trailer's among them."""

    def __init__(self, path):
        self.path, self.text = path, Iotree()("parse", path).stdout
        super().__init__(self.text)
        self.metadata = dict(re.findall(r"^# metadata: (\S+) = (.*)$", self.text, re.MULTILINE))
        self.counters = self.files(Path.cwd())

        for counter, value, name in re.findall(r"^# extra:\t.+?\t(.+?)\t(\d+)\t(.+)$", self.text,
                                               re.MULTILINE):
            if (name := name.removeprefix(f"{Path.cwd()}/")) in self.counters:
                self.counters[name][counter] += int(value)

    def __getitem__(self, name):
        return self.counters[name]

    def ranks(self, name):
        return {row.rank for row in self.rows if row.name == f"{Path.cwd()}/{name}"}


def logs_in(folder):
    """{epoch's number: Log}, with the whole job's as 0."""
    paths = list(Path(folder).glob("*.darshan"))
    logs = {int(found[1]) if (found := re.search(r"_epoch(\d+)_", path.name)) else 0: Log(path)
            for path in paths}
    assert len(logs) == len(paths), paths
    return logs


class Mpi:
    """One of Debian's libraries. A test that asks for a missing one is skipped."""

    def __init__(self, name):
        self.name = name
        need(f"mpirun.{name}", f"mpicc.{name}")

    def build(self, source, *flags):
        """`source` is a file in mpi/. The program is put beside the current folder."""
        program = Path.cwd().parent / Path(source).stem
        compiler = ["mpicc", "-D_GNU_SOURCE"] if str(source).endswith(".c") else ["mpif90", "-cpp"]
        run(f"{compiler[0]}.{self.name}", compiler[1], f"-I{REPOSITORY}", PROGRAMS / source, *flags,
            "-o", program, "-Wl,--as-needed", *LINKED, cwd=program.parent)
        return program

    def launch(self, ranks, *command, env=None, **options):
        return run(f"mpirun.{self.name}", "-n", ranks, *command, env=ANYWHERE | (env or {}),
                   **options)

    def profile(self, ranks, *command, logs="../logs", **options):
        Path(logs).mkdir(exist_ok=True)
        return self.launch(ranks, Iotree.path, "run", "--quiet", "--log-dir", logs, "--", *command,
                           **options)

    def log_from_outside(self, ranks, *command):
        """The path of the log that `iotree run` writes when it starts the launcher."""
        Iotree()("run", "--quiet", "--log-name", "job.darshan", "--", f"mpirun.{self.name}", "-n",
                 ranks, *command, env=ANYWHERE)
        return Path("job.darshan")

    def log_of(self, ranks, *command, logs="../logs", **options):
        """The one log of a job that prints nothing."""
        done = self.profile(ranks, *command, logs=logs, **options)
        assert (done.stdout, done.stderr) == ("", "")
        (path,) = Path(logs).glob("*.darshan")
        return Log(path)


on_both = pytest.mark.parametrize("library", ["openmpi", "mpich"])
