/* Locks for slow paths, on which a signal handler can't deadlock. */
#ifndef IOTREE_BASE_LOCK_H
#define IOTREE_BASE_LOCK_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is an open lock. Its holder takes no signal, and may take it again. */
struct lock {
    uint32_t state;
    uint32_t depth;
    const void *holder;
    uint64_t holder_signals;
};

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

/* A lock that costs no system call and lets signals in. All zeros is an open one. */
struct mutex {
    uint32_t state;
    const void *holder;
};

/* False if this thread holds it: the caller is then a handler that interrupted the holder. */
bool mutex_take(struct mutex *mutex);
void mutex_release(struct mutex *mutex);

/* Blocks every signal in this thread, and gives the mask to restore. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

#endif
