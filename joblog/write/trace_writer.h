/* Makes DXT records from the events of a file's entry. They are put in order as they are
 * compressed, without another copy. */
#ifndef IOTREE_JOBLOG_WRITE_TRACE_WRITER_H
#define IOTREE_JOBLOG_WRITE_TRACE_WRITER_H

#include "joblog/darshan/record.h"
#include "joblog/write/deflate.h"

/* A longer trace takes several records, since readers hold a record whole. */
enum { TRACE_RECORD_MOST_CALLS = 1 << 24 };

struct trace_origin {
    uint64_t id;
    int64_t rank;
    const char *process; /* HOST:PID */
    uint64_t start_unix_ns;
};

/* False if the entry has no events, and so gets no record. The caller keeps `scratch` from one file
 * to the next, and frees it. */
bool trace_write(const struct stats_entry *file, const struct trace_origin *origin,
                 struct region *out, struct buffer *scratch);

#endif
