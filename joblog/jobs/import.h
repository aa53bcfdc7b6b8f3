/* Reads a log back into the trees that it was written from. */
#ifndef IOTREE_JOBLOG_JOBS_IMPORT_H
#define IOTREE_JOBLOG_JOBS_IMPORT_H

#include "joblog/jobs/roster.h"
#include "joblog/read/job_reader.h"

/* Where a log's ranks go in a roster. */
struct placement {
    int64_t first_rank;
    uint32_t team;
};

/* Adds the log's processes, rows, heatmaps and traces. A failure is left in the reader. */
bool import_log(struct roster *roster, struct job_reader *reader, struct placement placement);

#endif
