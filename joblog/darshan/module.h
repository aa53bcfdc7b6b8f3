/* Darshan's modules: the kinds of record that a log can hold. config/layer_list.h lists them. */
#ifndef IOTREE_JOBLOG_DARSHAN_MODULE_H
#define IOTREE_JOBLOG_DARSHAN_MODULE_H

#include "stats/schema/layers.h"

/* A row of `cls` is the integer columns, the floating ones, any file id, and then counters that
 * only the trailer holds. */
struct module {
    const char *name;
    const struct stats_class *cls; /* NULL if its records have no columns (joblog/darshan/tail.h) */
    uint32_t version;              /* what we write, and what other versions are converted to */
    uint32_t integers;
    uint32_t reals;
    bool has_file_id; /* its last column is the record id of the file that it is a part of */
    uint32_t newest;  /* we read versions 1 to this; 0 if we only know its name */
};

/* By id. */
extern const struct module modules[MODULE_IDS];

static inline unsigned module_id(const struct module *module)
{
    return (unsigned)(module - modules);
}

static inline uint32_t module_columns(const struct module *module)
{
    return module->integers + module->reals + module->has_file_id;
}

static inline bool module_column_is_real(const struct module *module, uint32_t column)
{
    return column >= module->integers && column < module->integers + module->reals;
}

static inline bool module_is_trace(const struct module *module)
{
    return module == &modules[MODULE_DXT_POSIX] || module == &modules[MODULE_DXT_MPIIO];
}

/* The layer whose calls a DXT module holds, and the reverse; NULL if there is none. */
const struct module *module_traced_by(const struct module *trace);
const struct module *module_trace_of(const struct module *layer);

/* The module whose class has the name of the entry's, or NULL. */
const struct module *module_of_entry(const struct stats_entry *entry);

#endif
