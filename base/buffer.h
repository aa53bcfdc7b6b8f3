/* A growing run of bytes or text that uses neither malloc nor stdio, so that it serves inside the
 * profiled process too. A buffer has one user at a time. */
#ifndef IOTREE_BASE_BUFFER_H
#define IOTREE_BASE_BUFFER_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* All zeros is an empty buffer. Once memory runs out `failed` stays set, so a writer checks once,
 * at its end. */
struct buffer {
    char *bytes;
    size_t size;
    size_t room;
    bool failed;
};

/* Over a buffer that holds an array of `type`. `item` points at each element. */
#define BUFFER_EACH(type, item, buffer)        \
    for (type *item = (void *)(buffer)->bytes; \
         item && (char *)item < (buffer)->bytes + (buffer)->size; item++)

/* For such a buffer: how many elements it has, and qsort on them. */
#define BUFFER_COUNT(type, buffer) ((buffer)->size / sizeof(type))
#define BUFFER_SORT(type, buffer, order)                                                      \
    ((buffer)->size ? qsort((buffer)->bytes, BUFFER_COUNT(type, buffer), sizeof(type), order) \
                    : (void)0)

/* Makes room for `more` bytes after those held. */
bool buffer_grow(struct buffer *buffer, size_t more);
void buffer_free(struct buffer *buffer);

/* Where up to `more` bytes can be written, before `size` is raised; NULL when there is no room.
 * They are not zeroed. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
    if (UNLIKELY(more >= buffer->room - buffer->size) && !buffer_grow(buffer, more))
        return NULL;
    return buffer->bytes + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    char *end = buffer_reserve(buffer, size);

    if (LIKELY(end && size)) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    buffer_add(buffer, &c, 1);
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t value);
void buffer_add_signed(struct buffer *buffer, int64_t value);

/* Decimal, with zeros in front up to `width` (at most 20) digits. */
void buffer_add_padded(struct buffer *buffer, uint64_t value, unsigned width);

/* Seven bits a byte, lowest first. */
void buffer_add_varint(struct buffer *buffer, uint64_t value);

/* The contents with a NUL after them, valid until the next change; "" if memory ran out. */
const char *buffer_text(struct buffer *buffer);

/* Adds each of the texts, and gives the contents as buffer_text does. */
#define BUFFER_JOIN(buffer, ...) buffer_join(buffer, (const char *const[]){__VA_ARGS__, NULL})
const char *buffer_join(struct buffer *buffer, const char *const *texts);

/* Adds a whole file. Gives 0 or an error number. */
int buffer_add_file(struct buffer *buffer, const char *path);

/* The same with the arguments of openat. */
int buffer_add_file_at(struct buffer *buffer, int folder, const char *path, int flags);

#endif
