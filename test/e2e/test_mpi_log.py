"""The log that ranks write together: shared records, a site's settings, and failure."""
import csv
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import pvariance

import pytest

from counting import dumps, values
from product import Parsed, run
from ranks import Log, Mpi, on_both


def all_logs(folder):
    return [Log(path) for path in Path(folder).rglob("*.darshan")]


def written(logs, name, counter):
    return sum(log[name][counter] for log in logs if name in log.counters)


def test_32_uneven_ranks_give_the_exact_extremes_and_variance():
    """Times can't be known beforehand, so each rank dumps its own, in nanoseconds."""
    mpi = Mpi("openmpi")
    log = mpi.log_of(32, mpi.build("uneven.c"),
                     env={"IOTREE_STATS_DEST": "file:../dump-%p.json:json"})
    rows = defaultdict(dict)
    for path in Path("..").glob("dump-*.json"):
        (root,) = dumps(path)
        (rank,) = values(root, "RANK_NUMBER").values()
        for layer, name in ("MPIIO", "shared"), ("POSIX", "plain"):
            rows[layer, name][rank] = sum(
                values(root, f"{layer}_F_{kind}_TIME")[f"{layer.lower()}{Path.cwd()}/{name}"]
                for kind in ["READ", "WRITE", "META"]) / 1e9

    assert log.header["nprocs"] == "32"
    assert log.ranks("some") == set(range(1, 32, 2))
    assert len(rows) == 2
    for (layer, name), seconds in rows.items():
        got = {counter.removeprefix(f"{layer}_"): value for counter, value in log[name].items()}
        assert log.ranks(name) == {-1} and len(seconds) == 32
        assert got["BYTES_WRITTEN"] == 52800
        assert got["F_VARIANCE_RANK_BYTES"] == pvariance(range(100, 3300, 100))
        assert got["F_VARIANCE_RANK_TIME"] == pytest.approx(pvariance(seconds.values()), 1e-3, 1e-6)

        # The dump converts the same ticks later, at a slightly better rate.
        for which, extreme in ("FASTEST", min), ("SLOWEST", max):
            want = pytest.approx(extreme(seconds.values()), 1e-3)
            assert seconds[got[f"{which}_RANK"]] == want
            assert got[f"F_{which}_RANK_TIME"] == pytest.approx(want.expected, 1e-3, 1e-6)
            assert got[f"{which}_RANK_BYTES"] == 100 * (got[f"{which}_RANK"] + 1)


def test_darshans_readers_take_a_log_of_32_ranks(darshan, pydarshan):
    mpi = Mpi("openmpi")
    log = mpi.log_of(32, mpi.build("uneven.c"))
    assert Parsed(run(darshan / "bin/darshan-parser", log.path).stdout).rows == log.rows

    script = """if True:
        import darshan, sys
        report = darshan.DarshanReport(sys.argv[1], read_all=True)
        frames = report.records["MPI-IO"].to_df()
        print(report.metadata["job"]["nprocs"], *frames["counters"]["rank"],
              *frames["counters"]["MPIIO_BYTES_WRITTEN"],
              round(frames["fcounters"]["MPIIO_F_VARIANCE_RANK_BYTES"][0]))"""
    done = run(sys.executable, "-c", script, log.path, env=pydarshan)
    assert done.stdout.split() == ["32", "-1", "52800", "852500"]


@on_both
def test_a_site_chooses_the_name_the_folder_and_what_is_merged(library):
    mpi = Mpi(library)
    days = [time.localtime()]
    done = mpi.profile(3, mpi.build("uneven.c"), env={
        "IOTREE_LOG_NAME": "job.darshan", "IOTREE_LOG_BY_DATE": "yes", "IOTREE_MPI_TIMING": "yes",
        "IOTREE_MPI_SHARED_RECORDS": "no", "IOTREE_MPI_LOG_HINTS": "cb_nodes=2;junk;=;a="})
    days.append(time.localtime())
    (log,) = all_logs("../logs")

    assert str(log.path) in ["../logs/{}/{}/{}/job.darshan".format(*day) for day in days]
    assert log.ranks("shared") == log.ranks("plain") == {0, 1, 2}
    assert log["shared"]["MPIIO_BYTES_WRITTEN"] == 600
    assert log.metadata["h"] == "cb_nodes=2;junk;=;a="
    assert re.findall(r"shutdown: (.+) took \d+\.\d{6} s", done.stderr) == [
        "snapshot", "shared files", "job-wide counters", "compression", "writing"]


@on_both
def test_without_the_reduction_a_rank_needs_no_other_to_be_profiled(library):
    mpi = Mpi(library)
    program = mpi.build("uneven.c")
    mpi.profile(1, program, ":", "-n", 1, program, env={"IOTREE_MPI_REDUCE": "no"})
    (log,) = all_logs("../logs")

    assert log["shared"]["MPIIO_BYTES_WRITTEN"] == 100


@on_both
def test_a_log_folder_with_a_colon_is_no_file_system(library):
    mpi = Mpi(library)
    log = mpi.log_of(2, mpi.build("uneven.c"), logs="../nfs:logs")
    assert log["shared"]["MPIIO_BYTES_WRITTEN"] == 300


@on_both
@pytest.mark.parametrize("logs", ["../logs", "../nfs:logs"])
def test_ranks_write_a_log_that_is_too_large_for_rank_0_alone(iotree, library, logs):
    mpi = Mpi(library)
    done = mpi.profile(3, mpi.build("many.c"), logs=logs,
                       env={"IOTREE_MPI_LOG_HINTS": "cb_nodes=2;junk;=;a="})
    (log,) = Path(logs).iterdir()
    records = Counter((row["module"], row["rank"], row[f"{row['module']}_BYTES_WRITTEN"])
                      for row in csv.DictReader(iotree("parse", "--csv", log).stdout.splitlines()))

    assert done.stderr == "" and log.stat().st_size > 1 << 20
    assert records == {("POSIX", "-1", "3"): 2499, ("STDIO", "-1", "3"): 250,
                       ("POSIX", "0", "1"): 6001, ("POSIX", "1", "1"): 6001,
                       ("POSIX", "2", "1"): 6000}


@on_both
def test_finalize_succeeds_and_counts_survive_when_the_log_folder_has_gone(library, work):
    """The folder is back by the time the ranks have ended."""
    mpi = Mpi(library)
    script = '"$0" ../logs && { mv moved ../logs 2>/dev/null || true; }'
    done = mpi.profile(2, "sh", "-c", script, mpi.build("uneven.c"))
    logs = all_logs("../logs")

    assert done.stderr.count("the ranks can't write one log") == 1
    assert "No such file or directory" in done.stderr
    assert written(logs, "shared", "MPIIO_BYTES_WRITTEN") == 300
    assert not list(work.parent.rglob("*_partial"))
