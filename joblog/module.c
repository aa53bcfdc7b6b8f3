#include "joblog/module.h"

#include "schema/mpiio.h"
#include "schema/posix.h"
#include "schema/stdio.h"

#include <string.h>

/* clang-format off */
const struct module modules[MODULE_IDS] = {
    /* id             name     class         version  integers  reals */
    [0]            = {.name = "NULL"},
    [MODULE_POSIX] = {"POSIX", &posix_class, 4,       69,       17},
    [MODULE_MPIIO] = {"MPI-IO", &mpiio_class, 3,      51,       17},
    [3]            = {.name = "H5F"},
    [4]            = {.name = "H5D"},
    [5]            = {.name = "PNETCDF_FILE"},
    [6]            = {.name = "PNETCDF_VAR"},
    [7]            = {.name = "BG/Q"},
    [8]            = {.name = "LUSTRE"},
    [MODULE_STDIO] = {"STDIO", &stdio_class, 2,       14,       15},
    [10]           = {.name = "DXT_POSIX"},
    [11]           = {.name = "DXT_MPIIO"},
    [12]           = {.name = "MDHIM"},
    [13]           = {.name = "APXC"},
    [14]           = {.name = "APMPI"},
    [15]           = {.name = "HEATMAP"},
    [16]           = {.name = "DFS"},
    [17]           = {.name = "DAOS"},
};
/* clang-format on */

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
