#include "cli/output.h"

#include "base/digits.h"
#include "cli/command.h"

#include <math.h>
#include <stdlib.h>

enum { LARGE_WRITE = 60 << 10, LONGEST_REAL = 320, FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

/* Between these, a value's millionths fit 64 bits and its exponent a shift of 128. */
#define SMALLEST_QUICK_REAL 1e-15
#define LARGEST_QUICK_REAL 1e12

/* Rounds as printf does: from the exact binary value, ties to even. */
static uint64_t scaled_up(double magnitude, uint32_t scale)
{
    const uint64_t hidden_bit = UINT64_C(1) << FRACTION_BITS;
    uint64_t bits;

    memcpy(&bits, &magnitude, sizeof bits);

    unsigned shift = EXPONENT_BIAS + FRACTION_BITS - (unsigned)(bits >> FRACTION_BITS);
    unsigned __int128 scaled = (unsigned __int128)(hidden_bit | (bits % hidden_bit)) * scale;
    unsigned __int128 half = (unsigned __int128)1 << (shift - 1);

    return (uint64_t)((scaled + half - 1 + (scaled >> shift & 1)) >> shift);
}

void output_repeat(struct buffer *text, char character, size_t count)
{
    char *end = buffer_reserve(text, count);

    if (end) {
        memset(end, character, count);
        text->size += count;
    }
}

/* A number's sign and whole part, with spaces in front up to `width`. */
static void add_whole(struct buffer *text, bool is_negative, uint64_t magnitude, int width)
{
    unsigned digits = decimal_length(magnitude);
    int padding = width - (int)digits - is_negative;

    if (padding > 0)
        output_repeat(text, ' ', (size_t)padding);
    if (is_negative)
        buffer_add_char(text, '-');

    char *end = buffer_reserve(text, digits);

    if (end) {
        put_digits(end, magnitude, digits);
        text->size += digits;
    }
}

void output_integer_column(struct buffer *text, int64_t value, unsigned width)
{
    add_whole(text, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, (int)width);
}

void output_real_column(struct buffer *text, double value, unsigned places, unsigned width)
{
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    double magnitude = fabs(value);

    if (!(magnitude < LARGEST_QUICK_REAL)) {
        char spelled[LONGEST_REAL];

        snprintf(spelled, sizeof spelled, "%*.*f", (int)width, (int)places, value);
        buffer_add_text(text, spelled);
        return;
    }

    uint64_t scaled = magnitude < SMALLEST_QUICK_REAL ? 0 : scaled_up(magnitude, scales[places]);

    add_whole(text, signbit(value), scaled / scales[places], (int)width - (int)places - 1);
    buffer_add_char(text, '.');
    buffer_add_padded(text, scaled % scales[places], places);
}

void output_real(struct buffer *text, double value)
{
    output_real_column(text, value, 6, 0);
}

static void print_all(struct buffer *text, FILE *out)
{
    if (text->size > 0 && !text->failed)
        fwrite(text->bytes, 1, text->size, out);
    text->size = 0;
}

bool output_drain(struct buffer *text, FILE *out)
{
    if (text->size < LARGE_WRITE)
        return true;

    print_all(text, out);
    return !ferror(out);
}

int output_finish(struct buffer *text, FILE *out)
{
    bool failed = text->failed;

    print_all(text, out);
    buffer_free(text);
    return failed ? command_error("no memory for the output") : EXIT_SUCCESS;
}
