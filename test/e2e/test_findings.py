"""Findings on real jobs and real logs. The thresholds are in test/analysis/findings.c."""
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from made_logs import MadeLog, posix
from product import REPOSITORY, run

CAUSES = ["directory-listing", "failed-lookups", "repeated-stats", "many-small-files", "reopening",
          "frequent-sync", "small-writes", "small-reads", "random-access", "rereading",
          "small-stdio-calls", "metadata-changes", "start-up", "stragglers"]


@pytest.fixture(scope="module")
def planted(compile_c):
    return compile_c((Path(__file__).parent / "planted.c").read_text(), f"-I{REPOSITORY}")


@pytest.fixture
def inputs(work):
    (work / "many").mkdir()
    for number in range(300):
        (work / "many" / str(number)).touch()
    (work / "data").write_bytes(bytes(16 << 20))
    yield
    shutil.rmtree(work)


def summary_of(iotree, log):
    summary = json.loads(iotree("summary", "--json", log).stdout)
    seconds = [finding["seconds"] for finding in summary["findings"]]

    assert seconds == sorted(seconds, reverse=True)
    assert sum(seconds) <= max(summary["io_time"], summary["stall_time"]) * 1.000001
    assert summary["io_time"] <= summary["run_time"] * 1.000001
    return summary


def rules_of(summary):
    return [finding["rule"] for finding in summary["findings"]]


@pytest.mark.parametrize("cause", CAUSES)
def test_the_planted_cause_comes_first(iotree, profile, planted, inputs, cause):
    if cause == "frequent-sync" and run("stat", "-fc", "%T", ".").stdout == "tmpfs\n":
        pytest.skip("a sync costs nothing on tmpfs")

    job = profile(planted, cause, flags=())
    text = iotree("summary", job.log).stdout.splitlines()

    assert rules_of(summary_of(iotree, job.log))[:1] == [cause]
    assert "-" not in text[0].replace("start-up", "").partition("cause is")[2]
    assert " cause is " in text[0] and cause in job.done.stderr.splitlines()[1]
    assert len(text) <= 24 and max(map(len, text[1:])) <= 100


def test_asking_for_attributes_changes_nothing(iotree, profile):
    run("touch", *range(2000))
    summary = summary_of(iotree, profile(sys.executable, "-c", """if True:
        import os
        for name in os.listdir() * 50:
            os.listxattr(name)""").log)

    assert rules_of(summary)[0] == "attribute-lookups" and "attribute" not in summary["metadata"]
    assert summary["metadata"]["getxattr"]["calls"] == 100000


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("step", [
    "pread(fd, buf, 256, i * 1024), pread(fd, buf, 500, i * 1024 + 17)",
    "pread(fd, buf, 512, (16000 - i) * 1024), pwrite(fd, buf, 512, (16001 - i) * 1024)",
    "pwrite(fd, buf, 512, i % 3 * 512), pwrite(fd, buf, 8, i == 0 ? 1 << 22 : i % 3 * 512 + 512)"],
    ids=["peeks", "shifts", "rewrites"])
def test_orderly_steps_back_are_not_random(iotree, profile, compile_c, step):
    program = compile_c(f"""int main(void)
        {{
            for (int fd = open("data", O_RDWR), pass = 0; pass < 8; pass++)
                for (long i = 0; i < 16000; i++)
                    {step};
        }}""", "-Wno-unused-result")
    rules = rules_of(summary_of(iotree, profile(program).log))

    assert rules and "random-access" not in rules


def test_a_well_behaved_job_gets_no_finding(iotree, profile, planted, inputs):
    assert rules_of(summary_of(iotree, profile(planted, "none").log)) == []


def test_a_job_without_io_is_told_so(iotree, profile):
    log = profile("sleep", "0.3").log
    assert iotree("summary", log).stdout.startswith("Nothing was recorded")


def test_a_job_with_little_io_gets_the_all_clear(iotree, profile):
    log = profile("sh", "-c", "echo x > file; sleep 0.3").log
    assert iotree("summary", log).stdout.startswith("File I/O isn't the problem: ")


@pytest.mark.usefixtures("inputs")
def test_the_loaders_first_finding_is_listing(iotree, profile, shared, work):
    loader = shared / "workloads/loader.py"
    run(sys.executable, loader, "make", "samples")
    summary = summary_of(iotree, profile(sys.executable, loader, "run", "samples").log)

    assert rules_of(summary)[0] == "directory-listing"
    assert summary["findings"][0]["places"][0]["path"] == f"{work}/samples"
    assert summary["busiest_process"]["io_time"] >= summary["metadata"]["listing"]["time"] / 2


def test_the_imbalanced_log_gets_its_known_diagnosis(iotree, shared):
    summary = summary_of(iotree, shared / "logs/imbalanced.darshan")
    first = summary["findings"][0]

    assert first["rule"] == "too-few-stripes"
    assert first["places"][0]["path"] == "/lus/theta-fs0/3981085427"
    assert re.search("1 storage target.*balanced in MPI-IO.*POSIX one rank", first["evidence"])
    assert re.search("Darshan's logs lack listings.*incomplete", " ".join(summary["lacks"]))


def test_a_slow_storage_target_is_named(iotree, shared):
    first = summary_of(iotree, shared / "faults/slow-target.darshan")["findings"][0]

    assert first["rule"] == "slow-target" and first["is_upper_bound"]
    assert "85 files on storage target 14 took 546 s each" in first["evidence"]


def test_an_imbalance_names_its_rank(iotree):
    records = [posix(7 + rank, rank, written=1 << 30, seconds=9.0 if rank == 2 else 1.0)
               for rank in range(4)]
    MadeLog().add("POSIX", 4, *records).save("job.darshan")
    first = summary_of(iotree, "job.darshan")["findings"][0]

    assert first["rule"] == "stragglers" and first["evidence"].startswith("Rank 2, the slowest")
    assert "\nup to " in iotree("summary", "job.darshan").stdout


def test_reads_beneath_mpi_io_writes_are_data_sieving(iotree, shared):
    summary = summary_of(iotree, shared / "logs/e3sm-512-ranks.darshan")
    assert rules_of(summary) == ["mpiio-overhead", "data-sieving"]


def test_every_shared_log_gives_a_summary_that_fits(iotree, shared):
    logs = list((shared / "logs").glob("*.darshan"))

    for log in logs:
        lines = iotree("summary", log).stdout.splitlines()
        assert lines[0] == summary_of(iotree, log)["verdict"]
        assert len(lines) <= 24 and max(map(len, lines[:lines.index("")])) <= 100, log
    assert len(iotree("summary", shared / "logs").stdout.splitlines()) == len(logs) + 1


def test_many_logs_are_ranked_by_io_time(iotree):
    Path("logs").mkdir()
    Path("empty").mkdir()
    for name, seconds in ("logs/a", 2.0), ("logs/b", 7.0), ("c\n", 4.0):
        MadeLog().add("POSIX", 4, posix(7, 0, written=1 << 30, seconds=seconds)).save(
            f"{name}.darshan")

    done = iotree("summary", "logs", "c\n.darshan", "empty", status=1)
    rows = [line.split() for line in done.stdout.splitlines()[1:]]

    assert [(row[0], row[2], row[-1]) for row in rows] == [
        ("7.00", "70%", "logs/b.darshan"), ("4.00", "40%", r"c\x0a.darshan"),
        ("2.00", "20%", "logs/a.darshan")]
    assert done.stderr == "iotree: empty: is a directory without logs\n"
    assert len(iotree("summary", "--json", "logs").stdout.splitlines()) == 2
    assert iotree("summary", "--full", "logs").stdout.count("busiest files") == 2


def test_a_findings_path_stays_text(iotree, profile, planted, work):
    folder = work / "\x1b[2J\n"
    folder.mkdir()
    log = profile(planted, "failed-lookups", cwd=folder).log

    for flags in [], ["--full"]:
        text = iotree("summary", *flags, log).stdout
        assert r"\x1b[2J\x0a" in text and "\x1b" not in text
