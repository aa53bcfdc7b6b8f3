"""What is made of the tracer's counts: the summary and its times, traces, live views, recovery."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from collecting import collecting, total
from jobs import LOGS, only_log, private_folders  # noqa: F401
from product import BUILD, PATIENCE, SYSCALLS, Parsed, run, wait_until
from summaries import HELD, HELPERS, held, summary

WRITER = """
    int main(int argc, char **argv)
    {
        int fd = create("data");

        for (int i = 0; i < 5000; i++)
            put(fd, 1024);
        if (argc > 1)
            CHECK(write(1, "ready\\n", 6) == 6 && read(0, buf, 1) == 0);
    }"""


def test_the_summary_asks_for_the_tracer_and_then_states_its_stops(iotree, profile, compile_c):
    writer = compile_c(WRITER, "-static")
    blind = profile("sh", "-c", f"{writer}; true", flags=[])
    job = profile(writer, flags=["--syscalls"])
    document = summary(job)

    assert "run again with `--syscalls`" in blind.done.stderr and summary(blind)["tracer"] is None
    assert re.search(r"The tracer stopped 5,?0\d\d calls, which added up to", job.done.stderr)
    assert "probed" not in job.done.stderr and "--syscalls" not in job.done.stderr
    assert 0 < document["tracer"]["delay"] <= document["tracer"]["stop_time"]
    assert document["io_time"] + document["tracer"]["delay"] <= document["run_time"] * 1.001
    assert "--syscalls" not in profile("cp", "data", "copy", flags=[]).done.stderr


@pytest.mark.parametrize("calls, microseconds", [(10000, 0), (2000, 150), (1000, 400)])
def test_on_one_core_the_stops_fit_the_run_and_leave_its_computing(compile_c, calls, microseconds):
    program = compile_c(f"""
        #include <time.h>

        int main(void)
        {{
            int fd = create("data");

            for (int i = 0; i < {calls}; i++) {{
                for (clock_t start = clock(); clock() - start < {microseconds};)
                    continue;
                put(fd, 1);
            }}
        }}""", "-static")
    run("taskset", "-c", min(os.sched_getaffinity(0)), BUILD / "bin/iotree", "run", "--syscalls",
        "--log-dir", ".", "--", program)
    document = summary(*Path().glob("*.darshan"))

    assert document["tracer"]["stop_time"] < 2 * document["run_time"]
    assert document["run_time"] - document["tracer"]["delay"] > calls * microseconds / 2e6


def test_a_call_that_blocks_keeps_its_time_and_stalls_the_job(compile_c):
    program = compile_c(HELPERS + "int main(void) { await_lock(NULL); }", "-static")
    document = held(program, flags=["--syscalls", "--log-dir", "."])

    assert min(document["io_time"], document["stall_time"]) > HELD / 2
    assert document["findings"][0]["rule"] == "file-locks"


def test_traces_have_each_call(iotree, traced, compile_c):
    job = traced(compile_c(WRITER, "-static"), flags=["--trace"])
    calls = [line.split() for line in iotree("parse", "--dxt", job.log).stdout.splitlines()
             if line.startswith(" X_POSIX")]

    assert [call[4:6] for call in calls] == [[str(i * 1024), "1024"] for i in range(5000)]


@pytest.fixture
def waiting(iotree, compile_c):
    """waiting(*flags) starts a static program that has written, and waits for its input to end."""
    jobs = []

    def start(*flags):
        command = [iotree, "run", *SYSCALLS, *flags, compile_c(WRITER, "-static"), "wait"]
        jobs.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert jobs[-1].stdout.readline() == b"ready\n"
        return jobs[-1]

    yield start
    for job in jobs:
        job.communicate(timeout=PATIENCE)


def test_top_and_a_collector_see_it_while_it_runs(iotree, waiting, work):
    with collecting() as collector:
        waiting("--dest", collector.dest, "--trigger", "timer:20ms")
        wait_until(lambda: [5000] == [total(job, "POSIX_WRITES")
                                      for job in collector.jobs().values()])

    assert re.search(r"4.88 MiB +running +job ", iotree("top", "--once").stdout)


def test_its_counts_are_recovered_after_run_is_killed(iotree, waiting, work):
    job = waiting()
    job.send_signal(signal.SIGKILL)
    job.communicate(timeout=PATIENCE)
    wait_until(lambda: iotree("recover", status=None) and os.listdir(LOGS))

    assert Parsed(iotree("parse", only_log()).stdout).files(work)["data"]["POSIX_WRITES"] == 5000
