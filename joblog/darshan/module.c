#include "joblog/darshan/module.h"

#include "stats/schema/bgq.h"
#include "stats/schema/daos.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/mdhim.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/pnetcdf.h"
#include "stats/schema/posix.h"
#include "stats/schema/stdio.h"

#include <string.h>

_Static_assert((int)PNETCDF_VAR_COUNTERS_COUNT <= MODULE_MOST_COLUMNS, "the longest row fits");

/* clang-format off */
const struct module modules[MODULE_IDS] = {
    /* id                    name            class                version, integers, reals, file id, newest */
    [0]                   = {.name = "NULL"},
    [MODULE_POSIX]        = {"POSIX",        &posix_class,        4,  69, 17, false, 4},
    [MODULE_MPIIO]        = {"MPI-IO",       &mpiio_class,        3,  51, 17, false, 3},
    [MODULE_H5F]          = {"H5F",          &h5f_class,          3,   3,  5, false, 3},
    [MODULE_H5D]          = {"H5D",          &h5d_class,          2,  94, 17, true,  2},
    [MODULE_PNETCDF_FILE] = {"PNETCDF_FILE", &pnetcdf_file_class, 3,   9,  8, false, 3},
    [MODULE_PNETCDF_VAR]  = {"PNETCDF_VAR",  &pnetcdf_var_class,  1, 120, 17, true,  1},
    [MODULE_BGQ]          = {"BG/Q",         &bgq_class,          2,  11,  1, false, 2},
    [MODULE_LUSTRE]       = {"LUSTRE",       NULL,                2,   0,  0, false, 2},
    [MODULE_STDIO]        = {"STDIO",        &stdio_class,        2,  14, 15, false, 2},
    [MODULE_DXT_POSIX]    = {"DXT_POSIX",    NULL,                1,   0,  0, false, 2},
    [MODULE_DXT_MPIIO]    = {"DXT_MPIIO",    NULL,                2,   0,  0, false, 3},
    [MODULE_MDHIM]        = {"MDHIM",        &mdhim_class,        1,   5,  4, false, 1},
    [MODULE_APXC]         = {.name = "APXC"},
    [MODULE_APMPI]        = {.name = "APMPI"},
    [MODULE_HEATMAP]      = {"HEATMAP",      NULL,                1,   0,  0, false, 1},
    [MODULE_DFS]          = {"DFS",          &dfs_class,          1,  52, 15, false, 1},
    [MODULE_DAOS]         = {"DAOS",         &daos_class,         1,  64, 15, false, 1},
};
/* clang-format on */

const struct module *module_traced_by(const struct module *trace)
{
    if (!module_is_trace(trace))
        return NULL;
    return &modules[module_id(trace) == MODULE_DXT_POSIX ? MODULE_POSIX : MODULE_MPIIO];
}

const struct module *module_trace_of(const struct module *layer)
{
    if (module_id(layer) == MODULE_POSIX)
        return &modules[MODULE_DXT_POSIX];
    return module_id(layer) == MODULE_MPIIO ? &modules[MODULE_DXT_MPIIO] : NULL;
}

int module_find(const struct module *module, const char *name)
{
    size_t prefix_length = strlen(module->cls->name) + 1;

    for (uint32_t i = 0; i < module->cls->count; i++) {
        const char *counter = module->cls->counters[i].name;

        if (strlen(counter) > prefix_length && strcmp(counter + prefix_length, name) == 0)
            return (int)i;
    }
    return -1;
}

const struct module *module_of_entry(const struct stats_entry *entry)
{
    for (const struct module *module = modules; module < modules + MODULE_IDS; module++)
        if (module->cls && stats_entry_is(entry, module->cls))
            return module;
    return NULL;
}

void module_row_of_entry(const struct module *module, const struct stats_entry *entry,
                         uint64_t row[MODULE_MOST_COLUMNS])
{
    for (uint32_t i = 0; i < module->cls->count; i++)
        row[i] = stats_entry_value(entry, module->cls, i);
}
