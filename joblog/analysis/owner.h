/* Whose job a log is of, and which application's. Darshan's logs tell some of that only by their
 * file's name: USER_PROGRAM_idJOB-PID_... Each result points into the analysis. */
#ifndef IOTREE_JOBLOG_ANALYSIS_OWNER_H
#define IOTREE_JOBLOG_ANALYSIS_OWNER_H

#include "config/span.h"
#include "joblog/analysis/analysis.h"

/* Empty if the log has only the user's number. */
struct span owner_user(const struct analysis *analysis);

/* As config/application.h names it. A command that only starts others gives way to the process that
 * spent longest in I/O. */
struct span owner_application(const struct analysis *analysis);

/* Whether the log's job id is a scheduler's. Outside one, a pid stands in its place. */
bool owner_is_scheduled(const struct analysis *analysis);

#endif
