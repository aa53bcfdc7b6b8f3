/* Passes our signals on to the program, and stops when job control stops it.
 * Every signal must be blocked. */
#ifndef IOTREE_CLI_RUN_SIGNALS_H
#define IOTREE_CLI_RUN_SIGNALS_H

#include "cli/run/witness.h"

#include <stdint.h>

/* A dump signal (as in struct triggers) that is sent to us alone reaches the program as a signal,
 * and the job's other processes through their spools. While we wait, we pack the folder. */
struct tended_job {
    const char *folder;
    uint64_t dump_signals;
};

/* Returns when the program has ended, and leaves its status to be collected; or at once, with a
 * line on stderr, if signals can't be received. */
void signals_relay(pid_t program, const struct witness *witness, struct tended_job job);

/* Lets this signal, if it is pending, have its effect on us. */
void signals_let_through(int number);

#endif
