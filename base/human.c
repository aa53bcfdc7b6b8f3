#include "base/human.h"

#include "base/clock.h"
#include "base/escape.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>

enum { MINUTE = 60, HOUR = 3600, LARGEST_EXACT_COUNT = 99999 };

/* Uses the first of `units` that keeps the value under 1000. Values in the first unit are whole. */
static struct human scale(double value, double step, const char *const *units, const char *after)
{
    struct human human;
    size_t unit = 0;
    int decimals = 0;

    for (; value >= 999.5 && units[unit + 1]; unit++)
        value /= step;
    if (unit > 0 && value < 99.95)
        decimals = value < 9.995 ? 2 : 1;

    snprintf(human.text, sizeof human.text, "%.*f%s%s", decimals, value, units[unit], after);
    return human;
}

static struct human scale_bytes(double bytes, const char *after)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", NULL};

    return scale(bytes, 1024, units, after);
}

struct human human_count(uint64_t count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E", NULL};
    static const char *const exact[] = {"", NULL};

    return scale((double)count, 1000, count > LARGEST_EXACT_COUNT ? units : exact, "");
}

struct human human_bytes(uint64_t bytes)
{
    return scale_bytes((double)bytes, "");
}

struct human human_rate(double bytes_per_second)
{
    return bytes_per_second > 0 ? scale_bytes(bytes_per_second, "/s") : (struct human){"-"};
}

struct human human_seconds(double seconds)
{
    static const char *const units[] = {" ns", " us", " ms", " s", NULL};
    struct human human = {"0 s"};

    if (seconds >= HOUR && seconds < UINT32_MAX) {
        unsigned minutes = (unsigned)(seconds / MINUTE + 0.5);

        snprintf(human.text, sizeof human.text, "%uh %02um", minutes / MINUTE, minutes % MINUTE);
    } else if (seconds > 0) {
        human = scale(seconds * NS_PER_SECOND, 1000, units, "");
    }
    return human;
}

struct human human_ns(uint64_t ns)
{
    return human_seconds((double)ns / NS_PER_SECOND);
}

struct human human_moment(int64_t unix_seconds, const char *format, const char *unknown)
{
    struct human human;
    struct tm local;

    if (!localtime_r(&(time_t){unix_seconds}, &local) ||
        !strftime(human.text, sizeof human.text, format, &local))
        snprintf(human.text, sizeof human.text, "%s", unknown);
    return human;
}

const char *human_user(int64_t uid)
{
    static struct human number;
    const struct passwd *account = uid == (uid_t)uid ? getpwuid((uid_t)uid) : NULL;

    snprintf(number.text, sizeof number.text, "%" PRId64, uid);
    return account ? account->pw_name : number.text;
}

const char *human_plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

void buffer_format(struct buffer *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *end = length > 0 ? buffer_reserve(text, (size_t)length + 1) : NULL;
    if (!end)
        return;

    va_start(arguments, format);
    text->size += (size_t)vsnprintf(end, (size_t)length + 1, format, arguments);
    va_end(arguments);
}

static const char ellipsis[] = "...";

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* Where the character starts that has `count` before it, from `at` on; or the end. */
static size_t skip_characters(const struct buffer *text, size_t at, size_t count)
{
    for (; at < text->size; at++)
        if (starts_character(text->bytes[at]) && count-- == 0)
            break;
    return at;
}

static size_t count_characters(const struct buffer *text, size_t at)
{
    size_t count = 0;

    for (; at < text->size; at++)
        count += starts_character(text->bytes[at]);
    return count;
}

void human_add_text(struct buffer *out, const char *words, size_t width)
{
    size_t start = out->size;

    escape_line(out, words);
    if (count_characters(out, start) <= width)
        return;

    out->size = skip_characters(out, start, width - strlen(ellipsis));
    buffer_add_text(out, ellipsis);
}

void human_add_path(struct buffer *out, const char *words, size_t width)
{
    size_t start = out->size;

    escape_line(out, words);

    size_t length = count_characters(out, start);
    if (length <= width)
        return;

    size_t kept = skip_characters(out, start, length - width + strlen(ellipsis));
    size_t kept_size = out->size - kept;

    out->size = start;
    buffer_add_text(out, ellipsis);
    memmove(out->bytes + out->size, out->bytes + kept, kept_size);
    out->size += kept_size;
}
