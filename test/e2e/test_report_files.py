"""What a report says of files and of who used them, and what it says is missing."""
import os
import random
import signal
import sys
from pathlib import Path

import pytest

from made_logs import MadeLog, posix, trace
from pages import column, log_of
from ranks import Mpi
from summaries import summary
from test_hdf5 import need_h5py

# A child writes the file from its start, and the parent reads it from its end.
HANDED_ON = """
import os
fd = os.open("<i>data", os.O_CREAT | os.O_RDWR)
if os.fork() == 0:
    for at in range(8):
        os.pwrite(fd, bytes(4096), 4096 * at)
    os._exit(0)
os.wait()
for at in 30000, 20000, 10000:
    os.pread(fd, 50, at)
"""

LISTING = """
import os
os.makedirs("top/sub")
open("top/sub/file", "w").close()
for _ in range(50):
    os.listdir("top/sub")
    for name in "ab":
        os.path.exists(f"top/sub/{name}")
"""

HDF5 = """
import h5py, numpy
with h5py.File("data.h5", "w") as file:
    for name in "group/wind", "rain":
        file.create_dataset(name, (64, 32), "f8", chunks=(8, 32))[...] = numpy.ones((64, 32))
"""


def python(profile, source, **options):
    Path("job.py").write_text(source)
    return profile(sys.executable, "job.py", **options).log


def cells(rows, *headings):
    return [tuple(row[heading] for heading in headings) for row in rows]


def chart(page, title):
    """The words for the numbers of the chart under this heading."""
    return dict(page.each("#file .chart", "[it.previousSibling.textContent, "
                                          "it.firstChild.getAttribute('aria-label')]"))[title]


def first_calls(page, title, count):
    plot = f'.plot:has([aria-label^="{title}"])'
    tips = []
    for _ in range(count):
        page.element(f"{plot} canvas").send_keys(page.keys.RIGHT)
        tips.append(", ".join(page.texts(f"{plot} .tip")[0].split("\n")[:2]))
    return tips


def test_a_files_row_opens_its_layers_sizes_pattern_users_and_trace(show_anywhere, profile, work):
    page = show_anywhere(python(profile, HANDED_ON, flags=["--quiet", "--trace"]))
    page.press("#files a", f"{work}/<i>data")

    assert page.texts("#file h2") == [f"{work}/<i>data"] and page.is_in_view("#file h2")
    assert cells(page.rows("file layers"), "Layer", "Reads", "Read", "Writes", "Written") == [
        ("POSIX", "3", "150 B", "8", "32.0 KiB")]
    assert chart(page, "POSIX access sizes") == "≤ 100 B, read: 3 calls; ≤ 10 KiB, write: 8 calls"
    assert chart(page, "POSIX access pattern").endswith(" 7 calls; consecutive, write: 7 calls")
    assert page.texts(".users") == ["POSIX: written by 1 process, and read by 1 process."]
    assert sorted(cells(page.rows("file users"), "Rank", "Written", "Read")) == [
        ("0", "0 B", "150 B"), ("1", "32.0 KiB", "0 B")]

    assert first_calls(page, "POSIX writes", 2) == [
        "rank 1 wrote 4.00 KiB, at offset 0", "rank 1 wrote 4.00 KiB, at offset 4,096"]
    assert first_calls(page, "POSIX reads", 2) == [
        "rank 0 read 50 B, at offset 30,000", "rank 0 read 50 B, at offset 20,000"]
    assert page.reload().texts("#file h2") == [f"{work}/<i>data"]


def test_mpi_io_dxt_has_offsets_against_time_by_rank(show_anywhere, shared):
    page = show_anywhere(shared / "logs/mpi-io-dxt.darshan")
    page.element("#files tbody tr[aria-rowindex='2'] a").click()
    assert page.each("#file .plot", "it.previousSibling.textContent") == [
        "MPI-IO writes", "MPI-IO reads", "POSIX writes", "POSIX reads"]

    page.element("#file label input").send_keys("3")
    assert first_calls(page.reload(), "MPI-IO writes", 5)[2:] == [
        f"rank 3 wrote 16.0 MiB, at offset {(32 * turn + 3) << 24:,}" for turn in (2, 3, 3)]
    assert "trace" not in page.texts("#missing")[0]


def test_the_pointer_names_a_traced_call(show):
    log = MadeLog().add("POSIX", 4, posix(7, 1, written=2000))
    log.add("DXT_POSIX", 1, trace([(0, 1000, 1.0, 2.0), (1000, 1000, 4.0, 5.0)], []))
    page = show(log.save(), "#file?file=/data/a")

    assert page.hover("#file .plot", 0.9, 60).startswith("rank 1 wrote 1000 B\nat offset 1,000\n")
    assert page.hover("#file .plot", 0.1, 200).endswith("at offset 0\nat 1.00 s, in 1.00 s")


def test_a_trace_that_isnt_wholly_shown_is_named(show):
    calls = [(at, 1, at / 1e4, at / 1e4) for at in range(40_000)] + [(-1, 1, 5.0, 5.0)]
    log = MadeLog().add("POSIX", 4, posix(7, 1, written=9)).add("DXT_POSIX", 1, trace(calls, []))
    page = show(log.save(), "#file?file=/data/a")

    assert "a random 30,000 of the 40,000 traced POSIX calls" in page.texts("#file")[0]
    assert "draw 30,000 of the trace's 40,001 calls" in page.texts("#missing")[0]
    assert "draw 0 of the trace's 1 call" in show(
        MadeLog().add("DXT_POSIX", 1, trace(calls[:1], [])).save()).texts("#missing")[0]


def test_files_lose_their_pages_before_their_rows(show):
    random.seed(3)
    page = show(log_of({f"/data/{at}": (at + 1, (at + random.random()) / 1e10)
                        for at in range(130_000)}).save(), "#file?file=/data/129999")

    assert os.path.getsize("report.html") < 5_000_000 and len(page.rows("file layers")) == 1
    assert page.texts("#files [role=status]") == ["130,000 of 130,000"]
    assert "files that took little time have only their totals" in page.texts("#missing")[0]
    assert "have only totals" in show("report.html", "#file?file=/data/5").texts("#file")[0]


def test_datasets_are_found_by_name(show_anywhere, profile, work):
    pytest.importorskip("h5py")
    page = show_anywhere(python(profile, HDF5))

    for section in "files", "datasets":
        page.element(f"#{section} input").send_keys("Wind")
    assert column(page.rows("files"), "Path") == [f"{work}/data.h5"]
    assert cells(page.rows("datasets"), "Name", "Written", "Chunks") == [
        ("/group/wind", "16.0 KiB", "8 × 32")]

    page.element("#datasets a").click()
    assert sorted(column(page.rows("file datasets"), "Name")) == ["/group/wind", "/rain"]
    assert column(page.rows("file layers"), "Layer") == ["HDF5", "POSIX"]


def test_a_shared_dataset_keeps_a_colon_in_its_name(show):
    need_h5py("mpi")
    log = Mpi("openmpi").log_of(2, sys.executable, "-c", """if True:
        from mpi4py import MPI
        import h5py
        with h5py.File("data.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as file:
            file.create_dataset("at 12:00", (2,), "f8")[MPI.COMM_WORLD.rank] = 1""")

    assert "HDF5 /at 12:00" in column(show(log.path).rows("shared files"), "Layer")


def layer_bars(page):
    """From the top, with their seconds."""
    return page.each("#layers > :nth-child(2) canvas", """(({labels, datasets}) => labels.map(
        (label, at) => [label, datasets.reduce((all, set) => all + set.data[at], 0)]))(
            Chart.getChart(it).data)""")[0]


def test_a_library_has_one_bar_above_the_layer_beneath(show, profile):
    pytest.importorskip("h5py")
    assert [name for name, _ in layer_bars(show(python(profile, HDF5)))][:2] == ["HDF5", "POSIX"]


@pytest.mark.parametrize("name, library, dataset", [
    ("ior-hdf5", "HDF5", "/Dataset-0000.0000"), ("ior-pnetcdf", "PnetCDF", "data_var")])
def test_iors_libraries_have_one_bar_and_their_datasets(show, shared, name, library, dataset):
    page = show(shared / f"logs/{name}.darshan")
    names, times = zip(*layer_bars(page)[:3])

    assert names == (library, "MPI-IO", "POSIX") and times[0] >= times[1] >= times[2]
    page.element("#files input").send_keys(dataset)
    assert column(page.rows("files"), "Datasets") == [dataset]
    assert column(page.rows("datasets"), "Name") == [dataset]


def test_a_directorys_calls_have_listings_and_failures_and_all_views_agree(
        iotree, show, profile, work):
    log = python(profile, LISTING)
    page = show(log, f"#directories?directory={work}/top")
    (row,) = page.rows("this directory")
    listings = {row["Kind"]: row["Calls"] for row in page.rows("metadata calls by kind")}["listing"]

    assert cells([row], "Name", "Listings", "Failed") == [("sub/", "50", "100")]
    assert 150 < int(row["Calls"]) < 160

    page.element("#directories .controls > :first-child").click()
    assert f"({listings} listings, " in page.texts("#directories .controls")[0]
    assert "listing" not in column(page.rows("latencies"), "Kind")
    assert "calls within listings" in column(page.rows("latencies"), "Kind")
    assert f"the {listings} listings under Metadata made" in page.texts("#latencies")[0]
    assert "\ncalls within listings " in iotree("summary", "--full", log).stdout


def test_processes_have_every_rank_with_its_part_of_shared_files(show_anywhere):
    log = MadeLog()
    log.ranks, log.names = 102, [(7, b"/data/a"), (8, b"/data/own")]
    log.add("POSIX", 4, posix(8, 5, written=10, seconds=1.0),
            posix(7, -1, written=3 << 20, seconds=16.5, slowest=(5, 2 << 20, 6.0),
                  fastest=(7, 24 << 10, 0.5)))
    page = show_anywhere(log.save())

    assert cells(page.rows("shared files"), "File", "Slowest", "Fastest") == [
        ("/data/a", "rank 5: 2.00 MiB in 6.00 s", "rank 7: 24.0 KiB in 500 ms")]
    assert cells(page.rows("processes")[:3], "Rank", "Shared bytes", "Shared time", "I/O time") == [
        ("5", "2.00 MiB", "6.00 s", "7.00 s"), ("7", "24.0 KiB", "500 ms", "500 ms"),
        ("0", "≈ 10.0 KiB", "≈ 100 ms", "≈ 100 ms")]

    for words, ranks in ("10", ["10"]), ("rank 101", ["101"]), ("20-22", ["20", "21", "22"]):
        page.type("#processes input", words)
        assert column(page.rows("processes"), "Rank") == ranks


def test_imbalanced_has_rank_0_on_its_shared_file_and_e3sm_has_all_ranks(show, shared):
    page = show(shared / "logs/imbalanced.darshan")
    assert "rank 0: 98.6 GiB in 583 s" in column(page.rows("shared files"), "Slowest")
    assert cells(page.rows("processes")[:1], "Rank", "Shared bytes") == [("0", "98.7 GiB")]

    page = show(shared / "logs/e3sm-512-ranks.darshan")
    assert page.texts("#processes [role=status]") == ["512 of 512"]
    page.type("#processes input", "511")
    (row,) = page.rows("processes")
    assert row["Rank"] == "511" and 650 < page.seconds(row["I/O time"]) < 727


def test_a_kill_is_on_the_first_screen_and_among_what_is_missing(show_anywhere, profile):
    job = profile("sh", "-c", "echo x >out; kill -9 $$", status=-signal.SIGKILL)
    page = show_anywhere(job.log)

    assert page.is_in_view(".ending") and "SIGKILL" in page.texts(".ending")[0]
    assert "1 process died of a signal (sh, pid" in page.texts("#missing")[0]


def test_an_end_that_nobody_saw_is_among_what_is_missing(show, profile, compile_c):
    orphan = compile_c("""
        int main(void)
        {
            signal(SIGCHLD, SIG_IGN);
            if (fork() == 0) {
                write_file("out", 1);
                __builtin_trap();
            }

            /* With SIGCHLD ignored, this returns once the child is gone, and tells no status. */
            CHECK(wait(NULL) == -1 && errno == ECHILD);
        }""")
    job = profile(orphan)

    assert summary(job)["processes"]["unseen"] == 1
    assert "Its end was not seen" in show(job.log).texts("#missing")[0]


def test_a_whole_log_has_nothing_missing(show, profile):
    assert "Nothing is known to be missing" in show(profile("true").log).texts("#missing")[0]
