"""`iotree diff --html`: where the page goes, and the page in a browser."""
import os
import pty
import random
import stat
import sys
from pathlib import Path

import pytest

from pages import column, log_of
from product import PACKAGES

WRITER = """
import os, sys, iotree
size = int(sys.argv[1])
with iotree.phase("<b>save"), open("out", "wb", buffering=0) as file:
    for _ in range(600_000 // size):
        file.write(bytes(size))
"""


@pytest.fixture
def logs():
    return (log_of({"/run1/<b>slow": (10, 6.0), "/run1/gone": (1, 1.0)}).save("a.darshan"),
            log_of({"/run2/<b>slow": (2048, 2.0), "/run2/new": (1, 0.5)}).save("b.darshan"))


def test_two_runs_stand_side_by_side(iotree, show_anywhere, logs):
    iotree("diff", "--html", *logs, "-o", "diff.html")
    page = show_anywhere("diff.html")
    (left, top), (right, its_top) = page.each("#runs [data-side]", "[it.offsetLeft, it.offsetTop]")

    assert page.texts(".verdict") == [iotree("diff", *logs).stdout.split("\n")[0]]
    assert left < right and top == its_top
    assert page.texts("#runs h3") == ["A: a.darshan", "B: b.darshan"]
    assert [(row["File"], row["Change"], row["Time A"], row["Time B"], row["Bytes B"])
            for row in page.rows("files")] == [
        ("/run1/<b>slow → /run2/<b>slow", "-4.00 s", "6.00 s", "2.00 s", "2.00 KiB"),
        ("/run1/gone", "-1.00 s", "1.00 s", "–", "–"),
        ("/run2/new", "+500 ms", "–", "500 ms", "1 B")]

    page.press("#files th button", "Time B")
    assert column(page.reload().rows("files"), "Time B") == ["2.00 s", "500 ms", "–"]


def test_a_mended_run_has_a_shorter_bar_and_lacks_the_finding(iotree, show, profile):
    Path("job.py").write_text(WRITER)
    runs = [profile(sys.executable, "job.py", size, env={"PYTHONPATH": PACKAGES}).log
            for size in (1, 100_000)]
    Path("diff.html").write_text(iotree("diff", "--html", *runs).stdout)
    page = show("diff.html")
    slow, mended = page.each(".bar.thick", "it.offsetWidth")

    assert slow > mended and len(page.texts("#timelines .plot")) == 2
    assert "job.py:6" in page.texts("#findings [data-side=a]")[0]
    assert "job.py:6" not in page.texts("#findings [data-side=b]")[0]
    assert [(row["Phase"], row["Bytes A"], row["Bytes B"]) for row in page.rows("phases")] == [
        ("<b>save", "586 KiB", "586 KiB")]
    assert page.rows("causes")[0]["Calls A"] == "600,000"

    page.emulate(width=390)
    assert page.each("html", "it.scrollWidth - it.clientWidth") == [0]


def test_in_place_of_a_terminal_it_goes_to_a_private_file(iotree, logs):
    screen, terminal = pty.openpty()
    iotree("diff", "--html", *logs, stdout=terminal, umask=0)

    assert os.read(screen, 100) == b"diff.html\r\n"
    assert stat.S_IMODE(os.stat("diff.html").st_mode) == 0o600
    assert Path("diff.html").read_text() == iotree("diff", "--html", *logs).stdout


def test_a_threshold_fails_and_the_page_is_still_written(iotree, logs):
    done = iotree("diff", "--html", "-o", "diff.html", "--threshold", "1s", *logs[::-1], status=1)
    assert "over the threshold" in done.stderr and "A is faster" in Path("diff.html").read_text()


@pytest.mark.parametrize("arguments, status, words", [
    (["--html", "page.html"], 2, "a page's name follows -o"),
    (["--html", "--json"], 2, "choose --json or --html"),
    (["-o", "page.html"], 2, "that --html makes"),
    (["--html", "-o", "b.darshan"], 1, "replace its own log"),
    (["--html", "-o", "absent/page.html"], 1, "can't write absent/page.html"),
])
def test_failure_names_its_cause_and_leaves_nothing(iotree, logs, arguments, status, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}

    assert words in iotree("diff", *arguments, *logs, status=status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_many_files_are_cut_to_fit_and_the_page_says_so(iotree, show):
    random.seed(4)
    for name in "ab":
        log_of({f"/{random.randbytes(60).hex()}": (1, random.random() / 1e4)
                for _ in range(30_000)}).save(f"{name}.darshan")
    iotree("diff", "--html", "a.darshan", "b.darshan", "-o", "diff.html")

    assert os.path.getsize("diff.html") < 5_000_000
    assert "of 60,000 rows are here" in show("diff.html").texts("#files")[0]
