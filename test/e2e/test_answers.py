"""The causes and call sites of slow programs on a remote file system. Whether their seconds come
back is for the benchmark of the same name."""
import sys

import pytest

from product import BUILD, REPOSITORY

sys.path.append(str(REPOSITORY / "test/bench"))
remote = pytest.importorskip("remote")
harness = pytest.importorskip("harness")
answers = pytest.importorskip("benchmarks.answers")

# With words that the advice must have.
CASES = {"attributes.py": "ACL", "hidden-and-not.c": "Sort", "imports.py": "environment",
         "late-rank.c": None, "library-path.sh": "LD_LIBRARY_PATH",
         "mapped-random.c": "MADV_WILLNEED", "ring-one-at-a-time.c": "requests",
         "thread-pool.py": "Pack", "uncached-passes.c": "once", "ungathered.c": "fcoll"}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    if problem := remote.problem():
        pytest.skip(problem)
    return harness.Bench(BUILD / "bin/iotree", None, tmp_path_factory.mktemp("answers"), True)


@pytest.mark.parametrize("name", CASES)
def test_the_first_finding_is_the_planted_cause_at_its_site(bench, name):
    case = answers.Case(bench, answers.CASES / name)
    with case.prepared():
        document = case.summary()
    findings = document["findings"]

    assert sum(finding["seconds"] for finding in findings) <= document["stall_time"] + 1e-6
    assert case.is_explained_by(findings), findings
    assert not findings or CASES[name] in findings[0]["advice"]


@pytest.mark.parametrize("name", ["cached-passes.c", "cached-stream.c"])
def test_two_cached_passes_of_three_do_not_cost_two_thirds(bench, name):
    case = answers.Case(bench, answers.CASES / name)
    with case.prepared():
        document = case.summary()

    assert sum(finding["seconds"] for finding in document["findings"]) < document["io_time"] / 3
