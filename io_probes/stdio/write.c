/* Writing bytes, strings and formatted text to a stream. */
#include "io_probes/stdio/absorbed.h"

#include <stdarg.h>
#include <string.h>

/* A call that writes `size` bytes unless `failed` holds of its `result`. */
#define WRITE(name, locking, file, size, failed, parameters, arguments)                   \
    INTERPOSE_ABSORBABLE(int, name, locking, IO_WRITE, file, size, parameters, arguments) \
    {                                                                                     \
        FILE *target = file;                                                              \
        size_t bytes = size;                                                              \
        struct stream_call call;                                                          \
                                                                                          \
        stream_transfer_begin(&call, target, locking, IO_WRITE, bytes);                   \
        int result = COUNTED(name) arguments;                                             \
        stream_transfer_end(&call, target, IO_WRITE, failed ? 0 : bytes);                 \
        return result;                                                                    \
    }

#define PUT_BYTE(name, locking) \
    WRITE(name, locking, file, 1, result == EOF, (int byte, FILE *file), (byte, file))
#define PUT_STANDARD_BYTE(name, locking) \
    WRITE(name, locking, stdout, 1, result == EOF, (int byte), (byte))
#define PUT_TEXT(name, locking)                                                             \
    WRITE(name, locking, file, strlen(text), result == EOF, (const char *text, FILE *file), \
          (text, file))

PUT_BYTE(fputc, LOCKING)
PUT_BYTE(putc, LOCKING)
PUT_BYTE(_IO_putc, LOCKING)
PUT_BYTE(fputc_unlocked, UNLOCKED)
PUT_BYTE(putc_unlocked, UNLOCKED)
PUT_STANDARD_BYTE(putchar, LOCKING)
PUT_STANDARD_BYTE(putchar_unlocked, UNLOCKED)
PUT_TEXT(fputs, LOCKING)
PUT_TEXT(fputs_unlocked, UNLOCKED)
WRITE(puts, LOCKING, stdout, strlen(text) + 1, result == EOF, (const char *text), (text))
WRITE(putw, LOCKING, file, sizeof word, result == EOF, (int word, FILE *file), (word, file))

/* What an inlined putc calls when the buffer is full. With EOF it only empties the buffer. */
INTERPOSE(int, __overflow, (FILE * file, int byte))
{
    struct stream_call call;

    if (stream_call_begin(&call, file, UNLOCKED))
        stream_time_unless(&call, false);

    int result = COUNTED(__overflow)(file, byte);

    stream_transfer_end(&call, file, IO_WRITE, byte != EOF && result != EOF);
    return result;
}

#define WRITE_ITEMS(name, locking)                                                   \
    INTERPOSE_ABSORBABLE(size_t, name, locking, IO_WRITE, file, (size * count),      \
                         (const void *items, size_t size, size_t count, FILE *file), \
                         (items, size, count, file))                                 \
    {                                                                                \
        struct stream_call call;                                                     \
                                                                                     \
        stream_transfer_begin(&call, file, locking, IO_WRITE, (size * count));       \
        size_t done = COUNTED(name)(items, size, count, file);                       \
        stream_transfer_end(&call, file, IO_WRITE, (size * done));                   \
        return done;                                                                 \
    }

WRITE_ITEMS(fwrite, LOCKING)
WRITE_ITEMS(fwrite_unlocked, UNLOCKED)

/* Its length is not known yet. A wrong guess loses that call's time, never its bytes. */
HOT_INLINE void print_begin(struct stream_call *call, FILE *file)
{
    enum { MARGIN = 128 };

    if (stream_call_begin(call, file, LOCKING))
        stream_time_unless(
            call,
            stream_can_absorb(file, IO_WRITE, 2 * (size_t)call->stream->longest_print + MARGIN));
}

HOT_INLINE int print_end(struct stream_call *call, FILE *file, int done)
{
    uint32_t bytes = done > 0 ? (uint32_t)done : 0;

    if (call->stream && bytes > call->stream->longest_print)
        call->stream->longest_print = bytes;
    stream_transfer_end(call, file, IO_WRITE, bytes);
    return done;
}

INTERPOSE(int, vfprintf, (FILE * file, const char *format, va_list list))
{
    struct stream_call call;

    print_begin(&call, file);
    return print_end(&call, file, COUNTED(vfprintf)(file, format, list));
}

INTERPOSE(int, __vfprintf_chk, (FILE * file, int level, const char *format, va_list list))
{
    struct stream_call call;

    print_begin(&call, file);
    return print_end(&call, file, COUNTED(__vfprintf_chk)(file, level, format, list));
}

INTERPOSE(int, vprintf, (const char *format, va_list list))
{
    return interposed_vfprintf(stdout, format, list);
}

INTERPOSE(int, __vprintf_chk, (int level, const char *format, va_list list))
{
    return interposed___vfprintf_chk(stdout, level, format, list);
}

INTERPOSE_VARIADIC(fprintf, vfprintf, (FILE * file, const char *format, ...), file, format)
INTERPOSE_VARIADIC(printf, vfprintf, (const char *format, ...), stdout, format)
INTERPOSE_VARIADIC(__fprintf_chk, __vfprintf_chk, (FILE * file, int level, const char *format, ...),
                   file, level, format)
INTERPOSE_VARIADIC(__printf_chk, __vfprintf_chk, (int level, const char *format, ...), stdout,
                   level, format)
