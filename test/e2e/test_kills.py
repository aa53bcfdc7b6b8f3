"""Kills at random moments. IOTREE_TEST_KILLS sets how many there are."""
import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from jobs import LOGS, SPOOLS, WRITTEN, has_ended, job_folders, only_log, private_folders
from product import wait_until
from ranks import Log
from summaries import summary

__all__ = ["private_folders"]

KILLS = int(os.environ.get("IOTREE_TEST_KILLS", 45))
VICTIMS = "program", "run", "both"
THREADS = 3

# Every call adds a byte to a file, so the sizes tell how many calls the kernel saw.
WRITERS = f"""
    static void *write_files(void *number)
    {{
        for (int file = 0; file < 40; file++) {{
            char name[32];

            sprintf(name, "t%ld-%d", (long)number, file);
            int fd = open(name, O_WRONLY | O_CREAT, 0600);
            for (int i = 0; i < 100; i++)
                CHECK(write(fd, "x", 1) == 1);
            close(fd);
        }}
        return NULL;
    }}

    int main(void)
    {{
        pthread_t threads[{THREADS}];

        for (long i = 0; i < {THREADS}; i++)
            CHECK(pthread_create(&threads[i], NULL, write_files, (void *)i) == 0);
        for (long i = 0; i < {THREADS}; i++)
            pthread_join(threads[i], NULL);
    }}
"""


def is_running(group):
    """A process whose first thread is dead may have others that are still dying."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.getpgid(int(pid)) == group and (
                    not has_ended(pid) or len(os.listdir(f"/proc/{pid}/task")) > 1):
                return True
    return False


def kill_program(job):
    """It is the second child of `run`, and keeps its pid while `run` is stopped."""
    job.send_signal(signal.SIGSTOP)
    if job.poll() is None:
        os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        for pid in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()[1:]:
            os.kill(int(pid), signal.SIGKILL)
        job.send_signal(signal.SIGCONT)


def run_and_kill(command, victim, delay):
    with subprocess.Popen(command, start_new_session=True) as job:
        time.sleep(delay)
        if victim == "program":
            kill_program(job)
        else:
            (os.kill if victim == "run" else os.killpg)(job.pid, signal.SIGKILL)

    wait_until(lambda: not is_running(job.pid))
    return job.returncode


def check_counts(log):
    """Gives the number of calls that the log lacks."""
    short = Counter()
    for path in Path().iterdir():
        counters = log.counters.get(path.name, Counter())
        size, thread = path.stat().st_size, path.name.split("-")[0]

        assert max(counters[WRITTEN], counters["POSIX_WRITES"]) <= size
        short[thread] += 1 - counters["POSIX_OPENS"]
        short[thread] += size - min(counters[WRITTEN], counters["POSIX_WRITES"])

    assert set(log.counters) <= set(os.listdir()) and max(short.values(), default=0) <= 1
    return short.total()


def test_every_log_is_valid_and_short_by_at_most_a_call_a_thread(iotree, compile_c):
    if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
        pytest.skip("this kernel doesn't list a process's children")

    command = [iotree, "run", "--quiet", compile_c(WRITERS)]
    moments = random.Random(1)
    outcomes = Counter()
    span = 0.02

    while sum(outcomes.values()) < KILLS:
        victim = VICTIMS[sum(outcomes.values()) % len(VICTIMS)]
        status = run_and_kill(command, victim, moments.uniform(0, span))
        was_recovered = bool(iotree("recover").stdout)

        # A kill that comes too late is not counted, and the span follows the machine's speed.
        span *= 1.02 if status else 0.85
        assert status in (0, -signal.SIGKILL)
        assert not any((folder / "manifest").exists() for folder in job_folders())

        if not os.listdir(LOGS):
            assert victim != "program" and os.listdir() == []
            outcome = "before the program"
        else:
            lacking = check_counts(Log(only_log()))
            outcome = "recovered" * was_recovered + (" short" if lacking else " exact")
            if victim == "program":
                assert not was_recovered
                assert summary(only_log())["processes"]["killed"] == (status != 0)

        outcomes[victim, outcome.strip()] += status != 0
        for path in [*LOGS.iterdir(), *Path().iterdir()]:
            path.unlink()

    assert list(SPOOLS.rglob("*.spool")) == []
    print(sorted(outcomes.items()))
