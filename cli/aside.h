/* Work that may hang or crash, such as asking a name server or loading someone's library, done in
 * a child process, which unlike a thread can be ended. */
#ifndef IOTREE_CLI_ASIDE_H
#define IOTREE_CLI_ASIDE_H

#include "base/buffer.h"

/* It runs in the child, and writes its answer to `fd`. Gives whether it has one. */
typedef bool aside_work(const void *question, int fd);

/* Appends what the work wrote. True if it succeeded before the deadline, on the steady clock. */
bool aside_ask(aside_work *work, const void *question, uint64_t deadline_ns, struct buffer *answer);

#endif
