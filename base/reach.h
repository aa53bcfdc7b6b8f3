/* Whether memory that the program named can be read. The kernel answers a bad pointer with EFAULT,
 * so a wrapper that looks before the kernel has must not crash on one. Any thread or signal handler
 * may ask; errno is kept. */
#ifndef IOTREE_BASE_REACH_H
#define IOTREE_BASE_REACH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The pages that were found good last, which spares a system call for each. It starts as zeros,
 * and serves for one call of the program's. */
struct reach {
    uintptr_t pages[2];
};

bool reach_has(struct reach *reach, const void *bytes, size_t size);

/* Up to its NUL. */
bool reach_has_text(struct reach *reach, const char *text);

/* Up to its NULL, with all its texts. */
bool reach_has_texts(struct reach *reach, char *const *list);

#endif
