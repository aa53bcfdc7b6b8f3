#include "cli/human.h"

#include "base/escape.h"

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
