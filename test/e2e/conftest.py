"""Fixtures of the end-to-end tests. Each test runs in an empty folder of its own, `work`."""
import itertools
import os
from pathlib import Path

import pytest

from product import BUILD, REPOSITORY, SYSCALLS, Iotree, Profile, run

pytest_plugins = ["pages"]

SKIPPED = 77
PEER_FIXTURES = {"darshan", "darshan_serial", "darshan_hdf5", "later_hdf5",
                 "pydarshan", "ucx", "scorep", "ior", "pythons", "torch", "parquet"}
JOB_VARIABLES = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID"}


def pytest_itemcollected(item):
    if PEER_FIXTURES & set(item.fixturenames):
        item.add_marker("peer")
    if "shared" in item.fixturenames:
        item.add_marker("shared")


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest that a run with any skip in it is not a pass."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    nothing_ran = exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED
    if nothing_ran or (exitstatus == pytest.ExitCode.OK and reporter.stats.get("skipped")):
        session.exitstatus = SKIPPED


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The current folder. The developer's own settings, batch job and cache are out of reach."""
    for name in list(os.environ):
        setting = name.startswith("IOTREE_") and not name.startswith("IOTREE_PEER_")
        if setting or name in JOB_VARIABLES:
            monkeypatch.delenv(name)

    folder = tmp_path.resolve() / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


@pytest.fixture(scope="session", autouse=True)
def sanitizer_reports(tmp_path_factory):
    """The folder in which sanitized commands leave their reports."""
    folder = tmp_path_factory.mktemp("sanitizer")
    if BUILD.name == "mixed":
        for variable in "ASAN_OPTIONS", "UBSAN_OPTIONS":
            os.environ[variable] = f"log_path={folder}/report:print_stacktrace=1"
    return folder


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_reports):
    """A report fails the test, even one that expects the command to fail or ignores its status."""
    yield
    reports = ""
    for path in sanitizer_reports.iterdir():
        reports += path.read_text(errors="replace")
        path.unlink()
    if reports:
        pytest.fail(reports, pytrace=False)


@pytest.fixture(scope="session")
def iotree():
    return Iotree()


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    """compile_c(source, *flags) gives the path of the program. The helpers of the truth cases
    (CHECK, create, put, get) and the headers that they need are already included."""

    def build(source, *flags, name="program"):
        program = tmp_path_factory.mktemp("c") / name
        run("gcc", "-O2", "-Wall", "-pthread", "-fno-builtin", "-D_GNU_SOURCE",
            "-U_FORTIFY_SOURCE", "-include", REPOSITORY / "test/truth/cases/truth.h",
            "-o", program, "-x", "c", "-", *flags, input=source)
        return program

    return build


@pytest.fixture
def profile(iotree, work):
    """profile(*command) runs it under `iotree run` and gives its Profile. `flags` go to
    `iotree run`; the other options are those of product.run."""
    numbers = itertools.count()

    def profiled(*command, flags=("--quiet",), **options):
        logs = work.parent / f"logs-{next(numbers)}"
        logs.mkdir()
        done = iotree("run", *flags, "--log-dir", logs, "--", *command, **options)
        (log,) = logs.iterdir()
        return Profile(done, log, work)

    return profiled


@pytest.fixture
def traced(profile):
    """As `profile`, under the tracer."""
    return lambda *command, flags=(), **options: profile(*command, flags=[*SYSCALLS, *flags],
                                                         **options)


@pytest.fixture(scope="session")
def shared():
    """The folder of real logs beside the repository."""
    folder = REPOSITORY.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"there is no {folder}")
    return folder


def find_peer(variable, landmark):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    folder = Path(os.environ[variable])
    assert (folder / landmark).exists(), f"{variable}: there is no {landmark} in {folder}"
    return folder


@pytest.fixture(scope="session")
def darshan():
    """Darshan's installation prefix, with its tools and its MPI library."""
    return find_peer("IOTREE_PEER_DARSHAN", "bin/darshan-parser")


@pytest.fixture(scope="session")
def darshan_serial():
    """The installation prefix of a Darshan built without MPI."""
    return find_peer("IOTREE_PEER_DARSHAN_SERIAL", "lib/libdarshan.so")


@pytest.fixture(scope="session")
def darshan_hdf5():
    """The installation prefix of a Darshan for Open MPI with its HDF5 and PnetCDF modules."""
    return find_peer("IOTREE_PEER_DARSHAN_HDF5", "lib/libdarshan.so")


@pytest.fixture(scope="session")
def later_hdf5():
    """The installation prefix of a serial HDF5 of version 1.14 or later."""
    return find_peer("IOTREE_PEER_HDF5", "include/H5ESpublic.h")


@pytest.fixture(scope="session")
def pydarshan(darshan):
    """The environment in which this interpreter can import `darshan`, and finds its library."""
    return {"PYTHONPATH": find_peer("IOTREE_PEER_PYDARSHAN", "darshan/__init__.py"),
            "LD_LIBRARY_PATH": darshan / "lib", "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="session")
def ucx():
    """The installation prefix of a UCX built with --enable-stats."""
    return find_peer("IOTREE_PEER_UCX", "bin/ucs_stats_parser")


@pytest.fixture(scope="session")
def scorep():
    """The installation prefix of a Score-P 8, with OTF2's and Cube's tools."""
    return find_peer("IOTREE_PEER_SCOREP", "bin/scorep")


@pytest.fixture(scope="session")
def ior():
    """The installation prefix of an IOR built with Open MPI."""
    return find_peer("IOTREE_PEER_IOR", "bin/ior")


@pytest.fixture(scope="session")
def pythons():
    """Interpreters of other releases."""
    if not os.environ.get("IOTREE_PEER_PYTHONS"):
        pytest.skip("IOTREE_PEER_PYTHONS is not set")
    return os.environ["IOTREE_PEER_PYTHONS"].split(":")


@pytest.fixture(scope="session")
def torch():
    """An interpreter that has PyTorch."""
    return find_peer("IOTREE_PEER_TORCH", "bin/python") / "bin/python"


@pytest.fixture(scope="session")
def parquet():
    """An interpreter that has Dask, distributed and pyarrow."""
    return find_peer("IOTREE_PEER_PARQUET", "bin/python") / "bin/python"
