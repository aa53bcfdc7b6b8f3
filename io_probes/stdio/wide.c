/* Wide characters, which count as the bytes that encode them. */
#include "io_probes/interpose.h"
#include "io_probes/stdio/stream.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <wchar.h>

/* How a FILE's _wide_data starts. */
struct wide_buffer {
    const wchar_t *read_next;
    const wchar_t *read_end;
    const wchar_t *read_base;
    const wchar_t *write_base;
    const wchar_t *write_next;
    const wchar_t *write_end;
};

enum measure { BY_CHARACTERS, BY_POSITION };

struct wide_call {
    struct stream_call call;
    FILE *file;
    enum direction direction;
    enum measure measure;
    uint64_t before;
};

static bool can_absorb(const FILE *file, enum direction direction, size_t characters)
{
    const struct wide_buffer *buffer = (const struct wide_buffer *)file->_wide_data;

    if (file->_mode <= 0)
        return false;

    ptrdiff_t room = direction == IO_READ ? buffer->read_end - buffer->read_next
                                          : buffer->write_end - buffer->write_next;

    return room >= 0 && (size_t)room >= characters;
}

static uint64_t encoded_size(const wchar_t *text, size_t length)
{
    int program_errno = errno;
    char bytes[MB_LEN_MAX];
    uint64_t size = 0;

    for (size_t i = 0; i < length; i++) {
        size_t one = (uint32_t)text[i] < 0x80 ? 1 : wcrtomb(bytes, text[i], &(mbstate_t){0});

        /* What the locale can't encode is written as a question mark. */
        size += one == (size_t)-1 ? 1 : one;
    }

    errno = program_errno;
    return size;
}

/* `characters` is how many the call may move; SIZE_MAX if they won't be known afterwards. */
static void wide_begin(struct wide_call *wide, FILE *file, enum locking locking,
                       enum direction direction, size_t characters)
{
    wide->file = file;
    wide->direction = direction;
    if (!stream_call_begin(&wide->call, file, locking))
        return;

    wide->measure =
        characters == SIZE_MAX || wide->call.stream->has_own_charset ? BY_POSITION : BY_CHARACTERS;
    wide->before = wide->measure == BY_POSITION ? stream_tell(file) : 0;
    stream_time_unless(&wide->call, can_absorb(file, direction, characters));
}

/* The ledger gets them a buffer's worth at a time. Of formatted text only the length is known. */
static void add_other(const struct wide_call *wide, const wchar_t *text, size_t length)
{
    struct stream *stream = wide->call.other;
    uint64_t bytes = LOAD(stream->position) + (text ? encoded_size(text, length) : length);

    STORE(stream->position, bytes < BUFSIZ ? bytes : 0);
    if (bytes >= BUFSIZ)
        ledger_add_other(wide->direction, bytes);
}

static void wide_end(struct wide_call *wide, bool succeeded, const wchar_t *text, size_t length)
{
    uint64_t bytes = 0;

    if (!wide->call.stream) {
        if (wide->call.other && succeeded)
            add_other(wide, text, length);
        return;
    }

    if (wide->measure == BY_POSITION) {
        uint64_t after = stream_tell(wide->file);

        bytes = after > wide->before ? after - wide->before : 0;
    } else if (succeeded) {
        bytes = encoded_size(text, length);
    }
    stream_call_end(&wide->call, wide->file, wide->direction, succeeded && bytes, bytes);
}

#define ONE(name, locking, direction, file, parameters, arguments)       \
    INTERPOSE(wint_t, name, parameters)                                  \
    {                                                                    \
        struct wide_call wide;                                           \
                                                                         \
        wide_begin(&wide, file, locking, direction, 1);                  \
        wint_t result = COUNTED(name) arguments;                         \
        wide_end(&wide, result != WEOF, &(wchar_t){(wchar_t)result}, 1); \
        return result;                                                   \
    }

#define ONE_EITHER_WAY(name, direction, file, parameters, arguments) \
    ONE(name, LOCKING, direction, file, parameters, arguments)       \
    ONE(name##_unlocked, UNLOCKED, direction, file, parameters, arguments)

ONE_EITHER_WAY(fputwc, IO_WRITE, file, (wchar_t character, FILE *file), (character, file))
ONE_EITHER_WAY(putwc, IO_WRITE, file, (wchar_t character, FILE *file), (character, file))
ONE_EITHER_WAY(putwchar, IO_WRITE, stdout, (wchar_t character), (character))
ONE_EITHER_WAY(fgetwc, IO_READ, file, (FILE * file), (file))
ONE_EITHER_WAY(getwc, IO_READ, file, (FILE * file), (file))
ONE_EITHER_WAY(getwchar, IO_READ, stdin, (void), ())

#define PUT_TEXT(name, locking)                             \
    INTERPOSE(int, name, (const wchar_t *text, FILE *file)) \
    {                                                       \
        size_t length = wcslen(text);                       \
        struct wide_call wide;                              \
                                                            \
        wide_begin(&wide, file, locking, IO_WRITE, length); \
        int result = COUNTED(name)(text, file);             \
        wide_end(&wide, result >= 0, text, length);         \
        return result;                                      \
    }

#define GET_LINE(name, locking, parameters, arguments)                          \
    INTERPOSE(wchar_t *, name, parameters)                                      \
    {                                                                           \
        struct wide_call wide;                                                  \
                                                                                \
        wide_begin(&wide, file, locking, IO_READ, size > 0 ? (size_t)size : 0); \
        wchar_t *result = COUNTED(name) arguments;                              \
        wide_end(&wide, result, line, result ? wcslen(line) : 0);               \
        return result;                                                          \
    }

#define FGETWS(name, locking) \
    GET_LINE(name, locking, (wchar_t * line, int size, FILE *file), (line, size, file))
#define FGETWS_CHECKED(name, locking)                                            \
    GET_LINE(name, locking, (wchar_t * line, size_t room, int size, FILE *file), \
             (line, room, size, file))

PUT_TEXT(fputws, LOCKING)
PUT_TEXT(fputws_unlocked, UNLOCKED)
FGETWS(fgetws, LOCKING)
FGETWS(fgetws_unlocked, UNLOCKED)
FGETWS_CHECKED(__fgetws_chk, LOCKING)
FGETWS_CHECKED(__fgetws_unlocked_chk, UNLOCKED)

INTERPOSE(wint_t, ungetwc, (wint_t character, FILE *file))
{
    struct stream_call call;
    bool is_counted = stream_call_begin(&call, file, LOCKING);
    wint_t result = COUNTED(ungetwc)(character, file);

    if (is_counted) {
        if (result != WEOF)
            stream_push_back(call.stream, (uint32_t)encoded_size(&(wchar_t){(wchar_t)result}, 1));
        stream_call_leave(&call, file);
    }
    return result;
}

#define FORMATTED(name, direction, parameters, arguments)      \
    INTERPOSE(int, name, parameters)                           \
    {                                                          \
        struct wide_call wide;                                 \
                                                               \
        wide_begin(&wide, file, LOCKING, direction, SIZE_MAX); \
        int result = COUNTED(name) arguments;                  \
        wide_end(&wide, result >= 0, NULL, (size_t)result);    \
        return result;                                         \
    }

#define FORMATTED_FAMILY(prefix, verb, direction, standard)                                        \
    FORMATTED(prefix##vfw##verb, direction, (FILE * file, const wchar_t *format, va_list list),    \
              (file, format, list))                                                                \
    INTERPOSE(int, prefix##vw##verb, (const wchar_t *format, va_list list))                        \
    {                                                                                              \
        return interposed_##prefix##vfw##verb(standard, format, list);                             \
    }                                                                                              \
    INTERPOSE_VARIADIC(prefix##fw##verb, prefix##vfw##verb,                                        \
                       (FILE * file, const wchar_t *format, ...), file, format)                    \
    INTERPOSE_VARIADIC(prefix##w##verb, prefix##vfw##verb, (const wchar_t *format, ...), standard, \
                       format)

FORMATTED_FAMILY(, printf, IO_WRITE, stdout)
FORMATTED_FAMILY(, scanf, IO_READ, stdin)
FORMATTED_FAMILY(__isoc99_, scanf, IO_READ, stdin)
FORMATTED_FAMILY(__isoc23_, scanf, IO_READ, stdin)

FORMATTED(__vfwprintf_chk, IO_WRITE, (FILE * file, int level, const wchar_t *format, va_list list),
          (file, level, format, list))

INTERPOSE(int, __vwprintf_chk, (int level, const wchar_t *format, va_list list))
{
    return interposed___vfwprintf_chk(stdout, level, format, list);
}

INTERPOSE_VARIADIC(__fwprintf_chk, __vfwprintf_chk,
                   (FILE * file, int level, const wchar_t *format, ...), file, level, format)
INTERPOSE_VARIADIC(__wprintf_chk, __vfwprintf_chk, (int level, const wchar_t *format, ...), stdout,
                   level, format)
