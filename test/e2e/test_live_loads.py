"""Labels, mounts, latencies and stall time, from a digest to /metrics."""
import fcntl
import json
import os
import pwd
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from collecting import (FINISHED, below, collecting, digest, entry, labels, listening, mounts,
                        next_dump)
from counting import LINKED, started
from product import run, wait_until
from test_top import eventually, home  # noqa: F401

PROMETHEUS = {"X-Prometheus-Scrape-Timeout-Seconds": "10"}
USER = pwd.getpwuid(os.geteuid()).pw_name

# In each folder that it is given, eight threads make these calls on the same 50 files, half of them
# inside a phase. The Nth folder gets N bytes in each write.
BUSY = r"""
#include <dirent.h>
#include <iotree/iotree.h>
#include <pthread.h>

static char **folders;

static void *work(void *unused)
{
    for (int turn = 0; turn < 100; turn++) {
        for (int at = 1; folders[at]; at++) {
            char path[4096];

            if (turn % 2)
                iotree_phase_begin("odd");
            snprintf(path, sizeof path, "%s/%d", folders[at], turn / 2);
            int fd = open(path, O_WRONLY | O_CREAT, 0600);
            CHECK(write(fd, path, at) == at && close(fd) == 0);
            CHECK(access(strcat(path, "-absent"), F_OK) != 0);
            if (turn % 2)
                iotree_phase_end();
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[8];

    folders = argv;
    for (int i = 0; i < 8; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
"""


def mount_of(path):
    return str(next(place for place in [Path(path), *Path(path).parents] if place.is_mount()))


def by(metrics, name, *keys):
    """A metric's sums by some of its labels, as sum by (...) gives them."""
    sums = Counter()
    for series, value in metrics.items():
        if series.startswith(name + "{"):
            found = dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', series))
            sums[" ".join(found[key] for key in keys)] += value
    return dict(sums)


@pytest.fixture
def elsewhere(work):
    """A folder on another mount than the test's own, which all may use."""
    if not os.access("/dev/shm", os.W_OK) or mount_of("/dev/shm") == mount_of(work):
        pytest.skip("/dev/shm is no second mount to write to")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.chmod(folder, 0o1777)
        yield Path(folder)


@pytest.fixture(scope="module")
def busy(compile_c):
    return compile_c(BUSY, *LINKED, name="busy")


def test_each_mount_has_its_exact_share_whatever_threads_and_phases(busy, profile, work, elsewhere):
    with collecting() as collector:
        profile(busy, work, elsewhere, flags=["--dest", collector.dest])
        collector.ended_job()
        metrics = collector.metrics()

    first, second = mount_of(work), mount_of(elsewhere)
    assert by(metrics, "iotree_user_bytes_written_total", "user", "app", "mount") == {
        f"{USER} busy {first}": 800, f"{USER} busy {second}": 1600}
    assert by(metrics, "iotree_job_metadata_calls_total", "mount") == {first: 2400, second: 2400}
    assert list(by(metrics, "iotree_host_writes_total", "host").values()) == [1600]
    assert by(metrics, "iotree_mount_latency_seconds_count", "mount", "kind") == {
        f"{mount} {kind}": calls for mount in (first, second)
        for kind, calls in [("read", 0), ("write", 800), ("metadata", 2400)]}
    assert [value for series, value in metrics.items()
            if series.startswith("iotree_posix_bytes_written_total")] == [2400]


def test_a_link_to_another_mount_takes_only_its_bytes_there(profile, work, elsewhere):
    Path("link").symlink_to(elsewhere / "data")
    with collecting() as collector:
        profile("sh", "-c", "echo 12345 >link; test -e absent; test -e gone; true",
                flags=["--dest", collector.dest])
        collector.ended_job()
        metrics = collector.metrics()

    calls = by(metrics, "iotree_job_metadata_calls_total", "mount")
    assert calls[mount_of(work)] >= 3 and calls[mount_of(elsewhere)] == 0
    assert by(metrics, "iotree_job_bytes_written_total", "mount") == {
        mount_of(work): 0, mount_of(elsewhere): 6}


def test_metadata_calls_are_those_of_the_summary(iotree, profile):
    script = """if True:
        import os
        os.mkdir("d"), open("d/a", "w").close(), os.listdir("d"), os.path.exists("d/absent")
        os.rename("d/a", "b"), os.chmod("b", 0o600), os.unlink("b"), os.stat("/etc/passwd")"""
    with collecting() as collector:
        log = profile(sys.executable, "-c", script, flags=["--dest", collector.dest]).log
        collector.ended_job()
        live = by(collector.metrics(), "iotree_user_metadata_calls_total")

    kinds = json.loads(iotree("summary", "--json", log).stdout)["metadata"]
    assert kinds["listing"]["calls"] and kinds["unlink"]["calls"]
    assert live == {"": sum(kind["calls"] for kind in kinds.values())}


def test_mounts_past_the_limit_are_summed_under_one_name(iotree, busy, work):
    if not shutil.which("unshare") or run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("no mount namespace can be made")

    folders = [work / str(number) for number in range(20)]
    script = 'for f; do mkdir $f && mount -t tmpfs none $f || exit; done; exec $RUN "$@"'
    with listening() as (receiver, dest), collecting() as collector:
        run("unshare", "-rm", "sh", "-c", script, "sh", *folders,
            env={"RUN": f"{iotree} run --quiet --dest {dest} {busy}"})
        datagrams = next_dump(receiver)
        collector.send(*datagrams)
        calls = by(collector.metrics(), "iotree_job_metadata_calls_total", "mount")

    assert calls == {str(folder): 2400 for folder in folders[:16]} | {"<other>": 4 * 2400}
    assert len(datagrams) <= 6


def test_a_slow_call_falls_in_its_bucket(profile):
    """The lock is let go no sooner than 0.2 s after the call for it began."""
    script = """if True:
        import fcntl, os, threading, time
        held, wanted = os.open("a", os.O_CREAT), os.open("a", os.O_RDONLY)
        fcntl.flock(held, fcntl.LOCK_EX)
        waiter = threading.Thread(target=fcntl.flock, args=(wanted, fcntl.LOCK_EX))
        waiter.start()
        while not any("->" in line and f" {os.getpid()} " in line for line in open("/proc/locks")):
            time.sleep(0.01)
        time.sleep(0.2), os.close(held), waiter.join()"""
    with collecting() as collector:
        profile(sys.executable, "-c", script, flags=["--dest", collector.dest])
        collector.ended_job()
        metrics = collector.metrics()

    buckets = by(metrics, "iotree_mount_latency_seconds_bucket", "kind", "le")
    counts = [count for name, count in buckets.items() if name.startswith("metadata")]
    assert counts == sorted(counts) and buckets["metadata 0.1"] < buckets["metadata +Inf"]
    assert by(metrics, "iotree_mount_latency_seconds_sum", "kind")["metadata"] > 0.15


def test_steps_are_one_job_and_the_tasks_of_an_array_share_a_label(profile, iotree):
    slurm = {"SLURM_JOB_NAME": 'a "b"', "SLURM_JOB_ACCOUNT": "bio", "SLURM_JOB_PARTITION": "gpu",
             "SLURM_ARRAY_JOB_ID": 40}
    with collecting() as collector:
        for job, task, step in (41, 1, 0), (41, 1, 1), (42, 2, 0):
            profile("sh", "-c", "echo >a", flags=["--dest", collector.dest], env=slurm | {
                "SLURM_JOB_ID": job, "SLURM_ARRAY_TASK_ID": task, "SLURM_STEP_ID": step})
        wait_until(lambda: len(collector.senders()) == 3)
        steps = below(collector.jobs()["41"], "host", "sender", "labels", "step")
        metrics = collector.metrics()
        arrays = iotree("top", "--interval", "10ms", "--by", "array", collector.url).stdout

    assert [step["name"] for step in steps] == ["0", "1"]
    assert [series for series in metrics if series.startswith("iotree_job_info")] == [
        f'iotree_job_info{{job_id="{job}",user="{USER}",job_name="a \\"b\\"",account="bio",'
        f'partition="gpu",array_job="40",array_task="{task}"}}' for job, task in [(41, 1), (42, 2)]]
    assert re.search(r"array 40 \(0 of 2 jobs running\)\n.* in job 41 .*\n.* in job 42 ", arrays)


@pytest.mark.parametrize("is_observed", [True, False])
def test_stall_is_what_the_observer_saw(iotree, is_observed):
    """After an exec, the program waits in a call on a file until the test lets it go on."""
    def stall():
        return by(collector.metrics(), "iotree_job_stall_seconds_total").get("", 0)

    script = "import fcntl; print('ready', flush=True); fcntl.flock(open('a'), fcntl.LOCK_EX)"
    with open("a", "w") as held, collecting() as collector:
        fcntl.flock(held, fcntl.LOCK_EX)
        with started(iotree, "run", "--quiet", "--dest", collector.dest, "--trigger", "timer:20ms",
                     f"--observe={'yes' if is_observed else 'no'}", "env", sys.executable, "-c",
                     script):
            wait_until(lambda: stall() > 0.05 or (
                not is_observed and collector.counts()["COLLECTOR_SNAPSHOTS"] > 10))
            eventually(lambda: iotree("top", "--interval", "200ms", "--by", "user").stdout,
                       lambda text: f"user {USER}" in text and ("%" in text) == is_observed)
            fcntl.flock(held, fcntl.LOCK_UN)
            collector.ended_job(2)
        metrics = collector.metrics()

    sums = {by(metrics, f"iotree_{owner}_stall_seconds_total")[""] > 0.05
            for owner in ("job", "user", "host")}
    assert sums == {is_observed}


def test_timer_that_fires_during_an_exec_does_not_revive_the_old_program(profile):
    """Each search of this PATH takes many ticks of the timer."""
    path = "absent:" * 15_000 + os.environ["PATH"]
    with collecting() as collector:
        profile("env", f"PATH={path}", "env", "env", "true",
                flags=["--dest", collector.dest, "--trigger", "timer:5ms"])
        assert collector.ended_job(4)["counters"]["JOB_RUNNING"] == 0


def test_program_whose_exec_failed_is_running_again(iotree):
    script = """if True:
        import os, sys
        try:
            os.execv("absent", ["absent"])
        except OSError:
            open("after", "w").write("12345"), print("ready", flush=True), sys.stdin.read()"""
    command = ["--trigger", "timer:20ms", sys.executable, "-c", script]

    with collecting() as collector, started(iotree, "run", "--quiet", "--dest", collector.dest,
                                            *command):
        wait_until(lambda: by(collector.metrics(), "iotree_job_bytes_written_total") == {"": 5})
        assert [job["counters"]["JOB_RUNNING"] for job in collector.jobs().values()] == [1]


def test_totals_never_go_down_and_outlast_their_job():
    def calls():
        return [by(collector.metrics(), f"iotree_{owner}_metadata_calls_total").get("")
                for owner in ("user", "host")]

    with collecting("--keep-jobs", "1ms") as collector:
        collector.send(*digest(labels(user="one"), mounts({"/a": 10, "/b": 5})),
                       *digest(labels(user="one"), mounts({"/a": 7})))
        assert calls() == [15, 15]

        collector.send(*digest(labels(user="one"), mounts({"/a": 11}), state=FINISHED))
        wait_until(lambda: not collector.jobs())
        assert calls() == [16, 16]


def test_top_tells_apart_two_users_in_one_job(iotree):
    with collecting() as collector:
        for pid, user in enumerate(["one", "two"], 1):
            calls = entry("totals", "", entry("directory", DIRECTORY_STAT_CALLS=pid))
            collector.send(*digest(labels(user=user), calls, pid=pid))
        text = iotree("top", "--interval", "10ms", "--by", "user", collector.url).stdout

    assert re.findall(r"(\d+) +- +user (\w+)", text) == [("2", "two"), ("1", "one")]


def test_a_rank_that_moves_to_its_job_is_counted_once():
    with collecting() as collector:
        collector.send(*digest(labels(user="one"), mounts({"/a": 10}), job="early"),
                       *digest(labels(user="one"), mounts({"/a": 12}), job="mpi-1"))
        metrics = collector.metrics()

    assert by(metrics, "iotree_job_metadata_calls_total", "job_id") == {"mpi-1": 12}
    assert by(metrics, "iotree_user_metadata_calls_total", "user") == {"one": 12}


def test_label_sets_past_the_limit_are_folded_and_counted():
    with collecting("--max-label-sets", "2") as collector:
        for number, user in enumerate("abcd", 1):
            collector.send(*digest(labels(user=user), mounts({"/a": number}), pid=number))
        metrics = collector.metrics()

    assert by(metrics, "iotree_user_metadata_calls_total", "user") == {"a": 1, "b": 2, "<other>": 7}
    assert metrics["iotree_collector_folded_total"] > 0


def test_an_idle_label_set_makes_room():
    with collecting("--max-label-sets", "1", "--keep-jobs", "1ms") as collector:
        collector.send(*digest(labels(user="a"), mounts({"/a": 1}), state=FINISHED))
        wait_until(lambda: not collector.jobs())
        collector.send(*digest(labels(user="b"), mounts({"/a": 2}), pid=2))
        assert by(collector.metrics(), "iotree_user_metadata_calls_total", "user") == {"b": 2}


def test_a_sender_of_an_earlier_release_counts_as_unknown():
    totals = entry("totals", "", entry("posix", POSIX_BYTES_WRITTEN=9),
                   entry("directory", DIRECTORY_OPEN_CALLS=2, DIRECTORY_LISTING_CALLS=1))
    with collecting() as collector:
        collector.send(*digest(totals))
        metrics = collector.metrics()
        assert collector.refused() == {}

    assert metrics['iotree_posix_bytes_written_total{job_id="7"}'] == 9
    assert by(metrics, "iotree_user_metadata_calls_total", "user", "app", "mount") == {
        "<unknown> app <unknown>": 3}


def test_names_that_are_escaped_alike_are_one_series():
    with collecting() as collector:
        collector.send(*digest(mounts({"/\n": 1, "/\\x0a": 2}),
                               entry("totals", "", entry("user", METADATA_CALLS=5))))
        lines = collector.get("/metrics").splitlines()
        assert collector.refused() == {"series": 1}

    assert [line for line in lines if line.startswith("iotree_user_metadata_calls")] == [
        r'iotree_user_metadata_calls_total{user="<unknown>",app="app",mount="/\\x0a"} 3']


def test_prometheus_gets_a_zero_before_a_new_series_and_others_never():
    def calls(**headers):
        metrics = collector.metrics(**headers)
        return [by(metrics, name, key) for name, key in [
            ("iotree_user_metadata_calls_total", "user"), ("iotree_posix_opens_total", "job_id")]]

    def burst(name, pid):
        collector.send(*digest(labels(user=name), mounts({"/a": 5}),
                               entry("totals", "", entry("posix", POSIX_OPENS=5)), job=name,
                               pid=pid))

    with collecting() as collector:
        burst("old", 1)
        assert calls(**PROMETHEUS) == [{"old": 5}] * 2

        burst("new", 2)
        assert calls() == [{"old": 5, "new": 5}] * 2
        assert calls(**PROMETHEUS) == [{"old": 5, "new": 0}] * 2
        assert calls(**PROMETHEUS) == [{"old": 5, "new": 5}] * 2
