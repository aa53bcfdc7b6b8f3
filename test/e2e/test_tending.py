"""What `iotree run` does from outside: it makes the timed dumps, and holds on to the spools."""
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from browser import FLAGS
from collecting import collecting, listening, next_dump, total
from counting import COUNTED, LINKED, PRELOADED, dumps, pid_of, started, values
from jobs import SPOOLS, WRITTEN, job_folders, only_log, private_folders
from product import Iotree, run, wait_until
from ranks import Log
from summaries import summary
from tools import need

__all__ = ["private_folders"]

RUN = [Iotree.path, "run", "--quiet"]


@pytest.fixture(scope="module")
def family(compile_c):
    """A parent and an idle child. The parent's status is the number of its threads, less one."""
    return compile_c(COUNTED + r"""
        int main(void)
        {
            iotree_node_t *node = counted("cache", "", 5);
            struct stat tasks;
            pid_t child = fork();

            if (child)
                dprintf(1, "ready\n%d %d\n", getpid(), child);
            while (read(0, buf, 1) != 0)
                continue;
            if (child)
                CHECK(reap(child) == 0 && iotree_add(node, 0, 1) == IOTREE_OK);
            CHECK(stat("/proc/self/task", &tasks) == 0);
            return tasks.st_nlink - 3;
        }""", *LINKED)


def timed(destination, trigger="timer:5ms"):
    return {"IOTREE_STATS_DEST": destination, "IOTREE_STATS_TRIGGER": trigger}


@pytest.mark.parametrize("is_runs_own", [True, False])
def test_timer_adds_no_thread_and_each_process_has_its_file(family, is_runs_own):
    settings = timed("file:dump:json")
    command = [family] if is_runs_own else ["env", *map("=".join, settings.items()), family]
    Path("dump").write_text("an earlier run's\n")

    with started(*RUN, "--", *command, env=settings if is_runs_own else {}) as process:
        parent, child = map(int, process.stdout.readline().split())
        wait_until(lambda: len(dumps("dump")) >= 3 and len(dumps(f"dump.{child}")) >= 3)

    assert sorted(os.listdir()) == ["dump", f"dump.{child}"]
    assert {pid_of(root) for root in dumps("dump")} == {parent}
    hits = [values(root).get("cache", 0) for root in dumps("dump")]
    assert hits == sorted(hits) and hits[-1] == 6 and 5 in hits


def test_served_dump_is_what_the_program_itself_would_make(family):
    settings = timed("file:dump", "signal:USR1") | {"IOTREE_STATS_FILTER": "hits",
                                                    "IOTREE_STATS_FORMAT": "agg"}
    texts = []
    for prefix in [*RUN, "--"], ["env", f"LD_PRELOAD={Iotree.preload}"]:
        with started(*prefix, family, env=settings, status=None) as process:
            parent = process.stdout.readline().split()[0]
            os.kill(int(parent), signal.SIGUSR1)
            wait_until(lambda: Path("dump").read_text().endswith("\n\n"))
        texts.append(Path("dump").read_text().replace(parent, "PID"))

    assert texts[0] == texts[1] and "hits: 5" in texts[0]


@pytest.mark.parametrize("destination", ["stderr:json", "file:/dev/stderr:json"])
def test_timed_dumps_reach_the_programs_own_stream(family, destination):
    script = f"exec env IOTREE_STATS_DEST={destination} {family} 2>>stream"

    with started(*RUN, "--trigger", "timer:5ms", "sh", "-c", script):
        wait_until(lambda: len({pid_of(root) for root in dumps("stream")}) == 2)


@pytest.mark.parametrize("name, redirection", [("stdin", "<"), ("stdout", ">>"), ("stderr", "2>>")])
def test_file_behind_a_standard_stream_is_added_to_and_never_emptied(name, redirection):
    Path("data").write_text("kept\n")
    script = f"exec env IOTREE_STATS_DEST=file:/dev/{name}:json true {redirection}data"

    run(*RUN, "sh", "-c", script)
    assert Path("data").read_text().startswith("kept\n{")


def test_ucx_receiver_hears_run_and_the_program_from_one_port(compile_c):
    program = compile_c('int main(void) { dprintf(1, "ready\\n"); return read(0, buf, 1); }')

    with listening() as (receiver, destination):
        with started(*RUN, program, env=timed(f"{destination}:ucx", "timer:50ms")):
            next_dump(receiver)
            ports = {receiver.recvfrom(1 << 16)[1][1]}

        receiver.setblocking(False)
        with pytest.raises(BlockingIOError):
            while True:
                ports.add(receiver.recvfrom(1 << 16)[1][1])
    assert len(ports) == 1


def test_chromium_renders_under_a_timer_and_the_collector_has_its_bytes(work):
    page = work / "page.html"
    page.write_text(f"<!--{'x' * 3_000_000}--><script>document.write(6 * 7, 'nd')</script>")
    browser = [need("chromium"), *FLAGS, *["--no-sandbox"] * (os.geteuid() == 0),
               f"--user-data-dir={work}/profile", "--dump-dom", page.as_uri()]

    with collecting() as collector:
        # The path of a socket in the test's own folder would be too long.
        done = run(*RUN, "--", *browser, env=timed(collector.dest, "timer:1s") | {"TMPDIR": "/tmp"})
        assert "42nd" in done.stdout
        wait_until(lambda: sum(total(job, "POSIX_BYTES_READ")
                               for job in collector.jobs().values()) >= page.stat().st_size)

    assert Log(only_log())["page.html"]["POSIX_BYTES_READ"] >= page.stat().st_size


def held_by(process):
    """The names of the files that it has open. It may close some while we look."""
    names = set()
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            names.add(link.readlink().name)
    return names


def remove(path):
    """A folder leaves its place in one step, or `run` could put a part back before the rest is
    gone."""
    if path.is_dir():
        shutil.rmtree(path.rename("../removed"))
    else:
        path.unlink()


@pytest.mark.parametrize("removed", ["*", "*/*", "*/*/*"])
def test_counts_outlast_the_removal_of_their_spools(removed):
    script = ("exec 3>data; echo one >&3; echo ready; read line; echo two >&3; "
              "dd if=/dev/zero of=later count=2 status=none")

    with started(*RUN, "sh", "-c", script) as process:
        wait_until(lambda: any(name.endswith(".spool") for name in held_by(process)))
        wait_until(lambda: "manifest" in held_by(process))
        for path in list(SPOOLS.glob(removed)):
            remove(path)

    log = Log(only_log())
    assert (log["data"][WRITTEN], log["later"][WRITTEN]) == (8, 1024) and job_folders() == []
    assert summary(only_log())["blind_spots"]["removal"]["times"] == 1


def test_packed_spools_outlast_it_too():
    many = "for i in $(seq 200); do (echo >>data); done"

    with started(*RUN, "sh", "-c", f"{many}; echo ready; read line; {many}") as process:
        def is_all_held():
            names = {path.name for path in job_folders()[0].iterdir()}
            return len(names) < 64 and names <= held_by(process)

        wait_until(is_all_held)
        remove(job_folders()[0].parent)

    assert Log(only_log())["data"][WRITTEN] == 400


def test_preloaded_job_says_that_its_counters_were_removed():
    done = run("bash", "-c", 'rm -r "$IOTREE_JOB"; true', env=PRELOADED)
    assert "there is no log" in done.stderr
