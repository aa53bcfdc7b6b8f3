/* Reads a log back into the trees that it was written from. */
#ifndef IOTREE_JOBLOG_JOBS_IMPORT_H
#define IOTREE_JOBLOG_JOBS_IMPORT_H

#include "joblog/darshan/reader.h"
#include "joblog/jobs/roster.h"

/* Where a log's ranks go in a roster. */
struct placement {
    int64_t first_rank;
    uint32_t team;
};

/* Adds the trailer's processes and every module that can be read. The first `unprobed` note goes
 * to `facts`, and lasts as long as the roster. A failure is left in the reader. */
bool import_log(struct roster *roster, struct log_reader *log, struct placement placement,
                struct job_facts *facts);

#endif
