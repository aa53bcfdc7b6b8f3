"""What the HDF5 probes count, on each of Debian's builds and from every language."""
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from product import REPOSITORY, run
from ranks import Mpi, on_both

PROGRAMS = Path(__file__).parent / "hdf5"
OTHER_HDF5 = os.environ.get("IOTREE_PEER_HDF5")


def flags_of_prefix(prefix):
    return [f"-I{prefix}/include", f"-L{prefix}/lib", "-lhdf5", f"-Wl,-rpath,{prefix}/lib"]


def flags_of(flavour):
    found = run("pkg-config", "--cflags", "--libs", f"hdf5-{flavour}", status=None)
    if found.returncode:
        pytest.skip(f"hdf5-{flavour} is not installed")
    return found.stdout.split()


def build(compiler, source, output, *flags):
    run(compiler, "-O2", "-D_GNU_SOURCE", f"-I{REPOSITORY}", PROGRAMS / source, *flags,
        "-o", output, cwd=output.parent)
    return output


@pytest.fixture(scope="module", params=["serial", "openmpi"] + ["other"] * bool(OTHER_HDF5))
def scenes(request, tmp_path_factory):
    """serial.c on a serial and a parallel build, and on any installation in IOTREE_PEER_HDF5."""
    flags = flags_of(request.param) if request.param != "other" else flags_of_prefix(OTHER_HDF5)
    return build("gcc", "serial.c", tmp_path_factory.mktemp("hdf5") / "serial", *flags)


def expect(counters, prefix="H5D", **wanted):
    assert {name: counters[f"{prefix}_{name}"] for name in wanted} == wanted


def datasets(log):
    return {name for name in log.counters if ":" in name}


def test_selections_count_their_stored_bytes_and_shapes(scenes, profile):
    log = profile(scenes, "selections")

    expect(log["data.h5"], "H5F", OPENS=1, FLUSHES=1, USE_MPIIO=0)
    expect(log["data.h5:/grid"], OPENS=1, WRITES=6, BYTES_WRITTEN=8 * (3 * 15 + 17 + 2), READS=1,
           BYTES_READ=8 * 600, RW_SWITCHES=1, FLUSHES=1, REGULAR_HYPERSLAB_SELECTS=3,
           IRREGULAR_HYPERSLAB_SELECTS=1, POINT_SELECTS=1, SIZE_WRITE_AGG_0_100=2,
           SIZE_WRITE_AGG_100_1K=4, DATASPACE_NDIMS=2, DATASPACE_NPOINTS=200, DATATYPE_SIZE=8,
           CHUNK_SIZE_D1=5, CHUNK_SIZE_D2=2, CHUNK_SIZE_D3=0, USE_MPIIO_COLLECTIVE=0,
           ACCESS1_ACCESS=120, ACCESS1_COUNT=3, ACCESS1_LENGTH_D1=5, ACCESS1_LENGTH_D2=3,
           ACCESS1_STRIDE_D1=4, ACCESS1_STRIDE_D2=2, ACCESS1_LENGTH_D5=0, ACCESS2_ACCESS=4800,
           ACCESS3_ACCESS=136, ACCESS4_ACCESS=16, ACCESS4_COUNT=1)
    expect(log["data.h5:/deep"], BYTES_WRITTEN=720, ACCESS1_LENGTH_D1=6, ACCESS1_LENGTH_D5=2)
    expect(log["data.h5:/raw"], WRITES=1, BYTES_WRITTEN=10, READS=1, BYTES_READ=10)

    (file_id,) = {row.record for row in log.rows if row.module == "H5F"}
    assert log["data.h5:/grid"]["H5D_FILE_REC_ID"] == file_id


def test_a_dataset_has_one_record_however_it_is_reached(scenes, profile):
    log = profile(scenes, "names")

    assert datasets(log) == {"data.h5:/group/d", "data.h5:/group/late", "data.h5:<unnamed>",
                             "data.h5:/group/heir", "other.h5:/far"}
    expect(log["data.h5:/group/d"], OPENS=7, READS=6, BYTES_READ=240, USE_DEPRECATED=1)
    expect(log["data.h5:/group/heir"], OPENS=2, READS=1)
    expect(log["data.h5:/group/late"], BYTES_READ=4)
    expect(log["other.h5:/far"], OPENS=2, BYTES_READ=20)
    assert log["data.h5:/group/late"]["H5D_F_CLOSE_END_TIMESTAMP"] > 0


def test_errors_and_their_printing_are_as_without_us(scenes, profile):
    plain, log = run(scenes, "errors"), profile(scenes, "errors")

    assert (log.done.stdout, log.done.stderr) == (plain.stdout, plain.stderr)
    assert "printer old" in plain.stdout and "HDF5-DIAG" in plain.stderr
    # Later versions drop the error that the filter leaves behind.
    assert "1 errors after a flush" in plain.stdout or "HDF5 (1.10." not in plain.stderr
    expect(log["data.h5:/old"], WRITES=1, READS=0, FLUSHES=1)


def test_a_forked_child_counts_on_its_parents_ids(scenes, profile):
    expect(profile(scenes, "forks")["data.h5:/d"], OPENS=1, WRITES=1, READS=2, BYTES_READ=80)


def test_asynchronous_and_multiple_forms(later_hdf5, profile, work):
    program = build("gcc", "serial.c", work.parent / "serial", *flags_of_prefix(later_hdf5))
    log = profile(program, "later-forms")

    expect(log["data.h5"], "H5F", OPENS=2, FLUSHES=1)
    expect(log["data.h5:/a"], OPENS=1, WRITES=2, BYTES_WRITTEN=80, READS=1, BYTES_READ=40)
    expect(log["data.h5:/b"], OPENS=1, WRITES=1, BYTES_WRITTEN=80, READS=1, BYTES_READ=80)


def test_the_summary_shows_a_layer_and_counts_no_byte_twice(scenes, profile, iotree, work):
    log = profile(scenes, "selections")
    summary = json.loads(iotree("summary", "--json", log.log).stdout)
    (file,) = summary["busiest_files"]

    assert summary["layers"]["h5d"]["bytes_written"] == 512 + 720 + 10
    assert (file["path"], file["bytes_written"]) == (f"{work}/data.h5",
                                                     log["data.h5"]["POSIX_BYTES_WRITTEN"])
    assert re.search(r"^HDF5 +1 +4 +2 +4\.70 KiB", iotree("summary", log.log).stdout, re.MULTILINE)


@pytest.mark.parametrize("flag", ["--exclude=*.h5", "--modules=posix"])
def test_datasets_are_left_out_as_their_file_is(flag, scenes, profile):
    log = profile(scenes, "selections", flags=["--quiet", flag])

    assert not [row for row in log.rows if row.module.startswith("H5")]


@pytest.mark.parametrize("compiler, source, library", [("gfortran", "bindings.f90", "fortran"),
                                                       ("g++", "bindings.cc", "cpp")])
def test_bindings(compiler, source, library, profile, work):
    program = build(compiler, source, work.parent / "program", f"-lhdf5_{library}",
                    *flags_of("serial"))

    expect(profile(program)["data.h5:/d"], OPENS=1, WRITES=1, BYTES_WRITTEN=100)


@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_two_copies_keep_their_own_ids(scope, profile, work):
    plugins = [build("gcc", "plugin.c", work.parent / f"{flavour}.so", "-shared", "-fPIC",
                     *flags_of(flavour)) for flavour in ["serial", "openmpi"]]
    log = profile(sys.executable, "-c", f"""if True:
        import ctypes, sys
        one, two = (ctypes.CDLL(path, ctypes.{scope}) for path in sys.argv[1:])
        one.begin(b"one.h5", 10), two.begin(b"two.h5", 20)
        one.finish(), two.finish()""", *plugins)

    assert log.done.stderr == ""
    for name, size in ("one.h5", 40), ("two.h5", 80):
        expect(log[f"{name}:/d"], WRITES=1, BYTES_WRITTEN=size)
        assert log[name]["H5F_F_CLOSE_END_TIMESTAMP"] > 0


def test_an_unknown_version_passes_through_with_one_warning(profile, compile_c):
    old = compile_c("""
        int H5get_libversion(unsigned *a, unsigned *b, unsigned *c) { *a=1, *b=8, *c=23; return 0; }
        int H5Fopen(const char *name, unsigned flags, int list) { return *name + flags + list; }
        """, "-shared", "-fPIC", name="libold.so")
    log = profile(compile_c("""
        int H5Fopen(const char *name, unsigned flags, int list);
        int main(void) { CHECK(H5Fopen("a", 1, 2) == 100 && H5Fopen("b", 3, -200) == -99); }
        """, "-x", "none", old))

    assert re.fullmatch(r"iotree: HDF5 1\.8\.23 [^\n]+\n", log.done.stderr)
    assert not log.counters


@on_both
def test_ranks_merge_their_shapes_beside_a_serial_netcdf(library):
    mpi = Mpi(library)
    if not shutil.which("nc-config"):
        pytest.skip("netCDF is not installed")
    log = mpi.log_of(2, mpi.build(PROGRAMS / "parallel.c", *flags_of(library), "-lnetcdf"))

    assert log.ranks("data.h5") == log.ranks("data.h5:/rows") == {-1}
    expect(log["data.h5"], "H5F", OPENS=2, USE_MPIIO=1)
    expect(log["data.h5:/rows"], OPENS=2, WRITES=4, BYTES_WRITTEN=16000, READS=2, BYTES_READ=160,
           USE_MPIIO_COLLECTIVE=1, ACCESS1_ACCESS=4000, ACCESS1_COUNT=4, ACCESS2_ACCESS=80,
           ACCESS2_LENGTH_D1=20, ACCESS2_COUNT=1, ACCESS3_ACCESS=80, ACCESS3_LENGTH_D1=10,
           ACCESS3_LENGTH_D2=2, ACCESS3_COUNT=1, ACCESS4_COUNT=0, SLOWEST_RANK_BYTES=8080)
    expect(log["serial.nc"], "H5F", USE_MPIIO=0)
    expect(log["serial.nc:/heat"], WRITES=1, BYTES_WRITTEN=200)


def need_h5py(flavour):
    if not list(Path("/usr/lib/python3/dist-packages/h5py").glob(f"_debian_h5py_{flavour}")):
        pytest.skip(f"python3-h5py-{flavour} is not installed")


def test_h5py(profile):
    need_h5py("serial")
    log = profile(sys.executable, "-c", """if True:
        import h5py, numpy
        with h5py.File("data.h5", "w") as file:
            file.create_dataset("run/grid", data=numpy.ones((10, 20)), chunks=(5, 4))
            reference = file["run/grid"].ref
        with h5py.File("data.h5") as file:
            assert file[reference][2:4].sum() + file["run"]["grid"][...].sum() == 240""")

    assert log.done.stderr == "" and datasets(log) == {"data.h5:/run/grid"}
    expect(log["data.h5"], "H5F", OPENS=2)
    expect(log["data.h5:/run/grid"], WRITES=1, BYTES_WRITTEN=1600, READS=2, BYTES_READ=1920,
           CHUNK_SIZE_D1=4, CHUNK_SIZE_D2=5)
    assert log["data.h5:/run/grid"]["H5D_F_CLOSE_END_TIMESTAMP"] > 0
    assert log["data.h5"]["H5F_F_CLOSE_END_TIMESTAMP"] > 0


def test_parallel_h5py():
    need_h5py("mpi")
    log = Mpi("openmpi").log_of(2, sys.executable, "-c", """if True:
        from mpi4py import MPI
        import h5py, numpy
        with h5py.File("data.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as file:
            rows = file.create_dataset("rows", (2, 100), "f8")
            with rows.collective:
                rows[MPI.COMM_WORLD.rank] = numpy.ones(100)""")

    expect(log["data.h5"], "H5F", OPENS=2, USE_MPIIO=1)
    expect(log["data.h5:/rows"], WRITES=2, BYTES_WRITTEN=1600, USE_MPIIO_COLLECTIVE=1)
