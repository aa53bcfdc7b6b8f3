#include "base/human.h"

#include "base/clock.h"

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

const char *human_plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}
