"""Patterns of paths, as people type them."""
import os
from pathlib import Path

import pytest

from counting import PRELOADED
from jobs import only_log, private_folders
from product import Iotree, run
from ranks import Log

__all__ = ["private_folders"]

# The second program starts in another folder.
SCRIPT = ["sh", "-c", "echo >other; echo >sub/first; cd sub; dd of=later status=none <first"]
SPELLINGS = ["sub", "sub/", "./sub", ".//sub/./", "su?", "sub/*", "../[a],b/sub", "link", "~/sub",
             "{here}/link", "absent,sub"]


@pytest.fixture(autouse=True)
def here(private_folders, work, monkeypatch):
    """A folder whose name would be a pattern, and a list."""
    folder = work.parent / "[a],b"
    (folder / "sub").mkdir(parents=True)
    os.symlink("sub", folder / "link")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))


def typed(spelling):
    escaped = str(Path.cwd()).replace("[", "\\[").replace(",", "\\,")
    return spelling.replace("[a],", "\\[a]\\,").format(here=escaped)


def traced_files():
    lines = Iotree()("parse", "--dxt", only_log()).stdout.splitlines()
    return {line.rpartition(f"{Path.cwd()}/")[2] for line in lines if "file_name" in line}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_trace_takes_any_spelling(iotree, spelling):
    iotree("run", "--quiet", f"--trace={typed(spelling)}", "--", *SCRIPT)
    assert traced_files() == {"sub/first", "sub/later"}


@pytest.mark.parametrize("spelling", ["sub", "link", "{here}/link"])
def test_preloaded_job_anchors_its_patterns_where_it_began(spelling):
    run(*SCRIPT, env=PRELOADED | {"IOTREE_TRACE": typed(spelling)})
    assert traced_files() == {"sub/first", "sub/later"}


def test_exclude_and_include_may_be_relative(iotree):
    iotree("run", "--quiet", "--exclude", "sub", "--include", "sub/later", "--", *SCRIPT)
    assert {"other", "sub/later"} <= set(Log(only_log()).counters) - {"sub/first"}
    assert "sub/first" not in Log(only_log()).counters


def test_pattern_may_name_a_folder_that_the_job_makes(iotree):
    iotree("run", "--quiet", "--trace=./new/deeper", "sh", "-c",
           "mkdir -p new/deeper; echo >new/deeper/data; echo >new/other")
    assert traced_files() == {"new/deeper/data"}
