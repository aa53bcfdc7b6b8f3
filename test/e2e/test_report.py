"""`iotree report`: the file that it writes, and the page in Chromium."""
import base64
import json
import os
import random
import re
import shutil
import signal
import stat
import sys
import time
import zlib
from pathlib import Path

import pytest

from counting import LINKED
from made_logs import MadeLog, posix, trace
from pages import add_heatmaps, column, heatmap, log_of
from product import Parsed, run

HOSTILE = {
    b"</script><script>document.title='taken'</script>": None,
    b"<!--<script>": None,
    b"<img src=x onerror=alert(1)>": None,
    b"\"'&amp;${1}\\": None,
    b"__proto__": None,
    b"caf\xc3\xa9 \xff\xfe": "café \\xff\\xfe",
    b"line\nbreak \xe2\x80\xaegpj.exe": "line\\x0abreak \\xe2\\x80\\xaegpj.exe",
}

# Each name is a directory that is listed, lacks a name, and holds a file.
HOSTILE_JOB = """
import os, sys
for name in sys.argv[1:]:
    os.makedirs(name)
    os.listdir(name)
    os.path.exists(name + "/absent")
    with open(name + "/f", "w") as file:
        file.write("x")
"""

EVERYTHING = """
#include <iotree/iotree.h>

int main(void)
{
    static const iotree_counter_t counters[] = {{"hits", IOTREE_COUNT, IOTREE_SUM, "<b>found"}};
    iotree_class_t *cls;
    iotree_node_t *node;

    CHECK(iotree_class_register(&cls, "cache", "a cache", counters, 1) == IOTREE_OK);
    CHECK(iotree_node_create(&node, cls, IOTREE_ROOT, "-a") == IOTREE_OK);
    iotree_add(node, 0, (1ULL << 53) + 1);

    iotree_epoch_begin("<i>load");
    write_file("first", 100);
    iotree_epoch_begin("train");
    iotree_phase_begin("<u>save");
    write_file("second", 2048);
    iotree_phase_end();
    iotree_epoch_end();

    for (int i = 0; i < 7; i++)
        CHECK(open("absent", O_RDONLY) < 0);

    pid_t child = fork();

    if (child == 0) {
        write_file("third", 30);
        _exit(3);
    }
    waitpid(child, NULL, 0);
    raise(SIGKILL);
}
"""


def data_of(iotree, log):
    page = iotree("report", log, "-o", "-").stdout
    assert len(page.encode()) < 5_000_000
    return json.loads(zlib.decompress(base64.b64decode(re.search('id="data".*?>(.*?)<', page)[1])))


def test_default_name_is_the_logs_and_only_the_owner_reads_it(iotree, work):
    (work / "logs").mkdir()
    done = iotree("report", log_of({"/a": (1, 1.0)}).save("logs/job.darshan"), umask=0)

    assert done.stdout == "job.html\n"
    assert sorted(os.listdir()) == ["job.html", "logs"]
    assert stat.S_IMODE(os.stat("job.html").st_mode) == 0o600
    assert "Chart.js Contributors" in Path("job.html").read_text()


def test_output_goes_through_a_link(iotree, small):
    Path("old.html").write_text("old")
    Path("link.html").symlink_to("old.html")
    iotree("report", small, "--output", "link.html")

    assert Path("link.html").is_symlink()
    assert Path("old.html").read_text() == iotree("report", small, "-o", "/dev/fd/1").stdout


@pytest.mark.parametrize("arguments, status, words", [
    ([], 2, "needs a log"),
    (["made.darshan", "made.darshan"], 2, "takes one log"),
    (["made.darshan", "-o"], 2, "needs a value"),
    (["absent.darshan"], 1, "absent.darshan: "),
    (["cut.darshan"], 1, "cut.darshan: "),
    (["made.darshan", "-o", "absent/page.html"], 1, "can't write absent/page.html: No such"),
    (["made.darshan", "-o", "."], 1, "Is a directory"),
    (["made.darshan", "-o", "./made.darshan"], 1, "replace its own log"),
])
def test_failure_names_its_cause_and_leaves_nothing(iotree, small, arguments, status, words):
    whole = small.read_bytes()
    Path("cut.darshan").write_bytes(whole[:-20])

    assert words in iotree("report", *arguments, status=status).stderr
    assert sorted(os.listdir()) == ["cut.darshan", "made.darshan"]
    assert small.read_bytes() == whole


def test_late_logs_are_included(iotree, small):
    Path("made.late").mkdir()
    log_of({"/data/late": (5, 1.0)}).save("made.late/one.darshan")

    assert sum(data_of(iotree, small)["tree"]["bytes_written"]) == 3216


def test_heatmaps_of_unlike_bins_share_one_grid(iotree):
    log = add_heatmaps(MadeLog(), heatmap(0, 2.5, [1, 2, 4, 8], [0, 0, 0, 9]),
                       heatmap(3, 5.0, [0, 7], [6, 0]), heatmap(1, float("nan"), [5], [5]))
    (grid,) = data_of(iotree, log)["heatmaps"]

    assert (grid["layer"], grid["bin_seconds"], grid["rows"]) == ("POSIX", 5, 4)
    assert grid["written"] == [3, 12, 0, 0, 0, 0, 0, 7]
    assert grid["read"] == [0, 9, 0, 0, 0, 0, 6, 0]


def test_traces_stand_in_for_heatmaps(iotree):
    log = MadeLog().add("DXT_POSIX", 1, trace([(0, 400, 1.0, 1.2)], [])).save()
    (grid,) = data_of(iotree, log)["heatmaps"]

    assert {at: value for at, value in enumerate(grid["written"]) if value} == {
        220: 100, 221: 100, 222: 100, 223: 100}


def test_a_finding_shows_its_call_site(show, profile):
    Path("<b>.py").write_text("import os\nfd = os.open('out', 0o101)\n"
                              "for _ in range(200000): os.write(fd, b'x')")
    page = show(profile(sys.executable, "<b>.py").log)
    assert page.texts(".finding .site code")[0].endswith("/<b>.py:3)")


def test_verdict_and_findings_come_first(iotree, show, small):
    findings = json.loads(iotree("summary", "--json", small).stdout)["findings"]
    page = show(small)

    assert page.each("section", "it.id")[0] == "verdict"
    assert page.texts(".finding h3 .note") == [finding["rule"] for finding in findings] != []
    assert page.texts(".verdict")[0] in Path("report.html").read_text()


def test_files_sort_search_and_drill_by_keyboard(show, small):
    page = show(small)
    assert column(page.rows("files"), "Time") == ["4.00 s", "2.00 s", "1.00 s", "500 ms"]

    for order in 1, -1:
        page.press("#files th button", "Written")
        sizes = column(page.rows("files"), "Written")
        assert sizes[::order] == ["2.93 KiB", "200 B", "10 B", "1 B"]

    page.element("#files input").send_keys("IN/ data")
    assert column(page.rows("files"), "Path") == ["/data/in/a", "/data/in/deep/er/b"]

    for name, inside in [("data/", {"out/": "1", "in/": "2"}), ("in/", {"deep/er/": "1", "a": "1"}),
                         ("deep/er/", {"b": "1"}), ("/", {"data/": "3", "home/": "1"})]:
        page.press("#directories button", name)
        assert {row["Name"]: row["Files"] for row in page.rows("this directory")} == inside


def test_heatmap_tells_its_cells_by_keyboard(show):
    page = show(add_heatmaps(MadeLog(), heatmap(1, 5.0, [0, 2048], [0, 3])))
    page.element(".plot canvas").send_keys(page.keys.RIGHT, page.keys.RIGHT, page.keys.DOWN)

    assert page.texts(".tip")[0].startswith("rank 1, 5.00 s to 10.0 s\nread 3 B, wrote 2.00 KiB")


def test_charts_have_tooltips_with_units(show, small):
    page = show(small)
    page.element("#mounts canvas").click()
    page.settle()

    lines = page.each("#mounts canvas", "Chart.getChart(it).tooltip.body.flatMap(it => it.lines)")
    assert lines in ([["read: 0 B", "write: 3.13 KiB"]], [["read: 0 B", "write: 1 B"]])


def test_page_follows_the_theme_and_fits_a_narrow_window(show, small):
    page = show(small)
    page.emulate(width=380, theme="dark")
    dark = page.each("body", "getComputedStyle(it).backgroundColor")
    assert page.each("html", "it.scrollWidth - it.clientWidth") == [0]

    page.press("#theme", "Light")
    assert page.each("body", "getComputedStyle(it).backgroundColor") != dark


def test_policy_refuses_fetches_and_markup(show, small):
    page = show(small)

    assert page.driver.execute_async_script(
        "fetch('data:,x').then(() => 'fetched', () => 'refused').then(arguments[0])") == "refused"
    assert page.script("try { document.body.innerHTML = '<b>' } catch { return true }")
    assert any("default-src 'none'" in line for line in page.console())


def test_hostile_names_and_commands_stay_text(profile, show, work):
    Path("job.py").write_text(HOSTILE_JOB)
    job = profile(sys.executable, "job.py", *map(os.fsdecode, HOSTILE))
    page = show(shutil.copy(job.log, "<script>&.darshan"))

    for name, escaped in HOSTILE.items():
        text = escaped or name.decode()
        assert f"{work}/{text}/f" in column(page.rows("files"), "Path")
        assert f"{work}/{text}" in column(page.rows("failures"), "Directory")
        assert f"{work}/{text}" in column(page.rows("metadata calls by directory"), "Directory")
        assert text in page.texts(".command")[0]
        assert text in page.rows("processes")[0]["Command"]

    assert "<script>&.darshan" in page.texts("footer")[0]
    assert page.driver.title.startswith("I/O of python")
    assert (len(page.texts("script")), page.texts("img")) == (3, [])


def test_processes_phases_epochs_failures_and_own_counters(iotree, compile_c, show, work):
    program = compile_c(EVERYTHING, *LINKED)
    for folder in "earlier", "logs":
        Path(folder).mkdir()
        iotree("run", "--log-dir", folder, "--", program, status=-signal.SIGKILL)
    logs = sorted(Path("logs").iterdir())
    shutil.copytree("earlier", "logs", dirs_exist_ok=True)

    for log in logs[::-1]:
        page = show(log)
        assert [(row["Name"], row["Written"]) for row in page.rows("epochs")] == [
            ("<i>load", "100 B"), ("train", "2.00 KiB")]

    assert [(row["Phase"], row["Count"], row["Written"], row["Busiest file"])
            for row in page.rows("phases")] == [("<u>save", "1", "2.00 KiB", f"{work}/second")]
    assert {row["Ended"]: row["Written"] for row in page.rows("processes")} == {
        "SIGKILL": "2.10 KiB", "exit 3": "30 B"}
    assert [(row["Directory"], row["Call and error"], row["Calls"])
            for row in page.rows("failures")] == [(str(work), "open ENOENT", "7")]
    assert page.rows("own counters") == [{"Node": "cache-a", "Counter": "hits",
                                          "Value": "9,007,199,254,740,993", "Meaning": "<b>found"}]

    page.press("#latencies button", "open")
    assert page.texts("#latencies h4")[0].startswith("open on ")


def test_an_epoch_that_begins_on_the_next_day_is_beside_its_job_and_in_its_report(
        iotree, compile_c):
    program = compile_c(EVERYTHING, *LINKED)
    ahead = time.strftime("%H:%M:%S", time.gmtime(-int(time.time()) - 2))
    iotree("run", "--log-dir", ".", "--", "sh", "-c", f"sleep 2; {program}; true",
           env={"TZ": f"LATE-{ahead}", "IOTREE_LOG_BY_DATE": "yes"})

    logs = list(Path().glob("*/*/*/*.darshan"))
    assert len(logs) == 3 and len({log.parent for log in logs}) == 1
    assert [len(data_of(iotree, log)["epochs"]["rows"]) for log in logs] == [2, 2, 2]


def test_all_of_100000_files_fit(show):
    random.seed(1)
    page = show(log_of({f"/data/{at // 500}/sample-{at:06}": (at, random.random() / 100)
                        for at in range(100_000)}).save())
    assert os.path.getsize("report.html") < 5_000_000

    page.press("#files th button", "Path")
    page.each("#files .table", "it.scrollTop = it.scrollHeight")
    page.settle()
    assert len(page.rows("files")) < 100
    assert page.rows("files")[-1]["Path"] == "/data/99/sample-049999"
    assert page.texts("#files [role=status]") == ["100,000 of 100,000"]


def test_files_that_cant_fit_are_merged_and_the_page_says_so(iotree, show):
    random.seed(2)
    names = [f"/data/{at % 3}/{random.randbytes(120).hex()}" for at in range(30_000)]
    log = log_of({name: (7, at / 1e6) for at, name in enumerate(names)}).save()
    tree = data_of(iotree, log)["tree"]
    kept = {name for name in tree["names"] if name and len(name) == 240}

    assert (sum(tree["files"]), sum(tree["bytes_written"])) == (30_000, 210_000)
    assert kept == {name[-240:] for name in names[tree["merged_files"]:]} != set()
    assert f"the {tree['merged_files']:,} files that took least" in show(log).texts("#missing")[0]


def test_10000_ranks_share_rows_and_the_page_says_so(show):
    log = MadeLog().add("POSIX", 4, *(posix(7, rank, seconds=rank / 1e4) for rank in range(10_000)))
    log.add("HEATMAP", 1, *(heatmap(rank, 0.5, [1024] * 20, [0] * 20) for rank in range(10_000)))
    page = show(log.save())

    assert os.path.getsize("report.html") < 5_000_000
    assert "195 MiB written" in page.texts("#timeline h3")[0]
    assert "adds 20 ranks together" in page.texts("#missing")[0]
    assert page.rows("processes")[0]["Rank"] == "9999"


def test_every_shared_log_gives_a_page_with_its_totals(iotree, show, shared):
    logs = sorted((shared / "logs").glob("*.darshan"))
    compared = 0

    for log in logs:
        assert show(log).texts(".verdict") != [""]
        totals = Parsed(iotree("parse", "--total", log).stdout.replace("\ntotal_", "\n#")).header

        data = data_of(iotree, log)
        for layer in data["layers"]:
            for name, value in data["summary"]["layers"][layer["key"]]["counters"].items():
                if name in totals and layer["counters"][name]["unit"] < 2:
                    assert value == max(int(totals[name]), 0), (log, name)
                    compared += 1
    assert compared > 1000


def test_layers_have_the_figures_of_pydarshans_summary(iotree, pydarshan, shared):
    log = shared / "logs/imbalanced.darshan"
    run(sys.executable, "-m", "darshan", "summary", log, "--output", "theirs.html", env=pydarshan)
    theirs = " ".join(re.sub("<[^>]*>", " ", Path("theirs.html").read_text()).split())
    data = data_of(iotree, log)

    assert len(data["layers"]) == 3
    for layer in data["layers"]:
        totals = data["summary"]["layers"][layer["key"]]
        assert f"files accessed {totals['files']} " in theirs
        assert f"{totals['bandwidth'] / 2 ** 20:.2f} MiB/s" in theirs
        assert " ".join(f"{row['size']} {row['calls']}" for row in totals["common_sizes"]) in theirs
        assert f"write-only files {layer['categories'][2]['files']} " in theirs
