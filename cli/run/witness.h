/* Tells a signal sent to our whole process group from one sent to us alone, which the kernel
 * doesn't. The witness is an idle process of the group in which signals stay pending until we ask.
 *
 * Linux signals a group's youngest members first, so the witness has its copy before we do. */
#ifndef IOTREE_CLI_RUN_WITNESS_H
#define IOTREE_CLI_RUN_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int socket;
};

/* Call with all signals blocked. Gives 0 or an error number. The witness ends when we do. */
int witness_start(struct witness *witness);
void witness_dismiss(const struct witness *witness);

/* Whether the witness got this signal too; it then forgets that copy. False if it has died. */
bool witness_saw(const struct witness *witness, int number);

/* Makes it forget every signal so far. A child of ours may call this while we don't ask. */
void witness_forget(const struct witness *witness);

#endif
