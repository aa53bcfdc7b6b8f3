"""The scripts of contrib/slurm by themselves, on nodes where something is wrong."""
import os
import pwd
import shutil
from pathlib import Path

import pytest

from counting import started
from product import run
from ranks import Log
from users import as_user, copy_kit, make_folder, public, room

__all__ = ["public", "room"]

NOBODY = pwd.getpwnam("nobody")


@pytest.fixture
def kit(public, room):
    return copy_kit(public, room, {"LOG_DIR": make_folder(room / "logs", 0o1777),
                                   "SPOOL_DIR": room / "spools"})


@pytest.fixture
def probes(public):
    return str(public / "prefix/lib/libiotree-preload.so")


def after_prolog(kit, **variables):
    """A task's variables, as Slurm makes them from what the prolog prints."""
    settings = [f"{name}={value}" for name, value in variables.items()]
    done = run(*as_user("nobody"), "env", "-i", "SLURM_SCRIPT_CONTEXT=epilog_task", *settings,
               kit / "task-prolog")
    assert [line for line in done.stderr.splitlines() if "ld.so" not in line] == []

    for verb, rest in (line.split(" ", 1) for line in done.stdout.splitlines()):
        name, _, value = rest.partition("=")
        variables.pop(name, None)
        if verb != "unset":
            variables[name] = value
    return variables


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_kit_finds_the_installation_that_it_lies_in(public):
    done = run(public / "prefix/share/iotree/slurm/check", status=None)
    assert done.stdout.startswith(f"{public}/prefix\n")


def test_prolog_adds_the_probes_and_keeps_what_the_user_has(kit, probes):
    own = {"IOTREE_CONFIG": "/dev/null", "IOTREE_LOG_DIR": "mine", "SHELLOPTS": "errexit:nounset",
           "PATH": "/nowhere", "IOTREE_TRACE_LIMIT": "1M"}

    assert after_prolog(kit, LD_PRELOAD="libm.so.6 libdl.so.2", **own) == own | {
        "LD_PRELOAD": f"{probes}:libm.so.6 libdl.so.2", "IOTREE_SITE_CONFIG": f"{kit}/iotree.conf"}


@pytest.mark.parametrize("step, job, is_kept", [("0", "/job", False), ("0", "/job-run", True),
                                                ("", "/job-run", False), ("-5", "/job-run", False)])
def test_task_has_the_probes_once_and_a_job_of_its_own(kit, probes, step, job, is_kept):
    got = after_prolog(kit, LD_PRELOAD=probes, IOTREE_JOB=job, SLURM_STEP_ID=step)
    assert got["LD_PRELOAD"] == probes and ("IOTREE_JOB" in got) == is_kept


@pytest.mark.parametrize("word", ["yes", "1", "TRUE"])
def test_user_opts_out(kit, probes, word):
    assert after_prolog(kit, IOTREE_DISABLE=word, LD_PRELOAD=probes) == {"IOTREE_DISABLE": word}
    assert after_prolog(kit, IOTREE_DISABLE=word, LD_PRELOAD=f"{probes}:libm.so.6") == {
        "IOTREE_DISABLE": word, "LD_PRELOAD": "libm.so.6"}


def test_task_is_left_alone_where_iotree_is_missing(kit):
    (kit / "installation").unlink()
    (kit / "installation").symlink_to("/nowhere")

    assert after_prolog(kit) == after_prolog(kit, LD_PRELOAD="/nowhere/libiotree-preload.so") == {}
    assert "not installed" in run(kit / "check", status=1).stderr


def test_task_is_left_alone_while_the_config_has_a_mistake(kit):
    replace_in(kit / "iotree.conf", "#MIN_RANKS=2", "MIN_RANKS=two")
    assert after_prolog(kit) == {} and "MIN_RANKS=two" in run(kit / "check", status=1).stderr


def test_unknown_group_is_told_and_stops_no_profiling(kit):
    replace_in(kit / "iotree.conf", "#LOG_GROUP=iotree", "LOG_GROUP=no-such-group")

    assert "LOG_GROUP=no-such-group" in run(kit / "check", status=1).stderr
    assert after_prolog(kit).keys() == {"LD_PRELOAD", "IOTREE_SITE_CONFIG"}


def test_task_starts_although_the_check_never_answers(kit):
    os.mkfifo("answer")
    Path("answer").chmod(0o666)
    (kit / "check").write_text(f"#!/bin/sh\nread line <{Path.cwd()}/answer\n")
    replace_in(kit / "task-prolog", "INSTALLATION=10", "INSTALLATION=0.1")
    try:
        assert after_prolog(kit) == {}
    finally:
        Path("answer").write_text("\n")


@pytest.mark.parametrize("folder", ["logs", "spools"])
def test_task_runs_quietly_without_a_folder(kit, folder):
    Path(folder).rmdir()
    done = run(*as_user("nobody"), "sh", "-c", "echo $IOTREE_JOB", env=after_prolog(kit))

    assert (done.stdout, done.stderr) == ("/dev/null\n", "") and not list(Path().rglob("*.darshan"))
    assert f"/{folder}: expected" in run(kit / "check", status=1).stderr


def kill_job(kit, job, user="nobody"):
    run(*as_user(user), "env", *map("=".join, after_prolog(kit).items()), f"SLURM_JOB_ID={job}",
        "sh", "-c", "kill -9 $$", status=-9)


def epilog(kit, job, user=NOBODY, **variables):
    """Gives what it wrote to its log."""
    (kit / "log").write_text("")
    done = run(kit / "epilog", env={"SLURM_JOB_ID": job, "SLURM_JOB_UID": user.pw_uid,
                                    "SLURM_JOB_GID": user.pw_gid} | variables)
    assert done.stdout == done.stderr == ""
    return (kit / "log").read_text()


def logged():
    return sorted((log.owner(), Log(log).metadata["job_id"]) for log in Path().rglob("*.darshan"))


def test_epilog_recovers_only_its_own_job_as_its_user(kit):
    for job, user in (1, "nobody"), (12, "nobody"), (1, "daemon"), (7, "nobody"):
        kill_job(kit, job, user)

    assert epilog(kit, 2) == "" and logged() == []
    assert ".darshan" in epilog(kit, 1) and logged() == [("nobody", "1")]
    assert epilog(kit, 8, SLURM_HET_JOB_ID=7) and logged() == [("nobody", "1"), ("nobody", "7")]


def test_epilog_leaves_a_process_that_outlives_its_job(kit):
    with started(*as_user("nobody"), "env", *map("=".join, after_prolog(kit).items()),
                 "SLURM_JOB_ID=1", "sh", "-c", "echo ready; read line; true"):
        assert "still running: 1" in epilog(kit, 1) and logged() == []
    assert logged() == [("nobody", "1")]


def test_epilog_runs_nothing_as_root(kit):
    kill_job(kit, 1, "root")
    assert epilog(kit, 1, pwd.getpwuid(0)) == epilog(kit, 1, SLURM_JOB_UID="") == ""
    assert logged() == []


def test_epilog_gives_up_in_time_and_succeeds(kit):
    kill_job(kit, 1)
    replace_in(kit / "epilog", "MOST_SECONDS=60", "MOST_SECONDS=1")

    with started("flock", f"spools/iotree-{NOBODY.pw_uid}", "sh", "-c", "echo ready; cat"):
        assert "stopped after 1 s" in epilog(kit, 1) and logged() == []


def test_epilog_says_what_is_missing_and_succeeds(kit):
    kill_job(kit, 1)
    shutil.rmtree("logs")
    assert "counters are kept" in epilog(kit, 1)

    (kit / "installation").unlink()
    (kit / "installation").symlink_to("/nowhere")
    assert "not installed" in epilog(kit, 1)
