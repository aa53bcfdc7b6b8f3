/* Darshan's modules: the kinds of record that a log can hold. */
#ifndef IOTREE_JOBLOG_MODULE_H
#define IOTREE_JOBLOG_MODULE_H

#include "stats/tree.h"

/* Ids are those of format 3.41. */
enum {
    MODULE_POSIX = 1,
    MODULE_MPIIO = 2,
    MODULE_STDIO = 9,
    MODULE_IDS = 18,
    MODULE_MOST_COLUMNS = 144
};

/* A row of `cls` is the integer columns, then the floating ones, then counters that only the
 * trailer holds. */
struct module {
    const char *name;
    const struct stats_class *cls; /* NULL if we only know its name */
    uint32_t version;
    uint32_t integers;
    uint32_t reals;
};

/* By id. */
extern const struct module modules[MODULE_IDS];

static inline unsigned module_id(const struct module *module)
{
    return (unsigned)(module - modules);
}

static inline uint32_t module_columns(const struct module *module)
{
    return module->integers + module->reals;
}

/* The index of the counter that is called `name` after the module's prefix, or -1. */
int module_find(const struct module *module, const char *name);

/* The module whose class has the name of the entry's, or NULL. */
const struct module *module_of_entry(const struct stats_entry *entry);

/* The entry's values in the order of the module's class, even if another release counted them. */
void module_row_of_entry(const struct module *module, const struct stats_entry *entry,
                         uint64_t row[MODULE_MOST_COLUMNS]);

#endif
