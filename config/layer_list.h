/* The one list of I/O layers and of Darshan's other modules. stats/schema/layers.h makes the table
 * of layers from it, the log's codec its modules, and IOTREE_MODULES its words. It stands here
 * because the settings are the lowest of those users.
 *
 *   id        the number of its Darshan module in format 3.41. A layer that Darshan lacks takes the
 *             next free number and has no columns, so that its rows go into the log's trailer
 *   word      what IOTREE_MODULES calls it; "" if only Darshan counts it
 *   class     its counters, in stats/schema/
 *   title     what a screen calls it, together with its parts
 *   beneath   the layer that it calls, whose bytes and time are inside its own
 *   part of   for datasets and variables, the layer of the files that hold them
 *   module    Darshan's name for it, the version that we write, and its integer and real columns.
 *             For a module without columns, the last is the newest version that we read
 */
#ifndef IOTREE_CONFIG_LAYER_LIST_H
#define IOTREE_CONFIG_LAYER_LIST_H

/* clang-format off */
#define LAYER_LIST(X) \
    /* name         id  word       class         title      beneath part of       module */ \
    X(POSIX,         1, "posix",   posix,        "POSIX",   NONE,   NONE,         "POSIX",        4,  69, 17) \
    X(STDIO,         9, "stdio",   stdio,        "STDIO",   NONE,   NONE,         "STDIO",        2,  14, 15) \
    X(MPIIO,         2, "mpiio",   mpiio,        "MPI-IO",  POSIX,  NONE,         "MPI-IO",       3,  51, 17) \
    X(H5F,           3, "hdf5",    h5f,          "HDF5",    MPIIO,  NONE,         "H5F",          3,   3,  5) \
    X(H5D,           4, "hdf5",    h5d,          "HDF5",    MPIIO,  H5F,          "H5D",          2,  94, 17) \
    X(PNETCDF_FILE,  5, "pnetcdf", pnetcdf_file, "PnetCDF", MPIIO,  NONE,         "PNETCDF_FILE", 3,   9,  8) \
    X(PNETCDF_VAR,   6, "pnetcdf", pnetcdf_var,  "PnetCDF", MPIIO,  PNETCDF_FILE, "PNETCDF_VAR",  1, 120, 17) \
    X(BGQ,           7, "",        bgq,          "BG/Q",    NONE,   NONE,         "BG/Q",         2,  11,  1) \
    X(MDHIM,        12, "",        mdhim,        "MDHIM",   NONE,   NONE,         "MDHIM",        1,   5,  4) \
    X(DFS,          16, "",        dfs,          "DFS",     DAOS,   NONE,         "DFS",          1,  52, 15) \
    X(DAOS,         17, "",        daos,         "DAOS",    NONE,   NONE,         "DAOS",         1,  64, 15)

#define OTHER_MODULE_LIST(X) \
    /* name      id  word       module */ \
    X(LUSTRE,     8, "lustre",  2, 2) \
    X(DXT_POSIX, 10, "",        1, 2) \
    X(DXT_MPIIO, 11, "",        2, 3) \
    X(APXC,      13, "",        0, 0) \
    X(APMPI,     14, "",        0, 0) \
    X(HEATMAP,   15, "heatmap", 1, 1)
/* clang-format on */

#define LAYER_CONSTANT(name, id, ...) LAYER_##name = (id),
#define MODULE_CONSTANT(name, id, ...) MODULE_##name = (id),

/* A layer's id is also that of its module. The last line of the layers has the highest id. */
enum layer_id { LAYER_NONE, LAYER_LIST(LAYER_CONSTANT) MODULE_IDS };
enum { OTHER_MODULE_LIST(MODULE_CONSTANT) };

#endif
