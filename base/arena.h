/* Many small allocations that are freed together. An arena has one user at a time. */
#ifndef IOTREE_BASE_ARENA_H
#define IOTREE_BASE_ARENA_H

#include <string.h>

/* All zeros is an empty arena. */
struct arena {
    struct arena_block *newest;
    size_t used;
};

/* Zeroed and aligned to 8 bytes; NULL when there is no room. */
void *arena_allocate(struct arena *arena, size_t size);

/* A copy of `length` bytes with a NUL after them; NULL when there is no room. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length);

static inline char *arena_copy_string(struct arena *arena, const char *text)
{
    return arena_copy_text(arena, text, strlen(text));
}

void arena_free(struct arena *arena);

#endif
