"""What the MPI-IO probes count, on both libraries and from every language."""
import json
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from product import BUILD, REPOSITORY, run
from ranks import Log, Mpi, logs_in, on_both

WAITS = ["Wait", "Test", "Waitall", "Waitany", "Testany", "Waitsome", "Testsome"]
ROMIO = {"OMPI_MCA_io": "^ompio"}


def manner(family):
    if family.startswith("i"):
        return "NB"
    if "begin" in family:
        return "SPLIT"
    return "COLL" if "all" in family or "ordered" in family else "INDEP"


def calls(counters):
    return {name: value for name, value in counters.items()
            if name.startswith("MPIIO_") and name.endswith(("_READS", "_WRITES")) and value}


@on_both
def test_the_table_of_abis_agrees_with_the_header(library):
    run(Mpi(library).build("abi.c", REPOSITORY / "io_probes/mpi/abi.c", f"-I{REPOSITORY}", "-fPIC",
                           BUILD / "base/libbase.a"))


@pytest.mark.parametrize("library, engine", [("openmpi", "ompio"), ("openmpi", "romio"),
                                             ("mpich", "mpich")])
def test_every_family_counts_its_calls_and_the_bytes_moved(library, engine):
    mpi = Mpi(library)
    done = mpi.profile(2, mpi.build("families.c"), engine, env=ROMIO if engine == "romio" else {})
    log = logs_in("../logs")[0]

    families = [path.name for path in Path("whole").iterdir()]
    assert len(families) == {"mpich": 56, "ompio": 28, "romio": 24}[engine]
    for family in families:
        counters = log[f"whole/{family}"]
        kind, moved = ("READS", (1200, 0)) if "read" in family else ("WRITES", (0, 2000))
        assert calls(counters) == {f"MPIIO_{manner(family)}_{kind}": 2}, family
        assert (counters["MPIIO_BYTES_READ"], counters["MPIIO_BYTES_WRITTEN"]) == moved, family

    # A library may report a collective or nonblocking read as whole though it met the file's end.
    reported = dict(line.split() for line in done.stdout.splitlines())
    assert len(reported) == {"mpich": 28, "ompio": 6, "romio": 12}[engine]
    for family, count in reported.items():
        may_be_whole = "all" in family or (engine == "romio" and family.startswith("i"))
        assert count == "1000" or (may_be_whole and count == "5000"), family
        for folder in "short", "ignored":
            assert log[f"{folder}/{family}"]["MPIIO_BYTES_READ"] == int(count), family

    for wait in {"ompio": [], "mpich": WAITS, "romio": [*WAITS, "Testall"]}[engine]:
        for folder in "statuses", "no-statuses":
            counters = log[f"{folder}/{wait}"]
            moved = 660 if reported["iread_at"] == "1000" else 11 * 5000
            assert (counters["MPIIO_NB_READS"], counters["MPIIO_BYTES_READ"]) == (11, moved), wait

    # Nothing of the library's own has a record.
    assert {row.name for row in log.rows if row.module != "HEATMAP"} == {
        str(path) for path in Path.cwd().glob("*/*")}


@on_both
def test_a_read_of_over_two_gib_has_all_its_bytes(library):
    if int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) < 3 << 20:
        pytest.skip("the page cache needs 3 GiB")

    mpi = Mpi(library)
    counters = mpi.log_of(1, mpi.build("large_read.c"), env=ROMIO)["sparse"]
    assert counters["MPIIO_BYTES_READ"] == counters["POSIX_BYTES_READ"] == 2100 << 20
    assert counters["MPIIO_SIZE_READ_AGG_1G_PLUS"] == 1


@on_both
def test_types_hints_prefixes_and_own_counters_reach_the_log(library, iotree):
    mpi = Mpi(library)
    log = mpi.log_of(2, mpi.build("details.c"))

    # OMPIO takes a prefix for a part of the name.
    (prefixed,) = [path.name for path in Path().glob("*prefixed")]
    assert log[prefixed]["MPIIO_BYTES_WRITTEN"] == log[prefixed]["POSIX_BYTES_WRITTEN"] == 100
    assert "absent" not in log.counters

    types = log["types"]
    for constructor in ("NAMED DUP CONTIGUOUS VECTOR HVECTOR INDEXED HINDEXED INDEXED_BLOCK "
                        "HINDEXED_BLOCK STRUCT SUBARRAY DARRAY RESIZED").split():
        assert types[f"MPIIO_TYPE_{constructor}"] == 1, constructor
    assert (types["MPIIO_ACCESS1_ACCESS"], types["MPIIO_ACCESS1_COUNT"]) == (8, 13)
    assert (types["MPIIO_EXTENT_WRITE_0_100"], types["MPIIO_EXTENT_WRITE_1K_10K"]) == (12, 1)
    assert log.ranks("types") == {1}

    want = {"HINTS": 4, "VIEWS": 2, "COLL_OPENS": 4, "COLL_WRITES": 2, "INDEP_WRITES": 0,
            "BYTES_READ": 600, "RW_SWITCHES": 2, "SIZE_AT_OPEN": 300, "SHARED_RANKS": 2,
            "READING_RANKS": 2, "WRITING_RANKS": 1, "DEVICE": Path("hinted").stat().st_dev}
    assert {name: log["hinted"][f"MPIIO_{name}"] for name in want} == want

    for hint in ["at_view=1", "at_set_info=2", "at_open=3"]:
        assert log.text.count(f"\thint\t{hint}\t{Path.cwd()}/hinted\n") == 1

    tree = iotree("show", "--format", "parser", log.path).stdout
    assert all(hint in tree for hint in ["at_view=1", "at_set_info=2", "at_open=3"])
    assert [tree.count(text) for text in ["solver-cg", "steps: 21\n", "peak: 6\n"]] == [1, 1, 1]

    # What a callback does inside MPI_Finalize comes after the job's log, and is the program's.
    late = [Log(path) for path in Path("../logs").glob("*.late/*.darshan")]
    assert sum(part["closed-last"]["MPIIO_BYTES_WRITTEN"] for part in late) == 14
    assert sum(part["from-callback"]["POSIX_BYTES_WRITTEN"] for part in late) == 18


@on_both
def test_each_fortran_binding_is_counted_once(library):
    mpi = Mpi(library)
    log = mpi.log_of(2, mpi.build("bindings.f90"))

    for name in "header", "module", "f08":
        assert calls(log[name]) == {"MPIIO_COLL_WRITES": 2, "MPIIO_NB_READS": 2}, name
        assert log[name]["MPIIO_BYTES_WRITTEN"] == log[name]["MPIIO_BYTES_READ"] == 800, name
        assert log.ranks(name) == {-1}


@pytest.mark.skipif(not find_spec("mpi4py"), reason="mpi4py is not installed")
def test_python_ranks_write_one_log_whose_summary_counts_bytes_once(iotree):
    log = Mpi("openmpi").log_of(2, sys.executable, REPOSITORY / "test/truth/cases/mpi-mpi4py.py")
    summary = json.loads(iotree("summary", "--json", log.path).stdout)
    (data,) = [file for file in summary["busiest_files"] if file["path"].endswith("/data")]

    assert log.ranks("data") == {-1}
    assert summary["layers"]["mpiio"]["bytes_written"] == data["bytes_written"] == 2000
    assert "\nMPI-IO " in iotree("summary", log.path).stdout


@on_both
@pytest.mark.parametrize("place", ["before", "after"])
def test_another_tool_sees_the_programs_calls_and_none_of_ours(library, place):
    mpi = Mpi(library)
    tool = mpi.build("tool.c", "-shared", "-fPIC")
    preload = [tool, BUILD / "lib/libiotree-preload.so"][::1 if place == "before" else -1]
    done = mpi.profile(2, "env", f"LD_PRELOAD={preload[0]}:{preload[1]}", mpi.build("uneven.c"))
    counters = logs_in("../logs")[0]["shared"]

    assert (done.stdout.split(), done.stderr) == (["1", "1"], "")
    assert (counters["MPIIO_COLL_WRITES"], counters["MPIIO_BYTES_WRITTEN"]) == (2, 300)
