/* The names of the files that programs leave in their job's folder, as runtime/runtime.c makes
 * them: PID-NANOSECONDS and a suffix. */
#ifndef IOTREE_JOBLOG_JOBS_SPOOL_NAME_H
#define IOTREE_JOBLOG_JOBS_SPOOL_NAME_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Lists the spools that an MPI log holds already, since none can be taken out of the pack. */
#define LOGGED_SPOOLS_NAME "taken"

/* The one spool that is no program's. */
#define OBSERVER_SPOOL_NAME "observed"

#define SKIPPED_SUFFIX ".skipped"

enum { SPOOL_NAME_ROOM = 48 };

enum spool_kind {
    SPOOL_COUNTERS,
    SPOOL_NOTE,    /* holds the path of the log that a rank has written */
    SPOOL_LOST,    /* a link whose text tells which program could make no spool, and why */
    SPOOL_REMOVAL, /* a link by which `iotree run` tells that spools were removed */
    SPOOL_SKIPPED, /* a link whose text names a program that was not to be counted */
    SPOOL_KINDS
};

struct spool_name {
    uint64_t start_ns; /* on the steady clock */
    pid_t pid;
    enum spool_kind kind;
};

void spool_name_format(const struct spool_name *name, char text[SPOOL_NAME_ROOM]);
bool spool_name_parse(struct spool_name *name, const char *text);

#endif
