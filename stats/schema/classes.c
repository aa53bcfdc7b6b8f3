#include "stats/schema/bgq.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/daos.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/layers.h"
#include "stats/schema/lustre.h"
#include "stats/schema/mdhim.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/pnetcdf.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "stats/schema/stdio.h"

#define CHECK_LENGTH(name, ...)                                                \
    _Static_assert((int)name##_COUNTERS_COUNT <= LAYER_MOST_COUNTERS, "raise " \
                                                                      "LAYER_MOST_COUNTERS");
LAYER_LIST(CHECK_LENGTH)

enum { FILE_CLASS = STATS_IN_TICKS | STATS_NAMED_BY_TEXT | STATS_BY_PERIOD };

STATS_DEFINE(posix_class, POSIX_COUNTERS, "posix", FILE_CLASS, "calls on a file's descriptors");
STATS_DEFINE(stdio_class, STDIO_COUNTERS, "stdio", FILE_CLASS, "calls on a file's streams");
STATS_DEFINE(mpiio_class, MPIIO_COUNTERS, "mpiio", FILE_CLASS, "MPI-IO calls on a file");
STATS_DEFINE(h5f_class, H5F_COUNTERS, "h5f", FILE_CLASS, "HDF5 calls on a file");
STATS_DEFINE(h5d_class, H5D_COUNTERS, "h5d", FILE_CLASS, "HDF5 calls on a dataset");
STATS_DEFINE(pnetcdf_file_class, PNETCDF_FILE_COUNTERS, "pnetcdf_file", FILE_CLASS,
             "PnetCDF calls on a file");
STATS_DEFINE(pnetcdf_var_class, PNETCDF_VAR_COUNTERS, "pnetcdf_var", FILE_CLASS,
             "PnetCDF calls on a variable");
STATS_DEFINE(lustre_comp_class, LUSTRE_COMP_COUNTERS, "lustre_comp",
             STATS_NAMED_BY_TEXT | STATS_NO_TOTALS, "a part of a layout");

STATS_DEFINE(bgq_class, BGQ_COUNTERS, "bgq", STATS_NAMED_BY_TEXT, "a Blue Gene/Q partition");
STATS_DEFINE(mdhim_class, MDHIM_COUNTERS, "mdhim", STATS_NAMED_BY_TEXT, "calls on an MDHIM store");
STATS_DEFINE(dfs_class, DFS_COUNTERS, "dfs", STATS_NAMED_BY_TEXT, "calls on a DAOS file");
STATS_DEFINE(daos_class, DAOS_COUNTERS, "daos", STATS_NAMED_BY_TEXT, "calls on a DAOS object");

STATS_DEFINE(rank_class, RANK_NODE_COUNTERS, "rank", 0, "a process's place in an MPI job");
STATS_DEFINE(epoch_class, EPOCH_COUNTERS, "epoch", STATS_NAMED_BY_TEXT,
             "a stretch with its own log");
STATS_DEFINE(process_class, PROCESS_COUNTERS, "process", STATS_NAMED_BY_TEXT, "a program's life");
STATS_DEFINE(signalled_class, SIGNALLED_COUNTERS, "signalled",
             STATS_NAMED_BY_TEXT | STATS_NO_TOTALS, "another process's end");
STATS_DEFINE(mount_class, MOUNT_COUNTERS, "mount", STATS_NAMED_BY_TEXT | STATS_SUMS_CHILDREN,
             "a mounted file system");
STATS_DEFINE(blind_spot_class, BLIND_SPOT_COUNTERS, "blind_spot", STATS_NAMED_BY_TEXT,
             "I/O that is not counted");

const struct stats_class filesystem_class = {
    .name = "filesystem", .help = "the type of a mount", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class system_class = {.name = "system",
                                         .help = "files under system prefixes, folded by prefix"};
const struct stats_class link_target_class = {.name = "link_target",
                                              .help = "the file that a symbolic link leads to",
                                              .flags = STATS_NAMED_BY_TEXT | STATS_ONLY_IN_LOGS};
const struct stats_class hint_class = {
    .name = "hint", .help = "an MPI-IO hint that the program gave", .flags = STATS_NAMED_BY_TEXT};
