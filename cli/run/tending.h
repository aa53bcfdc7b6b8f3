/* What `iotree run` does for its job's folder while the program runs: it packs the spools of ended
 * programs, holds on to the rest, says the job's warnings, has its timed dumps made and takes UCX's
 * counters. */
#ifndef IOTREE_CLI_RUN_TENDING_H
#define IOTREE_CLI_RUN_TENDING_H

#include "cli/run/dump_server.h"
#include "cli/run/ucx_receiver.h"
#include "joblog/jobs/keeper.h"
#include "joblog/jobs/pack.h"

struct tending {
    struct keeper keeper;
    struct packer packer;
    struct dump_server server;
    struct ucx_receiver *ucx; /* NULL unless it listens */
    uint64_t look_ns;         /* when the next of each is due */
    uint64_t packing_ns;
};

/* Before the program starts. The arguments must outlast it. */
void tending_prepare(struct tending *tending, const char *folder, struct manifest_head *manifest,
                     const struct settings *settings);

/* Once the program has started, and has inherited our limits. */
void tending_start(struct tending *tending);

/* Does what is due, and gives the steady time at which more will be. */
uint64_t tending_round(struct tending *tending);

/* Leaves the folder ready for its log to be written. */
void tending_finish(struct tending *tending);

#endif
