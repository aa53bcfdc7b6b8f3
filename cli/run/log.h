/* The logs that `iotree run` leaves, and what it says of them. */
#ifndef IOTREE_CLI_RUN_LOG_H
#define IOTREE_CLI_RUN_LOG_H

#include "joblog/jobs/manifest.h"

/* Whether a file can be made where the log will go; if not, it says why on stderr. */
bool run_log_check_folder(const struct settings *settings);

/* Writes the logs, removes the job's folder and prints the summary. If they can't be written, the
 * folder stays, and a line on stderr names it. */
void run_log_save(const char *folder, const struct manifest_head *manifest, bool quiet);

/* Writes the logs of this user's earlier jobs that died without, beside this `folder`. */
void run_log_recover_others(const char *folder, bool quiet);

#endif
