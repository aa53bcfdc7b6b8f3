/* The spools in a job's folder, read one process at a time. */
#ifndef IOTREE_JOB_SPOOLS_H
#define IOTREE_JOB_SPOOLS_H

#include "job/process.h"

enum { SPOOL_NAME_ROOM = 48 };

/* A spool, or the note that a rank leaves beside its own once the job's log is written. */
struct spool_file {
    uint64_t start_ns; /* on the steady clock */
    pid_t pid;
    bool is_note;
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
};

struct spooled_process {
    struct process_trees trees; /* without a root if nothing could be read */
    const struct spool_file *first;
    const struct spool_file *end;
    pid_t parent;
    bool is_alive;
    struct buffer log_path; /* of a sealed one, from its note */
};

/* Gives 0 or an error number. The caller closes the list in either case. */
int spool_list_open(struct spool_list *list, const char *path);
void spool_list_close(struct spool_list *list);

void spool_file_name(const struct spool_file *file, char name[SPOOL_NAME_ROOM]);

/* Whether a process begins with it. Files must be read in the order of `by_start`. */
static inline bool spool_file_begins_process(const struct spool_file *file)
{
    return !file->follows && !file->is_note;
}

/* What a spool's header tells. */
struct spool_glance {
    pid_t parent;
    bool is_alive;
};

struct spool_glance spool_list_glance(const struct spool_list *list, const struct spool_file *file);

/* Reads the process that begins with `first`, up to the file `end` or to its last if that is NULL.
 * A spool that can't be read gets one line on stderr. False when memory runs out. The caller frees
 * the process in either case. */
bool spool_list_read(struct spool_list *list, struct spool_file *first,
                     const struct spool_file *end, struct spooled_process *process);
void spooled_process_free(struct spooled_process *process);

#endif
