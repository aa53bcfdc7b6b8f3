#include "base/buffer.h"

#include "base/digits.h"
#include "base/file.h"
#include "base/pages.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>

enum { READ_STEP = 32 << 10 };

bool buffer_grow(struct buffer *buffer, size_t more)
{
    size_t room = buffer->room ? buffer->room : PAGES_BLOCK;

    while (room - buffer->size <= more && room < SIZE_MAX / 2)
        room *= 2;

    char *bytes = NULL;

    if (!buffer->failed)
        bytes = !buffer->bytes && room == PAGES_BLOCK
                    ? pages_take_block()
                    : pages_resize(buffer->bytes, buffer->room, room);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }

    buffer->bytes = bytes;
    buffer->room = room;
    return true;
}

void buffer_free(struct buffer *buffer)
{
    pages_give_back(buffer->bytes, buffer->room);
    *buffer = (struct buffer){0};
}

void buffer_add_padded(struct buffer *buffer, uint64_t value, unsigned width)
{
    char *text = buffer_reserve(buffer, DECIMAL_ROOM);
    unsigned length = decimal_length(value);

    if (text)
        buffer->size += (size_t)(put_digits(text, value, length < width ? width : length) - text);
}

/* Most numbers in a long table are 0 or 1. */
void buffer_add_unsigned(struct buffer *buffer, uint64_t value)
{
    if (value < 10)
        buffer_add_char(buffer, (char)('0' + value));
    else
        buffer_add_padded(buffer, value, 1);
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
    char *next = buffer_reserve(buffer, VARINT_ROOM);

    if (next)
        buffer->size += (size_t)(put_varint(next, value) - next);
}

const char *buffer_text(struct buffer *buffer)
{
    char *end = buffer_reserve(buffer, 1);

    if (!end || buffer->failed)
        return "";

    *end = '\0';
    return buffer->bytes;
}

const char *buffer_join(struct buffer *buffer, const char *const *texts)
{
    for (; *texts; texts++)
        buffer_add_text(buffer, *texts);
    return buffer_text(buffer);
}

int buffer_add_file_at(struct buffer *buffer, int folder, const char *path, int flags)
{
    long fd = SYSCALL(openat, folder, path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
    long got;

    if (fd < 0)
        return (int)-fd;

    do {
        char *end = buffer_reserve(buffer, READ_STEP);

        got = end ? file_own(OWN_READ, SYSCALL(read, fd, end, buffer->room - buffer->size - 1))
                  : -ENOMEM;
        if (got > 0)
            buffer->size += (size_t)got;
    } while (got > 0 || got == -EINTR);

    SYSCALL(close, fd);
    return (int)-got;
}

int buffer_add_file(struct buffer *buffer, const char *path)
{
    return buffer_add_file_at(buffer, AT_FDCWD, path, 0);
}
