"""What a report says of time: the run's wall time, its timelines, and its flame graph. A wait for a
file's lock is a file call that blocks for as long as the test likes."""
import re
import sys
from pathlib import Path

import pytest

from counting import LINKED
from made_logs import MadeLog, posix
from pages import add_heatmaps, column, heatmap
from product import PACKAGES
from ranks import Mpi
from summaries import HELPERS, held, summary

# It sleeps, waits for the lock, and computes. With a word, a thread waits while it computes.
STAGES = HELPERS + r"""
#include <iotree/iotree.h>

static void rest(void)
{
    iotree_phase_begin("rest");
    usleep(400000);
    iotree_phase_end();
}

int main(int argc, char **argv)
{
    pthread_t helper;

    if (argc > 1)
        return pthread_create(&helper, NULL, await_lock, NULL) || compute(NULL);

    rest();
    iotree_phase_begin("<b>load");
    await_lock(NULL);
    iotree_phase_end();
    rest();
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
        continue;
}
"""

# Its calls never block, so to the observer all of it looks like computing. Most of `save` is in
# calls, so that they still matter on a busy machine. It reads no processor clock: a busy kernel
# would preempt it just there, whereas the analysis takes such waits as spread evenly.
CACHED = """
import os, time, iotree

def compute():
    end = time.monotonic() + 0.7
    while time.monotonic() < end:
        sum(range(10000))

def save():
    fd = os.open("out", os.O_CREAT | os.O_WRONLY)
    end = time.monotonic() + 0.7
    while time.monotonic() < end:
        for _ in range(100):
            os.pwrite(fd, b"x", 0)

def look():
    for _ in range(100000):
        os.access("absent/name", os.R_OK)

def main():
    with iotree.phase("compute"):
        compute()
    with iotree.phase("save"):
        save()
    look()

main()
"""


@pytest.fixture(scope="module")
def stages(compile_c):
    return compile_c(STAGES, *LINKED)


@pytest.fixture
def cached(profile):
    Path("job.py").write_text(CACHED)
    return profile(sys.executable, "job.py", env={"PYTHONPATH": PACKAGES}).log


def waits_at(page, document, phase, share=0.5):
    """What the timeline's tip says at that share of a phase's span, as {words: percent}."""
    (span,) = [each for each in document["phases"] if each["name"] == phase]
    time = span["start"] + share * (span["end"] - span["start"])
    tip = page.hover(".waits", time / document["run_time"], 20)
    return {words: float(part) for words, part in re.findall(r"(.+): ([\d.]+)%", tip)}


def assert_adds_up(document):
    run, timeline = document["run_time"], document["wait_timeline"]

    for kind, seconds in document["waits"].items():
        assert sum(timeline[kind]) == pytest.approx(seconds, abs=0.05 * run), kind
    assert sum(timeline["hidden"]) == pytest.approx(document["hidden_time"], abs=1e-6)
    assert max(map(sum, zip(*map(timeline.get, document["waits"])))) < 1.001 * run / 50


def test_wall_time_is_one_bar_and_a_timeline_with_the_phases(show_anywhere, stages):
    document = held(stages)
    page = show_anywhere("held.darshan")
    widths = page.each(".bar.thick > span", "it.offsetWidth / it.parentNode.offsetWidth")
    words = page.texts("#verdict .keyed")

    assert_adds_up(document)
    assert page.is_in_view(".bar.thick") and sum(widths) == pytest.approx(1, abs=0.02)
    assert widths[0] == pytest.approx(document["waits"]["file_calls"] / document["run_time"],
                                      abs=0.01)
    assert [re.match(r"\D+", text)[0] for text in words if "other" not in text][:3] == [
        "stalled on files ", "asleep ", "computing "]

    loading = waits_at(page, document, "<b>load")
    assert loading["stalled on files"] > 70 and loading["phase <b>load"] > 99
    assert "phase rest" not in loading, "it was open before and after"
    for share in 0.08, 0.92:
        resting = waits_at(page, document, "rest", share)
        assert "phase rest" in resting and "asleep" in resting


def test_hidden_io_is_set_apart(show, stages):
    document = held(stages, "beside")
    page = show("held.darshan")
    tip = page.hover(".waits", 0.5, 20)

    assert_adds_up(document)
    assert page.texts("#verdict .keyed")[-1].startswith("hidden I/O, which held nobody up")
    assert page.each(".bar.thin > span", "it.offsetWidth / it.parentNode.offsetWidth")[0] > 0.4
    assert "hidden I/O: " in tip and "computing: " in tip and "stalled" not in tip


def test_calls_that_never_block_are_placed_where_they_were_made(show, cached):
    document = summary(cached)
    page = show(cached)

    assert_adds_up(document)
    assert waits_at(page, document, "compute").get("stalled on files", 0) < 5
    assert waits_at(page, document, "save")["stalled on files"] > 10


def test_a_rank_that_spins_for_another_is_placed_where_it_did(show):
    mpi = Mpi("openmpi")
    log = mpi.log_from_outside(2, mpi.build("stages.c"))
    document = summary(log)
    page = show(log)

    assert_adds_up(document)
    assert waits_at(page, document, "late")["waiting for other ranks"] > 20
    assert waits_at(page, document, "even").get("waiting for other ranks", 0) < 10


def test_a_log_without_an_observer_claims_no_computing(show, small):
    page = show(small)

    assert page.texts("#verdict .keyed") == ["in file calls 7.50 s (75%)", "the rest 2.50 s (25%)"]
    assert "No observer watched the job" in page.texts("#verdict")[0]
    assert page.texts(".waits") == []


def test_each_finding_links_to_its_stacks_in_the_flame_graph(show_anywhere, cached):
    findings = summary(cached)["findings"]
    (writes,) = [finding for finding in findings if finding["sites"][0]["function"] == "save"]
    page = show_anywhere(cached)
    boxes = page.texts(".flame button")

    assert len(page.texts('.finding a[href^="#call-sites"]')) == len(findings)
    for start in "all ", "main (job.py:24) ", "save (job.py:14) ", "write ", "look (job.py:18) ":
        assert any(box.startswith(start) for box in boxes), start

    page.element(f'.finding a[href$="flame={writes["rule"]}"]').click()
    assert page.is_in_view(".flame") and "look" not in page.texts(".flame")[0]
    assert page.rows("call sites")[0]["File"] == f"{Path.cwd()}/job.py:14"
    assert page.seconds(page.texts(".flame button span")[0]) == pytest.approx(
        sum(site["seconds"] for site in writes["sites"]), rel=0.02)

    assert page.back().texts(".flame button") == boxes
    page.press(".flame button", next(box for box in boxes if box.startswith("look")))
    for _ in range(2):
        assert "save" not in page.texts(".flame")[0]
        assert len(set(page.each(".flame button", "it.offsetWidth")[:4])) == 1
        page.reload()


def rank_at(page, layer, y):
    tip = page.hover(f'.plot:has([aria-label^="{layer}"])', 0.5, y)
    return int(re.match(r"rank (\d+),", tip)[1])


def test_the_pointer_reaches_each_of_512_ranks(show_anywhere):
    log = MadeLog()
    log.ranks = 512
    page = show_anywhere(add_heatmaps(log, *(heatmap(rank, 5.0, [0, 0], [rank + 1] * 2)
                                             for rank in range(512))))
    ranks = [0, 1, 2, 255, 510, 511]

    assert [rank_at(page, "POSIX", 54 + rank) for rank in ranks] == ranks
    assert rank_at(page, "POSIX", 52) == 0


def test_the_pointer_finds_rank_0_of_e3sm(show, shared):
    page = show(shared / "logs/e3sm-512-ranks.darshan")
    assert [rank_at(page, "MPI-IO", 54 + rank) for rank in (0, 1, 511)] == [0, 1, 511]


def bytes_at(page, share):
    return page.hover('.plot:has([aria-label^="POSIX"])', share, 60).split("\n")[:2]


def test_a_run_shorter_than_a_bin_has_its_own_length_and_its_calls_times(show):
    log = MadeLog()
    log.end, log.end_ns = log.start, 20_000_000
    log.add("POSIX", 4, posix(7, 0, written=5000, writing=(0.005, 0.010)))
    page = show(add_heatmaps(log, heatmap(0, 0.1, [5000], [0])))

    assert bytes_at(page, 0.999) == ["rank 0, 19.9 ms to 20.0 ms", "read 0 B, wrote 0 B"]
    assert [bytes_at(page, share)[1][-5:] for share in (0.24, 0.26, 0.49, 0.51)] == [
        "e 0 B", "100 B", "100 B", "e 0 B"]
    assert "The log has bytes only by 100 ms" in page.texts("#timeline")[0]


def test_iors_12_ms_fill_the_timeline(show, shared):
    page = show(shared / "logs/ior-hdf5.darshan")

    assert bytes_at(page, 0.999)[0].endswith("to 12.2 ms")
    assert [re.findall(r"(read|wrote) [1-9]", bytes_at(page, share)[1])
            for share in (0.1, 0.5, 0.9)] == [[], ["wrote"], ["read"]]
    assert column(page.rows("files"), "Written") == ["4.00 MiB", "2.00 KiB"]
    assert page.texts("#timeline h3")[-1] == "STDIO 0 B read, 2.00 KiB written"
