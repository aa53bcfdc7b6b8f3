/* `iotree doctor` says what will and won't work on this machine, with this environment.
 *
 * command.c runs the checks in turn. Each tries the very step that a job would take, where that is
 * harmless, and prints its results with doctor_say. machine.c has the checks of glibc, /proc and
 * the launcher, folders.c those of the spool and log folders, program.c those of a program's MPI
 * and HDF5, and collector.c the way to a collector. loader.c finds out what a file links. */
#ifndef IOTREE_CLI_DOCTOR_DOCTOR_H
#define IOTREE_CLI_DOCTOR_DOCTOR_H

#include "base/buffer.h"
#include "base/clock.h"
#include "config/settings.h"
#include "config/span.h"

/* How long a loader or a library may take to answer. */
#define PATIENCE_NS (5 * NS_PER_SECOND)

enum health {
    HEALTH_OK,
    HEALTH_WARN, /* jobs get their logs, but something may be lost or slow */
    HEALTH_FAIL, /* something that was asked for won't work */
};

/* Prints one result. The text may hold users' words. */
void doctor_say(enum health health, const char *topic, const char *format, ...) PRINTF_LIKE(3, 4);

/* Prints what to do about the result before it. */
void doctor_advise(const char *format, ...) PRINTF_LIKE(1, 2);

struct load {
    const char *path;
    const char *loader;  /* NULL for our own */
    const char *preload; /* may be NULL */
};

/* Appends the paths of the libraries that a loader would give a file, each with its NUL, without
 * running it. If the loader objects, it gives false and appends its words instead. */
bool loader_list(const struct load *load, struct buffer *libraries);

void check_glibc(void);
void check_proc(void);
void check_launcher(const struct settings *settings);
void check_spool_folder(const struct settings *settings);
void check_log_folder(const struct settings *settings);
void check_program(const char *name);
void check_collectors(struct settings *settings);

#endif
