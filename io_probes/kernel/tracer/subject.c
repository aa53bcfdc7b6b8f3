/* The tracer's subject is the thread whose turn it is. What the probes ask of the kernel directly,
 * it asks of /proc. No file is ever opened or borrowed, since a file server hears of each close. */
#include "io_probes/subject.h"

#include "base/affix.h"
#include "io_probes/kernel/tracer/counting.h"
#include "io_probes/kernel/tracer/memory.h"
#include "io_probes/kernel/tracer/own_mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

enum { SMALLEST_PAGE = 4096, LONGEST_NAME = PATH_MAX + 1 };

/* The kernel's limits on a ring's files and on its asynchronous requests come to less. */
enum { MOST_VOUCHED_BYTES = 32 << 20 };

static const struct tracee *process(void)
{
    return turn.thread->process;
}

static struct proc_path path_of(const char *name, long number)
{
    return proc_path(thread_proc_id(turn.thread), name, number);
}

/* Gives `result`, which may be minus an error number. */
static long noting_refusal(long result)
{
    turn.was_refused |= result == -EACCES || result == -EPERM;
    return result;
}

const char *subject_program(void)
{
    return process()->program;
}

const char *subject_first_directory(void)
{
    return process()->first_directory ? process()->first_directory : "";
}

bool subject_may_forbid_calls(void)
{
    return false;
}

bool subject_has_other_counter(void)
{
    return false;
}

bool subject_file_is_ours(const char *path)
{
    const char *rest = starts_with(path, installation) ? path + strlen(installation) : "";

    return starts_with(rest, "/lib/libiotree") || starts_with(rest, "/lib/iotree/") ||
           path_is_within(path, runtime_settings.job);
}

uint64_t subject_call_end(uint64_t start)
{
    return turn.end_ticks ? MAX(start, turn.end_ticks) : clock_ticks();
}

/* Names and descriptors. */

/* It may have another root, or other mounts, than we. */
struct place subject_place(int at, const char *name)
{
    static char text[sizeof(struct proc_path) + 2 * PATH_MAX];
    struct proc_path start = *name == '/'     ? path_of("root", -1)
                             : at == AT_FDCWD ? path_of("cwd", -1)
                                              : path_of("fd", at);

    /* An empty name that is relative to no descriptor is refused at once. */
    if (*name && own_mounts_may_hold(turn.thread, name))
        return (struct place){-1, ""};

    snprintf(text, sizeof text, "%s%s%s", start.text, *name && *name != '/' ? "/" : "", name);
    return (struct place){AT_FDCWD, text};
}

/* The kernel spells a path from our root, and the subject from its own. */
static long read_link(const char *link, char *text, size_t room)
{
    long length = noting_refusal(SYSCALL(readlinkat, AT_FDCWD, link, text, room));
    long root = (long)process()->root_length;
    char own_root[PATH_MAX];

    if (!root || length < root || (length > root && text[root] != '/') ||
        SYSCALL(readlinkat, AT_FDCWD, path_of("root", -1).text, own_root, sizeof own_root) !=
            root ||
        memcmp(text, own_root, (size_t)root) != 0)
        return length;

    memmove(text, text + root, (size_t)(length - root));
    return MAX(length - root, 1);
}

long subject_working_directory(char *text, size_t room)
{
    return read_link(path_of("cwd", -1).text, text, room);
}

long subject_descriptor_link(int fd, char *text, size_t room)
{
    return fd < 0 ? -EBADF : read_link(path_of("fd", fd).text, text, room);
}

static long fdinfo_value(int fd, const char *key, int base)
{
    char text[128] = "";
    long length =
        noting_refusal(proc_read_fdinfo(thread_proc_id(turn.thread), fd, text, sizeof text));

    return length < 0 ? length : (long)proc_value_in_base(text, key, base, (uint64_t)-EBADF);
}

long subject_position(int fd)
{
    return fdinfo_value(fd, "pos:", 10);
}

long subject_flags(int fd)
{
    return fdinfo_value(fd, "flags:", 8);
}

/* The kernel knows the size of a file that was just written, and needn't ask a server. */
long subject_status(int fd, struct stat *status)
{
    struct statx known = {0};
    long result = SYSCALL(statx, AT_FDCWD, path_of("fd", fd).text, AT_STATX_DONT_SYNC,
                          STATX_TYPE | STATX_SIZE, &known);

    *status = (struct stat){.st_mode = known.stx_mode, .st_size = (off_t)known.stx_size};
    return result;
}

long subject_attribute(int fd, const char *name, void *value, size_t room)
{
    return SYSCALL(getxattr, path_of("fd", fd).text, name, value, room);
}

int subject_open_pagemap(void)
{
    return proc_open(thread_proc_id(turn.thread), "pagemap");
}

/* Memory. errno is the call's own, and stays so. */

static bool copy_to(void *copy, uintptr_t address, size_t size)
{
    int calls_errno = errno;
    bool is_copied = memory_read(turn.thread, address, copy, size);

    noting_refusal(is_copied ? 0 : -errno);
    errno = calls_errno;
    return is_copied;
}

static void *room_for(size_t size)
{
    void *room = arena_allocate(&turn.copies, size + 1);

    turn.was_refused |= !room;
    return room;
}

const void *subject_try_bytes(struct reach *reach, const void *address, size_t size)
{
    const void *mirrored = memory_mirrored(process(), (uintptr_t)address, size);

    (void)reach;
    if (mirrored)
        return mirrored;

    void *copy = room_for(size);

    return copy && copy_to(copy, (uintptr_t)address, size) ? copy : NULL;
}

/* Another thread may have unmapped it since the call. */
const void *subject_bytes(const void *address, size_t size)
{
    static uint64_t zeros[MOST_VOUCHED_BYTES / sizeof(uint64_t)];
    const void *copy = address ? subject_try_bytes(NULL, address, size) : NULL;

    return copy || !address ? copy : zeros;
}

/* One that is too long for the kernel is cut, and is still too long. */
const char *subject_try_text(struct reach *reach, const char *address)
{
    char *copy = room_for(LONGEST_NAME);

    (void)reach;
    for (size_t length = 0; copy && length < LONGEST_NAME;) {
        uintptr_t at = (uintptr_t)address + length;
        size_t size = MIN(SMALLEST_PAGE - at % SMALLEST_PAGE, LONGEST_NAME - length);

        if (!copy_to(copy + length, at, size))
            return NULL;
        if (memchr(copy + length, '\0', size))
            break;
        length += size;
    }
    return copy;
}

const char *subject_text(const char *address)
{
    const char *copy = address ? subject_try_text(NULL, address) : NULL;

    return copy || !address ? copy : "";
}
