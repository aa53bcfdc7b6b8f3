"""The drop-in libdarshan-util, from C and under PyDarshan."""
import os
import sys
from pathlib import Path

import pytest

from made_logs import MadeLog, component, counting, posix, trace
from product import BUILD, REPOSITORY, run

COMPAT = BUILD / "lib/iotree/compat"

CALLER = r"""
#include <darshan-util.h>

_Static_assert(sizeof(struct darshan_job) == 1080 && sizeof(struct darshan_mod_info) == 24 &&
               sizeof(struct darshan_derived_metrics) == 512 &&
               sizeof(struct darshan_daos_object) == 696, "PyDarshan's layouts");

static void *next(darshan_fd log, int module)
{
    void *record = NULL;

    CHECK(darshan_log_get_record(log, module, &record) >= 0);
    return record;
}

int main(int argc, char **argv)
{
    darshan_fd log = darshan_log_open("made.darshan");
    struct darshan_mod_info *modules;
    struct darshan_name_record_info *names;
    struct darshan_job job;
    double seconds;
    int count;

    CHECK(argc == 2 && !darshan_log_open("absent") && strcmp((char *)log, "3.21") == 0);
    CHECK(darshan_log_get_job(log, &job) == 0 && strcmp(job.metadata, "lib_ver=3.5.0\n") == 0);
    CHECK(darshan_log_get_job_runtime(log, job, &seconds) == 0 && seconds == 11);
    CHECK(strcmp(posix_counter_names[69], "POSIX_NUM_INDICES") == 0);
    CHECK(strcmp(h5f_f_counter_names[4], "H5F_F_META_TIME") == 0);

    darshan_log_get_modules(log, &modules, &count);
    CHECK(count == 5 && modules[2].idx == DARSHAN_LUSTRE_MOD);
    darshan_log_get_filtered_name_records(log, &names, &count, (uint64_t[]){7, 8}, 2);
    CHECK(count == 1 && strcmp(names[0].name, "/data/a") == 0);

    struct darshan_posix_file *first = next(log, DARSHAN_POSIX_MOD);
    struct darshan_hdf5_dataset *dataset = next(log, DARSHAN_H5D_MOD);
    struct darshan_lustre_record *layout = next(log, DARSHAN_LUSTRE_MOD);
    struct darshan_heatmap_record *map = next(log, DARSHAN_HEATMAP_MOD);
    struct dxt_file_record *trace = next(log, DXT_POSIX_MOD);
    struct darshan_posix_file *second = next(log, DARSHAN_POSIX_MOD);

    CHECK(first->counters[14] == 5 && second->counters[14] == 6);
    CHECK(!next(log, DARSHAN_POSIX_MOD) && next(log, DARSHAN_POSIX_MOD));
    CHECK(dataset->file_rec_id == 55 && dataset->fcounters[16] == 16.5);
    CHECK(layout->comps[0].counters[0] == 64 && layout->ost_ids[1] == 6);
    CHECK(map->write_bins[1] == 2 && map->read_bins[0] == 3);
    CHECK(((segment_info *)((char *)(trace + 1) + atoi(argv[1])))->length == 20);

    darshan_accumulator sums;
    struct darshan_derived_metrics metrics;
    struct darshan_posix_file both[] = {*first, *second}, total;

    CHECK(darshan_accumulator_create(DARSHAN_H5D_MOD, 4, &sums) == -1);
    CHECK(darshan_accumulator_create(DARSHAN_POSIX_MOD, 4, &sums) == 0);
    CHECK(darshan_accumulator_inject(sums, both, 2) == 0);
    CHECK(darshan_accumulator_emit(sums, &metrics, &total) == 0);
    CHECK(total.base_rec.id == 7 && total.base_rec.rank == -1 && total.counters[14] == 11);
    CHECK(metrics.unique_io_slowest_rank == 1 && metrics.category_counters[6].nprocs == 2);

    darshan_free(first);
    darshan_log_close(log);
    return darshan_accumulator_destroy(sums);
}
"""

EVERYTHING = """
import darshan, sys
from darshan.backend import cffi_backend as backend

assert sys.argv[1] in open("/proc/self/maps").read()
for path in sys.argv[2:]:
    report = darshan.DarshanReport(path, read_all=False)
    print(report.metadata, report.mounts, report.modules, backend.log_get_name_records(report.log))
    for module in sorted(set(report.modules) - {"HEATMAP"}):
        while record := backend.log_get_record(report.log, module, dtype="dict"):
            print(record)
"""


@pytest.mark.parametrize("segment", [32, 40])
def test_a_c_program_reads_every_kind_of_record(compile_c, segment):
    log = MadeLog("3.21", ">").add("POSIX", 4, posix(7, 0, read=5), posix(7, 1, 6, seconds=1.0))
    log.add("H5D", 2, (7, 0, 55, *counting(94, 17)))
    log.add("LUSTRE", 2, (7, 0, 1, 2, *component(64, 2, 0, -1), 5, 6))
    log.add("HEATMAP", 1, (7, 0, 0.5, 2, 0, 0, 1, 2, 3, 4))
    log.add("DXT_POSIX", 1, trace([(0, 10, 0.1, 0.2)], [(0, 20, 0.3, 0.4)])).save()

    program = compile_c(CALLER, "-I", REPOSITORY / "contrib/darshan-util", "-L", COMPAT,
                        "-ldarshan-util")
    done = run(program, segment, env={"LD_LIBRARY_PATH": COMPAT, "IOTREE_DXT_SEGMENT": segment})
    assert done.stderr == "iotree: absent: No such file or directory\n"


def test_it_has_darshans_soname_and_exports_none_of_our_own_names():
    library = COMPAT / "libdarshan-util.so"
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()

    assert "[libdarshan-util.so.0]" in run("readelf", "-d", library).stdout
    assert sum(name.startswith("darshan_") for name in exported) == 16
    assert len(exported) == 16 + 21 and not list(BUILD.glob("lib/libdarshan*"))


def test_pydarshan_sees_what_it_sees_through_darshans_library(pydarshan, shared):
    declarations = Path(os.environ["IOTREE_PEER_PYDARSHAN"], "darshan/backend/api_def_c.py")
    segment = {"IOTREE_DXT_SEGMENT": 40 if "pthread_id" in declarations.read_text() else 32}
    logs = [shared / f"logs/{name}.darshan"
            for name in ("ior-daos", "ior-hdf5", "ior-pnetcdf", "mpi-io-dxt", "release-3.1.8")]

    stock, ours = (run(sys.executable, "-c", EVERYTHING, folder, *logs,
                       env=pydarshan | segment | {"LD_LIBRARY_PATH": folder}).stdout
                   for folder in (pydarshan["LD_LIBRARY_PATH"].resolve(), COMPAT))
    assert "POSIX_OPENS" in ours and ours.splitlines() == stock.splitlines()
