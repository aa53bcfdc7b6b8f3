/* Numbers and names as people read them: three digits and a unit, or cut to a width. It uses stdio,
 * so it is not for the profiled process. */
#ifndef IOTREE_BASE_HUMAN_H
#define IOTREE_BASE_HUMAN_H

#include "base/buffer.h"

/* Returned by value, so that several can be arguments of one call. */
struct human {
    char text[32];
};

struct human human_count(uint64_t count);         /* 99999, 123k, 4.56M */
struct human human_bytes(uint64_t bytes);         /* 512 B, 1.50 MiB */
struct human human_rate(double bytes_per_second); /* 312 MiB/s; "-" for 0 */
struct human human_seconds(double seconds);       /* 45.0 us, 1.20 s, 3h 07m */
struct human human_ns(uint64_t ns);

/* A local time as strftime spells it, or `unknown` if the calendar has no such time. */
struct human human_moment(int64_t unix_seconds, const char *format, const char *unknown);

/* The name that this machine has for a user, or else the number. It lasts until the next call, so
 * only one thread at a time may ask. */
const char *human_user(int64_t uid);

/* "" for one, else `ending`. */
const char *human_plural(uint64_t count, const char *ending);

/* Each appends `words`, escaped, in at most `width` characters. What doesn't fit becomes "...": the
 * end of a text, and the start of a path. */
void human_add_text(struct buffer *out, const char *words, size_t width);
void human_add_path(struct buffer *out, const char *words, size_t width);

/* For our own words and numbers. Text from a log goes through base/escape.h. */
void buffer_format(struct buffer *text, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
