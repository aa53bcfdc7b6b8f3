"""`iotree show` on our dumps and UCX's, and on a job log as a tree."""
import json
import os
import struct
import subprocess
from pathlib import Path

import pytest

from product import REPOSITORY, run

FIXTURES = REPOSITORY / "test/fixtures"
STORED_LOG = FIXTURES / "demo-0.1.0.darshan"
STORED = {encoding: FIXTURES / f"dump-0.1.0.{encoding}" for encoding in ["bin", "json", "ucx"]}
STORED_TEXT = (FIXTURES / "dump-0.1.0.txt").read_text()


def ucx_dump(order):
    """A mount with two files, and an empty group, as UCX writes them in that byte order."""
    def name(text):
        return bytes([len(text)]) + text.encode()

    def cls(title, *counters):
        return name(title) + struct.pack(order + "I", len(counters)) + b"".join(map(name, counters))

    def node(number, title, row, *children):
        return bytes([number]) + name(title) + row + b"".join(children) + b"\xff"

    return (struct.pack(order + "4I", 1, 0, 0, 4) + cls("file", "reads", "bytes") + cls("")
            + cls("mount", "opens") + cls("group")
            + node(1, "host:7", b"",
                   node(2, "-home", b"\0",
                        node(0, "-a", struct.pack(order + "BHI", 0b1001, 1, 70000)),
                        node(0, "-b", struct.pack(order + "BHQ", 0b1101, 2, 1 << 63))),
                   node(3, "-empty", b"")))


def nodes(node):
    yield node
    for child in node["children"]:
        yield from nodes(child)


def dump_of_writing(iotree, name, encodings, **settings):
    """Writes 123450 bytes to `name`, and dumps into a file named after each encoding."""
    destinations = ",".join(f"file:{each}:{each}".removesuffix(":txt") for each in encodings)
    iotree("run", "--quiet", "--", "dd", "if=/dev/zero", f"of={name}", "bs=12345", "count=10",
           "status=none", env={"IOTREE_STATS_DEST": destinations, **settings})


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("flags, wanted", [
    (["--filter", "reads"], "host:7:\n  mount-home:\n    file-a:\n      reads: 1\n"
                            "    file-b:\n      reads: 2\n\n"),
    (["--format", "AGG", "--filter", "!mount.*"],
     f"host:7:\n  mount-home:\n    file*:\n      reads: 3\n      bytes: {2**63 + 70000}\n\n"),
    (["--format", "summary", "--filter", "*, ^bytes"], "host:7:mount:{opens:0} file*:{reads:3} \n"),
    (["--depth", 1, "--filter", "reads"], "host:7:\n  mount-home:\n\n"),
    (["--depth", 1, "--format", "parser"],
     "host:7:\n  mount-home:\n    opens: 0\n  group-empty:\n"),
    (["--filter", "nothing"], ""),
    (["--filter", "nothing", "--format", "summary"], "")])
def test_ucx_dump_is_filtered_and_grouped(iotree, order, flags, wanted):
    Path("dump").write_bytes(ucx_dump(order))
    assert iotree("show", *flags, "dump").stdout == wanted


@pytest.mark.parametrize("encoding", STORED)
def test_dump_of_the_first_release_reads_as_its_text(iotree, encoding):
    assert "POSIX_BYTES_WRITTEN: 65536" in STORED_TEXT
    assert iotree("show", STORED[encoding]).stdout == STORED_TEXT


def test_binary_header_is_as_documented():
    whole = STORED["bin"].read_bytes()
    tree = whole[28:]
    low = high = 0
    for (word,) in struct.iter_unpack("<I", tree + bytes(-len(tree) % 4)):
        low = (low + word) % 0xffffffff
        high = (high + low) % 0xffffffff

    assert whole[:28] == b"\x89IOTREE\n" + struct.pack("<IQII", 1, len(tree), low, high)


def test_live_dumps_show_as_the_text_that_was_written_beside_them(iotree, work):
    name = os.fsdecode(b'a"\\\n\x1b[0m\xff\xe2\x80\xae\xf0\x9f\x98\x80')
    dump_of_writing(iotree, name, ["txt", "bin", "json"])
    (line,) = Path("json").read_text().splitlines()
    Path("indented").write_text(json.dumps(json.loads(line), indent=1))

    for dump in "bin", "json", "indented":
        assert iotree("show", dump).stdout == Path("txt").read_text()
    assert iotree("show", "--format", "json", "bin").stdout == line + "\n"
    assert line.isprintable()

    (file,) = [node for node in nodes(json.loads(line)["root"]) if node["name"] == f"{work}/{name}"]
    assert file["counters"]["POSIX_BYTES_WRITTEN"] == 123450 and file["freed"] is False


def test_many_dumps_of_any_encoding_come_through_a_pipe(iotree):
    Path("all").write_bytes(b"".join(path.read_bytes() for path in STORED.values()) * 100)

    with subprocess.Popen(["cat", "all"], stdout=subprocess.PIPE) as cat:
        assert iotree("show", "-", stdin=cat.stdout).stdout == STORED_TEXT * 300


@pytest.mark.parametrize("encoding", STORED)
def test_cut_file_gives_its_whole_dumps_and_the_byte(iotree, encoding):
    whole = STORED[encoding].read_bytes()
    Path("cut").write_bytes(whole * 200 + whole[:100])
    done = iotree("show", "cut", status=1)
    start = 200 * len(whole)

    assert done.stdout == STORED_TEXT * 200
    assert done.stderr == (f"iotree: cut: byte {start + 100}: dump 201, which starts at byte "
                           f"{start}: it stops short: truncated copy?\n")


@pytest.mark.parametrize("encoding, cause", [("bin", "checksum"), ("json", "not the JSON")])
def test_dumps_after_a_broken_one_are_shown(iotree, encoding, cause):
    whole = STORED[encoding].read_bytes()
    Path("dumps").write_bytes(whole + whole[:100] + whole)
    done = iotree("show", "dumps", status=1)

    (line,) = done.stderr.splitlines()
    assert done.stdout == STORED_TEXT * 2 and "dump 2" in line and cause in line


def test_what_cannot_be_read_is_named(iotree):
    Path("text").write_text(STORED_TEXT)
    Path("empty").touch()
    Path("later").write_bytes(b"\x89IOTREE\n\2" + STORED["bin"].read_bytes()[9:])
    Path("tail").write_bytes(ucx_dump("<") + b"more")

    for name, cause in [("text", "is a text dump"), ("empty", "is empty"), ("later", "version"),
                        ("tail", "not a dump"), ("absent", "No such file")]:
        (line,) = iotree("show", name, status=1).stderr.splitlines()
        assert line.startswith(f"iotree: {name}: ") and cause in line
    with STORED_LOG.open("rb") as log:
        assert "job log" in iotree("show", "-", stdin=log, status=1).stderr
    assert "'xml'" in iotree("show", "--format", "xml", "text", status=2).stderr


def test_job_log_with_a_format_is_a_tree_of_processes(iotree):
    summary = iotree("show", "--format", "summary", "--filter", "*_BYTES_WRITTEN", STORED_LOG)
    root = json.loads(iotree("show", "--format", "json", STORED_LOG).stdout)["root"]
    (mount,) = [node for node in root["children"][1]["children"] if node["class"] == "mount"]
    (file,) = [node for node in mount["children"] if node["name"] == "/tmp/demo/data/zeros"]

    assert summary.stdout == ("demo-0.1.0.darshan:posix*:{POSIX_BYTES_WRITTEN:65536} "
                              "stdio*:{STDIO_BYTES_WRITTEN:45} \n")
    assert len(root["children"]) == 3 and file["counters"]["POSIX_WRITES"] == 16


@pytest.mark.parametrize("flags, dump, text", [
    ([], "tree.bin", "tree.full.txt"),
    (["--format", "agg"], "tree.bin", "tree.agg.txt"),
    (["--format", "summary"], "tree.bin", "tree.summary.txt"),
    (["--filter", "bytes_*,see?s"], "tree.bin", "tree-filtered.full.txt")])
def test_ucxs_sample_shows_as_ucx_prints_it(iotree, flags, dump, text, shared):
    samples = shared / "ucx-samples"
    assert iotree("show", *flags, samples / dump).stdout == (samples / text).read_text()


def test_every_ucx_sample_decodes_as_its_parser_prints_it(iotree, shared):
    dumps = list((shared / "ucx-samples").glob("*.bin"))

    assert dumps
    for dump in dumps:
        wanted = dump.with_suffix(".parser.txt").read_text()
        assert iotree("show", "--format", "parser", dump).stdout == wanted


def test_ucxs_parser_reads_our_dumps_with_long_paths_kept_apart(iotree, ucx):
    titles = set()

    for folder in "first", "other":
        Path(folder).mkdir()
        dump_of_writing(iotree, f"{folder}/{'x' * 80}.dat", ["ucx"])
        parsed = run(ucx / "bin/ucs_stats_parser", "ucx").stdout

        assert "POSIX_BYTES_WRITTEN: 123450\n" in parsed
        assert parsed == iotree("show", "--format", "parser", "ucx").stdout
        titles |= {line for line in parsed.splitlines() if "xxx.dat~" in line and "posix" in line}
    assert len(titles) == 2
