"""Every read and write, as DXT records and as trace events."""
import json
import signal
import socket
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from product import run
from ranks import Mpi, logs_in, on_both
from timed import counted_bytes, heat, traces, traces_in

TRACE = ["--quiet", "--trace"]
WRITER = """
int main(int argc, char **argv) {
    int fd = create("data");
    for (int i = atoi(argv[1]); i > 0; i--)
        put(fd, 3);
    CHECK(pread(fd, buf, 5, 1) == 5);
    write_file("other", 9);
    if (argc > 2)
        raise(SIGKILL);
}
"""
THREADS = """
void *work(void *fd) {
    for (int i = 0; i < 3000; i++)
        CHECK(pwrite((long)fd, buf, 8, 8 * i) == 8);
    return NULL;
}
int main(void) {
    void *fd = (void *)(long)create("a \\"file\\"");
    pthread_t other;
    CHECK(pthread_create(&other, NULL, work, fd) == 0);
    work(fd);
    pthread_join(other, NULL);
}
"""


@pytest.fixture(scope="module")
def writer(compile_c):
    return compile_c(WRITER)


def written(count):
    return {("POSIX", 0, "data"): [("write", 3 * i, 3) for i in range(count)] + [("read", 1, 5)],
            ("POSIX", 0, "other"): [("write", 0, 9)]}


def events_of(iotree, log):
    """{track's name: its calls}. No two of one thread may overlap."""
    events = json.loads(iotree("parse", "--trace-events", log).stdout)["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    tracks, busy_until = defaultdict(list), defaultdict(int)
    for event in events:
        if event["ph"] == "X":
            assert round(event["ts"] * 1000) >= busy_until[event["tid"]]
            busy_until[event["tid"]] = round(event["ts"] * 1000) + round(event["dur"] * 1000)
            tracks[names[event["pid"]], names[event["tid"]]].append(
                (event["name"], event["args"]["offset"], event["args"]["length"]))
    return tracks


def test_trace_has_every_call_and_survives_a_kill(profile, writer):
    assert traces(profile(writer, 5000, flags=TRACE).log) == written(5000)
    killed = profile(writer, 5000, "kill", flags=TRACE, status=-signal.SIGKILL)
    assert traces(killed.log) == written(5000)


def test_glob_chooses_files(profile, writer):
    log = profile(writer, 2, flags=["--quiet", "--trace=*/oth*"]).log

    assert list(traces(log)) == [("POSIX", 0, "other")]


def test_nothing_is_traced_unasked(profile, writer, iotree):
    log = profile(writer, 2).log

    assert not traces(log)
    assert "has no trace" in iotree("parse", "--trace-events", log, status=1).stderr


def test_limit_is_told_everywhere_and_counters_stay_whole(profile, writer, iotree):
    done = profile(writer, 5000, flags=["--trace", "--trace-limit", "64K"])
    kept = sum(map(len, traces(done.log).values()))

    assert done["data"]["POSIX_WRITES"] == 5000 and 1000 < kept <= 2048
    assert "the trace lacks" in done.done.stderr and "Darshan" not in done.done.stderr
    assert iotree("merge", "-o", "again.darshan", done.log).stderr == ""
    for log in done.log, "again.darshan":
        summary = json.loads(iotree("summary", "--json", log).stdout)
        assert summary["untraced_calls"] == 5002 - kept
        assert summary["partial_modules"] == ["DXT_POSIX"]


def test_threads_share_one_trace_in_time_order(profile, compile_c, iotree, work):
    log = profile(compile_c(THREADS), flags=TRACE).log
    lines = iotree("parse", "--dxt", log).stdout.split("\n")
    starts = [float(line.split()[6]) for line in lines if line.startswith(" X_")]
    host = socket.gethostname().partition(".")[0]

    assert len(starts) == 6000 and starts == sorted(starts)
    calls = events_of(iotree, log)[f"rank 0 on {host}", f'POSIX {work}/a "file"']
    assert sorted(calls) == sorted(2 * [("write", 8 * i, 8) for i in range(3000)])


def test_merge_keeps_each_ranks_trace(profile, writer, iotree):
    logs = [profile(writer, count, flags=TRACE).log for count in (2, 3)]
    iotree("merge", "-o", "all.darshan", *logs)

    assert traces("all.darshan") == written(2) | {
        ("POSIX", 1, name): calls for (_, _, name), calls in written(3).items()}


def check_ranks(log):
    found = traces(log)
    for rank, base in (0, 1000), (1, 2000):
        assert found["MPIIO", rank, "data"] == [
            ("write", -1, 3), ("write", base, 8), ("write", base + 8, 16), ("write", base + 40, 4),
            ("read", base + 4, 20)]
        assert found["MPIIO", rank, "empty-view"] == [("write", -1, 0)]
        assert ("write", base, 8) in found["POSIX", rank, "data"]
    assert heat(log) == counted_bytes(log)


@on_both
def test_ranks_keep_their_traces_of_a_shared_file(library):
    mpi = Mpi(library)
    log = mpi.log_of(2, mpi.build("traced.c"), env={"IOTREE_TRACE": "yes"})

    assert {row.rank for row in log.rows if row.module == "MPI-IO"} == {-1}
    check_ranks(log.path)


def test_every_family_of_calls_is_traced():
    mpi = Mpi("openmpi")
    mpi.profile(2, mpi.build("families.c"), "ompio", env={"IOTREE_TRACE": "yes"})
    log = logs_in("../logs")[0]
    moved = Counter()

    for (layer, _, _), calls in traces(log.path).items():
        for call in calls:
            direction = "READ" if call.operation == "read" else "WRITTEN"
            moved[f"{layer}_BYTES_{direction}"] += call.length
    assert moved == counted_bytes(log.path)


@pytest.mark.parametrize("reduces", ["yes", "no"])
def test_late_calls_join_the_trace(profile, reduces):
    mpi = Mpi("mpich")
    log = profile("mpirun.mpich", "-n", 2, mpi.build("traced.c"), flags=TRACE,
                  env={"WRITE_LATE": 1, "IOTREE_MPI_REDUCE": reduces}).log

    check_ranks(log)
    assert traces(log)["POSIX", 1, "late"] == [("write", 0, 7)]


def test_epoch_has_its_own_calls():
    mpi = Mpi("mpich")
    mpi.profile(2, mpi.build("epochs.c"), env={"IOTREE_TRACE": "*/data"})
    logs = logs_in("../logs")

    assert traces(logs[2].path)["MPIIO", 1, "data"] == [("write", 11, 200)]
    assert len(traces(logs[0].path)["MPIIO", 1, "data"]) == 6


def test_stock_parser_prints_300000_writes_whole(profile, writer, darshan):
    log = profile(writer, 300_000, flags=TRACE).log

    assert traces_in(run(darshan / "bin/darshan-dxt-parser", log).stdout) == written(300_000)


def test_darshans_own_trace_is_exported_and_merged(writer, iotree, darshan_serial, work):
    run(writer, 40, env={"LD_PRELOAD": darshan_serial / "lib/libdarshan.so",
                         "DARSHAN_ENABLE_NONMPI": 1, "DXT_ENABLE_IO_TRACE": 1,
                         "DARSHAN_LOG_DIR_PATH": work})
    (log,) = Path().glob("*.darshan")

    assert iotree("merge", "-o", "again.darshan", log).stderr == ""
    assert traces("again.darshan") == written(40)
    assert heat("again.darshan") == heat(log)
    assert sorted(events_of(iotree, log).values()) == sorted(written(40).values())
    assert events_of(iotree, "again.darshan") == events_of(iotree, log)


@pytest.mark.parametrize("command", [["summary"], ["summary", "--json"], ["show"], ["parse"],
                                     ["parse", "--csv"], ["report", "-o", "page.html"],
                                     ["diff", "cut.darshan"], ["merge", "-o", "merged"]])
def test_log_that_is_cut_inside_its_trace_is_refused(profile, compile_c, iotree, command):
    whole = profile(compile_c(WRITER), 20000, flags=TRACE).log.read_bytes()
    Path("cut.darshan").write_bytes(whole[:len(whole) // 2])

    assert "truncated copy?" in iotree(*command, "cut.darshan", status=1).stderr
