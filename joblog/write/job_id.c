#include "joblog/write/job_id.h"

#include "base/affix.h"

#include <stdbool.h>
#include <string.h>

static const char decimal_digits[] = "0123456789";
static const char base58_digits[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/* U+0192, the hooked f. Flux prints a plain one where the locale lacks it. */
static const char flux_mark[] = "\xc6\x92";

static int64_t leading_number(const char *text, const char *digits, int64_t fallback)
{
    size_t length = strspn(text, digits);
    int64_t base = (int64_t)strlen(digits);
    int64_t number = 0;

    for (size_t i = 0; i < length; i++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, strchr(digits, text[i]) - digits, &number))
            return fallback;
    return length ? number : fallback;
}

static int64_t flux_number(const char *text, int64_t fallback)
{
    bool whole = text[strspn(text, base58_digits)] == '\0';

    return whole ? leading_number(text, base58_digits, fallback) : fallback;
}

int64_t job_id_number(const char *spelled, int64_t fallback)
{
    if (!spelled)
        return fallback;
    if (starts_with(spelled, flux_mark))
        return flux_number(spelled + strlen(flux_mark), fallback);
    if (spelled[0] == 'f')
        return flux_number(spelled + 1, fallback);
    return leading_number(spelled, decimal_digits, fallback);
}
