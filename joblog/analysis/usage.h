/* How a job used each file and directory, and what that cost it in wall time. Findings and
 * differences are made from this. */
#ifndef IOTREE_JOBLOG_ANALYSIS_USAGE_H
#define IOTREE_JOBLOG_ANALYSIS_USAGE_H

#include "joblog/analysis/calls.h"
#include "joblog/analysis/wall_time.h"
#include "joblog/darshan/reader.h"

/* The first three are a stack: the time of each includes that of those after it. */
enum use_layer { USE_LIBRARY, USE_MPIIO, USE_POSIX, USE_STDIO, USE_LAYERS };

/* The team of all ranks of an MPI job. */
enum { ALL_RANKS = 1 };

enum flow_direction { FLOW_READ, FLOW_WRITE, FLOWS };

struct flow {
    uint64_t calls;
    uint64_t collective_calls;
    uint64_t calls_to_10k;  /* of up to 10 KiB */
    uint64_t calls_to_100k; /* of over that, up to 100 KiB */
    uint64_t forward_calls; /* that began where the last ended, or later */
    uint64_t bytes;
    uint64_t last_byte;
    uint64_t ns;
};

/* One layer's records of a file, added up over ranks. */
struct layer_use {
    struct flow flows[FLOWS];
    uint64_t opens;
    uint64_t copies; /* those opens that only copied a descriptor */
    uint64_t stats;
    uint64_t seeks;
    uint64_t renames;
    uint64_t syncs; /* of a stream, its flushes */
    uint64_t misaligned;
    uint64_t alignment;
    uint64_t meta_ns;

    uint64_t users;         /* ranks */
    uint64_t slowest_ns;    /* of one of them */
    uint64_t slowest_bytes; /* that it moved */
    uint64_t shared_ns;     /* the part of `slowest_ns` that shared records have */
    double wall;            /* seconds */
};

/* A directory, or a system prefix. */
struct folder_use {
    const char *path;
    bool is_system;
    bool is_remote; /* on a network or parallel file system */
    bool has_stacked_files;
    const struct directory_calls *calls; /* NULL if the log has none */
    uint64_t file_calls;                 /* of a system prefix: those on its files */
    uint64_t file_stats;                 /* of a directory: those that its files' records have */
    uint64_t file_syncs;
    double wall;  /* of the time that none of the files below has */
    size_t index; /* from 0 */
    struct folder_use *next;
};

struct file_use {
    const char *path;
    struct folder_use *folder;
    struct layer_use *layers[USE_LAYERS]; /* NULL for those that it lacks */
    unsigned library;                     /* the module that has USE_LIBRARY */
    uint64_t stripes;                     /* 0 if unknown */
    bool is_listed;                       /* it is a directory, which was opened to be listed */
    struct file_use *next;
};

/* The workers that are meant to share the work of the busiest one. */
struct team_balance {
    uint64_t workers;
    double busiest_seconds;
    double mean_seconds;
    uint64_t busiest_bytes;
    double mean_bytes;
};

/* All zeros is a job without I/O. Files' paths belong to the log's reader. */
struct usage {
    struct file_use *files;
    struct folder_use *folders;
    size_t folder_count;
    double run_seconds; /* the log's, or a guess if it has none */
    double io_seconds;  /* wall time */
    struct team_balance balance;
    uint64_t median_write_ns;  /* on the mount where it is longest; 0 if unknown */
    uint64_t kernel_transfers; /* reads and writes that no buffer absorbed; 0 if unknown */

    /* Only for gathering. */
    struct id_table files_by_id;
    struct id_table folders_by_path;
    struct id_table workers_by_rank;
    struct id_table library_times; /* by file and rank */
    struct buffer workers;         /* pointers */
    struct buffer portions;
    struct use_columns *columns[MODULE_IDS];
    struct arena memory;
};

/* What one worker, or with NULL every rank, spent on one layer of a file or in a folder. */
struct portion {
    struct worker *worker;
    const struct file_use *file;
    double *wall;
    double seconds;
    uint64_t bytes;
};

static inline uint64_t use_ns(const struct layer_use *use)
{
    return use->flows[FLOW_READ].ns + use->flows[FLOW_WRITE].ns + use->meta_ns;
}

static inline uint64_t use_bytes(const struct layer_use *use)
{
    return use->flows[FLOW_READ].bytes + use->flows[FLOW_WRITE].bytes;
}

/* How far into the file its calls reached. */
static inline uint64_t use_extent(const struct layer_use *use)
{
    uint64_t read = use->flows[FLOW_READ].last_byte;
    uint64_t written = use->flows[FLOW_WRITE].last_byte;

    return (read > written ? read : written) + 1;
}

static inline double use_wall(const struct layer_use *use)
{
    return use ? use->wall : 0;
}

static inline double usage_io_share(const struct usage *usage)
{
    return usage->run_seconds > 0 ? usage->io_seconds / usage->run_seconds : 0;
}

static inline bool file_use_is_hdf5(const struct file_use *file)
{
    return file->library == LAYER_H5F || file->library == LAYER_H5D;
}

/* The layer of the stack that a rank spent longest in, or NULL if the file has only streams. */
struct layer_use *file_use_top(const struct file_use *file);

/* The wall time in a layer that no layer beneath it has. */
double file_use_own_wall(const struct file_use *file, enum use_layer layer);

/* Gathering, in this order. Each gives false when memory runs out. `process` is a child of a job
 * tree's root, and `calls` has been finished. */
bool usage_add_record(struct usage *usage, const struct log_reader *log,
                      const struct record *record, const char *name);
void usage_add_layouts(struct usage *usage, struct log_reader *log);
bool usage_add_process(struct usage *usage, const struct job_info *job,
                       const struct stats_entry *process);
bool usage_finish(struct usage *usage, const struct job_info *job,
                  const struct call_profile *calls);
void usage_free(struct usage *usage);

/* For the halves of the gathering. Each is made on first use; a negative rank always gives a new
 * worker. NULL when memory runs out. */
struct folder_use *usage_folder(struct usage *usage, const char *path, size_t length,
                                bool is_system);
struct worker *usage_worker(struct usage *usage, int64_t rank);

#endif
