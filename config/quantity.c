#include "config/quantity.h"

#include "base/clock.h"

#define POWER(bits) (UINT64_C(1) << (bits))
#define MINUTE (60 * NS_PER_SECOND)
#define HOUR (60 * MINUTE)

/* clang-format off */
static const struct word count_units[] = {{"", 1}, {"K", POWER(10)}, {"M", POWER(20)}, {0}};

static const struct word byte_units[] = {
    {"", 1}, {"B", 1}, {"byte", 1}, {"bytes", 1},
    {"K", POWER(10)}, {"KB", POWER(10)}, {"Ki", POWER(10)}, {"KiB", POWER(10)},
    {"M", POWER(20)}, {"MB", POWER(20)}, {"Mi", POWER(20)}, {"MiB", POWER(20)},
    {"G", POWER(30)}, {"GB", POWER(30)}, {"Gi", POWER(30)}, {"GiB", POWER(30)},
    {"T", POWER(40)}, {"TB", POWER(40)}, {"Ti", POWER(40)}, {"TiB", POWER(40)},
    {0},
};

/* Each may also end in an s. */
static const struct word time_units[] = {
    {"n", 1}, {"nsec", 1}, {"nanosecond", 1},
    {"u", 1000}, {"\xc2\xb5", 1000}, {"usec", 1000}, {"microsecond", 1000},
    {"ms", 1000000}, {"msec", 1000000}, {"millisecond", 1000000},
    {"", NS_PER_SECOND}, {"sec", NS_PER_SECOND}, {"second", NS_PER_SECOND},
    {"m", MINUTE}, {"min", MINUTE}, {"minute", MINUTE},
    {"h", HOUR}, {"hr", HOUR}, {"hour", HOUR},
    {"d", 24 * HOUR}, {"day", 24 * HOUR},
    {0},
};
/* clang-format on */

struct decimal {
    struct span whole;
    struct span fraction;
    struct span unit;
};

static struct span take_digits(struct span *text)
{
    struct span digits = {text->start, 0};

    while (digits.length < text->length && digits.start[digits.length] >= '0' &&
           digits.start[digits.length] <= '9')
        digits.length++;
    *text = span_after(*text, digits.length);
    return digits;
}

bool quantity_whole(struct span text, uint64_t most, uint64_t *value)
{
    struct span digits = take_digits(&text);

    *value = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, digits.start[i] - '0', value))
            return false;
    return digits.length > 0 && text.length == 0 && *value <= most;
}

static struct decimal split(struct span text)
{
    struct decimal number = {0};

    text = span_trim(text);
    span_take(&text, "+");
    number.whole = take_digits(&text);
    if (text.length > 0 && text.start[0] == '.') {
        text = span_after(text, 1);
        number.fraction = take_digits(&text);
    }
    number.unit = span_trim(text);
    return number;
}

static const char *scale(const struct decimal *number, const struct word *unit, uint64_t *value,
                         const char *expected)
{
    uint64_t whole = 0;
    uint64_t part = 0;

    if (!unit || number->whole.length + number->fraction.length == 0)
        return expected;

    for (size_t i = number->fraction.length; i-- > 0;)
        part = (part + (uint64_t)(number->fraction.start[i] - '0') * unit->value) / 10;
    if ((number->whole.length > 0 && !quantity_whole(number->whole, INT64_MAX, &whole)) ||
        whole > (INT64_MAX - part) / unit->value)
        return "the number is too large";

    *value = whole * unit->value + part;
    return *value > 0 ? NULL : "the number must be above zero";
}

const char *quantity_count(struct span text, uint64_t *count)
{
    struct decimal number = split(text);
    const struct word *unit = number.fraction.length ? NULL : span_find(number.unit, count_units);

    return scale(&number, unit, count, "expected a whole number above zero, such as 1000");
}

const char *quantity_bytes(struct span text, uint64_t *bytes)
{
    struct decimal number = split(text);
    const struct word *unit = span_find(number.unit, byte_units);

    /* "1.5" lacks its unit, and "262.144" has a separator of thousands. */
    if (unit && unit->value == 1 && number.fraction.length > 0)
        unit = NULL;
    return scale(&number, unit, bytes, "expected a size such as 65536, 256M or 1.5GiB");
}

const char *quantity_interval(struct span text, uint64_t *ns)
{
    struct decimal number = split(text);
    struct span name = number.unit;
    const struct word *unit = span_find(name, time_units);

    if (!unit && span_plain_letter(name.start[name.length - 1]) == 'S')
        unit = span_find((struct span){name.start, name.length - 1}, time_units);
    return scale(&number, unit, ns, "expected an interval such as 500ms, 1.5s, 10min or 1h");
}
