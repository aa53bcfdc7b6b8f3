"""The index behind `iotree jobs`: where it is kept, what it reads again, and what it survives."""
import os
import pty
import re
import shutil
import signal
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from counting import LINKED
from product import PATIENCE, REPOSITORY, Iotree, run
from site_logs import figures, groups, plant
from summaries import summary

ON_ONE_CORE = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


def select(query, index="index"):
    with closing(sqlite3.connect(index, timeout=PATIENCE)) as database:
        return database.execute(query).fetchall()


def total(*flags):
    return sum(group["bytes_written"] for group in groups("--by", "user", *flags))


def logs_opened():
    run("strace", "-fo", "calls", "-e", "trace=openat", Iotree.path, "jobs", "logs",
        env={"LSAN_OPTIONS": "detect_leaks=0"})
    return sorted(re.findall(r'/(\w+)\.darshan"', Path("calls").read_text()))


def test_only_new_and_changed_logs_are_read():
    first, second = plant("a", written=1), plant("b", written=20)
    assert logs_opened() == ["a", "b"] and logs_opened() == []

    plant("c", day="2025-01-01", written=300)
    plant("a", written=4000)
    os.utime(first, (5, 5))
    assert logs_opened() == ["a", "c"] and total() == 4320

    second.unlink()
    assert total("--no-update") == 4320 and total() == 4300
    assert sum(written for _, written in figures("mount", "bytes_written")) == 4300


def test_late_logs_count_once_even_if_they_come_later():
    log = plant("job", written=1)
    assert total() == 1

    log.with_suffix(".late").mkdir()
    plant("late", written=20).rename(log.with_suffix(".late") / "0.darshan")
    assert total() == 21 and figures("user", "logs") == [("u1", 1)]

    (log.with_suffix(".late") / "1.darshan").write_text("no log")
    os.utime(log.with_suffix(".late"), (5, 5))
    assert figures("user", "incomplete_logs") == [("u1", 1)]


def test_epochs_are_not_counted_beside_their_job(iotree, compile_c):
    program = compile_c('#include <iotree/iotree.h>\nint main(void) { iotree_epoch_begin("e"); '
                        'CHECK(write(create("out"), "12345", 5) == 5); iotree_epoch_end(); }',
                        *LINKED)
    Path("logs").mkdir()
    iotree("run", "--log-dir", "logs", "--", program)

    assert len(os.listdir("logs")) > 1 and total() == 5 and logs_opened() == []


def test_bad_logs_are_named_each_time_and_the_rest_is_answered(iotree):
    good = plant("good", written=5)
    Path("logs/cut.darshan").write_bytes(good.read_bytes()[:-9])
    Path("logs/empty.darshan").touch()
    Path("logs/old.darshan.gz").touch()
    Path("logs/loop").symlink_to(".")
    Path("logs/nowhere.darshan").symlink_to("absent")
    os.mkfifo("logs/pipe.darshan")
    plant("huge", written=1 << 62)
    for unfinished in ".hidden.darshan", "new.darshan_partial", "notes.txt":
        Path("logs", unfinished).touch()

    for flags in [], [], ["--no-update"]:
        said = iotree("jobs", "logs", *flags).stderr
        assert re.findall(r"skipped .*/logs/(\S+):", said) == [
            "2024/3/5/huge.darshan", "cut.darshan", "empty.darshan", "loop", "nowhere.darshan",
            "old.darshan.gz", "pipe.darshan"]
    assert "cut.darshan: POSIX records end at byte" in said and total() == 5

    shutil.copy(good, "logs/cut.darshan")
    assert "cut.darshan" not in iotree("jobs", "logs").stderr and total() == 10


def test_many_bad_logs_are_counted_and_kept_in_a_table(iotree):
    Path("logs").mkdir()
    for number in range(25):
        Path(f"logs/{number}.darshan").touch()

    assert "skipped 5 more" in iotree("jobs", "logs", "--index", "index").stderr
    assert select("SELECT count(*), problem FROM skipped") == [(25, "is empty")]


def test_each_tree_has_a_private_index_in_the_cache(work):
    plant("a", written=1), plant("b", day="2025-01-01", written=20)
    Path("link").symlink_to("logs")

    for folder, written in ("logs", 21), ("logs/2024", 1), ("link/", 21):
        assert groups(folder=folder)[0]["bytes_written"] == written
    indexes = list((work.parent / "cache/iotree").iterdir())
    assert [stat.S_IMODE(index.stat().st_mode) for index in indexes] == [0o600] * 2


def test_without_a_cache_folder_the_home_is_used_or_else_no_index_is_kept(iotree, work):
    plant("a")
    iotree("jobs", "logs", env={"XDG_CACHE_HOME": "", "HOME": work})
    assert len(list(Path(".cache/iotree").glob("*.sqlite"))) == 1

    done = iotree("jobs", "logs", "--json", env={"XDG_CACHE_HOME": "/proc/x"})
    assert "unless --index" in done.stderr and '"bytes_written": 1,' in done.stdout


def test_a_file_that_is_no_index_of_the_tree_is_refused_and_left_alone(iotree):
    plant("a")
    Path("text").write_text("my notes\n" * 99)
    select("CREATE TABLE logs (mine)", "database")
    iotree("jobs", "logs/2024", "--index", "other")
    iotree("jobs", "logs", "--index", "later")
    select("PRAGMA user_version = 99", "later")

    for name, cause in [("text", "not a database"), ("database", "no index of logs"),
                        ("other", "/logs/2024, and not of"), ("later", "of a later release")]:
        before = Path(name).read_bytes()
        assert cause in iotree("jobs", "logs", "--index", name, status=1).stderr
        assert Path(name).read_bytes() == before
    assert "not a regular file" in iotree("jobs", "logs", "--index", ".", status=1).stderr


def test_an_index_of_an_earlier_release_is_made_anew():
    plant("a", written=5)
    total("--index", "index")
    select("DROP TABLE mounts"), select("PRAGMA user_version = 0")
    assert figures("mount", "bytes_written", "--index", "index") == [("/data", 5)]


def test_the_manual_has_every_table_and_column():
    plant("a")
    total("--index", "index")
    manual = (REPOSITORY / "docs/jobs.md").read_text()

    for (table,) in select("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for name in table, *(row[1] for row in select(f"PRAGMA table_info({table})")):
            assert f"`{name}`" in manual


def test_labels_are_in_the_columns_of_their_names():
    labels = {key: f"<{key}>" for key in
              ["job_name", "account", "partition", "step", "array_job", "array_task"]}
    plant("a", **labels)
    total("--index", "index")
    assert select(f"SELECT {', '.join(labels)} FROM logs") == [tuple(labels.values())]


@pytest.fixture
def many():
    """The number of logs, each of which wrote one byte."""
    log = plant("0")
    for number in range(1, 300):
        os.link(log, log.with_stem(str(number)))
    return 300


def slowly(*command):
    """Each open takes 2 ms, so that an update takes a while whatever the machine."""
    return ["strace", "-fo", os.devnull, "-e", "trace=openat", "-e",
            "inject=openat:delay_exit=2000", "-E", "LSAN_OPTIONS=detect_leaks=0", *command]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_update_keeps_its_work(iotree, many, ending):
    """A log takes two opens and at least 6 ms of reads, so the signal comes after a commit, and
    before the end."""
    run("strace", "-fo", os.devnull, "-e", "trace=openat,pread64", "-e",
        "inject=pread64:delay_exit=2000", "-e", f"inject=openat:signal={ending.name}:when=550",
        *ON_ONE_CORE, iotree, "jobs", "logs", "--index", "index", status=-ending)

    done = iotree("jobs", "logs", "--index", "index", "--no-update")
    kept = total("--index", "index", "--no-update")
    assert "logs may be missing" in done.stderr and 0 < kept < many

    assert f"gained {many - kept} log" in iotree("jobs", "logs", "--index", "index").stderr
    assert total("--index", "index") == many and select("PRAGMA integrity_check") == [("ok",)]


def test_updates_at_once_count_each_log_once(iotree, many):
    command = slowly(iotree, "jobs", "logs", "--index", "index", "--by", "mount", "--json")
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]

    for each in runs:
        assert f'"bytes_written": {many},' in each.communicate(timeout=PATIENCE)[0]
        assert each.returncode == 0


def test_a_log_that_changes_between_the_walks_of_two_updates_counts_once(iotree):
    plant("old", written=1)
    total("--index", "index")
    log, updates = plant("new", written=20), []

    with closing(sqlite3.connect("index")) as rival:
        rival.execute("BEGIN IMMEDIATE")
        for changed in 5, 6:
            os.utime(log, (changed, changed))
            updates.append(subprocess.Popen([iotree, "jobs", "logs", "--index", "index", "--json"],
                                            stdout=subprocess.PIPE, stderr=subprocess.PIPE))
            assert b"waiting for another program" in updates[-1].stderr.readline()

    for each in updates:
        assert b'"bytes_written": 21,' in each.communicate(timeout=PATIENCE)[0]
    assert sum(written for _, written in
               figures("mount", "bytes_written", "--index", "index", "--no-update")) == 21


def logs_under_lock(database):
    """Takes the lock for writing, and counts the logs. 0 if it is taken, or has no tables yet."""
    try:
        database.execute("BEGIN IMMEDIATE")
        return database.execute("SELECT count(*) FROM logs").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_an_update_waits_for_a_writer_that_comes_between_its_commits(iotree, many):
    """The update stops at each change of a lock. A rival takes the index once after each commit,
    and keeps it until the update has been refused."""
    update = subprocess.Popen(
        ["timeout", str(PATIENCE), "strace", "-e", "trace=pread64,fcntl", "-e",
         "inject=pread64:delay_exit=2000", "-e", "inject=fcntl:signal=STOP", "-E",
         "LSAN_OPTIONS=detect_leaks=0", *ON_ONE_CORE, iotree, "jobs", "logs", "--index", "index"],
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True)
    turns, complaints = {0, many}, []

    with update, closing(sqlite3.connect("index", timeout=0)) as rival:
        for line in update.stderr:
            complaints += re.findall("iotree: the index index: .*", line)
            if "EAGAIN" in line:
                rival.rollback()
            elif "stopped by SIGSTOP" in line:
                if not rival.in_transaction:
                    count = logs_under_lock(rival)
                    if count in turns:
                        rival.rollback()
                    turns.add(count)
                os.killpg(update.pid, signal.SIGCONT)

    assert (update.returncode, complaints) == (0, []) and len(turns) > 2
    assert total("--index", "index", "--no-update") == many


def test_a_terminal_is_shown_the_progress(iotree, many):
    ours, theirs = pty.openpty()
    run(*ON_ONE_CORE, *slowly(iotree, "jobs", "logs"), stderr=theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)

    assert re.search(rf"read \d+ of {many} new logs, about .* to go\x1b\[K\r", shown)


def test_summary_takes_the_top_of_a_tree(iotree):
    logs = [plant("b", day="2024-02-01"), plant("a", day="2024-10-01")]
    logs[0].with_suffix(".late").mkdir()
    shutil.copy(logs[0], logs[0].with_suffix(".late"))

    lines = iotree("summary", "--json", "logs").stdout.splitlines()
    assert [re.search(r'"log": "(.*?)"', line)[1] for line in lines] == list(map(str, logs))
    assert summary(logs[0])["total"]["bytes_written"] == 2
