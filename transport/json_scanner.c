#include "transport/json_scanner.h"

#include <errno.h>
#include <stdlib.h>

void json_fail(struct json_scanner *scanner, ucs_status_t status, const char *cause)
{
    if (scanner->status != UCS_OK)
        return;

    scanner->status = scanner->in->overrun ? UCS_ERR_MESSAGE_TRUNCATED : status;
    scanner->cause = cause;
}

static void fail_syntax(struct json_scanner *scanner)
{
    json_fail(scanner, UCS_ERR_INVALID_PARAM, "this is not the JSON of a dump");
}

/* The next character, if it is among `set`; else 0. */
static char take_one_of(struct json_scanner *scanner, const char *set)
{
    struct cursor ahead = *scanner->in;
    char next = (char)cursor_u8(&ahead);

    if (scanner->status != UCS_OK)
        return 0;

    scanner->in->overrun = ahead.overrun;
    if (!next || !strchr(set, next))
        return 0;

    *scanner->in = ahead;
    return next;
}

static void skip_space(struct json_scanner *scanner)
{
    while (take_one_of(scanner, " \t\r\n"))
        continue;
}

static bool accept_exactly(struct json_scanner *scanner, const char *token)
{
    struct cursor ahead = *scanner->in;

    while (*token && cursor_u8(&ahead) == (uint8_t)*token)
        token++;
    if (scanner->status != UCS_OK || (*token && !ahead.overrun))
        return false;

    *scanner->in = ahead;
    if (ahead.overrun)
        fail_syntax(scanner);
    return !ahead.overrun;
}

bool json_accept(struct json_scanner *scanner, const char *token)
{
    skip_space(scanner);
    return accept_exactly(scanner, token);
}

void json_expect(struct json_scanner *scanner, const char *token)
{
    if (!json_accept(scanner, token))
        fail_syntax(scanner);
}

bool json_accept_key(struct json_scanner *scanner, const char *key)
{
    struct cursor before = *scanner->in;

    json_accept(scanner, ",");
    if (json_accept(scanner, "\"") && accept_exactly(scanner, key) &&
        accept_exactly(scanner, "\"") && json_accept(scanner, ":"))
        return true;

    if (scanner->status == UCS_OK)
        *scanner->in = before;
    return false;
}

void json_expect_key(struct json_scanner *scanner, const char *key)
{
    if (!json_accept_key(scanner, key))
        fail_syntax(scanner);
}

bool json_has_item(struct json_scanner *scanner, size_t count)
{
    if (json_accept(scanner, "]"))
        return false;
    if (count > 0)
        json_expect(scanner, ",");
    return scanner->status == UCS_OK;
}

static uint32_t read_hex4(struct json_scanner *scanner)
{
    char digits[5] = {0};

    for (size_t i = 0; i < 4; i++) {
        digits[i] = take_one_of(scanner, "0123456789abcdefABCDEF");
        if (!digits[i])
            fail_syntax(scanner);
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

static void add_code_point(struct buffer *text, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_add_char(text, (char)(leads[more] | code >> 6 * more));
    while (more-- > 0)
        buffer_add_char(text, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static void read_escape(struct json_scanner *scanner)
{
    static const char letters[] = "\"\\/bfnrtu";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    char letter = take_one_of(scanner, letters);

    if (!letter) {
        fail_syntax(scanner);
        return;
    }

    uint32_t code =
        letter == 'u' ? read_hex4(scanner) : (uint8_t)meanings[strchr(letters, letter) - letters];

    if (code >> 10 == 0xd800 >> 10 && accept_exactly(scanner, "\\u"))
        code = 0x10000 + ((code & 0x3ff) << 10 | (read_hex4(scanner) & 0x3ff));

    if (code >> 8 == 0xdc)
        buffer_add_char(&scanner->text, (char)code);
    else
        add_code_point(&scanner->text, code);
}

static const char *finished_text(struct json_scanner *scanner)
{
    const char *text = buffer_text(&scanner->text);

    if (scanner->text.failed)
        json_fail(scanner, UCS_ERR_NO_MEMORY, NULL);
    return scanner->status == UCS_OK ? text : "";
}

const char *json_string(struct json_scanner *scanner)
{
    scanner->text.size = 0;
    json_expect(scanner, "\"");

    for (uint8_t next; scanner->status == UCS_OK && (next = cursor_u8(scanner->in)) != '"';) {
        if (next < ' ')
            fail_syntax(scanner);
        else if (next == '\\')
            read_escape(scanner);
        else
            buffer_add_char(&scanner->text, (char)next);
    }
    return finished_text(scanner);
}

static const char *read_numeral(struct json_scanner *scanner)
{
    scanner->text.size = 0;
    skip_space(scanner);

    for (char next; (next = take_one_of(scanner, "0123456789-+.eE"));)
        buffer_add_char(&scanner->text, next);
    if (scanner->text.size == 0)
        fail_syntax(scanner);
    return finished_text(scanner);
}

uint64_t json_integer(struct json_scanner *scanner)
{
    const char *numeral = read_numeral(scanner);
    char *end;

    errno = 0;

    uint64_t value = strtoull(numeral, &end, 10);

    if (*end || errno)
        json_fail(scanner, UCS_ERR_INVALID_PARAM, "a number is not a 64-bit integer");
    return value;
}

double json_real(struct json_scanner *scanner)
{
    char *end;
    double value = strtod(read_numeral(scanner), &end);

    if (*end)
        fail_syntax(scanner);
    return value;
}
