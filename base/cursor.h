/* The one way to read bytes that came from outside: every read is checked against the end. */
#ifndef IOTREE_BASE_CURSOR_H
#define IOTREE_BASE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A read past the end gives zeros or NULL and sets `overrun` for good, so a reader can check once
 * after a group of reads. The bytes are borrowed. */
struct cursor {
    const uint8_t *next;
    size_t left;
    bool overrun;
    bool swapped; /* fixed-width numbers are in the other byte order */
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
    return (struct cursor){.next = bytes, .left = size};
}

static inline const void *cursor_take(struct cursor *cursor, uint64_t size)
{
    const uint8_t *taken = cursor->next;

    if (size > cursor->left) {
        cursor->overrun = true;
        cursor->left = 0;
        return NULL;
    }

    cursor->next += size;
    cursor->left -= size;
    return taken;
}

static inline void cursor_copy(struct cursor *cursor, void *to, size_t size)
{
    const void *from = cursor_take(cursor, size);

    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    uint8_t value;

    cursor_copy(cursor, &value, sizeof value);
    return value;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    uint16_t value;

    cursor_copy(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    uint32_t value;

    cursor_copy(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    uint64_t value;

    cursor_copy(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap64(value) : value;
}

static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

#endif
