#include "config/glob.h"

#include <stddef.h>
#include <string.h>

/* Steps over one character, or a backslash and the one that it protects. */
static unsigned char take_literal(const char **pattern)
{
    if ((*pattern)[0] == '\\' && (*pattern)[1])
        ++*pattern;
    return (unsigned char)*(*pattern)++;
}

/* What follows the set that opens at `pattern`; NULL if it never closes. */
static const char *read_set(const char *pattern, unsigned char c, bool *matches)
{
    bool negated = pattern[1] == '!' || pattern[1] == '^';
    const char *first = pattern + 1 + negated;
    bool found = false;

    for (pattern = first; *pattern != ']' || pattern == first;) {
        if (!*pattern)
            return NULL;

        unsigned char low = take_literal(&pattern);
        unsigned char high = low;

        if (pattern[0] == '-' && pattern[1] && pattern[1] != ']') {
            pattern++;
            high = take_literal(&pattern);
        }
        found |= low <= c && c <= high;
    }

    *matches = found != negated;
    return pattern + 1;
}

/* Where the pattern goes on if its first item matches `c`; else NULL. */
static const char *match_item(const char *pattern, unsigned char c)
{
    bool matches = false;
    const char *after_set = *pattern == '[' ? read_set(pattern, c, &matches) : NULL;

    if (after_set)
        return matches ? after_set : NULL;
    if (*pattern == '?')
        return pattern + 1;
    return *pattern && take_literal(&pattern) == c ? pattern : NULL;
}

static bool is_at_end(const char *pattern, char also_ends_at)
{
    return !pattern[0] || (pattern[0] == also_ends_at && !pattern[1]);
}

/* The first place in `text`, or its end, where a pattern that follows a star may start to match. */
static const char *next_start(const char *pattern, const char *text)
{
    bool is_plain = *pattern && *pattern != '?' && *pattern != '[' && *pattern != '\\';

    return is_plain ? strchrnul(text, *pattern) : text;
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
        if (is_at_end(pattern, also_ends_at) && (!*text || *text == also_ends_at))
            return true;

        const char *rest = *text ? match_item(pattern, (unsigned char)*text) : NULL;

        if (rest) {
            pattern = rest;
            text++;
        } else if (after_star && *star_reach) {
            pattern = after_star;
            text = star_reach = next_start(after_star, star_reach + 1);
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
    return strcmp(pattern, "/") == 0 || (*pattern && match(pattern, path, '/'));
}
