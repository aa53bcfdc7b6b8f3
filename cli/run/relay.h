/* Stands in for the program towards whoever signals us. It passes on each signal that the program
 * didn't get by itself, and stops while the program is stopped. Every signal must be blocked. */
#ifndef IOTREE_CLI_RUN_RELAY_H
#define IOTREE_CLI_RUN_RELAY_H

#include "base/buffer.h"
#include "cli/run/witness.h"

/* All zeros but for the first four is a new one. */
struct relay {
    pid_t program;
    const struct witness *witness;

    /* A dump signal (as in struct triggers) that is sent to us alone reaches the program as a
     * signal, and the job's other processes through their spools. */
    const char *folder;
    uint64_t dump_signals;

    int signals;        /* a descriptor that is readable when there are some */
    struct buffer held; /* those that may yet turn out to be the whole job's, oldest first */
    uint64_t sweep_ns;
    uint64_t used_ns;        /* the program's processor time */
    uint64_t quiet_since_ns; /* when that was last seen to change */
    uint64_t activity_due_ns;
};

/* False, with a line on stderr, if signals can't be received. */
bool relay_start(struct relay *relay);
void relay_end(struct relay *relay);

/* Returns when there is something to do, and at that steady time at the latest. */
void relay_wait(const struct relay *relay, uint64_t until_ns);

/* Call after each wait, and some twenty times a second. False once the program has ended;
 * its status is left to be collected. */
bool relay_round(struct relay *relay);

/* Lets this signal, if it is pending, have its effect on us. */
void relay_let_through(int number);

#endif
