"""`iotree.read`: the summary, the tables and the report, in this interpreter."""
import gc
import html
import json
import lzma
import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from browser import WAIT_FOR_STATE, Browser
from made_logs import MadeLog, counting, posix, trace
from product import PACKAGES, REPOSITORY, run
from test_parse import MISREAD, real_logs

pandas = pytest.importorskip("pandas")

sys.path.insert(0, str(PACKAGES))
package = __import__("iotree")
read, LogError = package.read, package.LogError

TABLES = ["files", "processes", "phases", "sites", "datasets", "traces"]

JOB = r"""
#include <iotree/iotree.h>

#pragma weak iotree_phase_begin
#pragma weak iotree_phase_end

int main(void)
{
    int fd = create("odd \xff<script>alert(1)<.txt");
    FILE *stream = fopen("text", "w");

    iotree_phase_begin("save");
    for (int i = 0; i < 20000; i++)
        put(fd, 3);
    iotree_phase_end();
    CHECK(fputs("hello", stream) >= 0 && fclose(stream) == 0);
}
"""
ODD = r"odd \xff<script>alert(1)<.txt"


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(JOB, "-g", f"-I{REPOSITORY}/include")


@pytest.fixture
def job(profile, program):
    return profile(program, env={"IOTREE_TRACE": "yes"}).log


def two_layers(path="made.darshan"):
    return MadeLog().add("POSIX", 4, posix(7, 2, read=(1 << 62) + 1, seconds=1.5)).add(
        "STDIO", 2, (7, -1, *counting(14, 15))).save(path)


def test_the_summary_and_the_lists_are_those_of_the_commands(iotree, job):
    log = read(job)

    assert log.summary == json.loads(iotree("summary", "--json", job).stdout)
    for by, table in ("process", log.processes), ("site", log.sites):
        lines = iotree("show", job, "--by", by, "--format", "json").stdout.splitlines()
        assert lines and table.to_dict("records") == [json.loads(line) for line in lines]
    assert log.phases[["name", "count", "bytes_written"]].values.tolist() == [["save", 1, 60000]]


def test_files_have_each_layers_counters_and_lack_the_others(job, work):
    files = read(job).files.set_index("path")
    odd, text = files.loc[f"{work}/{ODD}"], files.loc[f"{work}/text"]

    assert (odd.layer, odd["rank"], odd.POSIX_WRITES, odd.POSIX_READS) == ("POSIX", 0, 20000, 0)
    assert (text.layer, text.STDIO_BYTES_WRITTEN) == ("STDIO", 5)
    assert odd.STDIO_BYTES_WRITTEN is pandas.NA and pandas.isna(text.POSIX_F_WRITE_TIME)
    assert odd.POSIX_MAPPED_BYTES_TOUCHED == 0 and str(work).startswith(odd["mount"])
    assert 0 < odd.POSIX_F_WRITE_TIME <= odd.POSIX_F_WRITE_END_TIMESTAMP
    assert odd.POSIX_F_WRITE_END_TIMESTAMP <= read(job).summary["run_time"]


def test_counters_are_exact_and_what_darshan_did_not_measure_is_missing():
    record = list(posix(7, 2, read=(1 << 62) + 1, seconds=1.5))
    record[2 + 7], record[2 + 12] = -1, (1 << 64) - 2
    (row,) = read(MadeLog().add("POSIX", 4, record).save()).files.to_dict("records")

    assert (row["path"], row["rank"], row["mount"], row["filesystem"]) == ("/data/a", 2, "/data",
                                                                           "lustre")
    assert (row["POSIX_BYTES_READ"], row["POSIX_RENAMED_FROM"]) == ((1 << 62) + 1, (1 << 64) - 2)
    assert (row["POSIX_F_WRITE_TIME"], row["POSIX_SEEKS"]) == (1.5, 0)
    assert pandas.isna(row["POSIX_MMAPS"]) and pandas.isna(row["POSIX_MAPPED_BYTES_TOUCHED"])


def test_datasets_are_no_files_but_have_rows_of_their_own():
    made = MadeLog().add("H5F", 3, (7, 0, *counting(3, 5)))
    made.add("H5D", 2, (8, 0, 7, *counting(94, 17))).names.append((8, b"/data/a:/grid"))
    log = read(made.save())

    assert list(log.files.layer) == ["H5F"]
    assert log.datasets[["name", "path"]].values.tolist() == [["/grid", "/data/a"]]
    assert log.rows("H5D")[["path", "H5D_OPENS"]].values.tolist() == [["/data/a:/grid", 100]]
    with pytest.raises(ValueError, match="one of POSIX, MPI-IO"):
        log.rows("posix")


def test_traces_are_in_the_order_of_time(job):
    made = MadeLog().add("DXT_POSIX", 1, trace([(0, 10, 2.0, 2.5)], [(5, 7, 1.0, 1.25)])).save()
    own = read(job).traces

    assert read(made).traces.values.tolist() == [
        ["/data/a", "POSIX", 1, "node-17", "read", 5, 7, 1.0, 1.25],
        ["/data/a", "POSIX", 1, "node-17", "write", 0, 10, 2.0, 2.5]]
    assert list(own.offset) == list(range(0, 60000, 3)) and set(own["bytes"]) == {3}


def test_empty_tables_have_their_columns(job):
    empty, full = read(MadeLog().save()), read(job)

    for name in TABLES:
        assert getattr(empty, name).empty
    for name in "files", "processes", "sites", "traces":
        assert getattr(empty, name).dtypes.equals(getattr(full, name).dtypes)
    assert empty.files.POSIX_BYTES_READ.sum() == 0 == empty.phases.bytes_read.sum()


def test_changing_a_table_changes_no_other():
    log = read(two_layers())
    log.files.loc[0, ["rank", "POSIX_OPENS", "POSIX_F_WRITE_TIME"]] = 9

    assert log.files.loc[0, "POSIX_OPENS"] == 9 and log.files.loc[0, "POSIX_READS"] == 0
    assert log.rows("POSIX").loc[0, "POSIX_OPENS"] == 1


def test_a_large_log_is_decoded_when_its_rows_are_wanted():
    made = MadeLog(method="none").add("POSIX", 4, *(posix(7, at, read=at) for at in range(2000)))

    assert made.save().stat().st_size > 1 << 20
    assert list(read(made.save()).files.POSIX_BYTES_READ) == list(range(2000))


@pytest.mark.parametrize("form", [str, Path, os.fsencode])
def test_a_path_may_be_of_any_type_and_bytes(form):
    name = os.fsdecode(b"-\xff \n.darshan")
    two_layers(name)
    log = read(form(name))

    assert log.path == log.summary["log"] == name and len(log.files) == 2
    assert "<iframe" in log._repr_html_()


def with_late_log(contents=None):
    Path("made.late").mkdir()
    late = MadeLog().add("POSIX", 4, posix(7, 2, read=5)).save("made.late/0.darshan")
    if contents:
        late.write_bytes(contents)
    return two_layers()


def test_a_log_outlasts_its_files_and_the_current_folder(work):
    path = with_late_log()
    moved, replaced = read(path), pickle.loads(pickle.dumps(read(path)))
    os.chdir("/")
    expected = moved.summary

    shutil.rmtree(work / "made.late")
    MadeLog().save(work / path)
    assert replaced.summary == expected and "</html>" in replaced.report()
    assert expected["layers"]["posix"]["bytes_read"] == (1 << 62) + 6
    assert replaced.files.POSIX_BYTES_READ.sum() == (1 << 62) + 6


def test_a_damaged_late_log_is_a_warning_and_nothing_is_printed(capfd):
    with pytest.warns(UserWarning, match="0.darshan: is not a Darshan log; late I/O is left out"):
        log = read(with_late_log(b"x" * 2000))

    assert log.summary["ranks"] == 4 and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("damage, cause", [
    (lambda whole: b"", "is empty"),
    (lambda whole: b"no log " * 500, "is not a Darshan log"),
    (lambda whole: whole[:100], "truncated copy"),
    (lambda whole: whole[:len(whole) // 2], "truncated copy"),
    (lambda whole: whole[:-1], "truncated copy"),
    (lambda whole: whole[:-60] + bytes(20) + whole[-40:], "trailer")])
def test_a_bad_file_raises_an_error_with_its_name_and_the_cause(job, damage, cause):
    Path("bad").write_bytes(damage(job.read_bytes()))

    with pytest.raises(LogError, match=f"^bad: .*{cause}"):
        read("bad")


def test_what_is_no_file_raises_an_error_too():
    os.mkfifo("pipe")

    for path, error, cause in [("none", FileNotFoundError, "No such file.*none"),
                               (".", LogError, "is a directory"),
                               ("pipe", LogError, "is not a regular file"),
                               ("a\0b", ValueError, "null"), (3, TypeError, "int")]:
        with pytest.raises(error, match=cause):
            read(path)


def test_reading_keeps_no_descriptor_or_memory(job):
    def use(times):
        for _ in range(times):
            log = read(job)
            assert log.summary and len(log.traces) and len(log.processes)
            with pytest.raises(LogError):
                read(__file__)
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        return len(os.listdir("/proc/self/fd")), pages

    descriptors, pages = use(10)
    later_descriptors, later_pages = use(60)
    assert later_descriptors == descriptors
    assert (later_pages - pages) * os.sysconf("SC_PAGE_SIZE") < 8 << 20


def test_threads_read_at_once(job):
    paths = [job, two_layers()] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda path: read(path).summary, paths)) == [
            read(path).summary for path in paths]


def test_the_summary_needs_no_pandas_and_a_table_says_that_it_does():
    script = ("import iotree; log = iotree.read('made.darshan'); "
              "print(log.summary['ranks']); log.files")
    two_layers()
    done = run(sys.executable, "-BS", "-c", script, env={"PYTHONPATH": PACKAGES}, status=1)

    assert done.stdout == "4\n" and "ImportError: a log's tables need pandas" in done.stderr


def test_a_notebook_shows_the_report_in_a_frame_that_cannot_reach_it(job):
    formatters = pytest.importorskip("IPython.core.formatters")
    shown, _ = formatters.DisplayFormatter().format(read(job))
    Path("notebook.html").write_text("<!DOCTYPE html><meta charset=utf-8>" + shown["text/html"])
    assert shown["text/plain"] == f"<iotree.Log '{job}'>"

    browser = Browser()
    try:
        browser.driver.get(Path("notebook.html").resolve().as_uri())
        assert browser.each("body *", "it.tagName") == ["IFRAME"]

        browser.driver.switch_to.frame(0)
        assert browser.driver.execute_async_script(WAIT_FOR_STATE) == "ready"
        assert ODD in browser.texts("main")[0] and browser.script("return origin") == "null"

        browser.press("#links a", "Job")
        browser.settle()
        assert browser.script("return location.href") == "about:srcdoc#job"
    finally:
        browser.driver.quit()


def test_without_the_command_a_notebook_shows_the_verdict_and_what_is_missing(job, monkeypatch):
    log = read(job)
    monkeypatch.setattr(package._places, "command", lambda: None)
    log.summary["verdict"] += " <script>"
    shown = log._repr_html_()

    assert log.summary["verdict"] in html.unescape(shown) and "<script>" not in shown
    assert "needs the `iotree` command, which is not on PATH" in shown


def expected_values(path):
    """{(layer, rank, name, counter): value} for what darshan-parser printed once."""
    values = {}
    with lzma.open(path.with_suffix(".rows.xz"), "rt") as rows:
        for layer, rank, _, counter, value, name, *_ in (row.split("\t") for row in rows):
            key = layer, int(rank), name, counter
            if layer in ("POSIX", "MPI-IO", "STDIO") and not MISREAD.match(counter):
                values[key] = None if key in values else value
    return {key: value for key, value in values.items() if value}


def test_real_logs_have_the_values_that_darshan_prints(shared):
    compared = 0

    for path in real_logs(shared):
        log = read(path)
        assert all(isinstance(getattr(log, name), pandas.DataFrame) for name in TABLES)
        rows = {(row["layer"], row["rank"], row["path"]): row
                for row in log.files.to_dict("records")}

        for (*key, counter), printed in expected_values(path).items():
            ours, theirs = rows[tuple(key)][counter], json.loads(printed)
            if isinstance(theirs, float):
                assert theirs < 0 or abs(ours - theirs) <= 1e-6 * max(1, theirs), (path, counter)
            elif pandas.isna(ours):
                assert theirs == -1, (path, counter)
            else:
                assert ours == theirs or theirs < -1, (path, counter)
            compared += 1
    assert compared > 100000


def test_the_benchmarks_of_phases_and_tables_check_their_counts(iotree):
    text = run(sys.executable, "-B", REPOSITORY / "test/bench/run", "--iotree", iotree, "--quick",
               "phases", "tables", env={"IOTREE_PEER_PYDARSHAN": ""}).stdout

    assert "| that of 1,000 records" in text and "| a begin and end in C |" in text
