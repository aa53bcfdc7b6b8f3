"""`iotree merge` joins logs of ranks, steps and unrelated jobs."""
import os
import random
import shutil
import statistics
from collections import Counter
from pathlib import Path

import pytest

from counting import COUNTED, LINKED
from jobs import LOGS, WRITTEN, bytes_by_rank, private_folders
from made_logs import MadeLog, posix
from product import REPOSITORY, Iotree, Parsed, run
from ranks import Log
from summaries import summary

__all__ = ["private_folders"]


def log_of(name, *command, **variables):
    Iotree()("run", "--quiet", "--log-name", Path(name).resolve(), "--", *command, env=variables)
    return name


def writer(size, name="data"):
    return ["dd", "if=/dev/zero", f"of={name}", f"bs={size}", "count=1", "status=none"]


def job_of(name, sizes, **variables):
    """The merged log of a task for each size, which writes that much to "data"."""
    Path(name + ".parts").mkdir()
    for rank, size in enumerate(sizes):
        log_of(f"{name}.parts/task.darshan", *writer(size), SLURM_PROCID=rank,
               SLURM_NTASKS=len(sizes), **variables)
    Iotree()("merge", "-o", name, name + ".parts")
    return name


def merged(*arguments):
    assert Iotree()("merge", "-o", "merged", *arguments).stderr == ""
    return Log("merged")


def test_file_of_every_rank_gets_its_extremes_and_variance():
    sizes = [10, 500, 90]
    data = Log(job_of("job", sizes))["data"]

    assert data[WRITTEN] == 600 and data["POSIX_MAX_BYTE_WRITTEN"] == 499
    assert data["POSIX_SLOWEST_RANK_BYTES"] == sizes[data["POSIX_SLOWEST_RANK"]]
    assert data["POSIX_F_VARIANCE_RANK_BYTES"] == pytest.approx(statistics.pvariance(sizes))
    assert data["POSIX_SHARED_RANKS"] == data["POSIX_WRITING_RANKS"] == 3


def test_some_of_the_parts_are_still_a_part():
    job_of("job", [1, 2, 3])
    first, second, third = sorted(Path("job.parts").iterdir())

    assert bytes_by_rank(merged(third, first), "data") == {0: 1, 2: 3}
    shutil.move("merged", "two")
    assert bytes_by_rank(merged("two", second), "data") == {-1: 6}


def test_unrelated_logs_get_ranks_in_order_on_one_clock():
    logs = [log_of(f"{name}.darshan", *writer(5, name)) for name in "ab"]
    log = merged(*reversed(logs))

    assert log.ranks("b") == {0} and log.ranks("a") == {1} and log.header["nprocs"] == "2"
    assert 0 < log["a"]["POSIX_F_WRITE_END_TIMESTAMP"] < log["b"]["POSIX_F_OPEN_START_TIMESTAMP"]


def test_shared_records_of_unrelated_jobs_combine_exactly():
    sizes = [10, 20, 300, 400, 5000]
    data = merged(job_of("small", sizes[:2]), job_of("large", sizes[2:]))["data"]

    assert data["POSIX_F_VARIANCE_RANK_BYTES"] == pytest.approx(statistics.pvariance(sizes))
    for end in "FASTEST", "SLOWEST":
        assert data[f"POSIX_{end}_RANK_BYTES"] == sizes[data[f"POSIX_{end}_RANK"]]


def test_steps_of_one_job_add_up_by_rank():
    script = "echo hi >a; (echo there >b); true"
    steps = [log_of(name, "sh", "-c", script, SLURM_JOB_ID=7) for name in ["first", "second"]]

    log = merged(*steps)
    assert bytes_by_rank(log, "a") == {0: 6} and bytes_by_rank(log, "b") == {1: 12}
    assert summary("merged")["processes"]["total"] == 4 and log.header["jobid"] == "7"
    assert bytes_by_rank(merged("--ranks", "append", *steps), "b") == {1: 6, 3: 6}


def worker(name, start, end, seconds):
    """Darshan's log of one process of the job 99."""
    log = MadeLog().add("POSIX", 4, posix(7, 0, written=5, seconds=seconds))
    log.ranks, log.start, log.end, log.names = 1, start, end, [(7, b"/data/" + name.encode())]
    return log.save(name)


def test_logs_of_one_job_that_overlap_are_parallel_workers():
    logs = [worker(f"w{number}", 1000 + number, 1100 + number, 7.0) for number in range(24)]

    assert merged(*logs).header["nprocs"] == "24"
    assert summary("merged")["io_time"] == pytest.approx(7)


@pytest.mark.parametrize("seed", range(3))
def test_workers_that_take_turns_share_a_rank_in_any_order(seed):
    logs = [worker(f"w{turn}{seat}", 1000 + 10 * turn, 1010 + 10 * turn, 2.0)
            for turn in range(3) for seat in range(4)]
    random.Random(seed).shuffle(logs)

    assert merged(*logs).header["nprocs"] == "4"
    assert summary("merged")["io_time"] == pytest.approx(6)


def test_keeping_the_ranks_of_overlapping_logs_is_warned_of(iotree):
    logs = [worker("a", 100, 110, 1.0), worker("b", 105, 120, 1.0), worker("c", 120, 130, 1.0)]

    assert "1 log ran beside" in iotree("merge", "--ranks", "keep", "-o", "out", *logs).stderr


def test_single_tasks_that_run_at_once_stay_apart():
    """Steps of one size have the same key. A named pipe makes the two meet."""
    os.mkfifo("pipe")
    run("sh", "-c", 'for way in "echo >pipe; echo a >a" "read x <pipe; echo b >b"; do '
        '"$0" run --quiet -- sh -c "$way" & done; wait', Iotree.path,
        env=dict(SLURM_JOB_ID=7, SLURM_PROCID=0, SLURM_NTASKS=1))

    log = merged(LOGS)
    assert log.ranks("a") | log.ranks("b") == {0, 1}


def test_jobs_of_neighbouring_users_and_ids_are_not_steps_of_one():
    for name, user, job_id in ("a", 501, 99), ("b", 502, 100):
        log = MadeLog().add("POSIX", 4, posix(7, 1, written=5))
        log.user, log.job_id = user, job_id
        log.save(name)
    assert merged("a", "b").header["nprocs"] == "8"


def test_ranks_can_be_kept_by_force():
    logs = [log_of(name, *writer(5)) for name in "ab"]
    assert bytes_by_rank(merged("--ranks", "keep", *logs), "data") == {0: 10}


def test_one_log_comes_back_as_it_was(iotree, compile_c):
    program = compile_c(COUNTED + 'int main(void) { counted("cache", "x", 41); }', *LINKED)
    script = f"seq 999 >'odd\tname'; cat missing odd* >copy; touch other; {program}; exit 0"
    log_of("job", "sh", "-c", script)

    def content(path):
        tree = iotree("show", "--format", "full", path).stdout
        return sorted(tree.splitlines()[1:])

    merged("job", "job")
    assert content("merged") == content("job") and "hits: 41" in str(content("job"))


def test_output_in_the_folder_is_not_merged_again(iotree):
    log_of("job.darshan", *writer(5))
    for _ in range(2):
        iotree("merge", "-o", "all.darshan", ".")
    assert Log("all.darshan")["data"][WRITTEN] == 5


@pytest.mark.parametrize("arguments, status, cause", [
    ("job", 2, "needs -o"), ("-o out", 2, "needs a log"), ("-o out --ranks x job", 2, "keep or"),
    ("-o out job missing", 1, "missing: No such file"), ("-o out job text", 1, "text: is not a"),
    ("-o out empty", 1, "has no job's log"), ("-o job job", 1, "both an input"),
    ("-o no/out job", 1, "can't write no/out"), ("-o empty job", 1, "not a regular file")])
def test_bad_input_is_named_and_nothing_is_written(iotree, arguments, status, cause):
    shutil.copy(REPOSITORY / "test/fixtures/demo-0.1.0.darshan", "job")
    Path("text").write_text("no log " * 999)
    Path("empty").mkdir()

    assert cause in iotree("merge", *arguments.split(), status=status).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "job", "text"]


def test_damaged_late_log_is_named_and_the_rest_is_shown(iotree):
    log_of("job.darshan", *writer(5))
    Path("job.late").mkdir()
    Path("job.late/bad.darshan").write_text("no log")

    done = iotree("show", "job.darshan")
    assert "bad.darshan" in done.stderr and "late I/O is left out" in done.stderr
    assert "data" in done.stdout


def test_darshans_logs_keep_their_totals(iotree, darshan, darshan_serial):
    def totals(*logs):
        sums = Counter()
        for log in logs:
            for row in Parsed(run(darshan / "bin/darshan-parser", log).stdout).rows:
                if row.module in ("POSIX", "STDIO") and "_BYTES_" in row.counter:
                    sums[row.counter, row.name] += row.value
        return +sums

    for name, size in ("a", 5), ("b", 70):
        run(*writer(size), env={"LD_PRELOAD": darshan_serial / "lib/libdarshan.so",
                                "DARSHAN_ENABLE_NONMPI": 1, "DARSHAN_LOGFILE": name})

    iotree("merge", "-o", "merged", "a", "b")
    assert totals("merged") == totals("a", "b") and Log("merged")["data"][WRITTEN] == 75


@pytest.mark.parametrize("name", ["ior-daos", "release-3.1.5-ppc64"])
def test_records_of_no_file_are_carried_over_with_their_ranks_raised(iotree, shared, name):
    def rows(log, first_rank=0):
        return sorted(row._replace(rank=row.rank + first_rank * (row.rank >= 0))
                      for row in Log(log).rows if row.module in ("DFS", "DAOS", "BG/Q")
                      and not row.counter.endswith(("_RANK", "_TIMESTAMP")))

    source = shared / "logs" / f"{name}.darshan"
    done = iotree("merge", "-o", "merged", log_of("first", *writer(1)), source)
    assert done.stderr == "" and rows("merged") == rows(source, 1) != []
