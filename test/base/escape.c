#include "base/escape.h"

#include "test/unit.h"

#include <locale.h>
#include <stdlib.h>

static void check_escape(void (*escape)(struct buffer *, const char *), const char *text,
                         const char *want)
{
    struct buffer out = {0};

    escape(&out, text);
    CHECK_TEXT(buffer_text(&out), want);
    buffer_free(&out);
}

TEST(line_keeps_ordinary_text)
{
    check_escape(escape_line, "", "");
    check_escape(escape_line, "/a b/\"c\"\\é€😀", "/a b/\"c\"\\é€😀");
}

TEST(line_hides_what_a_terminal_would_obey)
{
    check_escape(escape_line, "a\tb\n\x1b[2J\x7f", "a\\x09b\\x0a\\x1b[2J\\x7f");
    check_escape(escape_line, "\xc2\x9b", "\\xc2\\x9b");
    check_escape(escape_line, "\xe2\x80\xa8", "\\xe2\\x80\\xa8");
    check_escape(escape_line, (char[]){'\xe2', '\x80', '\xae', 0}, "\\xe2\\x80\\xae");
}

TEST(line_shows_bytes_that_are_not_utf8)
{
    check_escape(escape_line, "\xff-\xe2\x82", "\\xff-\\xe2\\x82");
}

TEST(json_escapes_quotes_controls_and_stray_bytes)
{
    check_escape(escape_json, "", "\"\"");
    check_escape(escape_json, "\"\\é", "\"\\\"\\\\é\"");
    check_escape(escape_json, "\n\xe2\x80\xa8", "\"\\u000a\\u2028\"");
    check_escape(escape_json, "\xff", "\"\\udcff\"");
}

TEST(escaped_line_is_utf8_and_escapes_to_itself)
{
    struct buffer once = {0};

    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    for (int round = 0; round < 2000; round++) {
        char text[64] = {0};

        for (size_t i = 0; i < sizeof text - 1; i++)
            text[i] = (char)(1 + random_below(255));

        once.size = 0;
        escape_line(&once, text);
        CU_ASSERT(mbstowcs(NULL, buffer_text(&once), 0) != (size_t)-1);
        check_escape(escape_line, buffer_text(&once), buffer_text(&once));
    }
    buffer_free(&once);
}

TEST(every_character_decodes_as_libc_encodes_it)
{
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));

    for (uint32_t code = 1; code <= 0x10ffff; code = code == 0xd7ff ? 0xe000 : code + 1) {
        char text[16] = {0};
        size_t length = (size_t)wctomb(text, (wchar_t)code);
        uint32_t decoded;

        REQUIRE(utf8_decode(text, &decoded) == length && decoded == code);
    }
}

TEST(overlong_surrogate_and_cut_characters_are_malformed)
{
    static const char *const malformed[] = {
        "\x80",         "\xc0\xaf",         "\xe0\x9f\xbf",         "\xf0\x8f\xbf\xbf",
        "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xc3",
        "\xf0\x9f\x98"};
    uint32_t code;

    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        CHECK_NUMBER(utf8_decode(malformed[i], &code), 0);
}
