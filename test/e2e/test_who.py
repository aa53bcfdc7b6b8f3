"""Who did what: `iotree show --by`, and the names by which views know files."""
import os
import re
import sys
from pathlib import Path

import pytest

from made_logs import MadeLog, posix
from product import run
from summaries import listed, summary


def files_of(log, work):
    """{name: (bytes read, bytes written)}, of those that moved any."""
    return {file["path"].removeprefix(f"{work}/"): (file["bytes_read"], file["bytes_written"])
            for file in listed(log, "file")
            if file["path"].startswith(str(work)) and file["bytes_read"] + file["bytes_written"]}


def write(name, size):
    return f"dd if=/dev/zero of={name} bs={size} count=1 status=none"


def test_each_process_has_its_bytes_and_each_file_its_writers_and_readers(iotree, profile):
    log = profile("sh", "-c", f"{write('data', 5000)}; cmp data data; cat data | cmp - data").log
    processes = {process["program"]: process for process in listed(log, "process")}
    (file,) = [file for file in summary(log)["busiest_files"] if file["path"].endswith("/data")]

    assert processes["dd"]["bytes_written"] == processes["cat"]["bytes_read"] == 5000
    assert processes["dd"]["parent_pid"] == processes["sh"]["pid"]
    assert [user["pid"] for user in file["writers"]] == [processes["dd"]["pid"]]
    assert sorted(user["program"] for user in file["readers"]) == ["cat", "cmp"]
    assert (file["writer_count"], file["reader_count"]) == (1, 2)
    assert re.search(r"dd \d+ +c\w+ \d+, c\w+ \d+ +/.*/data\n",
                     iotree("show", "--by", "file", log).stdout)
    assert "dd if=/dev/zero of=data" in iotree("show", "--by", "processes", log).stdout


def test_darshans_ranks_are_listed_most_time_first(iotree):
    records = [posix(7, rank, written=1 << 20, seconds=seconds)
               for rank, seconds in enumerate([2.0, 7.0, 4.0])]
    MadeLog().add("POSIX", 4, *records).save("job.darshan")

    assert [process["rank"] for process in listed("job.darshan", "process")] == [1, 2, 0]
    assert "no call sites" in iotree("show", "--by", "site", "job.darshan").stdout


def test_a_long_table_is_cut_and_json_is_whole(iotree, profile):
    log = profile("sh", "-c", "for i in $(seq 1100); do echo >$i; done").log

    assert len(listed(log, "file")) >= 1100
    assert re.search(r"^and 10\d more", iotree("show", "--by", "file", log).stdout, re.M)


@pytest.mark.parametrize("flags, words", [
    (["--by", "colour"], "process, file, phase, dataset or site"),
    (["--by", "file", "--format", "folded"], "is for --by site"),
    (["--by", "site", "--format", "agg"], "only --format json or folded")])
def test_flags_that_do_not_fit_are_refused(iotree, flags, words):
    assert words in iotree("show", *flags, "any.darshan", status=2).stderr


@pytest.mark.parametrize("script, wanted", [
    (f"{write('a', 10)}; mv a b; mv b c; cat c", {"c": (10, 10)}),
    (f"for t in x y z; do {write('$t', 10)}; mv $t model; done", {"model": (0, 30)}),
    (f"mkdir new; {write('new/part', 10)}; mv new done", {"done/part": (0, 10)}),
    (f"{write('log', 10)}; mv log old; {write('log', 5)}", {"log": (0, 15)}),
    (f"for i in 1 2; do {write('tmp', 10)}; mv tmp step$i; done", {"tmp": (0, 20)}),
    (f"{write('a', 1)}; {write('b', 2)}; mv b c; mv a b", {"b": (0, 1), "c": (0, 2)}),
    (f"{write('blob', 10)}; ln -s blob one; ln -s one two; cat one two", {"blob": (20, 10)}),
], ids=["chain", "checkpoints", "directory", "reused", "several", "rotation", "links"])
def test_views_know_a_file_by_its_last_name(profile, work, script, wanted):
    assert files_of(profile("sh", "-c", script).log, work) == wanted


def test_records_keep_the_old_name_and_a_filter_takes_the_new(iotree, profile):
    job = profile("sh", "-c", f"{write('.tmp', 8192)}; mv .tmp model.bin")

    assert job[".tmp"]["POSIX_BYTES_WRITTEN"] == 8192
    assert job["model.bin"]["POSIX_BYTES_WRITTEN"] == 0
    assert re.search(r"8.00 KiB .* model.bin\n",
                     iotree("show", "--filter", "model.*", job.log).stdout)


def test_a_slice_across_chunks_names_its_dataset_and_both_shapes(iotree, profile, work):
    """Ten slices outweigh Python's start even on a busy machine."""
    pytest.importorskip("h5py")
    run(sys.executable, "-c", """if True:
        import h5py, numpy
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("g/t", data=numpy.random.rand(300, 100, 120), chunks=(1, 100, 120),
                                compression="gzip", compression_opts=1)""")
    log = profile(sys.executable, "-c", """if True:
        import h5py
        table = h5py.File("f.h5")["g/t"]
        for row in range(10):
            table[:, row, 6:8]""").log
    finding = summary(log)["findings"][0]
    (dataset,) = listed(log, "dataset")

    assert finding["rule"] == "read-amplification" and finding["sites"][0]["file"] == "<string>"
    assert "/g/t has chunks of 1 x 100 x 120" in finding["evidence"]
    assert "pieces of 300 x 1 x 2." in finding["evidence"]
    assert (dataset["path"], dataset["name"]) == (f"{work}/f.h5", "/g/t")
    assert dataset["bytes_read"] == 48000
    assert re.search("1x100x120 +300x1x2", iotree("show", "--by", "dataset", log).stdout)

    whole = profile(sys.executable, "-c", "import h5py; h5py.File('f.h5')['g/t'][:]")
    assert "read-amplification" not in [finding["rule"] for finding in summary(whole)["findings"]]


def test_modules_are_no_data_unless_a_tool_copies_them(profile, work):
    os.makedirs("env/lib/python3.9/site-packages")
    for number in range(300):
        Path(f"env/lib/python3.9/site-packages/m{number}.py").write_text("x = 1")
    importing = summary(profile(sys.executable, "-c", """if True:
        import sys
        sys.path.append("env/lib/python3.9/site-packages")
        for number in range(300):
            __import__(f"m{number}")
        open("out", "w").write("x")"""))
    copying = summary(profile("cp", "-r", "env", "copy"))

    assert [file["path"] for file in importing["busiest_files"]] == [f"{work}/out"]
    assert {finding["rule"] for finding in importing["findings"]} <= {"start-up"}
    assert importing["total"]["files"] > 300 and len(copying["busiest_files"]) == 10
