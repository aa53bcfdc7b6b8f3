/* iotree-reader: read job logs, iotree's and Darshan's. For C99 and C++.
 *
 *     static int add_up(const iotree_row_t *row, void *total)
 *     {
 *         int64_t bytes;
 *
 *         if (iotree_row_integer(row, "POSIX_BYTES_READ", &bytes) == IOTREE_OK)
 *             *(int64_t *)total += bytes;
 *         return 0;
 *     }
 *
 *     if (iotree_log_open(&log, path) || iotree_log_walk(log, add_up, &total))
 *         fprintf(stderr, "%s\n", iotree_log_error(log));
 *     iotree_log_close(log);
 *
 * One thread at a time may use a log, and threads may use different logs at once. What a log gives
 * out belongs to it, and lasts until it is closed, unless a comment says otherwise. The library
 * prints nothing. Times are seconds, and moments count from the job's start.
 *
 * A call gives IOTREE_ERR_IO if the file can't be read, is damaged or has changed since it was
 * opened, and IOTREE_ERR_INVALID for a bad argument. Memory that runs out is IOTREE_ERR_NO_MEMORY,
 * or IOTREE_ERR_IO in the middle of the file. After a failure, results are NULL or 0.
 */
#ifndef IOTREE_READER_H
#define IOTREE_READER_H

#include <iotree/iotree.h>

#ifdef __cplusplus
extern "C" {
#endif

#define IOTREE_READER_API __attribute__((visibility("default")))

typedef struct iotree_log iotree_log_t;

/* Which member of a value a counter uses. */
typedef enum iotree_type {
    IOTREE_INTEGER = 0, /* a count, bytes, a rank or a mode */
    IOTREE_ID = 1,      /* a record id, which may need all 64 bits */
    IOTREE_REAL = 2     /* a duration, a moment (0 is never) or a variance */
} iotree_type_t;

typedef union iotree_value {
    int64_t integer;
    uint64_t id;
    double real;
} iotree_value_t;

/* The counters that all rows of a layer have. It lasts as long as the log. */
typedef struct iotree_layer {
    const char *name; /* its Darshan module: "POSIX", "MPI-IO", "H5D" */
    int has_files;    /* 0 if its rows are of datasets, variables or the machine */
    size_t count;
    const char *const *counters; /* their names */
    const iotree_type_t *types;
} iotree_layer_t;

/* The rank of a row that adds up all ranks. */
#define IOTREE_ALL_RANKS (-1)

/* All that one rank counted of one file in one layer, with any late logs joined. */
typedef struct iotree_row {
    const iotree_layer_t *layer;
    const char *path;  /* as the program named it; "" if the log doesn't say */
    const char *mount; /* "" if the log doesn't say */
    const char *filesystem;
    int64_t rank;
    uint64_t id;
    const iotree_value_t *values; /* in the order of the layer's counters */
    const uint8_t *is_missing;    /* 1 where the log has no measure, and the value is 0 */
} iotree_row_t;

/* Gives 0 to go on, and anything else to end the walk. */
typedef int iotree_row_visitor_t(const iotree_row_t *row, void *argument);

/* A layer's rows all at once, for a language in which a call for each row is slow. */
typedef struct iotree_table {
    const iotree_layer_t *layer;
    size_t count;
    const int64_t *ranks;
    const iotree_value_t *values; /* one row after another */
    const uint8_t *is_missing;
    const char *texts; /* each row's path, mount and file system, each with its NUL */
    size_t texts_size;
} iotree_table_t;

typedef struct iotree_call {
    double start;
    double end;
    int64_t offset; /* -1 if it isn't known */
    int64_t bytes;
    int64_t is_write;
} iotree_call_t;

/* Traced calls of one rank on one file: the writes, and then the reads. */
typedef struct iotree_trace {
    const char *layer;
    const char *path;
    const char *host;
    int64_t rank;
    size_t count;
    const iotree_call_t *calls;
} iotree_trace_t;

/* Reads the header and the names, and refuses a file that is cut short. The caller closes *log
 * whatever the status. It is NULL only without memory, and closing NULL does nothing. */
IOTREE_READER_API iotree_status_t iotree_log_open(iotree_log_t **log, const char *path);
IOTREE_READER_API void iotree_log_close(iotree_log_t *log);

/* One line with the file's name and the cause of the last failure, or "". It lasts until the next
 * call on the log. */
IOTREE_READER_API const char *iotree_log_error(const iotree_log_t *log);

/* A line for each thing that the log was opened without, such as a damaged late log; or "". */
IOTREE_READER_API const char *iotree_log_warnings(const iotree_log_t *log);

/* The absolute path of each file that is read: the log at 0, then its late logs, then NULL. */
IOTREE_READER_API const char *iotree_log_file(const iotree_log_t *log, size_t index);

/* Reads through the processes and rows, to find damage before any of them is used. */
IOTREE_READER_API iotree_status_t iotree_log_check(iotree_log_t *log);

/* Streams the rows, layer by layer. A row is lent until the visitor returns, and the visitor may
 * call anything but iotree_log_close. Rows before any damage are visited. */
IOTREE_READER_API iotree_status_t iotree_log_walk(iotree_log_t *log, iotree_row_visitor_t *visitor,
                                                  void *argument);

/* A counter by its name, such as "POSIX_BYTES_READ". It is IOTREE_ERR_INVALID if the row's layer
 * lacks it or the log has no measure of it. Any counter can be had as a real, but no real as an
 * integer. An id comes with the same 64 bits. */
IOTREE_READER_API iotree_status_t iotree_row_integer(const iotree_row_t *row, const char *counter,
                                                     int64_t *value);
IOTREE_READER_API iotree_status_t iotree_row_real(const iotree_row_t *row, const char *counter,
                                                  double *value);

/* The JSON document that `iotree summary --json` prints. */
IOTREE_READER_API iotree_status_t iotree_log_summary(iotree_log_t *log, const char **json);

/* A JSON array of what `iotree show --by` lists: "process", "file", "phase", "dataset" or
 * "site". */
IOTREE_READER_API iotree_status_t iotree_log_list(iotree_log_t *log, const char *by,
                                                  const char **json);

/* A table for every layer that the library knows, with rows or without. */
IOTREE_READER_API iotree_status_t iotree_log_tables(iotree_log_t *log,
                                                    const iotree_table_t **tables, size_t *count);

/* The traces, of POSIX and then of MPI-IO. A rank may have several of one file. */
IOTREE_READER_API iotree_status_t iotree_log_traces(iotree_log_t *log,
                                                    const iotree_trace_t **traces, size_t *count);

#ifdef __cplusplus
}
#endif

#endif
