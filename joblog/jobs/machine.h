/* Which kernel this is, and which of its processes still run. Nothing here calls malloc. */
#ifndef IOTREE_JOBLOG_JOBS_MACHINE_H
#define IOTREE_JOBLOG_JOBS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { BOOT_ID_ROOM = 40, HOST_NAME_ROOM = 72 };

/* What /proc doesn't tell is left empty. */
struct machine {
    char boot_id[BOOT_ID_ROOM];
    char host[HOST_NAME_ROOM];
    uint64_t pid_namespace;
};

void machine_boot_id(char id[BOOT_ID_ROOM]);
void machine_describe(struct machine *machine);

/* Whether a pid means the same on both. */
bool machine_shares_pids(const struct machine *a, const struct machine *b);

/* Whether the process that had this pid at a moment of the steady clock is still running.
 * Without /proc, whether any process of ours has the pid. */
bool machine_runs(pid_t pid, uint64_t steady_ns);

#endif
