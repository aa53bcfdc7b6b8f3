/* The scanf family, which doesn't say how many bytes it took. */
#include "io_probes/interpose.h"
#include "io_probes/stdio/stream.h"

#include <stdarg.h>
#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* At most how many words a format can reach into; SIZE_MAX if it may take spaces for data. */
static size_t words_reached(const char *format)
{
    size_t words = 1;

    for (; *format; format++) {
        if (*format == 'c' || *format == 'C' || *format == '[' || *format == '\'')
            return SIZE_MAX;
        words += *format == '%' || is_space(*format);
    }
    return words;
}

static bool buffer_holds_words(const FILE *file, size_t words)
{
    const char *next = file->_IO_read_ptr;

    for (; words != SIZE_MAX && next + 1 < file->_IO_read_end; next++)
        if (!is_space(next[0]) && is_space(next[1]) && --words == 0)
            return true;
    return false;
}

/* Where the call can't leave the buffer, its pointer tells the bytes; else the kernel must. */
static int scan(int (*real_scan)(FILE *, const char *, va_list), FILE *file, const char *format,
                va_list list)
{
    struct stream_call call;

    if (!format)
        return real_scan(file, format, list);

    if (!stream_call_begin(&call, file, LOCKING)) {
        int result = real_scan(file, format, list);

        /* If the buffer holds more than before, it was filled again. */
        if (call.other && stream_level(file) > call.level)
            ledger_add_other(IO_READ, (uint64_t)(file->_IO_read_end - file->_IO_read_base));
        return result;
    }

    bool stays = buffer_holds_words(file, words_reached(format));
    uint64_t before = stays ? (uintptr_t)file->_IO_read_ptr : stream_tell(file);
    const char *buffer_end = file->_IO_read_end;

    stream_time_unless(&call, stays);

    int result = real_scan(file, format, list);
    uint64_t after = stays ? (uintptr_t)file->_IO_read_ptr : stream_tell(file);
    uint64_t bytes = after > before ? after - before : 0;

    if (file->_IO_read_end == buffer_end && file->_IO_read_ptr == call.stream->read_mark + bytes)
        call.start = 0;
    stream_call_end(&call, file, IO_READ, bytes && result != EOF, bytes);
    return result;
}

/* Each edition of C that changed scanf has its own four symbols. */
#define SCANF_FAMILY(prefix)                                                                    \
    INTERPOSE(int, prefix##vfscanf, (FILE * file, const char *format, va_list list))            \
    {                                                                                           \
        return scan(COUNTED(prefix##vfscanf), file, format, list);                              \
    }                                                                                           \
    INTERPOSE(int, prefix##vscanf, (const char *format, va_list list))                          \
    {                                                                                           \
        return interposed_##prefix##vfscanf(stdin, format, list);                               \
    }                                                                                           \
    INTERPOSE_VARIADIC(prefix##fscanf, prefix##vfscanf, (FILE * file, const char *format, ...), \
                       file, format)                                                            \
    INTERPOSE_VARIADIC(prefix##scanf, prefix##vfscanf, (const char *format, ...), stdin, format)

SCANF_FAMILY()
SCANF_FAMILY(__isoc99_)
SCANF_FAMILY(__isoc23_)
