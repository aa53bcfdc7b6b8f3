#include "config/span.h"

/* The last is the no-break space, which comes with text copied from a web page. */
static const char *const blanks[] = {" ", "\t", "\r", "\n", "\xc2\xa0", NULL};

size_t span_until(struct span text, const char *stops)
{
    size_t count = 0;

    while (count < text.length && !strchr(stops, text.start[count]))
        count++;
    return count;
}

static size_t blank_length(struct span text, bool at_end)
{
    for (const char *const *blank = blanks; *blank; blank++) {
        size_t length = strlen(*blank);

        if (length <= text.length &&
            memcmp(text.start + (at_end ? text.length - length : 0), *blank, length) == 0)
            return length;
    }
    return 0;
}

struct span span_trim(struct span text)
{
    for (size_t length; (length = blank_length(text, false));)
        text = span_after(text, length);
    for (size_t length; (length = blank_length(text, true));)
        text.length -= length;
    return text;
}

struct span span_bare(struct span text)
{
    text = span_trim(text);
    if (text.length < 2 || (text.start[0] != '"' && text.start[0] != '\''))
        return text;

    const char *closing = memchr(text.start + 1, text.start[0], text.length - 1);

    if (closing != text.start + text.length - 1)
        return text;
    return (struct span){text.start + 1, text.length - 2};
}

char span_plain_letter(char c)
{
    if (c == '-')
        return '_';
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static bool starts_with_word(struct span text, const char *word)
{
    for (size_t i = 0; word[i]; i++)
        if (i == text.length || span_plain_letter(text.start[i]) != span_plain_letter(word[i]))
            return false;
    return true;
}

bool span_is(struct span text, const char *word)
{
    return starts_with_word(text, word) && text.length == strlen(word);
}

bool span_take(struct span *text, const char *prefix)
{
    if (!starts_with_word(*text, prefix))
        return false;

    *text = span_trim(span_after(*text, strlen(prefix)));
    return true;
}

static bool is_separator(struct span list, size_t at)
{
    return list.start[at] == ',' && (at == 0 || list.start[at - 1] != '\\');
}

bool span_take_item(struct span *list, struct span *item)
{
    while (list->length > 0) {
        size_t length = 0;

        while (length < list->length && !is_separator(*list, length))
            length++;

        *item = span_bare((struct span){list->start, length});
        *list = span_after(*list, length + (length < list->length));
        if (item->length > 0)
            return true;
    }
    return false;
}

size_t span_count_items(struct span list)
{
    size_t count = 0;

    for (struct span item; span_take_item(&list, &item);)
        count++;
    return count;
}

const struct word *span_find(struct span text, const struct word *words)
{
    for (; words->text; words++)
        if (span_is(text, words->text))
            return words;
    return NULL;
}
