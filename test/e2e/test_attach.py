"""`iotree attach`: the ledger and the waits of a job that is running already."""
import os
import subprocess
import sys

import pytest

from product import PATIENCE, run
from summaries import HELD, HELPERS, holding, summary
from tools import need
from users import without_ptrace


def test_attach_tells_the_waits_and_bytes_from_then_on(iotree, compile_c):
    program = compile_c(HELPERS + """
        int main(void)
        {
            for (int i = 0; i < 100; i++)
                write_file("before", 10000);
            await_lock(NULL);
            for (int i = 0; i < 100; i++)
                write_file("after", 30000);
        }""", name="runner")

    with holding("sh", "-c", f"{program}; sleep 1") as job:
        attached = subprocess.Popen([iotree, "attach", "--log-name=job.darshan", str(job.pid)],
                                    stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert "Ctrl-C" in attached.stderr.readline()
    text = attached.communicate(timeout=PATIENCE)[0]
    document = summary("job.darshan")

    assert attached.returncode == 0 and document["attached"]
    assert document["stall_time"] > HELD / 2 and "mostly in file calls" in document["verdict"]
    assert document["kernel"]["written"] == 3_000_000
    assert document["ledgers"][0]["program"] == "runner"
    assert document["ledgers"][0]["waited_files"][0]["path"].endswith("/lock")
    assert "runner\n" in text and "/lock\n" in text and "Note: the job was watched" in text


@pytest.mark.parametrize("end", ["time", "interrupt"])
def test_attach_leaves_the_job_running(iotree, end):
    with holding(need("flock"), "lock", "true") as job:
        if end == "time":
            iotree("attach", job.pid, "--for", "200ms", "--quiet", "--log-name", "job.darshan")
        else:
            with subprocess.Popen([iotree, "attach", "--log-name=job.darshan", str(job.pid)],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as attached:
                attached.stderr.readline()
                attached.terminate()
                attached.communicate(timeout=PATIENCE)
            assert attached.returncode == 0
        assert job.poll() is None

    assert summary("job.darshan")["processes"]["running"] == 1


@pytest.mark.parametrize("words, status, cause", [
    ([2**22 + 1], 1, "there is no process 4194305"), (["python"], 2, "'python' is no process id"),
    ([0], 2, "is no process id"), ([], 2, "needs one process id"),
    ([os.getpid(), "--for", "soon"], 2, "--for soon"),
    ([os.getpid(), "--log-dir", "/proc"], 1, "can't write a log in /proc")])
def test_attach_names_what_is_wrong(iotree, words, status, cause):
    assert cause in iotree("attach", *words, status=status).stderr and os.listdir() == []


def test_attach_says_when_proc_refuses(iotree):
    hides = "import ctypes, sys; ctypes.CDLL(None).prctl(4, 0); print(flush=True); sys.stdin.read()"

    with subprocess.Popen([sys.executable, "-c", hides], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        assert "/proc refuses" in run(*without_ptrace(), iotree, "attach", job.pid, status=1).stderr
