#include "io_probes/kernel/proc.h"

#include "base/clock.h"
#include "base/digits.h"
#include "base/syscall.h"
#include "io_probes/kernel/counts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

bool proc_is_ours(void)
{
    char self[DECIMAL_ROOM + 1] = "";

    SYSCALL(readlinkat, AT_FDCWD, "/proc/self", self, DECIMAL_ROOM);
    return strtol(self, NULL, 10) == getpid();
}

struct proc_path proc_path(struct proc_id id, const char *name, long number)
{
    struct proc_path path;
    char *end = put_decimal(stpcpy(path.text, "/proc/"), (uint32_t)id.pid);

    if (id.tid)
        end = put_decimal(stpcpy(end, "/task/"), (uint32_t)id.tid);
    end = stpcpy(stpcpy(end, "/"), name);
    if (number >= 0)
        *put_decimal(stpcpy(end, "/"), (uint32_t)number) = '\0';
    return path;
}

int proc_open(struct proc_id id, const char *name)
{
    return (int)SYSCALL(openat, AT_FDCWD, proc_path(id, name, -1).text, O_RDONLY | O_CLOEXEC);
}

/* The job's spools need descriptors too. */
static bool may_keep(int fd)
{
    static struct rlimit limit;

    if (!limit.rlim_cur)
        getrlimit(RLIMIT_NOFILE, &limit);
    return fd >= 0 && (rlim_t)fd < limit.rlim_cur / 4;
}

long proc_read(int *kept, struct proc_id id, const char *name, char *text, size_t room)
{
    int fd = kept && *kept >= 0 ? *kept : proc_open(id, name);
    long length = fd < 0 ? fd : SYSCALL(pread64, fd, text, room - 1, 0);

    if (kept && may_keep(fd))
        *kept = fd;
    else if (fd >= 0)
        SYSCALL(close, fd);

    text[MAX(length, 0)] = '\0';
    return length;
}

void proc_close(int *kept)
{
    if (*kept >= 0)
        SYSCALL(close, *kept);
    *kept = -1;
}

long proc_read_fdinfo(struct proc_id id, int fd, char *text, size_t room)
{
    char name[sizeof "fdinfo/" + DECIMAL_ROOM];

    *put_decimal(stpcpy(name, "fdinfo/"), (uint32_t)fd) = '\0';
    return proc_read(NULL, id, name, text, room);
}

const char *proc_load(struct buffer *contents, struct proc_id id, const char *name, long number)
{
    contents->size = 0;
    buffer_add_file(contents, proc_path(id, name, number).text);
    return buffer_text(contents);
}

const char *proc_link(struct buffer *target, struct proc_id id, const char *name, long number)
{
    target->size = 0;

    char *room = buffer_reserve(target, PATH_MAX);
    long length =
        room ? SYSCALL(readlinkat, AT_FDCWD, proc_path(id, name, number).text, room, PATH_MAX) : 0;

    target->size = (size_t)MAX(length, 0);
    return buffer_text(target);
}

uint64_t proc_value_in_base(const char *text, const char *key, int base, uint64_t otherwise)
{
    const char *found = strstr(text, key);

    return found ? strtoull(found + strlen(key), NULL, base) : otherwise;
}

uint64_t proc_value(const char *text, const char *key, uint64_t otherwise)
{
    return proc_value_in_base(text, key, 10, otherwise);
}

struct proc_call proc_parse_call(const char *line)
{
    char *next;
    struct proc_call call = {.number = strtol(line, &next, 10)};

    for (size_t i = 0; call.number >= 0 && i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = strtoull(next, &next, 16);
    (void)strtoull(next, &next, 16); /* the stack pointer */
    call.instruction = strtoull(next, NULL, 16);
    return call;
}

struct proc_schedule proc_read_schedule(int *kept, struct proc_id id)
{
    char text[3 * (DECIMAL_ROOM + 1)] = "";
    char *next = text;
    struct proc_schedule schedule;

    proc_read(kept, id, "schedstat", text, sizeof text);
    schedule.running_ns = strtoull(next, &next, 10);
    schedule.queued_ns = strtoull(next, &next, 10);
    schedule.turns = strtoull(next, NULL, 10);
    return schedule;
}

/* The name may hold anything, brackets too. */
bool proc_parse_stat(const char *text, struct proc_stat *stat)
{
    const char *name = strchr(text, '(');
    char *rest = strrchr(text, ')');

    *stat = (struct proc_stat){0};
    if (!name || !rest || rest < name || strlen(rest) < sizeof ") S")
        return false;

    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(rest - name - 1), name + 1);
    stat->fields[STAT_STATE] = (uint8_t)rest[2];
    rest += 3;
    for (enum stat_field field = STAT_STATE + 1; field < STAT_FIELDS; field++)
        stat->fields[field] = strtoull(rest, &rest, 10);
    return true;
}

bool proc_read_stat(int *kept, struct proc_id id, struct proc_stat *stat)
{
    char text[1024] = "";

    proc_read(kept, id, "stat", text, sizeof text);
    return proc_parse_stat(text, stat);
}

void proc_read_ledger(int *kept, struct proc_id id, const struct proc_stat *stat, uint64_t *figures)
{
    const uint64_t *fields = stat->fields;
    uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    char text[KERNEL_IO_ROOM] = "";

    proc_read(kept, id, "io", text, sizeof text);
    kernel_parse_io(text, figures);
    figures[LEDGER_MAJOR_FAULTS] = fields[STAT_MAJOR_FAULTS] + fields[STAT_CHILD_MAJOR_FAULTS];
    figures[LEDGER_USER_TIME] = (fields[STAT_USER_TICKS] + fields[STAT_CHILD_USER_TICKS]) * tick_ns;
    figures[LEDGER_SYSTEM_TIME] =
        (fields[STAT_SYSTEM_TICKS] + fields[STAT_CHILD_SYSTEM_TICKS]) * tick_ns;
    figures[LEDGER_HAS_REAPED] = fields[STAT_CHILD_MINOR_FAULTS] > 0;
}

uint64_t proc_own_id(const char *status, pid_t pid)
{
    const char *line = strstr(status, "\nNSpid:");
    const char *end = line ? strchr(line + 1, '\n') : NULL;
    const char *last = end ? memrchr(line, '\t', (size_t)(end - line)) : NULL;

    return last ? strtoull(last, NULL, 10) : (uint64_t)pid;
}
