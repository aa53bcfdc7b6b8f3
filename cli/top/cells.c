#include "cli/top/cells.h"

#include "base/escape.h"
#include "cli/output.h"

#include <langinfo.h>
#include <limits.h>
#include <wchar.h>

enum { BAR_HEIGHTS = 8 };

static const char ellipsis[] = "...";

static bool has_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* Goes past the characters that fit in `*room` cells, and lowers that by theirs. */
static const char *advance(const char *text, int *room)
{
    uint32_t code;

    for (size_t size; *text && (size = utf8_decode(text, &code)); text += size) {
        int cells = wcwidth((wchar_t)code);

        if (cells > *room)
            break;
        *room -= cells;
    }
    return text;
}

size_t cells_fitting(const char *text, int width)
{
    return (size_t)(advance(text, &width) - text);
}

static int cells_of(const char *text)
{
    int room = INT_MAX;

    advance(text, &room);
    return INT_MAX - room;
}

const char *cells_drawable(const char *words)
{
    static struct buffer escaped;
    static struct buffer drawable;
    bool is_utf8 = has_utf8();

    drawable.size = 0;
    for (const char *at = escaped_line(&escaped, words); *at;) {
        uint32_t code;
        size_t size = utf8_decode(at, &code);

        if (size == 1 || (size && is_utf8 && wcwidth((wchar_t)code) >= 0)) {
            buffer_add(&drawable, at, size);
            at += size;
        } else {
            buffer_format(&drawable, "\\x%02x", (uint8_t)*at++);
        }
    }
    return buffer_text(&drawable);
}

int cells_add_text(struct buffer *out, const char *words, int width, enum cut cut)
{
    const char *text = cells_drawable(words);
    int cells = cells_of(text);

    if (cells <= width) {
        buffer_add_text(out, text);
        return cells;
    }

    const char *mark = width > (int)strlen(ellipsis) ? ellipsis : "";
    int room = width - (int)strlen(mark);

    if (cut == CUT_END) {
        buffer_add(out, text, (size_t)(advance(text, &room) - text));
        buffer_add_text(out, mark);
        return width - room;
    }

    /* If the cut falls inside a wide character, all of that goes. */
    const char *tail = text + cells_fitting(text, cells - room);

    if (cells_of(tail) > room)
        tail += cells_fitting(tail, 2);
    BUFFER_JOIN(out, mark, tail);
    return (int)strlen(mark) + cells_of(tail);
}

void cells_add_history(struct buffer *out, const struct row *row, enum amount first,
                       enum amount last, int width)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {" ", "_", ".", ":", "-", "=", "+", "*", "#"};
    const char *const *bars = has_utf8() ? blocks : ascii;
    int shown = MIN(width, HISTORY_LENGTH);
    double rates[HISTORY_LENGTH] = {0};
    double highest = 0;

    for (int i = 0; i < shown; i++) {
        for (enum amount amount = first; amount <= last; amount++)
            rates[i] += row->history[HISTORY_LENGTH - shown + i][amount];
        highest = MAX(highest, rates[i]);
    }

    output_repeat(out, ' ', (size_t)(width - shown));
    for (int i = 0; i < shown; i++) {
        int height = rates[i] > 0 ? 1 + (int)(rates[i] / highest * (BAR_HEIGHTS - 1) + 0.5) : 0;

        buffer_add_text(out, bars[height]);
    }
}
