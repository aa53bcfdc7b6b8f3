/* The kernel doesn't tell a signal that was sent to the whole job from one sent to us alone. The
 * witness does: it is an idle child in our process group, in which signals stay pending until we
 * ask. Linux signals a group's youngest members first, so it has its copy before we do. */
#ifndef IOTREE_CLI_RUN_WITNESS_H
#define IOTREE_CLI_RUN_WITNESS_H

#include "cli/witness/question.h"

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int socket;
};

/* Call with all signals blocked. Gives 0 or an error number. The witness ends when we do. */
int witness_start(struct witness *witness);
void witness_dismiss(const struct witness *witness);

/* False if it has died. A child of ours may ask while we don't. The first question must be
 * WITNESS_FORGET. */
bool witness_ask(const struct witness *witness, enum question_kind kind, int number);

#endif
