"""From `lustre.lov` to the log. strace stands in for Lustre: it makes statfs give Lustre's type,
and fgetxattr a layout that is built to Lustre's structures."""
import shutil
import struct
from pathlib import Path

import pytest

from product import Parsed, run
from ranks import Mpi

MIB = 1 << 20
PROGRAM = """
int main(void) {
    write_file("data", 10);
    write_file("data", 10);
    CHECK(fclose(open_stream("data", "r")) == 0);
    errno = EDOM;
    CHECK(fclose(open_stream("text", "w")) == 0 && errno == EDOM);
    CHECK(close(open("/etc/passwd", O_RDONLY)) == 0);
}
"""


def striping(pattern, targets, pool=b""):
    head = struct.pack("<II16xIHH", 0x0bd30bd0 if pool else 0x0bd10bd0, pattern, MIB,
                       len(targets), 0)
    return (head + pool.ljust(16 if pool else 0, b"\0")
            + b"".join(struct.pack("<20xI", target) for target in targets))


def composite(*parts):
    entries, blobs = b"", b""
    for number, (start, end, blob) in enumerate(parts, 1):
        offset = 32 + 48 * len(parts) + len(blobs)
        entries += struct.pack("<IIqqII16x", number, 0x10, start, end, offset, len(blob))
        blobs += blob
    size = 32 + len(entries) + len(blobs)
    return struct.pack("<III2xH16x", 0x0bd60bd0, size, 1, len(parts)) + entries + blobs


LAYOUT = composite((0, MIB, striping(1, [7])), (MIB, -1, striping(0x201, [3, 5, 3], b"flash")))
EXPECTED = {"LUSTRE_NUM_COMPONENTS": 2, "LUSTRE_COMP1_STRIPE_SIZE": MIB,
            "LUSTRE_COMP1_EXT_END": MIB, "LUSTRE_COMP1_OST_ID_0": 7,
            "LUSTRE_COMP2_STRIPE_COUNT": 3, "LUSTRE_COMP2_EXT_START": MIB,
            "LUSTRE_COMP2_EXT_END": -1, "LUSTRE_COMP2_POOL_NAME": "flash",
            "LUSTRE_COMP2_OST_ID_1": 5}


def stand_in(layout=LAYOUT):
    """The words that go before a command. With no layout, the file system is what it is."""
    if not shutil.which("strace") or run("strace", "true", status=None).returncode:
        pytest.skip("strace can't run")
    words = ["strace", "-fqq", "-Ao", "../calls", "-e", "trace=statfs,fgetxattr"]
    if layout:
        words += ["-e", f"inject=statfs:poke_exit=@arg2={struct.pack('<q', 0x0bd00bd0).hex()}",
                  "-e", f"inject=fgetxattr:retval={len(layout)}:poke_exit=@arg3={layout.hex()}"]
    return words


@pytest.fixture
def log_on(iotree, compile_c):
    def log(layout, *flags):
        run(*stand_in(layout), iotree, "run", "--quiet", *flags, "--", compile_c(PROGRAM))
        (path,) = Path().glob("*.darshan")
        return path

    return log


def questions():
    return Path("../calls").read_text().count("lustre.lov")


def layouts_in(text):
    """The rank and file of each record, all of which must have the expected counters."""
    rows = [line.split("\t") for line in text.split("\n") if line.startswith("LUSTRE\t")]
    places = [(row[1], row[5]) for row in rows if row[3] == "LUSTRE_NUM_COMPONENTS"]
    for place in places:
        counters = {row[3]: row[4] for row in rows if (row[1], row[5]) == place}
        assert {name: counters.get(name) for name in EXPECTED} == {
            name: str(value) for name, value in EXPECTED.items()}
    return sorted((int(rank), Path(name).name) for rank, name in places)


def test_layout_is_read_once_and_survives_a_merge(log_on, iotree):
    log = log_on(LAYOUT)

    assert questions() == 2
    assert iotree("merge", "-o", "again.darshan", log).stderr == ""
    for path in log, "again.darshan":
        assert layouts_in(iotree("parse", path).stdout) == [(0, "data"), (0, "text")]


@pytest.mark.parametrize("layout, flags", [(None, []), (LAYOUT, ["--modules", "!lustre"])],
                         ids=["other file system", "module off"])
def test_nothing_is_asked(log_on, iotree, layout, flags):
    assert not layouts_in(iotree("parse", log_on(layout, *flags)).stdout) and questions() == 0


def test_damaged_layout_makes_no_record(log_on, iotree):
    parsed = Parsed(iotree("parse", log_on(LAYOUT[:-1])).stdout)

    assert questions() == 2 and {row.module for row in parsed.rows} == {"POSIX", "STDIO", "HEATMAP"}


def run_ranks(iotree, program, env=None):
    run(*stand_in(), iotree, "run", "--quiet", "--", "mpirun.mpich", "-n", 2,
        Mpi("mpich").build(program), env=env)


@pytest.mark.parametrize("reduces", ["yes", "no"])
def test_shared_file_has_one_layout(iotree, reduces):
    run_ranks(iotree, "traced.c", env={"IOTREE_MPI_REDUCE": reduces, "WRITE_LATE": 1})
    (log,) = Path().glob("*.darshan")

    assert [place for place in layouts_in(iotree("parse", log).stdout)
            if place[1] in ("data", "late")] == [(-1, "data"), (1, "late")]


def test_epoch_has_the_layouts_of_its_files(iotree):
    run_ranks(iotree, "epochs.c")
    (log,) = Path().glob("*_epoch2_*.darshan")

    assert layouts_in(iotree("parse", log).stdout) == [(-1, "data"), (-1, "solve")]


def test_stock_parsers_read_it(log_on, darshan):
    log = log_on(LAYOUT, "--trace")

    assert layouts_in(run(darshan / "bin/darshan-parser", log).stdout) == [(0, "data"), (0, "text")]
    assert "stripe_count: 3, OSTs: 3 5 3" in run(darshan / "bin/darshan-dxt-parser", log).stdout
