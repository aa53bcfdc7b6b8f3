"""What a site that profiles every job leaves out: programs to skip, and jobs that are too small."""
import os
import shutil
from pathlib import Path

import pytest

from counting import PRELOADED
from jobs import LOGS, WRITTEN, job_folders, only_log, private_folders
from product import run
from ranks import ANYWHERE, Log, Mpi
from summaries import summary

__all__ = ["private_folders"]

WRITE = "dd if=/dev/zero of={} bs=5 count=1 status=none"


def written(log):
    return {name: file[WRITTEN] for name, file in Log(log).counters.items() if file[WRITTEN]}


@pytest.mark.parametrize("pattern", ["dd", "cat, d?", os.path.realpath(shutil.which("dd")),
                                     "*/bin/dd"])
def test_skipped_program_is_named_in_the_log_and_not_counted(pattern):
    done = run("sh", "-c", f"{WRITE.format('skipped')}; echo hi >counted",
               env=PRELOADED | {"IOTREE_SKIP": pattern})

    assert done.stderr == "" and Path("skipped").stat().st_size == 5
    assert written(only_log()) == {"counted": 3}
    assert summary(only_log())["blind_spots"]["unprobed"]["programs"] == ["dd (in IOTREE_SKIP)"]


@pytest.mark.parametrize("pattern", ["tool", "{work}/bin/"])
def test_children_of_a_skipped_script_are_counted(iotree, work, pattern):
    Path("bin").mkdir()
    Path("bin/tool").write_text(f"#!/bin/sh\necho hi >own; {WRITE.format('child')}; true\n")
    Path("bin/tool").chmod(0o755)
    iotree("run", "--skip", pattern.format(work=work), work / "bin/tool")

    assert written(only_log()) == {"child": 5}


def test_skipped_program_begins_no_job_and_its_children_do():
    done = run("sh", "-c", f"echo [$IOTREE_JOB]; {WRITE.format('child')}; exit 3", status=3,
               env=PRELOADED | {"IOTREE_SKIP": "sh"})

    assert (done.stdout, done.stderr) == ("[]\n", "") and written(only_log()) == {"child": 5}


def test_skipped_program_has_no_spool_and_no_thread():
    status = run("cat", "/proc/self/status", "/proc/self/maps", env=PRELOADED | {
        "IOTREE_SKIP": "cat", "IOTREE_STATS_DEST": "stdout", "IOTREE_STATS_TRIGGER": "timer:1s"})

    assert "Threads:\t1\n" in status.stdout and ".spool" not in status.stdout
    assert os.listdir(LOGS) == job_folders() == []


@pytest.mark.parametrize("ending", ["return 7", "_exit(7)"])
def test_job_that_ends_in_a_skipped_program_gets_its_log(compile_c, ending):
    program = compile_c(f"int main(void) {{ {ending}; }}")
    run("sh", "-c", f"echo hi >out; exec {program}", status=7,
        env=PRELOADED | {"IOTREE_SKIP": "program"})

    assert written(only_log()) == {"out": 3} and job_folders() == []


@pytest.mark.parametrize("flag, value, words", [
    ("--skip", "ls cat", "commas"), ("--skip", "ls;cat", "commas"), ("--skip", "ls:cat", "commas"),
    ("--skip", "bin/ls", "starts with /"), ("--min-ranks", "many", "--min-ranks"),
    ("--skip", "[ls, cat]", "plain"), ("--skip", "!ls", "plain"),
    ("--log-group", "staff,users", "one group")])
def test_value_that_would_match_nothing_is_refused(iotree, flag, value, words):
    assert words in iotree("config", flag, value, status=2).stderr


@pytest.mark.parametrize("variables, is_logged", [
    ({}, False), ({"SLURM_NTASKS": 3}, False), ({"SLURM_NTASKS": 4}, True),
    ({"SLURM_JOB_NUM_NODES": 4}, True), ({"LSB_DJOB_NUMPROC": 8}, True),
    ({"PMI_RANK": 0, "PMI_SIZE": 4}, True), ({"PMI_RANK": 0, "PMI_SIZE": 3}, False),
    ({"PMIX_RANK": 0}, True)])
def test_only_jobs_that_are_large_enough_are_counted(variables, is_logged):
    done = run("sh", "-c", WRITE.format("out"), env=PRELOADED | variables | {
        "IOTREE_MIN_RANKS": 4, "IOTREE_STATS_DEST": "file:dump"})

    assert done.stderr == "" and job_folders() == []
    assert len(os.listdir(LOGS)) == Path("dump").exists() == is_logged


def test_small_step_of_a_large_job_is_counted():
    step = f"IOTREE_JOB= SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=1 {WRITE.format('step')}; true"
    run("sh", "-c", step, env=PRELOADED | {"IOTREE_MIN_RANKS": 4, "SLURM_NTASKS": 4})

    assert sorted(list(written(log)) for log in LOGS.iterdir()) == [[], ["step"]]


def test_run_counts_a_job_of_any_size(iotree):
    iotree("run", "--min-ranks", 4, "sh", "-c", "echo hi >out")
    assert written(only_log()) == {"out": 3}


def test_large_mpi_job_in_a_small_script_is_counted():
    program = Mpi("mpich").build("afterwards.c")
    done = run("sh", "-c", f"for n in 1 2; do mpirun.mpich -n $n {program}; done",
               env=PRELOADED | ANYWHERE | {"IOTREE_MIN_RANKS": 2})

    assert done.stderr == "" and written(only_log())["shared"] == 200


def test_ranks_that_are_judged_differently_do_not_wait_for_each_other():
    program = Mpi("mpich").build("afterwards.c")
    ranks = [["-n", 1, "env", f"IOTREE_MIN_RANKS={least}", program] for least in (2, 3)]
    done = run("mpirun.mpich", *ranks[0], ":", *ranks[1],
               env=PRELOADED | ANYWHERE | {"IOTREE_MIN_RANKS": 3})

    assert done.stderr == "" and written(only_log()) == {"shared": 100, "own.0": 10}


@pytest.mark.parametrize("context, task, is_logged", [
    ("prolog_task", "slurmstepd", False), ("epilog_task", "app", False),
    ("prolog_task", "app", True)])
def test_slurms_scripts_around_a_task_are_not_counted(context, task, is_logged):
    Path(task).symlink_to(shutil.which("sh"))
    script = f"SLURM_TASK_PID=$$ LD_PRELOAD={PRELOADED['LD_PRELOAD']} /bin/true; true"
    run(f"./{task}", "-c", script, env={"SLURM_SCRIPT_CONTEXT": context})

    assert len(os.listdir(LOGS)) == is_logged
