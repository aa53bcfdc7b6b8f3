"""contrib/quickstart, test/platform and test/bench/run, on the build under test."""
import re
import sys

import pytest

from product import BUILD, PATIENCE_FOR_A_BUILD, REPOSITORY, run
from tools import need

BENCH = [sys.executable, REPOSITORY / "test/bench/run", "--iotree", BUILD / "bin/iotree", "--quick"]


@pytest.fixture(scope="module")
def quickstart(tmp_path_factory):
    """Builds in a folder of its own: a second build must not disturb the one under test."""
    build = tmp_path_factory.mktemp("quickstart")

    def start(*command, **options):
        return run(REPOSITORY / "contrib/quickstart", *command, env={"IOTREE_BUILD_DIR": build},
                   timeout=PATIENCE_FOR_A_BUILD, **options)

    return start


def test_quickstart_names_the_cause_seconds_and_line_that_the_readme_shows(quickstart, work):
    site = re.search(r"at: (\S+) .*/(loader.py:\d+)", (REPOSITORY / "README.md").read_text())

    text = quickstart().stdout

    assert re.search(r"\d m?s  Listing directories \(directory-listing\)\n", text)
    assert re.search(rf"at: {site[1]} .*/{site[2]}\)", text)
    assert list(work.iterdir()) == []


def test_quickstart_profiles_a_program_with_its_input_and_status(quickstart, work):
    done = quickstart("sh", "-c", "cat >from-stdin; exit 3", input="hi\n", status=3)
    assert "from-stdin" in done.stdout
    assert [path.read_text() for path in work.iterdir()] == ["hi\n"]


def test_platform_script_runs_cases_with_the_mpi_that_it_is_given(work):
    (work / "bin").mkdir()
    (work / "bin/mpirun").write_text(f'#!/bin/sh\nexec {need("mpirun.mpich")} "$@"\n')
    (work / "bin/mpirun").chmod(0o755)

    done = run(REPOSITORY / "test/platform", "--mpi", work, "mpi-view", "mpi-fortran", status=77,
               env={"IOTREE_BUILD_DIR": BUILD, "MPICC": need("mpicc.mpich"), "MPIFC": ""})
    assert "skip mpi-fortran" in done.stdout and done.stdout.endswith("1 passed, 0 failed\n")


def table(text):
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| ")]


def test_benchmarks_say_when_there_is_no_peer():
    text = run(*BENCH, "callcost", "script", "sites", "ucx",
               env={"IOTREE_PEER_DARSHAN_SERIAL": "", "IOTREE_PEER_UCX": ""}).stdout
    assert table(text)[0] == ["measure", "iotree"] and len(table(text)) > 6
    assert "comparison was skipped" in text


def test_benchmarks_compare_with_the_peer(darshan_serial):
    heading, *rows = table(run(*BENCH, "callcost", "manyfiles").stdout)
    assert heading == ["measure", "iotree", "peer", "its cost", "ratio", "target"]
    assert sum(": met" in row[-1] or ": missed" in row[-1] for row in rows) >= 6
