/* The settings, read from IOTREE_ variables and the config files. Reading them uses no
 * malloc, stdio or locale. config/table.c declares each one. */
#ifndef IOTREE_CONFIG_SETTINGS_H
#define IOTREE_CONFIG_SETTINGS_H

#include "base/affix.h"
#include "base/arena.h"
#include "config/dumps.h"
#include "config/layer_list.h"

#include <stdbool.h>

/* How `iotree run` tells the processes of a job which folder takes their spools. */
#define JOB_VARIABLE "IOTREE_JOB"

#define PROBES_FILE "libiotree-preload.so"

/* Ends the name of a job's folder that `iotree run` tends: it says the job's warnings, makes its
 * timed dumps, and puts the folder back if something removes it. */
#define TENDED_JOB_SUFFIX "-run"

/* `folder` if it is such a one, and else NULL. */
static inline const char *job_if_tended(const char *folder)
{
    return ends_with(folder, TENDED_JOB_SUFFIX) ? folder : NULL;
}

/* Its strings last as long as `memory`, and are "" where nothing is set. */
struct settings {
    struct destinations stats_dest;
    struct triggers stats_trigger;
    struct text_list stats_filter; /* no items: everything. A leading ! or ^ negates one */
    enum grouping stats_format;
    size_t stats_freed_limit; /* freed nodes that are kept by name */
    const char *log_dir;
    const char *spool_dir;
    const char *log_name;
    bool log_by_date;
    const char *log_group;
    const char *job_id_variable;
    struct text_list include;
    struct text_list exclude;
    unsigned modules; /* a bit for each id of config/layer_list.h */
    size_t memory_limit;
    struct text_list trace; /* patterns of paths; none if nothing is traced */
    size_t trace_limit;
    bool observe;
    bool call_sites;
    bool ucx;
    bool disable;
    struct text_list skip; /* patterns of programs */
    size_t min_ranks;
    bool mpi_reduce;
    bool mpi_shared_records;
    const char *mpi_log_hints;
    bool mpi_timing;
    const char *config;
    const char *site_config;

    const char *job;
    struct arena memory;
};

/* Fills in a zeroed `settings`. A value that can't be used gets a line on stderr and its default,
 * and makes the result false. */
bool settings_read(struct settings *settings);

#endif
