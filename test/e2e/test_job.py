"""The one log of a job: where it goes, what it is called, and what it says of the job."""
import json
import os
import pwd
import re
import time
from pathlib import Path

import pytest

WRITER = ["sh", "-c", "echo hi >out"]


def test_log_goes_to_the_folder_where_the_job_started(iotree, work):
    Path("elsewhere").mkdir()
    iotree("run", "--quiet", "--", "sh", "-c", "cd elsewhere; echo hi >out")

    (log,) = set(os.listdir(work)) - {"elsewhere"}
    assert log.endswith(".darshan") and os.listdir("elsewhere") == ["out"]


def test_log_folder_flag_wins_over_the_variable(iotree):
    for folder in "by-variable", "by-flag":
        Path(folder).mkdir()

    iotree("run", "--", *WRITER, env={"IOTREE_LOG_DIR": "by-variable"})
    iotree("run", "--log-dir", "by-flag", "--", *WRITER, env={"IOTREE_LOG_DIR": "by-variable"})
    assert len(os.listdir("by-variable")) == len(os.listdir("by-flag")) == 1


def test_log_is_named_as_darshan_names_them(profile):
    job = profile("/bin/sh", "-c", "echo hi >out", env={"SLURM_JOB_ID": 77})
    user = pwd.getpwuid(os.getuid()).pw_name

    start = time.localtime(int(job.header["start_time"]))
    seconds = start.tm_hour * 3600 + start.tm_min * 60 + start.tm_sec
    assert re.fullmatch(rf"{user}_sh_id77-\d+_{start.tm_mon}-{start.tm_mday}-{seconds}-\d+_\d+"
                        r"\.darshan", job.log.name)


def test_no_log_is_seen_until_it_is_whole(iotree, work):
    assert ".darshan\n" not in iotree("run", "--", "ls", "-A").stdout
    assert len(list(work.glob("*.darshan"))) == 1


def test_header_describes_the_job(profile):
    before = int(time.time())
    header = profile(*WRITER).header

    assert header["darshan log version"] == "3.41"
    assert header["exe"] == "sh -c echo hi >out"
    assert int(header["uid"]) == os.getuid()
    assert before <= int(header["start_time"]) <= int(header["end_time"]) <= time.time()


@pytest.mark.parametrize("variable, value", [
    ("SLURM_JOB_ID", "4242"), ("PBS_JOBID", "4242.server.example"), ("LSB_JOBID", "4242"),
    ("FLUX_JOB_ID", "4242"), ("FLUX_JOB_ID", "ƒ2G9"), ("COBALT_JOBID", "4242")])
def test_job_id_comes_from_the_scheduler(profile, variable, value):
    job = profile(*WRITER, env={variable: value})
    assert job.header["jobid"] == "4242" and "_id4242-" in job.log.name


def test_job_id_variable_that_the_user_names_wins(profile):
    variables = {"IOTREE_JOB_ID_VARIABLE": "RUN_NUMBER", "RUN_NUMBER": 7, "SLURM_JOB_ID": 4242}
    assert profile(*WRITER, env=variables).header["jobid"] == "7"


def test_job_id_is_otherwise_the_process_id(profile):
    job = profile("sh", "-c", "echo $$ $PPID")
    assert job.header["jobid"] in job.done.stdout.split()


def test_each_process_that_did_io_is_a_rank_of_the_one_log(profile):
    job = profile("sh", "-c", "touch a; sleep 0; touch b & touch c; wait")

    ranks = {os.path.basename(row.name): row.rank for row in job.rows}
    assert sorted(ranks) == ["a", "b", "c"] and sorted(ranks.values()) == [0, 1, 2]
    assert job.header["nprocs"] == "3"


def test_ranks_are_in_the_order_that_processes_started(profile):
    job = profile("sh", "-c", "touch b; touch c; exec touch a")
    assert {os.path.basename(row.name): row.rank for row in job.rows} == {"a": 0, "b": 1, "c": 2}


def test_programs_of_one_process_are_one_rank(profile):
    job = profile("sh", "-c", "echo hi >out; exec sh -c 'echo again >>out'")
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 9 and job.header["nprocs"] == "1"


def test_reused_pid_is_a_new_process(profile):
    replay = 'cp "$IOTREE_JOB"/$!-* "$IOTREE_JOB/$!-10000000000000000000.spool"'
    job = profile("sh", "-c", f"echo hi >out & wait; {replay}")
    assert len({row.rank for row in job.rows if row.name.endswith("/out")}) == 2


def test_daemon_is_not_waited_for(iotree, profile):
    os.mkfifo("ready")
    daemon = "sh -c 'echo hi >out; echo >ready; read line <&3' 3<&9 >&- 2>&-"
    lifeline, holder = os.pipe()

    with open(lifeline) as stdin, open(holder, "w"):
        job = profile("sh", "-c", f"exec 9<&0; {daemon} & read line <ready", stdin=stdin)

    processes = json.loads(iotree("summary", "--json", job.log).stdout)["processes"]
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 3 and processes["running"] == 1


def test_damaged_spool_is_reported(profile):
    name = "1-00000000000000000001.spool"
    job = profile("sh", "-c", f'echo hi >out; echo not a spool >"$IOTREE_JOB/{name}"')
    assert f"{name} is damaged" in job.done.stderr
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 3


def test_program_without_io_has_a_log_without_records(profile):
    assert profile("true").rows == []


def test_summary_and_log_path_go_to_stderr(profile):
    job = profile("dd", "if=/dev/zero", "of=out", "bs=1M", "count=3", "status=none", flags=())
    assert job.done.stdout == ""
    assert job.log.name in job.done.stderr and re.search(r"\b3(\.0+)? MiB", job.done.stderr)


def test_no_spool_is_left_behind(profile, work):
    spools = work.parent / "spools"
    spools.mkdir()

    job = profile("sh", "-c", 'echo hi >out; find "$0" -type f', spools,
                  env={"IOTREE_SPOOL_DIR": spools})
    assert job.done.stdout != ""
    assert [path for path in spools.rglob("*") if path.is_file()] == []


def test_spools_are_kept_if_the_log_cannot_be_written(iotree, work):
    Path("logs").mkdir()
    done = iotree("run", "--log-dir", "logs", "rmdir", "logs", env={"IOTREE_SPOOL_DIR": "."})

    (spool,) = work.rglob("*.spool")
    assert f"kept in {spool.parent}\n" in done.stderr
