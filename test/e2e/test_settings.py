"""Settings from flags, variables and the config file, and what a mistake in them costs."""
import os
import re
from pathlib import Path

import pytest

from product import REPOSITORY, run

FILE = 'STATS_FORMAT=agg\nLOG_DIR="my #1 logs"\n'
THREE_PROCESSES = "sh", "-c", "cd /; /bin/true; /bin/true; echo ran"


def values(done):
    """{name: (value, origin)} of what `iotree config` printed."""
    rows = re.findall(r"^IOTREE_(\w+)=(.*)  \((?:from )?([^;)]*).*\)$", done.stdout, re.M)
    return {name: (value, origin) for name, value, origin in rows}


def passed(iotree, *flags, **options):
    """The variables that the program gets."""
    done = iotree("run", "--quiet", *flags, "--", "env", "-0", **options)
    assert done.stderr == ""
    return dict(entry.split("=", 1) for entry in done.stdout.split("\0") if entry)


def test_documentation_holds_the_current_table(iotree):
    table = iotree("config", "--markdown").stdout
    assert f"\n\n{table}\n" in (REPOSITORY / "docs/settings.md").read_text()


def test_every_setting_is_a_flag_in_the_help(iotree):
    names, text = values(iotree("config")), iotree("run", "--help").stdout
    assert names["STATS_TRIGGER"] == ("exit", "default")
    assert [name for name in names if "--" + name.lower().replace("_", "-") not in text] == []


def test_flags_beat_variables_which_beat_the_file(iotree):
    Path("conf").write_text("LOG_DIR=file\nSPOOL_DIR=file\nINCLUDE=early\nINCLUDE=file\n")
    got = values(iotree("config", "--log-dir", "flag", env={
        "IOTREE_CONFIG": "conf", "IOTREE_LOG_DIR": "variable", "IOTREE_SPOOL_DIR": "variable",
        "IOTREE_INCLUDE": ""}))

    assert got["LOG_DIR"] == ("flag", "a flag")
    assert got["SPOOL_DIR"] == ("variable", "the environment")
    assert got["INCLUDE"] == ("file", "conf:4")


@pytest.mark.parametrize("text", [
    FILE, FILE.rstrip(), "\ufeff" + FILE.replace("\n", "\r\n"), FILE.replace("\n", "\r"),
    FILE.replace('"', "'"), FILE.replace("=", "\t= "), FILE.replace("\n", "  # it's so\n\n"),
    "# one\n; two\n  export IOTREE_STATS_FORMAT=agg\nexport\tIOTREE_LOG_DIR='my #1 logs'\n",
    'format=agg\u00a0\nlog-dir="my #1 logs"\n'])
def test_file_is_read_however_it_was_saved(iotree, text):
    Path("conf").write_bytes(text.encode())
    got = values(iotree("config", "--config", "conf"))
    assert (got["STATS_FORMAT"][0], got["LOG_DIR"][0]) == ("agg", "my #1 logs")


@pytest.mark.parametrize("line, reason", [
    ("MEMORY_LIMIT 1G", "expected KEY=VALUE"), ("LOG_DIR='logs", "never closed"),
    ("LOGDIR=logs", "did you mean IOTREE_LOG_DIR?"), ("CONFIG=conf", "can't name another"),
    ("MEMORY_LIMIT=lots", "using the default (256M)")])
def test_bad_line_is_named_and_the_rest_is_used(iotree, line, reason):
    Path("conf").write_bytes(f"# one\r\n{line}\r\nDISABLE=on\r\n".encode())
    done = iotree("config", env={"IOTREE_CONFIG": "conf"}, status=1)

    (message,) = done.stderr.splitlines()
    assert message.startswith("iotree: conf:2: ") and line in message and reason in message
    assert values(done)["DISABLE"] == ("on", "conf:3")


@pytest.mark.parametrize("name, reason", [
    ("missing", "No such file"), ("pipe", "not a regular file"), ("wide", "UTF-16")])
def test_unusable_file_is_named_with_the_cause(iotree, name, reason):
    os.mkfifo("pipe")
    Path("wide").write_text(FILE, encoding="utf-16")

    done = iotree("run", "--quiet", "true", env={"IOTREE_CONFIG": name})
    (message,) = done.stderr.splitlines()
    assert f"IOTREE_CONFIG={name}: " in message and reason in message
    assert reason in iotree("run", "--config", name, "true", status=2).stderr


def test_list_flags_repeat_under_either_name(iotree):
    got = passed(iotree, "--trigger", "exit", "--stats-trigger=timer:1h", "--filter", "*READ*",
                 "--filter", "!*TIME", "--format", "agg", "--format", "summary", "--disable")
    assert got["IOTREE_STATS_TRIGGER"] == "exit,timer:1h"
    assert got["IOTREE_STATS_FILTER"] == "*READ*,!*TIME"
    assert (got["IOTREE_STATS_FORMAT"], got["IOTREE_DISABLE"]) == ("summary", "yes")


def test_program_gets_absolute_paths(iotree, work):
    Path("conf").write_text("SPOOL_DIR=.\nSTATS_DEST=file:a:json,/dev/null\n")
    got = passed(iotree, env={"IOTREE_CONFIG": "conf"})

    assert got["IOTREE_LOG_DIR"] == got["IOTREE_SPOOL_DIR"] == str(work)
    assert got["IOTREE_CONFIG"] == f"{work}/conf"
    assert got["IOTREE_STATS_DEST"] == f"file:{work}/a:json,file:/dev/null:text"


def test_dump_lands_where_run_started_whatever_that_is_called(iotree):
    start = Path("50%p, a:bin")
    (start / "below").mkdir(parents=True)
    done = iotree("run", "--quiet", "--dest", "rank-%r.txt", "env", "-C", "below", "true",
                  cwd=start, env={"OMPI_COMM_WORLD_RANK": 7})
    assert done.stderr == "" and (start / "rank-7.txt").stat().st_size > 0


@pytest.mark.parametrize("flag, value, reason", [
    ("--trigger", "signal:KILL", "can't be caught"), ("--dest", "file:%z", "codes are"),
    ("--memory-limit", "0", "above zero"), ("--modules", "nfs", "posix, stdio"),
    ("--log-dir", "", "needs a value")])
def test_bad_flag_is_a_usage_error(iotree, work, flag, value, reason):
    (message,) = iotree("run", flag, value, "touch", "started", status=2).stderr.splitlines()
    assert value in message and reason in message and os.listdir(work) == []


def test_run_says_each_mistake_once_for_the_whole_job(iotree):
    Path("conf").write_text("MEMORY_LIMIT=lots\nnonsense\nEXLUDE=/tmp\n")
    done = iotree("run", "--quiet", *THREE_PROCESSES, env={
        "IOTREE_CONFIG": "conf", "IOTREE_STATS_TRIGGER": "timer:soon", "IOTREE_DEST": "stderr"})

    assert done.stdout == "ran\n" and len(done.stderr.splitlines()) == 5
    assert re.search(r"IOTREE_DEST=stderr: .* did you mean IOTREE_STATS_DEST\?", done.stderr)
    assert re.search(r"IOTREE_STATS_TRIGGER=timer:soon: .* 500ms.*default \(exit\)", done.stderr)


def test_mistake_made_inside_the_job_is_still_said(iotree):
    done = iotree("run", "--quiet", "env", "IOTREE_DISABLE=perhaps", "true",
                  env={"IOTREE_DISABLE": "maybe"})
    assert re.findall(r"^iotree: IOTREE_DISABLE=(\w+)", done.stderr, re.M) == ["maybe", "perhaps"]


def test_preloaded_program_warns_in_plain_text_and_runs(iotree):
    done = run("/bin/echo", "ran", env={"LD_PRELOAD": iotree.preload, "IOTREE_MODULES": "\x1b[2J"})
    assert done.stdout == "ran\n" and done.stderr.startswith(r"iotree: IOTREE_MODULES=\x1b[2J: ")


def test_our_other_variables_are_no_mistake(iotree):
    names = "JOB", "PEER_UCX", "TEST_SEED", "BUILD_DIR", "DXT_SEGMENT"
    assert iotree("config", env={f"IOTREE_{name}": "1" for name in names}).stderr == ""


def test_users_file_beats_the_sites(iotree):
    Path("site").write_text("LOG_DIR=site\nSPOOL_DIR=site\nMIN_RANKS=few\n")
    Path("conf").write_text("LOG_DIR=mine\n")
    done = iotree("config", "--site-config", "site", "--config", "conf", status=1)

    assert values(done)["LOG_DIR"] == ("mine", "conf:1")
    assert values(done)["SPOOL_DIR"] == ("site", "site:2")
    assert done.stderr.startswith("iotree: site:3: IOTREE_MIN_RANKS=few: ")
