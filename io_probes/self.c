/* The probes' subject is the process that they are in. */
#include "base/digits.h"
#include "base/syscall.h"
#include "io_probes/files/descriptor.h"
#include "io_probes/subject.h"
#include "io_probes/threads.h"
#include "io_probes/traced.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>

const char *subject_program(void)
{
    return program_invocation_short_name;
}

/* It is first asked for as the tree starts, and a forked child keeps its parent's. */
const char *subject_first_directory(void)
{
    static BULKY char path[PATH_MAX];
    static bool is_known;

    if (!is_known)
        SYSCALL(getcwd, path, sizeof path);
    STORE(is_known, true);
    return path;
}

bool subject_has_other_counter(void)
{
    return traced_is_so();
}

/* Our own calls pass no wrapper. */
bool subject_file_is_ours(const char *path)
{
    (void)path;
    return false;
}

uint64_t subject_call_end(uint64_t start)
{
    uint64_t end = clock_ticks() - traced_stopped_ticks();

    return MAX(start, end);
}

struct place subject_place(int at, const char *name)
{
    return (struct place){at, name};
}

long subject_working_directory(char *text, size_t room)
{
    long size = SYSCALL(getcwd, text, room);

    return size > 0 ? size - 1 : size;
}

long subject_descriptor_link(int fd, char *text, size_t room)
{
    static const char of_thread[] = "/proc/thread-self/fd/";
    bool is_alone = is_single_threaded() && !LOAD(descriptors_are_distrusted);
    const char *folder = is_alone ? "/proc/self/fd/" : of_thread;
    char link[sizeof of_thread + 10];

    *put_decimal(stpcpy(link, folder), (unsigned)fd) = '\0';
    return SYSCALL(readlinkat, AT_FDCWD, link, text, room);
}

long subject_position(int fd)
{
    return SYSCALL(lseek, fd, 0, SEEK_CUR);
}

long subject_flags(int fd)
{
    return SYSCALL(fcntl, fd, F_GETFL);
}

long subject_status(int fd, struct stat *status)
{
    return SYSCALL(fstat, fd, status);
}

long subject_attribute(int fd, const char *name, void *value, size_t room)
{
    return SYSCALL(fgetxattr, fd, name, value, room);
}

int subject_open_pagemap(void)
{
    return (int)SYSCALL(openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
}

const void *subject_bytes(const void *address, size_t size)
{
    (void)size;
    return address;
}

const char *subject_text(const char *address)
{
    return address;
}

const void *subject_try_bytes(struct reach *reach, const void *address, size_t size)
{
    return reach_has(reach, address, size) ? address : NULL;
}

const char *subject_try_text(struct reach *reach, const char *address)
{
    return reach_has_text(reach, address) ? address : NULL;
}
