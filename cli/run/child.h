/* Starts the program, stands in for it towards our own parent while it runs, and ends as it did. */
#ifndef IOTREE_CLI_RUN_CHILD_H
#define IOTREE_CLI_RUN_CHILD_H

#include "cli/run/tending.h"
#include "cli/run/tracing.h"
#include "cli/run/witness.h"

#include <signal.h>

struct child {
    struct process_life *life; /* in the manifest, so that what we saw outlasts us */
    struct witness witness;
    struct tracing tracing;

    /* As we got them, and as the program gets them. */
    sigset_t signal_mask;
    struct sigaction on_sigchld;
};

/* Fills the numbers of closed standard streams, so that no file of ours takes one and receives our
 * messages. The program still finds them closed. */
void child_plug_closed_streams(void);

/* Blocks every signal for good. Those that come before the program starts are kept for it. */
void child_hold_signals(struct child *child);

/* Gives 0 once `path` is running, or an error number. That is ECANCELED, and stderr has said why,
 * if it could not be traced. */
int child_start(struct child *child, const char *path, char **arguments);

/* Replaces us with the program. Gives an error number if it can't. */
int child_become(const struct child *child, const char *path, char **arguments);

/* Relays signals, and tends and observes the job until the program ends, and completes `life`. Of
 * the descriptors that we inherited, only stderr is left open. */
void child_wait(struct child *child, struct tending *tending, const struct settings *settings);

/* Dies of the signal that killed the program, or gives its exit status. */
int child_end_alike(const struct child *child);

#endif
