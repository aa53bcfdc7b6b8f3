"""A case is one program in cases/. It runs in an empty scratch folder, checks its own results,
prints nothing, and states the rest in comment lines:

  expect: MODULE FILE COUNTER VALUE [COUNTER VALUE]...
      MODULE and FILE are globs. FILE is relative to the scratch folder, or absolute for a file
      outside it. A counter is summed over all logs, ranks and matching records, except that
      *_MAX_BYTE_* takes the maximum and FILES counts distinct names. A+B adds two counters.
      VALUE is N or >=N.
  only: FILE...       the logs name no file but these (globs)
  input: FILE BYTES   create this file before the run
  text: FILE TEXT     the same with this text, in which \\n is a newline
  stdin: FILE         start the program with this as its standard input
  stdout: FILE        and this as its standard output
  size: FILE BYTES    the file must have this size after the run
  status: N|SIGNAME   how the program ends (default 0)
  cflags: FLAGS       compiler flags, beside those in cases/compile_flags.txt
  also: FLAGS         run the case once more, built with these flags too: glibc's headers then
                      choose other symbols for the same calls
  library: NAME       also build the file with -DLIBRARY as libNAME.so, and link it
  ranks: N            an MPI program, started by the mpirun that --mpi names
  mpi: NAME           it runs only with this MPI
"""
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack, suppress
from importlib.util import find_spec

COMPILERS = {".c": "gcc", ".cc": "g++", ".f90": "gfortran"}
MPI_COMPILERS = {".c": "mpicc", ".f90": "mpif90"}
OPEN_MPI_ANYWHERE = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                     "OMPI_MCA_rmaps_base_oversubscribe": "1",
                     "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}
INTERPRETERS = {".py": sys.executable, ".sh": "sh"}
DIRECTIVE = re.compile(
    r"^(?://|#|!) (expect|only|input|text|stdin|stdout|size|status|cflags|also|library|ranks|mpi)"
    r": (.+)$",
    re.MULTILINE)


class Failure(Exception):
    pass


class Case:
    def __init__(self, source):
        self.source, self.name, self.lines = source, source.stem, defaultdict(list)
        for key, text in DIRECTIVE.findall(source.read_text(encoding="utf-8")):
            self.lines[key].append(shlex.split(text))

    def word(self, key, default=None):
        return self.lines[key][0][0] if self.lines[key] else default

    def words(self, key):
        return [word for line in self.lines[key] for word in line]

    def can_run(self, mpi):
        if not self.word("ranks"):
            return True
        if bindings := os.environ.get("IOTREE_TEST_MPI_BINDINGS"):  # from test/platform
            return self.source.suffix in bindings.split()
        tools = [f"{tool}.{mpi}" for tool in ["mpirun", *MPI_COMPILERS.values()]]
        return (self.word("mpi", mpi) == mpi and all(map(shutil.which, tools))
                and (self.source.suffix != ".py" or find_spec("mpi4py")))

    def launcher(self, mpi):
        return [f"mpirun.{mpi}", "-n", self.word("ranks")] if self.word("ranks") else []

    def build(self, out, variant, mpi):
        """Compiles the case in `out` if it needs that, and gives the command that runs it."""
        suffix = self.source.suffix
        if suffix in INTERPRETERS:
            return [INTERPRETERS[suffix], self.source]

        flags = ["-O2"] if suffix == ".f90" else [f"@{self.source.parent}/compile_flags.txt"]
        tool = f"{MPI_COMPILERS[suffix]}.{mpi}" if self.word("ranks") else COMPILERS[suffix]
        compiler = [tool, *flags, self.source, *self.words("cflags"), *variant]
        steps = [compiler + ["-o", self.name]]
        if library := self.word("library"):
            steps[0] += ["-L.", f"-l{library}", f"-Wl,-rpath,{out}"]
            steps.insert(0, compiler + ["-DLIBRARY", "-shared", "-fPIC", "-o", f"lib{library}.so"])

        for step in steps:
            done = subprocess.run(step, cwd=out, capture_output=True, text=True)
            if done.returncode:
                raise Failure(f"does not compile: {done.stderr.strip()[:2000]}")
        return [out / self.name]

    def execute(self, command, work, timeout):
        """Runs the command, and fails if the program did not behave as it does unprofiled."""
        self.make_inputs(work)
        child = self.start(command, work)
        try:
            # This also waits for the processes that it left behind.
            out, err = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            end_group(child)
            raise Failure(f"disturbed: still running after {timeout:g} s") from None

        status = self.word("status", "0")
        if child.returncode != (-signal.Signals[status] if status[0] == "S" else int(status)):
            said = err.strip().rpartition("\n")[2]
            raise Failure(f"disturbed: status {child.returncode}, want {status}: {said}")
        # A launcher reports a job that fails.
        if (out or err) and not (self.word("ranks") and child.returncode):
            raise Failure(f"disturbed: printed {(out or err)[:200]!r}")

        for name, size in self.lines["size"]:
            got = (work / name).stat().st_size if (work / name).exists() else None
            if got != int(size):
                raise Failure(f"disturbed: size of {name} is {got}, want {size}")

    def make_inputs(self, work):
        inputs = [(name, "x" * int(size)) for name, size in self.lines["input"]]
        inputs += [(name, text.replace("\\n", "\n")) for name, text in self.lines["text"]]
        for name, text in inputs:
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(text, encoding="utf-8")

    def start(self, command, work):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        with ExitStack() as files:
            for stream, mode in ("stdin", "rb"), ("stdout", "wb"):
                if name := self.word(stream):
                    streams[stream] = files.enter_context(open(work / name, mode))
            return subprocess.Popen(command, cwd=work, stderr=subprocess.PIPE, errors="replace",
                                    env=os.environ | OPEN_MPI_ANYWHERE, start_new_session=True,
                                    **streams)


def end_group(child):
    for ending in signal.SIGTERM, signal.SIGKILL:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, ending)
            child.communicate(timeout=3)


def find_cases(folder):
    return [Case(path) for path in sorted(folder.iterdir())
            if path.suffix in COMPILERS or path.suffix in INTERPRETERS]
