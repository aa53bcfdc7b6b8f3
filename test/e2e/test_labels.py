"""Every log says whose job it is, and where the scheduler put it."""
import os
import pwd
import re
from pathlib import Path

import pytest

from counting import LINKED, PRELOADED, started
from jobs import LOGS, only_log, private_folders
from product import run
from ranks import ANYWHERE, Log, Mpi, logs_in

__all__ = ["private_folders"]

ME = pwd.getpwuid(os.getuid()).pw_name
VARIABLES = {"SLURM_JOB_ID": 12, "SLURM_JOB_NAME": "solve", "SLURM_JOB_ACCOUNT": "physics",
             "SLURM_JOB_PARTITION": "long", "SLURM_STEP_ID": 3, "SLURM_ARRAY_JOB_ID": 10,
             "SLURM_ARRAY_TASK_ID": 2, "LOGNAME": "impostor", "SLURM_JOB_USER": "impostor"}
LABELS = {"user": ME, "job_id": "12", "job_name": "solve", "account": "physics",
          "partition": "long", "step": "3", "array_job": "10", "array_task": "2"}
ODD_NAME = "a=b\nuser=né ✓"


def labels(log):
    return {key: value for key, value in log.metadata.items() if key in LABELS}


@pytest.mark.parametrize("is_preloaded", [False, True])
def test_logs_of_a_job_and_its_epochs_have_the_labels(iotree, compile_c, is_preloaded):
    program = compile_c('#include <iotree/iotree.h>\n'
                        'int main(void) { iotree_epoch_begin("one"); write_file("out", 1); }',
                        *LINKED)
    run(*[iotree, "run"] * (not is_preloaded), program,
        env=VARIABLES | (PRELOADED if is_preloaded else {}))

    assert [labels(log) for log in logs_in(LOGS).values()] == [LABELS] * 2
    assert {name.split("_program_")[0] for name in os.listdir(LOGS)} == {ME}


def test_empty_labels_are_left_out(iotree):
    iotree("run", "true", env=dict.fromkeys(VARIABLES, ""))
    assert labels(Log(only_log())) == {"user": ME}


def test_recovered_log_has_the_jobs_labels_and_not_the_recoverers(iotree):
    run("sh", "-c", "kill -9 $$", env=VARIABLES | PRELOADED, status=-9)
    iotree("recover", env=dict.fromkeys(VARIABLES, "99"))

    assert labels(Log(only_log())) == LABELS


def test_attach_takes_the_labels_of_the_process_that_it_watches(iotree):
    with started("sh", "-c", "echo ready; cat", env=VARIABLES) as job:
        iotree("attach", "--for", "50ms", job.pid, env=dict.fromkeys(VARIABLES, "99"))

    assert labels(Log(only_log())) == LABELS


def test_ranks_write_the_labels_into_their_log_and_its_epochs():
    mpi = Mpi("mpich")
    mpi.profile(2, mpi.build("epochs.c"), env=VARIABLES)
    logs = logs_in(LOGS)

    assert len(logs) > 1 and all(labels(log) == LABELS for log in logs.values())


def test_log_keeps_the_ranks_labels_when_late_io_is_folded_in(iotree):
    program = Mpi("mpich").build("afterwards.c")
    iotree("run", "env", "SLURM_STEP_ID=3", "mpirun.mpich", "-n", 2, program, "late",
           env=VARIABLES | ANYWHERE | {"SLURM_STEP_ID": -5})
    log = Log(only_log())

    assert "late" in log.counters and labels(log) == LABELS


def test_merged_log_has_the_labels_that_all_share(iotree):
    for step in 0, 1:
        iotree("run", "true", env=VARIABLES | {"SLURM_STEP_ID": step})
    iotree("merge", "-o", "merged", LOGS)

    assert labels(Log(Path("merged"))) == {key: LABELS[key] for key in LABELS.keys() - {"step"}}


def test_name_cannot_forge_another_key(iotree):
    iotree("run", "true", env=VARIABLES | {"SLURM_JOB_NAME": ODD_NAME})
    assert labels(Log(only_log())) == LABELS | {"job_name": r"a=b\x0auser=né ✓"}


def test_darshan_parser_reads_odd_and_long_labels(iotree, darshan):
    iotree("run", "true", env=dict.fromkeys(VARIABLES, "é\n" * 300) | {"SLURM_JOB_NAME": ODD_NAME})
    text = run(darshan / "bin/darshan-parser", only_log()).stdout

    assert dict(re.findall(r"^# metadata: (\S+) = (.*)$", text, re.M)) == Log(only_log()).metadata
    assert labels(Log(only_log())).keys() == LABELS.keys()
