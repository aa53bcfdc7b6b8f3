/* Writes numbers into room that the caller has reserved, for loops that write very many. Each
 * function gives the end of what it wrote. */
#ifndef IOTREE_BASE_DIGITS_H
#define IOTREE_BASE_DIGITS_H

#include <stdint.h>
#include <string.h>

enum { DECIMAL_ROOM = 20, VARINT_ROOM = 10 };

static inline unsigned decimal_length(uint64_t value)
{
    /* clang-format off */
    static const uint64_t powers[DECIMAL_ROOM] = {
        0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
        1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    /* clang-format on */

    /* 1233 / 4096 is just under log10(2). */
    unsigned guess = (unsigned)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

    return guess + (value >= powers[guess]);
}

/* The last `length` digits, with zeros in front. */
static inline char *put_digits(char *next, uint64_t value, unsigned length)
{
    static const char pairs[] = "0001020304050607080910111213141516171819"
                                "2021222324252627282930313233343536373839"
                                "4041424344454647484950515253545556575859"
                                "6061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    unsigned left = length;

    for (; left >= 2; left -= 2, value /= 100)
        memcpy(next + left - 2, pairs + 2 * (value % 100), 2);
    if (left)
        *next = (char)('0' + value % 10);
    return next + length;
}

static inline char *put_decimal(char *next, uint64_t value)
{
    return put_digits(next, value, decimal_length(value));
}

/* Seven bits a byte, lowest first. */
static inline char *put_varint(char *next, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *next++ = (char)(value | 0x80);
    *next = (char)value;
    return next + 1;
}

#endif
