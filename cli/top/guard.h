/* Reads from a mapped file that another user may cut short or fill with anything, at any moment. */
#ifndef IOTREE_CLI_TOP_GUARD_H
#define IOTREE_CLI_TOP_GUARD_H

enum guard_result {
    GUARD_DONE,
    GUARD_FAULT, /* it was left where it touched what isn't there */
    GUARD_LATE,  /* it was left at any point, after seconds of processor time */
};

/* `work` must be safe in a signal handler, and so call neither malloc nor stdio. */
enum guard_result guard_call(void (*work)(void *context), void *context);

#endif
