/* The log that `iotree run` leaves, and what it says of the job. */
#ifndef IOTREE_CLI_RUN_LOG_H
#define IOTREE_CLI_RUN_LOG_H

#include "cli/job_folder.h"
#include "cli/job_process.h"
#include "config/settings.h"

struct run_log {
    char **command;
    const char *unprobed; /* as in job_facts */
    const struct process_life *life;
    const struct settings *settings;
    bool quiet; /* no summary */
};

/* Whether a file can be made in this folder; if not, it says why on stderr. */
bool run_log_check_folder(const char *directory);

/* Writes the log, removes the job's folder and prints the summary. If the log can't be written,
 * the folder stays, and a line on stderr names it. */
void run_log_save(const struct run_log *log, const struct job_folder *folder);

#endif
