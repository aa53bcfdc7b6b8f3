"""The package as pip builds and installs it, with no network and with its sources gone."""
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from product import BUILD, PATIENCE_FOR_A_BUILD, REPOSITORY, run

pytest.importorskip("ensurepip")

PROGRAM = """
import iotree
with iotree.phase("save"), open("out", "wb") as file:
    file.write(bytes(1234))
"""

READER = """
import importlib.metadata, iotree, sys
log = iotree.read(sys.argv[1])
print([(phase["name"], phase["bytes_written"]) for phase in log.summary["phases"]])
print(iotree.__version__, importlib.metadata.version("iotree"))
print("<iframe" in log._repr_html_())
print(*{line.split(maxsplit=5)[-1] for line in open("/proc/self/maps") if "libiotree" in line})
"""


@pytest.fixture
def python(work):
    """That of a fresh virtual environment."""
    run(sys.executable, "-m", "venv", work / "venv")
    return work / "venv/bin/python"


def pip(python, *arguments):
    run(python, "-m", "pip", "--isolated", *arguments, "--no-index", "--no-cache-dir",
        env={"PYTHONDONTWRITEBYTECODE": 1}, timeout=PATIENCE_FOR_A_BUILD)


def read_back(python, profile, path):
    log = profile(python, "-I", "-c", PROGRAM).log
    return run(python, "-I", "-c", READER, log, env={"PATH": path}).stdout.splitlines()


def test_a_wheel_built_from_the_sources_reads_logs_by_itself(iotree, python, profile, work):
    run(sys.executable, "-B", "-c", f"import iotree_build; iotree_build.build_sdist({str(work)!r})",
        cwd=REPOSITORY / "contrib/python")
    (sdist,) = work.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall("sources")

    pip(python, "wheel", *Path("sources").iterdir())
    shutil.rmtree("sources")
    (wheel,) = work.glob("iotree-*-py3-none-linux_*.whl")
    pip(python, "install", wheel)

    phases, versions, is_framed, library = read_back(python, profile, "/nowhere")[:4]
    assert (phases, is_framed) == ("[('save', 1234)]", "False")
    assert versions.split() == [iotree("--version").stdout.split()[1]] * 2
    assert library.startswith(f"{work}/venv/") and library.endswith("libiotree-reader.so.0")


def test_a_wheel_without_libraries_uses_those_of_the_command(python, profile):
    pip(python, "install", REPOSITORY / "contrib/python", "--config-settings", "libraries=no")

    phases, _, is_framed, library = read_back(python, profile, BUILD / "bin")[:4]
    assert (phases, is_framed) == ("[('save', 1234)]", "True")
    assert library.startswith(f"{BUILD}/lib/")

    done = run(python, "-I", "-c", READER, os.devnull, env={"PATH": "/nowhere"}, status=1)
    assert "install iotree, and put its command on PATH" in done.stderr
