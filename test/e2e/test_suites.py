"""Large real programs give the same results with and without the probes. These take many minutes,
so they run only with IOTREE_TEST_SUITES=yes."""
import filecmp
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from product import REPOSITORY, Parsed, run

pytestmark = pytest.mark.skipif(os.environ.get("IOTREE_TEST_SUITES") != "yes",
                                reason="IOTREE_TEST_SUITES is not yes")

PYTHON = "/usr/bin/python3"
PARTS = """io os posix fileio file bufio shutil tempfile mmap fcntl pty popen subprocess threading
           thread threadsignals signal fork1 wait3 wait4 faulthandler""".split()


def without_and_with(iotree, work):
    """Yields the words to put before a command, for each side."""
    (work / "logs").mkdir()
    yield "bare", []
    yield "probed", [iotree, "run", "--quiet", "--log-dir", work / "logs", "--"]


def outcomes(report):
    return {case.get("name"): sorted(child.tag for child in case if "system" not in child.tag)
            for case in ElementTree.parse(report).iter("testcase")}


@pytest.mark.parametrize("part", PARTS)
def test_cpython_gives_the_same_results(iotree, work, part):
    if not Path(PYTHON).exists() or run(PYTHON, "-c", "import test.test_io", status=None).stderr:
        pytest.skip("libpython3.11-testsuite is not installed")

    sides = {side: subprocess.Popen([*prefix, PYTHON, "-B", "-m", "test", "--timeout", "900",
                                     "--junit-xml", work / side, f"test_{part}"],
                                    stdin=subprocess.DEVNULL, start_new_session=True)
             for side, prefix in without_and_with(iotree, work)}
    bare, probed = [(process.wait(), outcomes(work / side)) for side, process in sides.items()]

    assert [] in bare[1].values()
    assert probed[1] == bare[1]
    assert probed[0] == bare[0]


def test_a_parallel_build_gives_the_same_files(iotree, work):
    source, build = work / "source", work / "build"
    source.mkdir()
    run("git", "-C", REPOSITORY, "archive", "-o", work / "source.tar", "HEAD")
    run("tar", "-xf", work / "source.tar", "-C", source)
    script = 'cmake -S "$0" -B "$1" -DBUILD_TESTING=OFF && cmake --build "$1" --parallel 4'

    for side, prefix in without_and_with(iotree, work):
        done = subprocess.run([*prefix, "sh", "-c", script, source, build], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        shutil.move(build, work / side)

    made = [path.relative_to(work / "bare") for pattern in ("**/*.o", "bin/*", "lib/**/*")
            for path in (work / "bare").glob(pattern) if path.is_file()]
    assert filecmp.cmpfiles(work / "bare", work / "probed", made, shallow=False)[0] == made

    (log,) = (work / "logs").iterdir()
    counted = Parsed(iotree("parse", log).stdout).files(build)
    objects = [str(path) for path in made if path.suffix == ".o"]
    assert objects and all(counted[name]["STDIO_BYTES_WRITTEN"] for name in objects)
