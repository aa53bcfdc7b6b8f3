"""One table, one reader and one analysis: every screen has every layer, and the same figures."""
import json
import re
from pathlib import Path

import pytest

from made_logs import MadeLog, posix
from summaries import MIB, summary
from test_report import data_of


def mpiio(record, rank, written, seconds):
    """A record of version 3 with one collective write."""
    integers, reals = [0] * 51, [0.0] * 17
    integers[1], integers[5], integers[15] = 1, 1, written
    reals[9] = reals[14] = seconds
    return record, rank, *integers, *reals


def dfs(record, rank, written, seconds):
    integers, reals = [0] * 52, [0.0] * 15
    integers[0], integers[6], integers[15] = 1, 1, written
    reals[9] = reals[14] = seconds
    return record, rank, *integers, *reals, bytes(32)


def daos(record, rank, written, seconds):
    integers, reals = [0] * 64, [0.0] * 15
    integers[9], integers[11], integers[25] = 1, 1, written
    reals[9] = reals[14] = seconds
    return record, rank, *integers, *reals, bytes(48)


def test_a_dfs_file_counts_once_with_the_object_beneath_it():
    log = MadeLog().add("DFS", 1, dfs(7, 0, 64 * MIB, 4.0))
    log.add("DAOS", 1, daos(7, 0, 64 * MIB, 3.0), daos(8, 0, MIB, 1.0))
    document = summary(log.save())

    assert [(level["name"], level["bytes_written"], level["io_time"])
            for level in document["stack"]] == [("DFS", 64 * MIB, 4), ("DAOS", 65 * MIB, 4)]
    assert (document["total"]["bytes_written"], document["io_time"]) == (65 * MIB, 5)
    assert [finding["rule"] for finding in document["findings"]] == ["stragglers"]


@pytest.mark.parametrize("in_posix, is_partial, shown", [
    (None, True, 100), (1, True, 100), (75, True, 100), (1, False, 100), (75, False, 75),
    (130, True, 130)])
def test_a_file_has_the_bytes_of_the_lowest_layer_that_saw_them_all(iotree, in_posix, is_partial,
                                                                    shown):
    log = MadeLog().add("MPI-IO", 3, mpiio(7, -1, 100 * MIB, 2.0))
    log.add("POSIX", 4, posix(7 if in_posix else 8, 1, written=(in_posix or 0) * MIB),
            partial=is_partial).save()
    file = summary("made.darshan")["busiest_files"][0]
    change = json.loads(iotree("diff", "--json", "made.darshan", "made.darshan").stdout)["files"][0]

    assert (file["path"], file["bytes_written"], file["io_time"]) == ("/data/a", shown * MIB, 2)
    assert change["a"] == {"name": "/data/a", "seconds": 2, "bytes": shown * MIB,
                           "calls": file["opens"] + file["writes"]}


def test_records_that_cant_be_read_leave_no_all_clear():
    log = MadeLog().add("POSIX", 99, posix(7, 0, written=1, seconds=9.0)).save()
    document = summary(log)

    assert document["verdict"].startswith("Nothing was recorded")
    assert any("incomplete" in lack for lack in document["lacks"])


def test_late_rows_join_those_of_their_rank_without_a_temporary_file(iotree, monkeypatch):
    log = MadeLog().add("POSIX", 4, posix(7, 0, written=100, seconds=1.0)).save()
    Path("made.late").mkdir()
    for name, rank in ("one", 0), ("two", 0), ("three", 2):
        late = MadeLog().add("POSIX", 4, posix(7, rank, written=5, seconds=1.0))
        late.end = 1020
        late.save(f"made.late/{name}.darshan")
    monkeypatch.setenv("TMPDIR", "/absent")

    done = iotree("show", "--format", "json", log)
    document = summary(log)

    assert done.stderr == ""
    assert {rank["name"]: [file["counters"]["POSIX_BYTES_WRITTEN"] for file in rank["children"]]
            for rank in json.loads(done.stdout)["root"]["children"]} == {"0": [110], "2": [5]}
    assert (document["total"]["bytes_written"], document["run_time"]) == (115, 20)


def test_a_late_log_that_began_first_lengthens_the_job_and_moves_no_record(iotree):
    opened_at_2_seconds = (*posix(7, 0, written=100)[:-17], 2.0, *[0.0] * 16)
    log = MadeLog().add("POSIX", 4, opened_at_2_seconds).save()
    alone = json.loads(iotree("show", "--format", "json", log).stdout)["root"]["children"][0]
    Path("made.late").mkdir()
    late = MadeLog().add("POSIX", 4, posix(7, 2, written=5, seconds=1.0))
    late.start, late.end = 995, 1020
    late.save("made.late/early.darshan")
    iotree("merge", "-o", "merged.darshan", log)

    for document in summary(log), summary("merged.darshan"):
        assert (document["start_time"], document["run_time"]) == (995, 25)
    assert alone["children"][0]["counters"]["POSIX_F_OPEN_START_TIMESTAMP"] > 0
    assert alone in json.loads(iotree("show", "--format", "json", log).stdout)["root"]["children"]


def test_a_damaged_late_log_is_named_and_the_rest_is_read(iotree):
    log = MadeLog().add("POSIX", 4, posix(7, 0, written=100)).save()
    Path("made.late").mkdir()
    Path("made.late/cut.darshan").write_bytes(log.read_bytes()[:-9])
    done = iotree("summary", "--json", log)

    assert "made.late/cut.darshan: " in done.stderr and "late I/O is left out" in done.stderr
    assert json.loads(done.stdout)["total"]["bytes_written"] == 100


def test_every_summed_counter_of_the_table_reaches_the_summary_and_the_report(iotree, profile):
    log = profile("sh", "-c", "echo x > file").log
    table = iotree("config", "--counters", "--markdown").stdout
    summed = set(re.findall(r"^\| `(POSIX_\w+)` \|[^|]*\| sum \|", table, re.MULTILINE))
    counters = summary(log)["layers"]["posix"]["counters"]
    (layer,) = [layer for layer in data_of(iotree, log)["layers"] if layer["key"] == "posix"]

    assert set(layer["counters"]) == summed >= set(counters) and len(counters) > 40
    assert counters["POSIX_BYTES_WRITTEN"] == 2


def test_the_report_holds_the_summarys_document(iotree, shared):
    for log in sorted((shared / "logs").glob("*.darshan")):
        assert data_of(iotree, log)["summary"] == {**summary(log), "log": log.name}


def test_bandwidth_is_what_darshans_tools_give(iotree, shared):
    compared = 0

    for log in sorted((shared / "logs").glob("*.darshan")):
        layers = summary(log)["layers"]
        for module, rate in re.findall(r"^# (\S+) module data$.*?^# agg_perf_by_slowest: (\S+)",
                                       iotree("parse", "--perf", log).stdout, re.M | re.S):
            ours = layers[module.replace("-", "").lower()]["bandwidth"] / MIB
            assert ours == pytest.approx(float(rate), rel=1e-3, abs=1e-6), (log.name, module)
            compared += 1
    assert compared > 40


def test_the_busiest_process_agrees_with_the_verdict(shared):
    for log in sorted((shared / "logs").glob("*.darshan")):
        document = summary(log)
        busiest = document["busiest_process"]
        assert busiest["io_time"] == pytest.approx(document["io_time"]), log.name


def test_real_logs_have_their_bytes(shared):
    daos_job = summary(shared / "logs/ior-daos.darshan")
    files = summary(shared / "logs/imbalanced.darshan")["busiest_files"]

    assert daos_job["layers"]["dfs"]["bytes_read"] == 16 * MIB
    assert 16 * MIB < daos_job["total"]["bytes_written"] < 17 * MIB
    assert {file["path"]: file["bytes_written"] for file in files}[
        "/lus/theta-fs0/312046190"] == 25_098_793_816
