/* Reads the files that /proc has of another process. The calls are raw, so that an enclosing
 * `iotree run` doesn't count them. */
#ifndef IOTREE_IO_PROBES_KERNEL_PROC_H
#define IOTREE_IO_PROBES_KERNEL_PROC_H

#include "base/buffer.h"

#include <sys/types.h>

/* A thread; with a `tid` of 0, the process as a whole. */
struct proc_id {
    pid_t pid;
    pid_t tid;
};

struct proc_path {
    char text[80];
};

/* Whether /proc is there, and numbers processes as we do. */
bool proc_is_ours(void);

/* A `number` that isn't negative follows the name, as in fd/3. */
struct proc_path proc_path(struct proc_id id, const char *name, long number);

/* Gives a descriptor for reading, or minus an error number. */
int proc_open(struct proc_id id, const char *name);

/* Reads a short file, and ends it with a NUL. Gives its length, or minus an error number. Unless
 * `kept` is NULL, it holds the file's descriptor or -1; while descriptors are plenty, the file
 * stays open. Such a descriptor never reads a later process that has the same id. */
long proc_read(int *kept, struct proc_id id, const char *name, char *text, size_t room);
void proc_close(int *kept);

/* The same for what fits of a descriptor's "fdinfo". */
long proc_read_fdinfo(struct proc_id id, int fd, char *text, size_t room);

/* Replaces the buffer's contents by a whole file, and gives its text: "" if it can't be read. */
const char *proc_load(struct buffer *contents, struct proc_id id, const char *name, long number);

/* The same for where a link leads. */
const char *proc_link(struct buffer *target, struct proc_id id, const char *name, long number);

/* The number after `key` in a text, or `otherwise`. */
uint64_t proc_value(const char *text, const char *key, uint64_t otherwise);
uint64_t proc_value_in_base(const char *text, const char *key, int base, uint64_t otherwise);

/* The line of the file "syscall". Outside any call the number is -1, and the arguments are zeros.
 * The instruction is 0 for a thread that has ended, and for one that works for a ring. */
struct proc_call {
    long number;
    uint64_t arguments[6];
    uint64_t instruction;
};

struct proc_call proc_parse_call(const char *line);

/* The file "schedstat": zeros if the kernel keeps no such counts. */
struct proc_schedule {
    uint64_t running_ns;
    uint64_t queued_ns;
    uint64_t turns;
};

struct proc_schedule proc_read_schedule(int *kept, struct proc_id id);

/* The fields of the file "stat", as proc(5) numbers them. The state is its letter. */
enum stat_field {
    STAT_STATE = 3,
    STAT_CHILD_MINOR_FAULTS = 11,
    STAT_MAJOR_FAULTS,
    STAT_CHILD_MAJOR_FAULTS,
    STAT_USER_TICKS,
    STAT_SYSTEM_TICKS,
    STAT_CHILD_USER_TICKS,
    STAT_CHILD_SYSTEM_TICKS,
    STAT_START = 22,
    STAT_STACK = 28,
    STAT_ENVIRONMENT = 50,
    STAT_FIELDS
};

struct proc_stat {
    char name[32];
    uint64_t fields[STAT_FIELDS];
};

/* False, and all zeros, if there is no such text. */
bool proc_read_stat(int *kept, struct proc_id id, struct proc_stat *stat);
bool proc_parse_stat(const char *text, struct proc_stat *stat);

/* As base/birth.h counts it. */
static inline uint64_t proc_birth(const struct proc_stat *stat)
{
    return stat->fields[STAT_START] + 1;
}

/* Sets the kernel's figures in a row of ledger_class, but for their time. `kept` is for "io". */
void proc_read_ledger(int *kept, struct proc_id id, const struct proc_stat *stat,
                      uint64_t *figures);

/* The id by which a process knows itself, from the text of its "status". In a container it isn't
 * `pid`. */
uint64_t proc_own_id(const char *status, pid_t pid);

#endif
