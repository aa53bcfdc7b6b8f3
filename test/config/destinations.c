#include "test/config/values.h"

static void check(const char *text, enum sink sink, const char *name, unsigned port,
                  enum encoding encoding)
{
    struct destinations list;

    PARSE(destinations_type, text, list);
    REQUIRE(list.count == 1);
    CHECK_NUMBER(list.items->sink, sink);
    CHECK_TEXT(list.items->name, name);
    CHECK_NUMBER(list.items->port, port);
    CHECK_NUMBER(list.items->encoding, encoding);
}

TEST(streams_take_an_encoding_in_any_case)
{
    check("stdout", SINK_STDOUT, "", 0, ENCODING_TEXT);
    check("STDERR:Json", SINK_STDERR, "", 0, ENCODING_JSON);
    check_refused(&destinations_type, "std", "expected a comma list");
    check_refused(&destinations_type, "stdout:xml", "expected a comma list");
}

TEST(file_names_keep_their_case_and_colons)
{
    check("FILE:Out:BIN", SINK_FILE, "Out", 0, ENCODING_BINARY);
    check("file:12:30:ucx", SINK_FILE, "12:30", 0, ENCODING_UCX);
    check("file:a:bin:text", SINK_FILE, "a:bin", 0, ENCODING_TEXT);
    check("file:json", SINK_FILE, "json", 0, ENCODING_TEXT);
    check("file:a\\,b", SINK_FILE, "a,b", 0, ENCODING_TEXT);
    check_refused(&destinations_type, "file:", "a file's name");
    check_refused(&destinations_type, "file::bin", "a file's name");
    check_refused(&destinations_type, "file:logs/", "a file's name");
    check_refused(&destinations_type, "file:%x", "codes are");
    check_refused(&destinations_type, "file:100%", "codes are");
}

TEST(bare_path_needs_a_slash_or_a_dot)
{
    check("stdout.txt", SINK_FILE, "stdout.txt", 0, ENCODING_TEXT);
    check("/tmp/%h:%p:bin", SINK_FILE, "/tmp/%h:%p", 0, ENCODING_BINARY);
    check_refused(&destinations_type, "stats", "file:NAME");
    check_refused(&destinations_type, "upd:127.0.0.1", "udp:HOST");
}

TEST(udp_has_a_default_port_and_is_binary)
{
    check("udp:localhost", SINK_UDP, "localhost", 37873, ENCODING_BINARY);
    check("UDP://127.0.0.1:65535:ucx", SINK_UDP, "127.0.0.1", 65535, ENCODING_UCX);
    check("udp:[::1]", SINK_UDP, "::1", 37873, ENCODING_BINARY);
    check("udp:[::1]:9:bin", SINK_UDP, "::1", 9, ENCODING_BINARY);
    check_refused(&destinations_type, "udp:localhost:json", "not :text or :json");
    check_refused(&destinations_type, "udp:localhost:1:text", "not :text or :json");
    check_refused(&destinations_type, "udp:localhost:0", "1 to 65535");
    check_refused(&destinations_type, "udp:localhost:65536", "1 to 65535");
    check_refused(&destinations_type, "udp:", "udp:HOST");
    check_refused(&destinations_type, "udp:::1", "brackets");
    check_refused(&destinations_type, "udp:[::1", "brackets");
}

TEST(spelling_puts_relative_files_under_the_folder)
{
    struct destinations list;
    struct buffer text = {0};

    PARSE(destinations_type, "stderr, a.%p:json, /b, udp:[::1]", list);
    destinations_spell(&text, &list, "/50%,x");
    CHECK_TEXT(buffer_text(&text),
               "stderr:text,file:/50%%\\,x/a.%p:json,file:/b:text,udp:[::1]:37873:bin");
    buffer_free(&text);
}

TEST(whatever_parses_is_spelled_to_the_same)
{
    static const char *const pieces[] = {
        "file:", "udp:", "stdout", ":", ",", "\\", "[", "]", "bin", "%p", "%", ".", "/", "7", " ",
    };
    struct buffer text = {0};

    for (int round = 0; round < 20000; round++) {
        struct destinations first;
        struct destinations again;

        text.size = 0;
        for (uint64_t count = 1 + random_below(7); count > 0; count--)
            buffer_add_text(&text, pieces[random_below(COUNT_OF(pieces))]);
        if (*problem_with(&destinations_type, buffer_text(&text), &first))
            continue;

        text.size = 0;
        destinations_spell(&text, &first, "");
        PARSE(destinations_type, buffer_text(&text), again);
        REQUIRE(again.count == first.count);
        for (size_t i = 0; i < first.count; i++) {
            CHECK_TEXT(again.items[i].name, first.items[i].name);
            CHECK_NUMBER(again.items[i].sink, first.items[i].sink);
            CHECK_NUMBER(again.items[i].port, first.items[i].port);
            CHECK_NUMBER(again.items[i].encoding, first.items[i].encoding);
        }
    }
    buffer_free(&text);
}
