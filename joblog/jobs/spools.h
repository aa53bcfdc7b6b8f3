/* The spools in a job's folder, read one process at a time. */
#ifndef IOTREE_JOBLOG_JOBS_SPOOLS_H
#define IOTREE_JOBLOG_JOBS_SPOOLS_H

#include "joblog/jobs/pack.h"
#include "joblog/jobs/process.h"
#include "joblog/jobs/spool_name.h"

struct spool_file {
    struct spool_name name;
    size_t place; /* in the pack */
    bool is_packed;
    bool is_logged;
    bool follows;      /* it is known to be a later part of a process */
    bool was_reported; /* as unreadable */
    bool is_taken;     /* for the list's user */
};

struct spool_list {
    const char *path; /* borrowed */
    int folder;
    size_t count;
    struct spool_file *files;     /* by pid, then by start */
    struct spool_file **by_start; /* the same files */
    struct buffer memory;
    struct pack pack;
    size_t pack_end; /* of the entries that are listed */
};

struct spooled_process {
    struct process_trees trees; /* without a root if nothing could be read */
    const struct spool_file *first;
    const struct spool_file *end;
    pid_t parent;
    uint64_t birth; /* 0 if it isn't known */
    bool is_alive;
    bool is_sealed;
    bool awaits_probes;     /* the spool that was read last precedes theirs */
    struct buffer log_path; /* of a sealed one, from its note */
};

/* Gives 0 or an error number. The caller closes the list in either case. */
int spool_list_open(struct spool_list *list, const char *path);
void spool_list_close(struct spool_list *list);

/* Whether a process begins with it. Files must be read in the order of `by_start`. */
static inline bool spool_file_begins_process(const struct spool_file *file)
{
    return !file->follows && file->name.kind != SPOOL_NOTE;
}

/* What a spool's header tells. */
struct spool_glance {
    pid_t parent;
    uint64_t birth;
    bool is_alive; /* also if memory or descriptors are too short to tell */
};

static inline bool births_agree(uint64_t a, uint64_t b)
{
    return !a || !b || a == b;
}

/* One line on stderr, if any programs could make no spool. */
void spool_list_report_lost(const struct spool_list *list);

struct spool_glance spool_list_glance(struct spool_list *list, const struct spool_file *file);

/* Whether that process has a spool that no log has taken. */
bool spool_list_has(struct spool_list *list, pid_t pid, uint64_t birth);

/* Reads the process that begins with `first`, up to the file `end` or to its last if that is NULL.
 * A spool that can't be read gets one line on stderr. False when memory or descriptors run out.
 * The caller frees the process in either case. */
bool spool_list_read(struct spool_list *list, struct spool_file *first,
                     const struct spool_file *end, struct spooled_process *process);
void spooled_process_free(struct spooled_process *process);

#endif
