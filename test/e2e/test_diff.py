"""`iotree diff` on made-up logs, on epochs, and beside IOR's own verdict."""
import json
import re
from pathlib import Path

import pytest

from counting import LINKED
from made_logs import MadeLog, posix
from ranks import Mpi

EPOCHS = r"""
#include <iotree/iotree.h>

int main(void)
{
    for (int epoch = 1; epoch <= 2; epoch++) {
        CHECK(iotree_epoch_begin(epoch == 1 ? "first" : "second") == IOTREE_OK);
        write_file(epoch == 1 ? "state.9" : "state.10", epoch * 1000);
        CHECK(iotree_epoch_end() == IOTREE_OK);
    }
}
"""


def made(name, files):
    """`files` has the seconds that each took."""
    log = MadeLog()
    log.names = [(record, path.encode()) for record, path in enumerate(files, 1)]
    records = [posix(record, 0, written=1 << 20, seconds=seconds)
               for record, seconds in enumerate(files.values(), 1)]
    return log.add("POSIX", 4, *records).save(name)


def diff_of(iotree, *arguments, **options):
    return json.loads(iotree("diff", "--json", *arguments, **options).stdout)


def pairs(diff):
    return [tuple(change[side] and change[side]["name"] for side in "ab")
            for change in diff["files"]]


@pytest.fixture
def runs():
    return (made("a", {"/runs/old/in/x": 1.0, "/runs/old/out/x": 1.0, "/runs/old/gone": 0.25,
                       "/same": 0.125, "/tmp/part.8": 0.5, "/tmp/part.9": 0.5}),
            made("b", {"/new/out/x": 5.0, "/new/in/x": 0.25, "/new/added\x1b": 0.375,
                       "/same": 0.125, "/tmp/part.10": 0.5625, "/tmp/part.11": 0.625}))


def test_files_are_matched_across_directories_and_the_largest_change_is_first(iotree, runs):
    diff = diff_of(iotree, *runs)

    assert pairs(diff) == [
        ("/runs/old/out/x", "/new/out/x"), ("/runs/old/in/x", "/new/in/x"),
        (None, "/new/added\x1b"), ("/runs/old/gone", None), ("/tmp/part.9", "/tmp/part.11"),
        ("/tmp/part.8", "/tmp/part.10"), ("/same", "/same")]
    assert (diff["faster"], diff["layer"]) == ("a", "POSIX")
    assert diff["change"] == pytest.approx(sum(change["change"] for change in diff["files"]))
    assert diff["change"] == pytest.approx(3.5625)


def test_several_files_that_fit_pair_only_if_each_run_has_as_many(iotree):
    a = made("a", {"/p/u/x": 1.0, "/p/v/x": 1.0, "/p/u/y": 1.0, "/p/v/y": 1.0, "/p/v/z": 1.0})
    b = made("b", {"/q/t/x": 1.0, "/q/s/x": 1.0, "/q/s/y": 1.0, "/q/s/z": 1.0, "/q/v/z": 1.0})

    assert set(pairs(diff_of(iotree, a, b))) == {
        ("/p/u/x", "/q/s/x"), ("/p/v/x", "/q/t/x"), ("/p/u/y", None), ("/p/v/y", None),
        (None, "/q/s/y"), ("/p/v/z", "/q/v/z"), (None, "/q/s/z")}


def test_of_many_files_the_text_has_the_first_that_the_json_has(iotree):
    count = 1009
    a = made("a", {f"/data/{at}": 1 / 1024 for at in range(count)})
    b = made("b", {f"/data/{at}": (at * 385 % count // 3 + 1) / 65536 for at in range(count)})
    files = diff_of(iotree, a, b)["files"]
    text = iotree("diff", a, b).stdout

    assert files == sorted(files, key=lambda file: (-abs(file["change"]), file["name"]))
    assert len({file["name"] for file in files}) == count
    assert re.findall(r"/data/\d+", text) == [file["name"] for file in files[:8]]
    assert f"and {count - 8} more" in text


@pytest.mark.parametrize("sizes", [[2**32 - 1], [2**32], [5, 2**32 - 1], [2**40, 5, 7]])
def test_a_file_has_the_exact_bytes_of_its_ranks_however_many_they_are(iotree, sizes):
    records = [posix(7, rank, written=size, seconds=1.0) for rank, size in enumerate(sizes)]
    log = MadeLog().add("POSIX", 4, *records).save()
    file, = diff_of(iotree, log, log)["files"]

    assert (file["a"]["bytes"], file["a"]["calls"]) == (sum(sizes), len(sizes))


def test_the_text_leads_with_the_winner(iotree, runs):
    text = iotree("diff", *reversed(runs)).stdout

    assert text.startswith("B is faster: its I/O took 3.38 s against 6.94 s. A lost most in POSIX")
    assert re.search(r"^ +-4\.00 s +5\.00 s +1\.00 s .*/runs/old/out/x$", text, re.M)
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 100


def test_a_log_does_not_differ_from_itself(iotree, runs):
    diff = diff_of(iotree, "--threshold", "0", runs[0], runs[0])
    assert (diff["faster"], diff["change"], diff["over_threshold"]) == (None, 0, False)


@pytest.mark.parametrize("limits, status", [
    ([], 0), (["100"], 1), (["110%"], 0), (["3s"], 1), (["3600ms"], 0), (["10%", "4s"], 0),
    (["10%", "1s"], 1)])
def test_a_threshold_sets_the_exit_status(iotree, runs, limits, status):
    flags = [f"--threshold={limit}" for limit in limits]

    assert diff_of(iotree, *flags, *runs, status=status)["over_threshold"] == bool(status)
    iotree("diff", *flags, *reversed(runs))


@pytest.mark.parametrize("arguments, status, cause", [
    (["a"], 2, "two logs"), (["a", "b", "a"], 2, "two logs"), (["a", "absent"], 1, "absent"),
    (["absent", "b"], 1, "absent"), (["--threshold=much", "a", "b"], 2, "much"),
    (["--threshold=-5", "a", "b"], 2, "-5")])
def test_bad_arguments_are_named(iotree, runs, arguments, status, cause):
    done = iotree("diff", *arguments, status=status)
    assert cause in done.stderr and done.stdout == ""


def test_epochs_are_compared_with_their_numbered_files_matched(iotree, compile_c, work):
    iotree("run", "--quiet", "--", compile_c(EPOCHS, *LINKED))
    diff = diff_of(iotree, *sorted(work.glob("*_epoch*.darshan")))
    (change,) = [change for change in diff["files"] if "state" in change["name"]]

    assert (diff["a"]["epoch"], diff["b"]["epoch"]) == ("first", "second")
    assert (change["a"]["bytes"], change["b"]["bytes"]) == (1000, 2000)


def test_the_winner_of_independent_against_collective_writes_is_iors(iotree, ior):
    rates, logs = [], []

    for name, flags in ("independent", []), ("collective", ["-c"]):
        Path(name).mkdir()
        done = Mpi("openmpi").profile(4, ior / "bin/ior", "-a", "MPIIO", "-w", "-b", "4k", "-t",
                                      "4k", "-s", 2000, "-o", f"{name}/data", *flags,
                                      logs=f"../{name}")
        rates.append(float(re.search(r"^write +([\d.]+)", done.stdout, re.M)[1]))
        logs += Path("..", name).glob("*.darshan")

    diff = diff_of(iotree, *logs)
    assert pairs(diff)[0] == tuple(str(Path.cwd() / name / "data")
                                   for name in ["independent", "collective"])
    assert diff["change"] == pytest.approx(sum(layer["change"] for layer in diff["layers"]))

    # IOR's time also has its barriers, so on a busy machine only a clear lead says anything.
    if max(rates) < 1.5 * min(rates):
        pytest.skip("IOR found no clear winner")
    assert diff["faster"] == "ab"[rates[1] > rates[0]]
    assert diff["layer"] in {"MPI-IO", "POSIX"}
