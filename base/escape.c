#include "base/escape.h"

size_t utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);

    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }

    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_harmless(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

    return !control && !breaks_or_reorders;
}

static void add_hex_byte(struct buffer *out, const char *prefix, uint32_t byte)
{
    static const char digits[] = "0123456789abcdef";

    buffer_add_text(out, prefix);
    buffer_add_char(out, digits[byte >> 4 & 15]);
    buffer_add_char(out, digits[byte & 15]);
}

/* Copies the printable ASCII that `text` starts with, up to a quote or backslash. */
static const char *add_plain_run(struct buffer *out, const char *text)
{
    const char *end = text;

    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    buffer_add(out, text, (size_t)(end - text));
    return end;
}

/* Escapes the one character or stray byte at `text`, and gives what follows it. */
static const char *add_character(struct buffer *out, const char *text)
{
    uint32_t code;
    size_t length = utf8_decode(text, &code);

    if (length && is_harmless(code)) {
        buffer_add(out, text, length);
        return text + length;
    }

    add_hex_byte(out, "\\x", (uint8_t)*text);
    return text + 1;
}

void escape_line(struct buffer *out, const char *text)
{
    for (text = add_plain_run(out, text); *text; text = add_plain_run(out, text))
        text = add_character(out, text);
}

const char *escaped_line(struct buffer *room, const char *text)
{
    room->size = 0;
    escape_line(room, text);
    return buffer_text(room);
}

void escape_csv(struct buffer *out, const char *text)
{
    const char *quote = strpbrk(text, ",\"") ? "\"" : "";

    buffer_add_text(out, quote);
    if (*text && strchr("=+-@", *text))
        buffer_add_char(out, '\'');

    for (text = add_plain_run(out, text); *text; text = add_plain_run(out, text)) {
        if (*text == '"')
            buffer_add_char(out, '"');
        text = add_character(out, text);
    }
    buffer_add_text(out, quote);
}

void escape_json(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    for (text = add_plain_run(out, text); *text; text = add_plain_run(out, text)) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);

        if (!length) {
            add_hex_byte(out, "\\udc", (uint8_t)*text++);
            continue;
        }

        if (code == '"' || code == '\\')
            buffer_add_char(out, '\\');
        if (is_harmless(code)) {
            buffer_add(out, text, length);
        } else {
            add_hex_byte(out, "\\u", code >> 8);
            add_hex_byte(out, "", code);
        }
        text += length;
    }
    buffer_add_char(out, '"');
}
