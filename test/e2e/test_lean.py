"""A build without `top`, `collect`, `report` and the tracer, and set-up on a system without apt."""
import os
import re
import shutil
from pathlib import Path

import pytest

from product import PATIENCE_FOR_A_BUILD, REPOSITORY, run

OPTIONAL = ["top", "collect", "report"]
OFF = [f"-DIOTREE_{part.upper()}=OFF" for part in [*OPTIONAL, "syscalls"]]


@pytest.fixture(scope="module")
def few_libraries(tmp_path_factory):
    """An environment in which pkg-config knows only the libraries that every build needs."""
    folder = tmp_path_factory.mktemp("pkgconfig")
    packages = ["json-c", "libisal", "smartcols", "libdw", "sqlite3"]
    for package in packages:
        home = run("pkg-config", "--variable=pcfiledir", package).stdout.strip()
        needs = run("pkg-config", "--print-requires", "--print-requires-private", package).stdout
        packages += [line.split()[0] for line in needs.splitlines()]
        shutil.copy(f"{home}/{package}.pc", folder)
    return {"PKG_CONFIG_LIBDIR": folder}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, few_libraries):
    build = tmp_path_factory.mktemp("lean")
    run("cmake", "-S", REPOSITORY, "-B", build, "-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=Debug",
        "-DIOTREE_WERROR=ON", *OFF, env=few_libraries)
    run("cmake", "--build", build, "--parallel", os.cpu_count(), timeout=PATIENCE_FOR_A_BUILD)
    run("cmake", "--install", build, "--prefix", build / "installed")
    return build / "installed"


def test_a_missing_library_is_named_with_the_option_that_does_without(few_libraries):
    done = run("cmake", "-S", REPOSITORY, "-B", ".", env=few_libraries, status=1)
    said = " ".join(done.stderr.split())
    assert "needs libcurl 7.66 or later" in said and "-DIOTREE_TOP=OFF" in said


def test_a_lean_build_profiles_and_summarizes(prefix):
    done = run(prefix / "bin/iotree", "run", "--", "sh", "-c", "echo hi >out")
    assert "the log is" in done.stderr
    assert "/out" in run(prefix / "bin/iotree", "summary", *Path().glob("*.darshan")).stdout


@pytest.mark.parametrize("command", OPTIONAL)
def test_a_command_that_was_left_out_says_so(prefix, command):
    iotree = prefix / "bin/iotree"
    said = run(iotree, command, "anything", status=1).stderr

    assert f"built without `iotree {command}`" in said and f"IOTREE_{command.upper()}=ON" in said
    assert f"  {command:9} (left out" in run(iotree, "--help").stdout
    assert command not in run(iotree, "--help=completion").stdout.split()
    assert f"IOTREE {command.upper()}" not in (prefix / "share/man/man1/iotree.1").read_text()


def test_without_the_tracer_its_flag_is_refused_before_the_program_starts(prefix):
    done = run(prefix / "bin/iotree", "run", "--syscalls", "--", "touch", "started", status=1)
    assert "-DIOTREE_SYSCALLS=OFF" in done.stderr and not Path("started").exists()


@pytest.mark.parametrize("manager, line", [("dnf", "sudo dnf install gcc .* libcurl-devel"),
                                           ("zypper", "sudo zypper install gcc .* libbz2-devel"),
                                           ("other", "Debian's names")])
def test_without_apt_the_packages_are_named_and_nothing_is_run(work, manager, line):
    for tool in "bash", "dirname":
        (work / tool).symlink_to(shutil.which(tool))
    (work / manager).symlink_to(shutil.which("false"))

    said = run(REPOSITORY / "contrib/install-packages", "build", env={"PATH": work}).stderr
    assert re.search(line, said) and "IOTREE_REPORT=OFF" in said
