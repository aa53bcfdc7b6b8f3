"""What digests hold beside totals and files, and what a filter leaves of them."""
import re
from contextlib import contextmanager

import pytest

from collecting import RUNNING, below, collecting, total
from counting import COUNTED, LINKED, started
from product import Iotree, wait_until
from test_top import home, once, top  # noqa: F401

# Takes the number of brief phases to make first, and waits in "train / wait" for its input to end.
TRAINER = COUNTED + r"""
int main(int argc, char **argv)
{
    char name[32];

    counted("cache", "-a", 7);
    counted("queue", "-b", 9);
    for (int i = atoi(argv[1]); i > 0; i--) {
        sprintf(name, "brief-%d", i);
        iotree_phase_begin(name);
        iotree_phase_end();
    }

    iotree_phase_begin("train");
    for (int i = 0; i < 3; i++) {
        iotree_phase_begin("save");
        write_file("data", 1024);
        iotree_phase_end();
    }

    iotree_phase_begin(argc > 2 ? argv[2] : "wait");
    CHECK(write(1, "ready\n", 6) == 6);
    CHECK(read(0, name, 1) == 0);
    iotree_phase_end();
    iotree_phase_end();
}
"""
SAVE = r"^ +0 B +3\.00 KiB +phase train / save: 3 times, [\d.]+ \w?s$"


@pytest.fixture(scope="module")
def trainer(compile_c):
    return compile_c(TRAINER, *LINKED, name="trainer")


def profiled(*command, flags=()):
    return started(Iotree.path, "run", "--quiet", *flags, "--", *command)


@contextmanager
def reporting(*command, flags=()):
    """A collector, once `iotree run` has sent it a digest of the waiting program."""
    with collecting() as collector:
        flags = "--dest", collector.dest, "--trigger", "timer:20ms", *flags
        with profiled(*command, flags=flags):
            heard = collector.counts()["COLLECTOR_SNAPSHOTS"]
            wait_until(lambda: collector.counts()["COLLECTOR_SNAPSHOTS"] > heard + 1)
            yield collector


def phases(node, outer=""):
    found = {}
    for phase in below(node, "phase"):
        found[outer + phase["name"]] = phase["counters"]
        found |= phases(phase, f"{outer}{phase['name']}/")
    return found


def sent_phases(collector):
    (heading,) = below(collector.senders()[0], "phases")
    return phases(heading), heading["counters"]["PHASES_LEFT_OUT"]


def test_a_collector_keeps_the_phases_of_a_sender(trainer):
    with reporting(trainer, 0) as collector:
        sent, left_out = sent_phases(collector)

    assert {path: (row["PHASE_COUNT"], row["PHASE_OPEN"], row["PHASE_BYTES_WRITTEN"])
            for path, row in sent.items()} == {
        "train": (1, 1, 3072), "train/wait": (1, 1, 0), "train/save": (3, 0, 3072)}
    assert sent["train"]["PHASE_TIME"] > sent["train/wait"]["PHASE_TIME"] > 0 == left_out


def test_open_phases_come_first_and_the_rest_is_counted(trainer, iotree):
    with reporting(trainer, 900) as collector:
        sent, left_out = sent_phases(collector)
        done = iotree("top", "--interval", "10ms", collector.url)

    assert list(sent)[:2] == ["train", "train/wait"] and 20 < len(sent) == 903 - left_out < 50
    assert "too many phases" in done.stderr and "more phases" in done.stdout


def test_top_prints_phases_from_spools_and_from_a_collector(trainer, once):  # noqa: F811
    with reporting(trainer, 0, "wa\x1bit") as collector:
        texts = once(), once(collector.url)

    for text in texts:
        assert re.search(r"job .* running\) \[train / wa\\x1bit\] ", text)
        assert re.search(r"running +\S+:\d+ \[train / wa\\x1bit\] ", text)
        assert re.search(r"3\.00 KiB +open +phase train: 1 time, ", text)
        assert re.search(SAVE, text, re.MULTILINE)


def test_a_job_is_in_the_phase_of_most_of_its_processes(trainer, once):  # noqa: F811
    script = "exec 3<&0; for name in b a b; do $0 0 $name <&3 & done | (head -3 | tail -1; cat)"
    with profiled("sh", "-c", script, trainer):
        text = once()

    assert "[train / b +1]" in text and re.search(r"9\.00 KiB +phase train / save: 9 times", text)


def test_the_screen_lists_the_phases_of_a_job_and_of_a_process(trainer, top):  # noqa: F811
    table = r"STATE +COUNT +TIME +READ +WRITTEN PHASE\nopen +1 .* 3\.00 KiB train\n"
    with profiled(trainer, 0):
        terminal = top()
        terminal.shows(r"STATE +PHASE .*\n.*running +train / wait (.*\n)+.*p phases")
        terminal.press("p")
        terminal.shows(rf"{table}(.*\n)* +3 .* 3\.00 KiB train / save$")
        terminal.press("Escape")
        terminal.shows(r"^RANK .* PHASE .*\n.*running +train / wait ")
        terminal.press("Enter", "p")
        terminal.shows(rf"> \S+:\d+: (.*\n)+{table}")


def names_under(node):
    return set(node["counters"]).union(*map(names_under, node["children"]))


@pytest.mark.parametrize("patterns, names", [
    ("POSIX_BYTES_WRITTEN", {"POSIX_BYTES_WRITTEN", "FILE_BYTES_WRITTEN"}),
    ("FILE_OPENS,cache.*", {"FILE_OPENS", "hits"}),
    ("phase.*,!*BYTES*", {"PHASE_COUNT", "PHASE_TIME", "PHASE_OPEN", "PHASES_LEFT_OUT"}),
    ("nothing", set())])
def test_a_filter_leaves_the_sender_and_what_it_selects(trainer, patterns, names):
    with reporting(trainer, 0, flags=["--filter", patterns]) as collector:
        (by_run,) = collector.senders()
    with collecting() as collector:
        Iotree()("run", "--dest", collector.dest, "--filter", patterns, trainer, 0)
        (by_itself,) = below(collector.ended_job(), "host", "sender")

    assert by_run["counters"]["SENDER_STATE"] == RUNNING
    for sender in by_run, by_itself:
        assert sender["counters"]["SENDER_PID"] and sender["name"].endswith("trainer 0")
        assert set().union(*map(names_under, sender["children"])) == names
        assert [node["class"] for own in below(sender, "own") for node in own["children"]] == (
            ["cache"] if "hits" in names else [])


def test_a_negation_leaves_out_a_layer_and_top_says_so(trainer, iotree):
    with reporting(trainer, 0, flags=["--filter", "!posix.*"]) as collector:
        (sender,) = collector.senders()
        done = iotree("top", "--interval", "10ms", collector.url)

    assert not below(sender, "layer") and total(sender, "POSIX_OPENS") == 0
    assert total(sender, "hits") == 16 and "IOTREE_STATS_FILTER" in done.stderr
