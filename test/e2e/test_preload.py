"""A job under plain LD_PRELOAD: its first process has the log written."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from counting import LINKED, PRELOADED
from jobs import LOGS, WRITTEN, bytes_by_rank, has_ended, job_folders, only_log, private_folders
from product import Iotree, run, wait_until
from ranks import Log, logs_in
from summaries import summary

__all__ = ["private_folders"]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_children_and_later_programs_are_in_the_one_log(shell):
    script = "echo hi >a; sh -c 'echo there >b'; exec sh -c 'echo again >c; exit 3'"
    done = run(shell, "-c", script, env=PRELOADED, status=3)

    log = Log(only_log())
    assert [bytes_by_rank(log, name) for name in "bc"] == [{1: 6}, {0: 6}]
    assert log.header["exe"] == f"{shell} -c {script}" and log.ranks("a") == {0}
    assert summary(log.path)["processes"]["failed"] == 1
    assert (done.stdout, done.stderr, job_folders()) == ("", "", [])


def test_log_goes_where_the_job_started(monkeypatch):
    monkeypatch.delenv("IOTREE_LOG_DIR")
    run("sh", "-c", "cd /", env=PRELOADED | {"IOTREE_STATS_DEST": "stderr"})
    assert len(list(Path().glob("*.darshan"))) == 1


def test_program_sees_no_child_and_may_end_in_a_handler(compile_c):
    program = compile_c("""
        static void child_ended(int number) { syscall(SYS_exit_group, number); }
        static void leave(int number) { (void)number; _exit(0); }
        static void *await_child(void *unused)
        {
            while (wait(NULL) < 0)
                sched_yield();
            child_ended(1);
            return unused;
        }
        int main(void)
        {
            pthread_t reaper;

            signal(SIGCHLD, child_ended);
            signal(SIGUSR1, leave);
            CHECK(pthread_create(&reaper, NULL, await_child, NULL) == 0);
            CHECK(write(creat("out", 0600), "abc", 3) == 3);
            raise(SIGUSR1);
        }""")

    run(program, env=PRELOADED)
    assert Log(only_log())["out"][WRITTEN] == 3


def test_daemon_that_outlives_the_job_leaves_nothing():
    script = "exec 9<&0; (read line <&9; touch later; touch last) >&- & echo $!"
    with subprocess.Popen(["env", f"LD_PRELOAD={Iotree.preload}", "sh", "-c", script], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as first:
        daemon = int(first.stdout.readline())
        first.wait()
        assert first.communicate("\n")[1] == ""

    wait_until(lambda: has_ended(daemon))
    assert Path("last").exists() and only_log() and job_folders() == []


def test_job_folder_of_another_host_makes_a_job_here():
    run("sh", "-c", "echo hi >out", env=PRELOADED | {"IOTREE_JOB": "/no/such/job"})
    assert Log(only_log())["out"][WRITTEN] == 3


def test_own_commands_are_no_job(iotree):
    iotree("run", "--quiet", "touch", "out", env=PRELOADED)
    assert Log(only_log()).ranks("out") == {0}


def test_disabled_library_makes_no_job():
    run("true", env=PRELOADED | {"IOTREE_DISABLE": "yes"})
    assert os.listdir(LOGS) == job_folders() == []


def test_library_without_its_command_keeps_the_counters(iotree, work):
    shutil.copy(Iotree.preload, "lonely.so")
    done = run("sh", "-c", "echo hi >out", env={"LD_PRELOAD": work / "lonely.so"})
    assert "`iotree recover`" in done.stderr and os.listdir(LOGS) == []

    iotree("recover")
    assert Log(only_log())["out"][WRITTEN] == 3


def test_failure_is_not_written_into_a_file_that_took_stderrs_place():
    run("sh", "-c", "rmdir ../logs; exec 2>data", env=PRELOADED)
    assert Path("data").read_text() == "" and len(job_folders()) == 1


@pytest.mark.parametrize("way", [["env", f"LD_PRELOAD={Iotree.preload}"], [Iotree.path, "run"]])
def test_each_epoch_of_a_job_without_mpi_has_a_log(compile_c, way):
    program = compile_c("""
        #include <iotree/iotree.h>
        int main(void)
        {
            int fd = creat("out", 0600);

            for (int size = 1; size <= 2; size++) {
                iotree_epoch_begin("step");
                CHECK(write(fd, "ab", size) == size);
                iotree_epoch_end();
                CHECK(write(fd, "0123456789", 10) == 10);
            }
        }""", *LINKED)

    run(*way, "sh", "-c", f"{program}; {program}; true")
    logs = logs_in(LOGS)
    assert {number: bytes_by_rank(log, "out") for number, log in logs.items()} == {
        0: {0: 23, 1: 23}, 1: {0: 1, 1: 1}, 2: {0: 2, 1: 2}}
    assert logs[2].path.name.replace("_epoch2", "") == logs[0].path.name
