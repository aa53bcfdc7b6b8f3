/* Reading bytes, items and lines from a stream. */
#include "io_probes/stdio/absorbed.h"

#include <string.h>

/* A call that needs `size` bytes, and has read `bytes` if it gives `result`. */
#define READ(name, locking, file, size, bytes, parameters, arguments)                    \
    INTERPOSE_ABSORBABLE(int, name, locking, IO_READ, file, size, parameters, arguments) \
    {                                                                                    \
        FILE *source = file;                                                             \
        struct stream_call call;                                                         \
                                                                                         \
        stream_transfer_begin(&call, source, locking, IO_READ, size);                    \
        int result = COUNTED(name) arguments;                                            \
        stream_transfer_end(&call, source, IO_READ, bytes);                              \
        return result;                                                                   \
    }

#define GET_BYTE(name, locking) READ(name, locking, file, 1, result != EOF, (FILE * file), (file))
#define GET_STANDARD_BYTE(name, locking) READ(name, locking, stdin, 1, result != EOF, (void), ())

GET_BYTE(fgetc, LOCKING)
GET_BYTE(getc, LOCKING)
GET_BYTE(_IO_getc, LOCKING)
GET_BYTE(fgetc_unlocked, UNLOCKED)
GET_BYTE(getc_unlocked, UNLOCKED)
GET_STANDARD_BYTE(getchar, LOCKING)
GET_STANDARD_BYTE(getchar_unlocked, UNLOCKED)

/* What an inlined getc calls when the buffer is empty. */
GET_BYTE(__uflow, UNLOCKED)

/* The same, but it only peeks. */
INTERPOSE(int, __underflow, (FILE * file))
{
    struct stream_call call;

    stream_transfer_begin(&call, file, UNLOCKED, IO_READ, 1);

    int result = COUNTED(__underflow)(file);

    stream_transfer_end(&call, file, IO_READ, 0);
    return result;
}

/* A word of all ones looks like EOF. */
READ(getw, LOCKING, file, sizeof(int),
     result != EOF || !(file->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN)) ? sizeof(int) : 0,
     (FILE * file), (file))

HOT_INLINE size_t product_or_zero(size_t size, size_t count)
{
    size_t product;

    return __builtin_mul_overflow(size, count, &product) ? 0 : product;
}

/* Asks for bytes, so that the part of an item before the file's end is counted too. */
#define READ_ITEMS(name, locking, parameters, ...)                                           \
    INTERPOSE_ABSORBABLE(size_t, name, locking, IO_READ, file, product_or_zero(size, count), \
                         parameters, (__VA_ARGS__, size, count, file))                       \
    {                                                                                        \
        struct stream_call call;                                                             \
        size_t wanted = product_or_zero(size, count);                                        \
                                                                                             \
        if (!wanted)                                                                         \
            return COUNTED(name)(__VA_ARGS__, size, count, file);                            \
                                                                                             \
        stream_transfer_begin(&call, file, locking, IO_READ, wanted);                        \
        size_t done = COUNTED(name)(__VA_ARGS__, 1, wanted, file);                           \
        stream_transfer_end(&call, file, IO_READ, done);                                     \
        return done == wanted ? count : done / size;                                         \
    }

#define FREAD(name, locking) \
    READ_ITEMS(name, locking, (void *items, size_t size, size_t count, FILE *file), items)
#define FREAD_CHECKED(name, locking)                                                             \
    READ_ITEMS(name, locking, (void *items, size_t room, size_t size, size_t count, FILE *file), \
               items, room)

FREAD(fread, LOCKING)
FREAD(fread_unlocked, UNLOCKED)
FREAD_CHECKED(__fread_chk, LOCKING)
FREAD_CHECKED(__fread_unlocked_chk, UNLOCKED)

HOT_INLINE void line_begin(struct stream_call *call, FILE *file, enum locking locking,
                           int delimiter, size_t longest)
{
    if (!stream_call_begin(call, file, locking))
        return;

    size_t held = (size_t)(file->_IO_read_end - file->_IO_read_ptr);

    stream_time_unless(call,
                       held >= longest || (held && memchr(file->_IO_read_ptr, delimiter, held)));
}

/* fgets doesn't say how much it read, and a line may hold NULs. */
static uint64_t line_length(const struct stream_call *call, FILE *file, const char *line,
                            size_t longest)
{
    if (!call->stream)
        return strnlen(line, longest);
    if (!call->start)
        return (uint64_t)(file->_IO_read_ptr - call->stream->read_mark);

    uint64_t length = strnlen(line, longest);

    if (length == longest || (length && line[length - 1] == '\n'))
        return length;

    uint64_t moved = stream_tell(file) - call->stream->position;

    return length < moved && moved <= longest ? moved : length;
}

#define GET_LINE(name, locking, parameters, arguments)                             \
    INTERPOSE(char *, name, parameters)                                            \
    {                                                                              \
        size_t longest = size > 0 ? (size_t)size - 1 : 0;                          \
        struct stream_call call;                                                   \
                                                                                   \
        line_begin(&call, file, locking, '\n', longest);                           \
        char *result = COUNTED(name) arguments;                                    \
        stream_transfer_end(&call, file, IO_READ,                                  \
                            result ? line_length(&call, file, line, longest) : 0); \
        return result;                                                             \
    }

#define FGETS(name, locking) \
    GET_LINE(name, locking, (char *line, int size, FILE *file), (line, size, file))
#define FGETS_CHECKED(name, locking)                                         \
    GET_LINE(name, locking, (char *line, size_t room, int size, FILE *file), \
             (line, room, size, file))

FGETS(fgets, LOCKING)
FGETS(fgets_unlocked, UNLOCKED)
FGETS_CHECKED(__fgets_chk, LOCKING)
FGETS_CHECKED(__fgets_unlocked_chk, UNLOCKED)

#define GET_DELIMITED(name, delimiter, parameters, arguments)                     \
    INTERPOSE(ssize_t, name, parameters)                                          \
    {                                                                             \
        struct stream_call call;                                                  \
                                                                                  \
        line_begin(&call, file, LOCKING, delimiter, SIZE_MAX);                    \
        ssize_t done = COUNTED(name) arguments;                                   \
        stream_transfer_end(&call, file, IO_READ, done > 0 ? (uint64_t)done : 0); \
        return done;                                                              \
    }

#define GETDELIM(name)                                                         \
    GET_DELIMITED(name, end, (char **line, size_t *room, int end, FILE *file), \
                  (line, room, end, file))

GETDELIM(getdelim)
GETDELIM(__getdelim)
GET_DELIMITED(getline, '\n', (char **line, size_t *room, FILE *file), (line, room, file))

INTERPOSE(int, ungetc, (int byte, FILE *file))
{
    struct stream_call call;
    bool is_counted = stream_call_begin(&call, file, LOCKING);
    int result = COUNTED(ungetc)(byte, file);

    if (is_counted) {
        stream_push_back(call.stream, result != EOF);
        stream_call_leave(&call, file);
    }
    return result;
}
