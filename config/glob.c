#include "config/glob.h"

#include <stddef.h>
#include <string.h>

/* Where the pattern goes on if its first item matches `c`; else NULL. */
static const char *match_item(const char *pattern, unsigned char c)
{
    if (*pattern == '?')
        return pattern + 1;

    if (*pattern == '[') {
        bool negated = pattern[1] == '!' || pattern[1] == '^';
        const char *item = pattern + 1 + negated;
        const char *end = *item ? strchr(item + 1, ']') : NULL;
        bool found = false;

        while (end && item < end) {
            bool is_range = item[1] == '-' && item + 2 < end;

            found |= c >= (unsigned char)item[0] && c <= (unsigned char)item[is_range ? 2 : 0];
            item += is_range ? 3 : 1;
        }
        if (end)
            return found != negated ? end + 1 : NULL;
    }

    if (*pattern == '\\' && pattern[1])
        pattern++;
    return *pattern && (unsigned char)*pattern == c ? pattern + 1 : NULL;
}

static bool match(const char *pattern, const char *text, char also_ends_at)
{
    const char *after_star = NULL;
    const char *star_reach = NULL;

    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_reach = text;
            continue;
        }
        if (!*pattern && (!*text || *text == also_ends_at))
            return true;

        const char *rest = *text ? match_item(pattern, (unsigned char)*text) : NULL;

        if (rest) {
            pattern = rest;
            text++;
        } else if (after_star && *star_reach) {
            pattern = after_star;
            text = ++star_reach;
        } else {
            return false;
        }
    }
}

bool glob_matches(const char *pattern, const char *text)
{
    return match(pattern, text, '\0');
}

bool glob_covers_path(const char *pattern, const char *path)
{
    return strcmp(pattern, "/") == 0 || match(pattern, path, '/');
}
