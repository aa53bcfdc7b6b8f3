"""What `iotree jobs` answers: its groups, figures, choices and forms."""
import csv
import io
import os
import pwd
import shutil
from pathlib import Path

import pytest

from made_logs import MadeLog, posix
from product import REPOSITORY
from ranks import Log
from site_logs import figures, groups, plant
from summaries import summary


@pytest.fixture
def site():
    plant("wide", "u1", 1, "2024-01-31 23:59:59", hours=0.5, ranks=100, written=1,
          command="/bin/wrf", account="climate", partition="big")
    plant("step0", "u2", 2, "2024-02-01", hours=2, written=20, command="python3 train.py", step=0)
    plant("step1", "u2", 2, "2024-02-02", hours=1, written=300, mount="/", step=1)
    for task in range(3):
        plant(f"task{task}", "u3", 10 + task, "2025-06-01", hours=0.25, written=4000,
              array_job=10, array_task=task, job_name="sweep[1]", account="climate")


def test_groups_are_ranked_by_rank_hours_with_their_exact_figures(site):
    assert groups("--by", "user") == [
        dict(user=user, jobs=jobs, logs=logs, io_rank_hours=pytest.approx(hours), bytes_read=0,
             bytes_written=written, metadata_calls=logs, incomplete_logs=0, finding=None)
        for user, jobs, logs, hours, written in
        [("u1", 1, 1, 50, 1), ("u2", 1, 2, 3, 320), ("u3", 3, 3, 0.75, 12000)]]


@pytest.mark.parametrize("facet, answer", [
    ("app", [("wrf", 1), ("train.py", 20), ("app", 12300)]),
    ("mount", [("/data", 12021), ("/", 300)]),
    ("account", [("climate", 12001), (None, 320)]),
    ("partition", [("big", 1), (None, 12320)]),
    ("name", [(None, 321), ("sweep[1]", 12000)]),
    ("month", [("2024-01", 1), ("2024-02", 320), ("2025-06", 12000)]),
    ("job", [("1", 1), ("2", 320), ("10", 12000)])])
def test_each_facet_adds_up_to_the_whole(site, facet, answer):
    assert figures(facet, "bytes_written") == answer


def test_a_job_is_told_by_its_user_and_its_costliest_application(site):
    assert [(job["job"], job["user"], job["app"], job["logs"]) for job in groups()] == [
        ("1", "u1", "wrf", 1), ("2", "u2", "train.py", 2), ("10", "u3", "app", 3)]


def test_two_users_jobs_with_one_id_stay_apart():
    plant("a", "u1", 5), plant("b", "u2", 5)
    assert figures("job", "logs") == [("5", 1)] * 2 and figures("app", "jobs") == [("app", 2)]


def test_facets_combine(site):
    assert [(row["month"], row["mount"], row["bytes_written"])
            for row in groups("--by", "Month, mount", "--user", "u2")] == [
        ("2024-02", "/data", 20), ("2024-02", "/", 300)]


@pytest.mark.parametrize("flags, written", [
    ("--since 2024-02", 12320), ("--until 2024-01-31", 1), ("--until 2024", 321),
    ("--since 2.2.2024 --until 2024/2/2", 300), ("--user u1 --user u3", 12001),
    ("--user u1,u2", 321), ("--user u[12]", 321), ("--app *.py", 20), ("--mount /data/", 12021),
    ("--mount / --user u2", 300), ("--account climate --partition big", 1),
    ("--name sweep[1]", 12000), ("--job 10", 12000), ("--job 11", 4000), ("--user u'1", 0)])
def test_logs_are_chosen(site, flags, written):
    assert sum(group["bytes_written"] for group in groups(*flags.split())) == written


def test_an_empty_answer_is_explained(iotree, site):
    Path("empty").mkdir()
    assert "none of its logs" in iotree("jobs", "logs", "--user", "nobody").stderr
    assert "has no logs" in iotree("jobs", "empty").stderr


@pytest.mark.parametrize("flags, status, cause", [
    ("", 2, "needs one folder"), ("logs logs", 2, "needs one folder"),
    ("logs --by users", 2, "takes job, user"), ("logs --since 3/5/2024", 2, "day or the month"),
    ("logs --until soon", 2, "'soon' is not a date"), ("logs --json --csv", 2, "together"),
    ("logs --since 2025 --until 2024", 2, "before --since"), ("logs --top 0", 2, "--top takes"),
    ("logs --user=", 2, "needs a value"), ("absent", 1, "absent: No such file"),
    ("logs/2024/3/5/a.darshan", 1, "is not a folder")])
def test_bad_input_is_named(iotree, flags, status, cause):
    plant("a")
    done = iotree("jobs", *flags.split(), status=status)
    assert cause in done.stderr and done.stdout == ""


def test_a_table_says_how_many_groups_it_leaves_out(iotree):
    for number in range(23):
        plant(f"j{number}", job_id=number + 1, hours=number + 1)
    lines = iotree("jobs", "logs").stdout.splitlines()

    assert lines[0].split()[:3] == ["I/O", "rank-hours", "jobs"] and len(lines) == 22
    assert lines[1].split() == "23.0 1 0 B 1 B 1 - - u1 app 23".split()
    assert lines[-1].startswith("and 3 more")
    assert len(iotree("jobs", "logs", "--top", "all").stdout.splitlines()) == 24
    assert len(groups()) == 23 and len(groups("--top", "2")) == 2


@pytest.mark.parametrize("name, in_csv, in_table", [
    ('a,"b"', 'a,"b"', 'a,"b"'), ("=cmd()", "'=cmd()", "=cmd()"),
    ("caf\xe9 \x1b[2J\udcff", "caf\xe9 \\x1b[2J\\xff", "caf\xe9 \\x1b[2J\\xff")])
def test_a_name_stays_text_in_every_form(iotree, name, in_csv, in_table):
    plant("a", job_name=name, written=1 << 55)
    (row,) = csv.DictReader(io.StringIO(iotree("jobs", "logs", "--by", "name", "--csv").stdout))

    assert row["name"] == in_csv and int(row["bytes_written"]) == 1 << 55
    assert iotree("jobs", "logs", "--by", "name").stdout.endswith(f"  {in_table}\n")
    assert figures("name", "bytes_written") == [(name, 1 << 55)]


@pytest.mark.parametrize("by", ["job", "finding", "month,mount"])
def test_csv_has_its_heading_even_without_rows(iotree, by):
    plant("a")
    heading, row = iotree("jobs", "logs", "--by", by, "--csv").stdout.splitlines()

    assert heading.split(",") == list(groups("--by", by)[0])
    assert row.count(",") == heading.count(",")
    assert iotree("jobs", "logs", "--by", by, "--csv", "--user", "x").stdout == f"{heading}\n"


def test_the_user_of_darshans_log_is_in_its_name_or_else_known_by_number():
    Path("logs").mkdir()
    for name, uid in ("a_b_my_app_id99-5_1-1-1-1_1", 70001), ("b", os.getuid()), ("c", 70002):
        log = MadeLog().add("POSIX", 4, posix(7, 0, written=uid))
        log.user, log.command = uid, "./my_app -x"
        log.save(f"logs/{name}.darshan")

    assert dict(figures("user", "bytes_written")) == {
        "a_b": 70001, pwd.getpwuid(os.getuid()).pw_name: os.getuid(), "70002": 70002}


def test_a_pid_in_place_of_a_job_id_joins_nothing():
    plant("u1_app_id7-7_1-1-1-1_1", job_id=7), plant("u1_app_id7-7_2-2-2-2_1", job_id=7)
    assert figures("user", "jobs") == [("u1", 2)]


def test_real_jobs_have_the_figures_of_their_summaries(iotree, work):
    Path("logs").mkdir()
    script = ("head -c 70000 /dev/zero >a; ls absent; "
              "dd if=a of=/dev/shm/$$ status=none; rm /dev/shm/$$")
    for _ in range(2):
        iotree("run", "--log-dir", "logs", "--log-by-date", "--", "sh", "-c", script)
    documents = [summary(log) for log in Path("logs").rglob("*.darshan")]
    (group,) = groups("--by", "user")

    assert group["user"] == pwd.getpwuid(os.getuid()).pw_name and group["jobs"] == 2
    assert (group["bytes_read"], group["bytes_written"]) == (140000, sum(
        document["total"]["bytes_written"] for document in documents))
    assert group["metadata_calls"] == sum(kind["calls"] for document in documents
                                          for kind in document["metadata"].values()) > 0
    assert dict(figures("mount", "bytes_written"))["/dev/shm"] == 140000
    for key in "io_rank_hours", "metadata_calls", "bytes_written":
        assert sum(figure for _, figure in figures("mount", key)) == pytest.approx(group[key])
    assert {app for app, _ in figures("app", "jobs")} <= {"sh", "head", "ls", "dd", "rm"}


def test_commands_that_follow_each_other_are_not_ranks_that_wait(profile):
    job = profile("sh", "-c", "for i in $(seq 30); do cat /dev/null >f$i; done")
    document = summary(job.log)

    assert int(Log(job.log).header["nprocs"]) > 20
    assert document["io_rank_hours"] * 3600 < 5 * document["io_time"]


def test_a_wide_job_that_is_not_slow_still_has_its_cost_in_the_verdict():
    document = summary(plant("wide", hours=0.25, ranks=65536))

    assert document["io_rank_hours"] == pytest.approx(16384)
    assert document["verdict"].endswith("though over all ranks that is 16384 rank-hours.")


def test_a_log_of_the_first_release_is_indexed():
    Path("logs").mkdir()
    log = shutil.copy(REPOSITORY / "test/fixtures/demo-0.1.0.darshan", "logs")
    assert groups()[0]["bytes_written"] == summary(log)["total"]["bytes_written"] > 0


def test_public_logs_agree_with_their_summaries(shared):
    rows = groups("--by", "log", folder=shared / "logs")

    assert len(rows) == len(list((shared / "logs").glob("*.darshan")))
    for row in rows:
        document = summary(shared / "logs" / row["log"])
        assert row["io_rank_hours"] == pytest.approx(document["io_time"] * document["ranks"] / 3600)
        assert all(row[key] == document["total"][key] for key in ("bytes_read", "bytes_written"))

    assert (rows[0]["log"], rows[0]["finding"], rows[0]["incomplete_logs"]) == (
        "imbalanced.darshan", "too-few-stripes", 1)
    assert figures("mount", "finding", folder=shared / "logs")[0] == (
        "/lus/theta-fs0", "too-few-stripes")


def test_the_finding_is_the_commonest_and_then_the_costliest():
    def plant_slow(name, hours, calls, size):
        """A run that was all small writes, or all opens."""
        record = list(posix(7, 0, written=calls * size))
        record[2 + (4 if size else 0)], record[2 + 39] = calls, calls if size else 0
        record[2 + 69 + (9 if size else 10)] = hours * 3600.0
        log = MadeLog().add("POSIX", 4, record)
        log.ranks, log.end = 1, log.start + hours * 3600
        return summary(log.save(f"logs/{name}.darshan"))["findings"][0]["rule"]

    Path("logs").mkdir()
    cheap, costly = plant_slow("a", 1, 10 ** 7, 10), plant_slow("b", 5, 10 ** 7, 0)
    assert cheap != costly and groups()[0]["finding"] == costly

    plant_slow("c", 1, 10 ** 7, 10)
    assert groups()[0]["finding"] == cheap
    assert figures("finding", "logs") == [(costly, 1), (cheap, 2)]
