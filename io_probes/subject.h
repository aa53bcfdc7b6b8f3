/* The process whose calls are counted, and all that the counting asks of it.
 *
 * The same code counts a call for the probes, which are inside that process, and for the tracer,
 * which is outside. self.c answers for the first and kernel/tracer/subject.c for the second, so the
 * choice is made by the linker and costs a call nothing. What the counting remembers of a process
 * is in variables that are marked PER_PROCESS, of which the tracer has a copy for each.
 *
 * Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_SUBJECT_H
#define IOTREE_IO_PROBES_SUBJECT_H

#include "base/clock.h"
#include "base/reach.h"

#include <sys/stat.h>

/* A name as openat takes it. */
struct place {
    int at;
    const char *name;
};

/* Without its folder. */
const char *subject_program(void);

/* Its working directory as it started. */
const char *subject_first_directory(void);

/* Whether it has set a seccomp filter, which may kill it for a call that it doesn't make itself. We
 * then do without the figures in /proc. */
bool subject_may_forbid_calls(void);

/* Whether a tracer counts what the caller doesn't see. */
bool subject_has_other_counter(void);

/* Whether it is a file of iotree's own, which the subject uses only because it is profiled. */
bool subject_file_is_ours(const char *path);

/* For call_end, where the clock alone doesn't tell. */
uint64_t subject_call_end(uint64_t start);

/* When the call that began at `start` has ended, in ticks, less what a tracer's stops added. */
HOT_INLINE uint64_t call_end(uint64_t start)
{
    return LIKELY(LOAD(clock_reads_cycles)) ? cpu_cycles() : subject_call_end(start);
}

/* How our own calls reach what it means by a name. The result lasts until the next one. */
struct place subject_place(int at, const char *name);

/* These give minus an error number if they fail. The first two give the length of a path, which
 * they don't end with a NUL: that of its working directory, and of what `fd` is open on. */
long subject_working_directory(char *text, size_t room);
long subject_descriptor_link(int fd, char *text, size_t room);

/* As lseek, F_GETFL, fstat for the type and size, and fgetxattr. */
long subject_position(int fd);
long subject_flags(int fd);
long subject_status(int fd, struct stat *status);
long subject_attribute(int fd, const char *name, void *value, size_t room);

/* The caller closes it. */
int subject_open_pagemap(void);

/* Its memory, or a copy that lasts while one call is counted. The first two are for what the kernel
 * has vouched for, and keep NULL as it is. The others give NULL for what can't be read. */
const void *subject_bytes(const void *address, size_t size);
const char *subject_text(const char *address);
const void *subject_try_bytes(struct reach *reach, const void *address, size_t size);
const char *subject_try_text(struct reach *reach, const char *address);

#endif
