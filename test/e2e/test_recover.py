"""`iotree recover`, and later runs, finish the jobs that died without a log."""
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from counting import PRELOADED
from jobs import LOGS, SPOOLS, WRITTEN, has_ended, job_folders, only_log, private_folders
from product import Iotree, run, wait_until
from ranks import Log
from summaries import summary

__all__ = ["private_folders"]

KILLED = -9

# Dies in the Nth call that moves a log towards its place, or the spools away from theirs.
SABOTEUR = """
    #include <dlfcn.h>
    static void step(void)
    {
        static int steps;

        if (++steps == atoi(getenv("FATAL_STEP")))
            raise(SIGKILL);
    }
    #define DEADLY(name)                                                                 \\
        long deadly_##name(long a, long b, long c, long d) __asm__(#name);               \\
        long deadly_##name(long a, long b, long c, long d)                               \\
        {                                                                                \\
            step();                                                                      \\
            return ((long (*)(long, long, long, long))dlsym(RTLD_NEXT, #name))(a, b, c, d); \\
        }
    DEADLY(fsync) DEADLY(rename) DEADLY(renameat)
"""


def orphan(name="out"):
    """A job whose `iotree run` and program are both killed."""
    done = Iotree()("run", "sh", "-c", f"echo $$; echo hi >{name}; kill -9 $PPID $$", status=KILLED)
    wait_until(lambda: has_ended(int(done.stdout)))


def test_log_of_a_killed_run_is_written_once(iotree):
    orphan()
    ended = time.time()
    time.sleep(1.1)

    assert iotree("recover").stdout == f"{only_log().resolve()}\n"
    log = Log(only_log())
    assert log["out"][WRITTEN] == 3 and log.header["exe"].startswith("sh -c echo")
    assert int(log.header["end_time"]) <= ended and job_folders() == []

    before = log.path.stat()
    again = iotree("recover")
    assert again.stdout == "" and "nothing to recover" in again.stderr
    assert only_log().stat().st_mtime_ns == before.st_mtime_ns


def test_preloaded_program_that_was_killed_is_recovered_by_a_later_run(iotree):
    run("sh", "-c", "echo hi >out; kill -9 $$", env=PRELOADED, status=KILLED)
    done = iotree("run", "--log-dir", ".", "true")

    assert only_log().name in done.stderr and Log(only_log())["out"][WRITTEN] == 3


@pytest.mark.parametrize("survivor", ["", "kill -9 $PPID;"])
def test_job_with_a_live_process_is_left_alone(iotree, survivor):
    script = f"echo hi >out; {survivor} echo $$; read line; echo again >>out"
    with subprocess.Popen([iotree, "run", "--quiet", "sh", "-c", script], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        pid = int(job.stdout.readline())
        assert "still running: 1" in iotree("recover").stderr and os.listdir(LOGS) == []

    wait_until(lambda: has_ended(pid))
    iotree("recover")
    assert Log(only_log())["out"][WRITTEN] == 9


def test_owner_that_went_on_without_probes_is_alive(iotree, compile_c):
    static = compile_c('int main(void) { puts("here"); fflush(stdout); getchar(); }', "-static")
    with subprocess.Popen(["env", f"LD_PRELOAD={iotree.preload}", "sh", "-c", f"exec {static}"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        assert "still running: 1" in iotree("recover").stderr

    assert iotree("recover").stdout


def test_recoveries_at_once_write_each_log_once(iotree):
    for name in "abc":
        orphan(name)

    with ThreadPoolExecutor() as pool:
        paths = "".join(pool.map(lambda _: iotree("recover").stdout, range(4))).split()
    assert sorted(paths) == sorted(str(path.resolve()) for path in LOGS.iterdir())
    assert len(paths) == 3


@pytest.mark.parametrize("step", [1, 2, 3, 4])
def test_run_killed_while_it_writes_leaves_one_log_with_the_cause(iotree, compile_c, step):
    saboteur = compile_c(SABOTEUR, "-shared", "-fPIC")
    iotree("run", "sh", "-c", "echo hi >out; kill -TERM $$", status=KILLED,
           env={"LD_PRELOAD": saboteur, "FATAL_STEP": step})
    assert len(job_folders()) == 1

    iotree("recover")
    assert Log(only_log())["out"][WRITTEN] == 3 and job_folders() == []
    assert summary(only_log())["processes"]["killed"] == 1


def test_counters_stay_until_there_is_a_place_for_the_log(iotree):
    orphan()
    LOGS.rmdir()

    assert "kept in" in iotree("recover", status=1).stderr and len(job_folders()) == 1
    assert iotree("run", "--quiet", "--log-dir", "..", "true").stderr == ""

    path = iotree("recover", "--log-dir", ".").stdout.strip()
    assert Log(path)["out"][WRITTEN] == 3 and job_folders() == []


def test_folder_of_another_user_is_left_alone(iotree):
    if os.geteuid() != 0:
        pytest.skip("only root can give a folder away")

    orphan()
    os.chown(job_folders()[0], 12345, 12345)
    assert iotree("recover").stdout == "" and len(job_folders()) == 1


def test_damaged_manifest_is_named(iotree):
    orphan()
    (job_folders()[0] / "manifest").write_text("not a manifest")
    assert "manifest is damaged" in iotree("recover", status=1).stderr


def test_bad_spool_folders_are_named(iotree):
    assert "missing: No such file" in iotree("recover", "--spool-dir", "missing", status=1).stderr

    (SPOOLS / f"iotree-{os.geteuid()}").symlink_to(Path.cwd())
    assert "symbolic link" in iotree("recover", status=1).stderr


def test_next_preloaded_job_writes_the_log_of_one_that_was_killed():
    run("sh", "-c", "echo hi >out; kill -TERM $$", env=PRELOADED, status=-15)
    assert run("true", env=PRELOADED | {"IOTREE_LOG_DIR": "."}).stderr == ""
    assert Log(only_log())["out"][WRITTEN] == 3


def test_job_of_another_layout_is_kept(iotree):
    run("sh", "-c", "kill -9 $$", env=PRELOADED, status=-9)
    manifest = job_folders()[0] / "manifest"
    manifest.write_bytes(bytes(8) + manifest.read_bytes()[8:])

    assert "another release" in iotree("recover", status=1).stderr
    assert os.listdir(LOGS) == [] and list(SPOOLS.rglob("*.spool"))
