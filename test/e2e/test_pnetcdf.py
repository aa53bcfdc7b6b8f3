"""What the PnetCDF probes count. Debian builds the library for Open MPI."""
import json
import re
from pathlib import Path

import pytest

from product import run
from ranks import Mpi

PROGRAMS = Path(__file__).parent / "pnetcdf"
ELEMENTS = {"var": 24, "var1": 1, "vara": 6, "vars": 6, "varm": 6, "varn": 10}
MANNERS = {"put": "INDEP_WRITES", "get": "INDEP_READS", "put_all": "COLL_WRITES",
           "get_all": "COLL_READS", "iput": "NB_WRITES", "iget": "NB_READS", "bput": "NB_WRITES"}


@pytest.fixture
def library():
    found = run("gcc", "-print-file-name=libpnetcdf.so").stdout.strip()
    if not Path(found).exists():
        pytest.skip("PnetCDF is not installed")
    return found


def expect(counters, prefix="VAR", **wanted):
    assert {name: counters[f"PNETCDF_{prefix}_{name}"] for name in wanted} == wanted


def test_every_read_and_write_of_the_library_has_a_probe(library, iotree):
    def transfers(path):
        return set(re.findall(r" T (ncmpi_[ibm]?(?:put|get)_var\w*)", run("nm", "-D", path).stdout))

    assert transfers(iotree.preload) == transfers(library) != set()


def test_every_family_counts_its_calls_and_bytes(library, iotree):
    mpi = Mpi("openmpi")
    log = mpi.log_of(2, mpi.build(PROGRAMS / "families.c", "-lpnetcdf"))

    for family, manner in MANNERS.items():
        verb, *ending = family.split("_")
        moved = "BYTES_READ" if "get" in verb else "BYTES_WRITTEN"
        for form, elements in ELEMENTS.items():
            expect(log["data.nc:" + "_".join([verb, form, *ending])], OPENS=6, ACCESS1_COUNT=(
                6 if (family, form) == ("put_all", "var") else 4),
                **{manner: 4, f"{verb}_{form}".upper(): 4, moved: 4 * 8 * elements})

    expect(log["data.nc:iput_vars"], ACCESS1_ACCESS=48, ACCESS1_LENGTH_D1=2, ACCESS1_LENGTH_D2=3,
           ACCESS1_STRIDE_D1=1, ACCESS1_STRIDE_D2=2, NDIMS=2, NPOINTS=24, DATATYPE_SIZE=8)
    expect(log["data.nc:put_var_all"], COLL_READS=2, RW_SWITCHES=2)
    expect(log["data.nc:many_a"], PUT_VARA=2, GET_VARA=2, BYTES_WRITTEN=96, BYTES_READ=96)
    expect(log["data.nc:many_b"], COLL_WRITES=2, COLL_READS=2, BYTES_WRITTEN=64, BYTES_READ=64)
    expect(log["data.nc:vard"], PUT_VARD=2, GET_VARD=2, COLL_WRITES=2, INDEP_WRITES=2,
           BYTES_WRITTEN=80, BYTES_READ=0)
    expect(log["data.nc"], "FILE", CREATES=2, OPENS=2, COLL_WAITS=72, INDEP_WAITS=2,
           WAIT_FAILURES=2)

    expect(log["records.nc:growing"], IS_RECORD_VAR=1, NPOINTS=3, BYTES_WRITTEN=24, BYTES_READ=24)
    expect(log["records.nc:fixed"], IS_RECORD_VAR=0, BYTES_WRITTEN=24, BYTES_READ=0)
    expect(log["records.nc"], "FILE", CREATES=2, SYNCS=2, REDEFS=2, BYTES_READ=24)

    summary = json.loads(iotree("summary", "--json", log.path).stdout)
    assert {Path(file["path"]).name for file in summary["busiest_files"]} == {"data.nc",
                                                                              "records.nc"}
    assert re.search(r"^PnetCDF +2 ", iotree("summary", log.path).stdout, re.MULTILINE)


def test_fortran(library):
    mpi = Mpi("openmpi")
    modules = [f"-I{folder}" for folder in Path(library).parent.glob("fortran/gfortran-mod-*")]
    log = mpi.log_of(1, mpi.build(PROGRAMS / "bindings.f90", *modules, "-lpnetcdf"))

    expect(log["data.nc:v"], COLL_WRITES=1, BYTES_WRITTEN=100, COLL_READS=1, BYTES_READ=100)
