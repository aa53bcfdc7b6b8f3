/* The settings, read from IOTREE_ variables. Reading them never calls malloc. */
#ifndef IOTREE_CONFIG_SETTINGS_H
#define IOTREE_CONFIG_SETTINGS_H

#include "config/dumps.h"
#include "os/arena.h"

#include <stdbool.h>

/* How `iotree run` tells the processes of a job which folder takes their spools. */
#define JOB_VARIABLE "IOTREE_JOB"

/* Its strings are its own copies, and "" where nothing is set. */
struct settings {
    const char *stats_dest;
    const char *log_dir;
    const char *spool_dir;
    const char *job_id_variable;
    const char *job;
    struct text_list include;
    struct text_list exclude;
    size_t memory_limit;
    bool disable;
    struct arena memory;
};

/* A value that can't be used gets a line on stderr and its default, and makes the result false. */
bool settings_read(struct settings *settings);

#endif
