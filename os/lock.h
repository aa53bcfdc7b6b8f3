/* A lock for slow paths. Its holder takes no signal, so a handler can't deadlock on it. */
#ifndef IOTREE_OS_LOCK_H
#define IOTREE_OS_LOCK_H

#include <stdint.h>

/* All zeros is an open lock. The thread that holds it may take it again. */
struct lock {
    uint32_t state;
    uint32_t depth;
    const void *holder;
    uint64_t holder_signals;
};

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

/* Blocks every signal in this thread, and gives the mask to restore. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

#endif
