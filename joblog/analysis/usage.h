/* How a job used each file and directory, and which of its processes spent the time. Findings,
 * totals and differences are all made from this. */
#ifndef IOTREE_JOBLOG_ANALYSIS_USAGE_H
#define IOTREE_JOBLOG_ANALYSIS_USAGE_H

#include "base/clock.h"
#include "joblog/analysis/calls.h"
#include "joblog/read/job_reader.h"

/* Added to a role of reading, a direction gives its own role: ROLE_BYTES_READ + WRITING. */
enum direction { READING, WRITING, DIRECTIONS };

/* How the ranks of a use differ. */
struct use_ranks {
    uint64_t shared_ns; /* the part of the use's `slowest_ns` that shared rows have */
    uint64_t fastest_ns;
    int64_t fastest_rank;
    uint64_t unhindered_ns; /* of a shared row, a rank's if each call were its shortest; or 0 */
    uint32_t movers[DIRECTIONS]; /* the most ranks that moved bytes in one shared row */
    double reachable_bytes;      /* for the rule on amplification */
};

/* One layer's rows of a file, with those of its datasets, added up over ranks.
 *
 * A file's uses form stacks, such as HDF5 on MPI-IO on POSIX, in which the same bytes and seconds
 * show at every level. So one use of a stack gives the file its time, and one its calls and bytes.
 *
 * A job may have millions of files, most of them with one row in which few roles have a value, and
 * a small one. Such a use packs those values, so its totals are read with use_total or USE_TOTALS.
 */
struct use {
    struct use *next;
    struct file *file;
    uint64_t *totals;        /* by role; NULL while they are packed */
    struct use_ranks *ranks; /* NULL if it has no shared row, and no layer is beneath its own */
    uint64_t packed_roles : TOTALLED_ROLES; /* a bit for each role that has a value in `packed` */
    enum layer_id layer : 8;
    bool has_own_row : 1;     /* one of the file itself, and not of a dataset */
    bool is_shared : 1;       /* it has a row that was merged over all ranks */
    bool keeps_offsets : 1;   /* its layer knows where in the file the calls went */
    bool is_top : 1;          /* a rank spent longest in it, so its time is the stack's */
    bool is_seen_beneath : 1; /* a lower layer has all of its bytes */
    bool is_counted : 1;      /* it is the lowest that has them all */
    uint64_t users;           /* ranks */
    uint64_t slowest_ns;      /* of one of them */
    uint64_t slowest_bytes;   /* that it moved */
    int64_t slowest_rank;
    uint64_t first_pass_ns; /* the longest that one of them read before it began to reread */
    double wall;            /* its seconds of the job's I/O time, with the layers beneath */
    double needed;          /* those that were no waiting for a late rank */
    void *details;          /* for a view's own use */
    uint32_t packed[];
};

/* A role's value in the row that a use has packed, which stays there when more rows come. */
static inline uint64_t use_packed(const struct use *use, enum role role)
{
    uint64_t roles = use->packed_roles;
    uint64_t bit = UINT64_C(1) << role;

    return roles & bit ? use->packed[__builtin_popcountll(roles & (bit - 1))] : 0;
}

static inline uint64_t use_total(const struct use *use, enum role role)
{
    return use->totals ? use->totals[role] : use_packed(use, role);
}

/* All of a use's totals, by role. They last until the end of the caller's block. */
#define USE_TOTALS(use) use_unpack(use, (uint64_t[TOTALLED_ROLES]){0})

/* Gives the use's `totals` if it has them, and else fills in `zeros` and gives that. */
const uint64_t *use_unpack(const struct use *use, uint64_t *zeros);

/* The time that call stacks were charged with (joblog/analysis/sites.h). */
struct sampled_time {
    uint64_t ns;
    uint64_t main_ns;      /* the part of that on main threads */
    uint64_t importing_ns; /* the part in Python's imports */
};

/* What the calls on a file, or in a folder, cost the job (joblog/analysis/loss.h). */
struct loss {
    struct sampled_time *sampled; /* NULL if no stack was taken */
    double seconds;               /* summed over processes */
    double lead_seconds;          /* the part of that on leads' main threads */
    double unseen;                /* the part in which the observer saw no thread blocked */
    double needed;                /* of the job's I/O time, without any waiting for a late rank */
    double lost;                  /* of the job's stall time */
};

static inline bool loss_is_mostly_imports(const struct loss *loss)
{
    return loss->sampled && loss->sampled->importing_ns > loss->sampled->ns / 2;
}

/* A directory, or a system prefix. */
struct folder {
    const char *path;
    size_t index; /* from 0 */
    bool is_system;
    bool is_code;
    bool has_stacked_files;
    const struct directory_calls *calls; /* NULL if the log has none */
    uint64_t totals[TOTALLED_ROLES]; /* of a prefix's files, or a directory's at the POSIX layer */
    const struct stats_entry *entry; /* in the tree of directories, if it has time */
    uint64_t small_files;
    double wall; /* its seconds of the job's I/O time, less those that its files' uses have */
    struct loss loss;
    double loading;       /* the stall for the loader's calls, and for page faults in libraries */
    double files_seconds; /* those of its files' losses */
    double lost_share;    /* of those seconds and its own */
};

struct file {
    const char *path; /* in the end, its last name (joblog/analysis/aliases.h) */
    uint64_t id;
    const struct job_mount *mount; /* NULL if none is known */
    struct folder *folder;
    struct use *uses;
    const struct stats_entry *entry; /* in the tree of directories */
    uint64_t stripes;                /* 0 if unknown */
    bool is_remote;                  /* on a network or parallel file system */
    bool is_listed;                  /* it is a directory, which was opened to be listed */
    bool is_code;
    uint32_t slow_target; /* one more than the number of a slow storage target that it is on */
    uint64_t rules;       /* a bit for each account that it was charged to */
    struct loss loss;
    double faulting; /* the stall for page faults in its mappings */
};

enum { TEAM_OF_ALL_RANKS = 1 };

/* A rank, or a process without one. Times are seconds, from the start of the job. */
struct worker {
    int64_t rank;
    const struct process *process; /* NULL if it is known only by its rows */
    double start;
    double end;
    uint64_t team; /* equal for those that are meant to share work; 0 if that is unknown */
    double io_seconds;
    uint64_t top_bytes;         /* in the layers that have its time */
    uint64_t bytes[DIRECTIONS]; /* in those that give the files their bytes */

    /* For joblog/analysis/wall_time.c: some of its seconds, and what one of them costs the job. */
    double seconds;
    double weight;
};

struct process {
    const char *name;    /* HOST:PID */
    const char *command; /* of the last program that it ran */
    const char *program; /* the base name of that */
    int64_t rank;        /* -1 if it has no rows */
    int64_t pid;
    int64_t parent;
    int64_t status;     /* its exit status, or the signal */
    uint64_t ending;    /* an enum process_ending */
    bool was_dismissed; /* it died of a signal from another process of the job */
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;        /* 0 if unknown */
    const struct worker *worker; /* NULL if another process has its counts */
};

/* What one worker spent on one row, or in a folder. Without a worker it is of a shared row, and is
 * what the slowest rank spent, which all the others waited for. */
struct portion {
    struct worker *worker;
    struct use *use; /* NULL in a folder, and for a dataset of an unknown file */
    double seconds;
    const struct portion_details *details; /* NULL for the row that its use has packed */
};

struct portion_details {
    struct folder *folder;     /* NULL for a row */
    enum layer_id layer;       /* of a row */
    double moving[DIRECTIONS]; /* those of the seconds that went to reads and to writes */
    uint64_t bytes[DIRECTIONS];
};

static inline struct portion_details portion_details(const struct portion *portion)
{
    const struct use *use = portion->use;

    if (portion->details)
        return *portion->details;
    return (struct portion_details){
        .layer = use->layer,
        .moving = {(double)use_packed(use, ROLE_READ_TIME) / NS_PER_SECOND,
                   (double)use_packed(use, ROLE_WRITE_TIME) / NS_PER_SECOND},
        .bytes = {use_packed(use, ROLE_BYTES_READ), use_packed(use, ROLE_BYTES_WRITTEN)},
    };
}

/* NULL for a row. */
static inline struct folder *portion_folder(const struct portion *portion)
{
    return portion->details ? portion->details->folder : NULL;
}

/* The workers that are meant to share the work of the busiest one. */
struct team_balance {
    uint64_t workers;
    int64_t busiest_rank;
    double busiest_seconds;
    double mean_seconds;
    uint64_t busiest_bytes;
    double mean_bytes;
};

/* Wall seconds in the layers above POSIX (joblog/analysis/late_ranks.h). */
struct lateness {
    double seconds;         /* that the rank which waited most did */
    double mean_seconds;    /* that a rank did on average */
    int64_t rank;           /* that they waited for most; -1 if it isn't known */
    double library_seconds; /* the rest of those layers' own time */
};

/* It starts as zeros but for the reader, which owns the files' paths and mounts. Each list is a
 * buffer of pointers in the order of arrival, except that the portions are the items themselves. */
struct usage {
    const struct job_reader *reader;
    struct buffer files;
    struct buffer folders;
    struct buffer workers;
    struct buffer processes;
    struct buffer datasets; /* joblog/analysis/datasets.h */
    struct buffer portions;
    bool never_packs; /* so that every use has its `totals` */
    bool has_many_small_files;
    double usual_pace[DIRECTIONS]; /* of files on storage targets, in seconds a byte */
    bool knows_rereads;            /* its rows tell the time of the first pass from the others' */
    uint64_t major_faults;
    uint64_t mapped_bytes;
    uint64_t median_write_ns;  /* on the mount where it is longest; 0 if unknown */
    uint64_t kernel_transfers; /* reads and writes that no buffer absorbed; 0 if unknown */

    /* joblog/analysis/wall_time.c sets these. */
    double run_seconds;           /* the log's, or a guess if it has none */
    double own_seconds;           /* less what a tracer added, which analysis.c takes off */
    double io_seconds;            /* wall time */
    double shared_seconds;        /* what the busiest worker waited for shared rows */
    const struct worker *busiest; /* NULL if there is none */
    struct team_balance balance;

    /* joblog/analysis/late_ranks.c sets these. */
    bool has_collectives;
    struct lateness lateness;

    /* joblog/analysis/loss.c sets these. */
    double lost_seconds;   /* all that the rules may be charged with */
    double hidden_seconds; /* the I/O time that held nobody up */
    bool is_loss_a_bound;  /* some of the lost seconds may really be hidden ones */

    const struct job_mount *last_mount; /* of the latest file, which the next is likely on too */
    bool is_last_mount_remote;
    struct id_table files_by_id;
    struct id_table folders_by_path;
    struct id_table workers_by_rank;
    struct id_table datasets_by_id; /* by id and layer */
    struct id_table signals;        /* rows of signalled_class, by host and pid */
    struct id_table library_times;  /* by use and rank */
    struct arena memory;
};

/* Gathering, in this order. Each gives false when memory runs out. A row comes with its totals by
 * role, and `calls` has been finished. `filter` may be NULL. `added_to` is set to the row's use,
 * which only a dataset of an unknown file lacks. */
bool usage_add_process(struct usage *usage, const struct stats_entry *process, int64_t rank,
                       const struct path_filter *filter);
bool usage_add_row(struct usage *usage, const struct job_row *row, const uint64_t *totals,
                   const struct role_columns *columns, struct use **added_to);
bool usage_finish(struct usage *usage, const struct call_profile *calls);
void usage_free(struct usage *usage);

/* From the job's start; negative before it. */
double usage_seconds_at(const struct usage *usage, uint64_t unix_ns);

/* A zeroed item, which is added to a list of pointers. NULL when memory runs out. */
void *usage_add_item(struct usage *usage, struct buffer *list, size_t size);

/* NULL if there is none. */
struct file *usage_find_file(const struct usage *usage, const char *path);

/* The system prefix or else the directory of this path. The first gives NULL if there is none, and
 * the second then adds a directory. */
struct folder *usage_find_folder(const struct usage *usage, const char *path);
struct folder *usage_folder(struct usage *usage, const char *path);

/* The files of MPI itself and of a launcher, whose prefixes are in angle brackets, are not. */
static inline bool folder_is_the_jobs(const struct folder *folder)
{
    return !folder->is_system || folder->path[0] != '<';
}

/* The calls in a folder that no file's row has, such as listings and failed look-ups. */
uint64_t folder_own_calls(const struct folder *folder);

#define EACH_USE(each, file) for (struct use *each = (file)->uses; each; each = each->next)

/* NULL if the file has no such use. */
struct use *file_use(const struct file *file, enum layer_id layer);

/* The use that has the time of the stack that this layer is in; NULL if the file has none there. */
struct use *file_top(const struct file *file, enum layer_id layer);

/* Those of a use's `wall` or `needed` seconds that no layer beneath it has. */
enum use_seconds { WALL, NEEDED };

double use_own_seconds(const struct use *use, enum use_seconds kind);

static inline uint64_t file_mapped_bytes(const struct file *file)
{
    const struct use *use = file_use(file, LAYER_POSIX);

    return use ? use_total(use, ROLE_BYTES_MAPPED) : 0;
}

/* How far into the file its calls reached. */
static inline uint64_t use_extent(const struct use *use)
{
    uint64_t read = use_total(use, ROLE_LAST_BYTE_READ);
    uint64_t written = use_total(use, ROLE_LAST_BYTE_WRITTEN);

    return MAX(read, written) + 1;
}

/* Whether a shared row tells its slowest rank's time: it may have none, or more than all ranks'
 * `ns` and their rounding explain. */
static inline bool slowest_is_told(uint64_t said, uint64_t ns)
{
    return said > 0 && said <= ns + ns / 100;
}

/* By how much the first is larger; 0 if it isn't. */
static inline uint64_t excess(uint64_t whole, uint64_t part)
{
    return whole - MIN(whole, part);
}

/* Opens that did more than copy a descriptor. */
static inline uint64_t real_opens(const uint64_t *totals)
{
    return excess(totals[ROLE_OPENS], totals[ROLE_COPIES]);
}

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#endif
