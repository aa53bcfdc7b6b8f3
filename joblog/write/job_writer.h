/* The state that the halves of joblog/write/job.h share: job_intake.c fills it, and job.c makes the
 * log.
 */
#ifndef IOTREE_JOBLOG_WRITE_JOB_WRITER_H
#define IOTREE_JOBLOG_WRITE_JOB_WRITER_H

#include "base/id_table.h"
#include "joblog/write/details.h"
#include "joblog/write/job_region.h"
#include "joblog/write/trailer_writer.h"

/* What is known of a class that the process being added has files of. */
struct file_class {
    const struct stats_class *cls;
    const struct module *module; /* NULL if its entries are no files */
    bool is_current;             /* its rows have the module's order */
    int shared_ranks;            /* the index of that counter, or -1 */
};

struct job_writer {
    uint64_t start_unix_ns;
    int64_t rank; /* of the process being added */
    struct job_tally tally;
    struct id_table named; /* the ids that `names` holds */
    struct region names;
    struct region records[MODULE_IDS];
    struct trailer_writer trailer;
    struct detail_writer details;
    struct file_class classes[61];
};

/* Whether memory ran out at any time. */
bool job_writer_failed(const struct job_writer *writer);

#endif
