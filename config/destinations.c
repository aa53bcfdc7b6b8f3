/* The grammar of IOTREE_STATS_DEST. */
#include "config/name_template.h"
#include "config/quantity.h"
#include "config/types.h"

static const struct word encodings[] = {
    [ENCODING_TEXT] = {"text", ENCODING_TEXT},
    [ENCODING_JSON] = {"json", ENCODING_JSON},
    [ENCODING_BINARY] = {"bin", ENCODING_BINARY},
    [ENCODING_UCX] = {"ucx", ENCODING_UCX},
    {0},
};

/* Anything else after the last colon stays: it is part of a name, or a port. */
static void take_encoding(struct span *text, enum encoding *encoding)
{
    const char *colon = memrchr(text->start, ':', text->length);
    if (!colon)
        return;

    size_t before = (size_t)(colon - text->start);
    const struct word *word = span_find(span_trim(span_after(*text, before + 1)), encodings);

    if (word) {
        *encoding = (enum encoding)word->value;
        *text = span_trim((struct span){text->start, before});
    }
}

static void unescape_commas(char *text)
{
    char *out = text;

    for (; *text; text++)
        if (text[0] != '\\' || text[1] != ',')
            *out++ = *text;
    *out = '\0';
}

static const char *parse_file(struct span text, struct destination *to, struct arena *memory)
{
    take_encoding(&text, &to->encoding);
    text = span_bare(text);
    if (text.length == 0 || text.start[text.length - 1] == '/')
        return "expected a file's name, as in file:stats-%p.txt";

    char *name = arena_copy_text(memory, text.start, text.length);
    if (!name)
        return NO_MEMORY_FOR_VALUE;

    unescape_commas(name);
    to->sink = SINK_FILE;
    to->name = name;
    if (!name_template_is_valid(name))
        return "a name's codes are %h, %p, %c, %t, %u, %i, %e, %r and %%";
    return NULL;
}

/* Leaves what follows the host in `text`. Gives an empty span if there is no host. */
static struct span take_host(struct span *text)
{
    bool bracketed = span_take(text, "[");
    struct span host = {text->start, span_until(*text, bracketed ? "] /" : ":[] /")};

    *text = span_after(*text, host.length);
    if (bracketed && !span_take(text, "]"))
        host.length = 0;
    return host;
}

static const char *parse_udp(struct span text, struct destination *to, struct arena *memory)
{
    uint64_t port = DEFAULT_UDP_PORT;

    to->sink = SINK_UDP;
    to->encoding = ENCODING_BINARY;
    take_encoding(&text, &to->encoding);
    if (to->encoding == ENCODING_TEXT || to->encoding == ENCODING_JSON)
        return "udp carries :bin or :ucx, not :text or :json";

    span_take(&text, "//");

    struct span host = take_host(&text);
    bool has_port = span_take(&text, ":");

    if (host.length == 0 || (has_port ? span_until(text, ":") < text.length : text.length > 0))
        return "expected udp:HOST or udp:HOST:PORT, with brackets around an IPv6 address";
    if (has_port && (!quantity_whole(text, UINT16_MAX, &port) || port == 0))
        return "a port is a number from 1 to 65535";

    to->port = (uint16_t)port;
    to->name = arena_copy_text(memory, host.start, host.length);
    return to->name ? NULL : NO_MEMORY_FOR_VALUE;
}

static const char *parse_destination(struct span text, struct destination *to, struct arena *memory)
{
    static const struct word streams[] = {{"stdout", SINK_STDOUT}, {"stderr", SINK_STDERR}, {0}};
    struct span name = text;

    *to = (struct destination){.encoding = ENCODING_TEXT, .name = ""};
    if (span_take(&text, "file:"))
        return parse_file(text, to, memory);
    if (span_take(&text, "udp:"))
        return parse_udp(text, to, memory);

    take_encoding(&name, &to->encoding);

    const struct word *stream = span_find(name, streams);
    if (stream) {
        to->sink = (enum sink)stream->value;
        return NULL;
    }

    /* With a colon first it is a misspelt keyword, as in upd:10.0.0.1, rather than a path. */
    if (span_until(name, "/.") < span_until(name, ":"))
        return parse_file(text, to, memory);
    return "expected a comma list of stdout, stderr, file:NAME or udp:HOST[:PORT], each with an "
           "optional :text, :json, :bin or :ucx";
}

static const char *parse_destinations(const char *text, void *field, struct arena *memory)
{
    struct destinations *list = field;
    struct span rest = span_of(text);
    size_t count = span_count_items(rest);

    *list = (struct destinations){0};
    if (count == 0 || span_is(span_bare(rest), "none"))
        return NULL;

    struct destination *items = arena_allocate(memory, count * sizeof *items);
    const char *problem = items ? NULL : NO_MEMORY_FOR_VALUE;

    list->items = items;
    for (struct span item; !problem && span_take_item(&rest, &item);)
        problem = parse_destination(item, &items[list->count++], memory);
    return problem;
}

const struct setting_type destinations_type = {parse_destinations, "DEST", .is_list = true};

static void spell_path(struct buffer *out, const char *path, bool is_template)
{
    for (; *path; path++) {
        if (*path == ',')
            buffer_add_char(out, '\\');
        if (*path == '%' && !is_template)
            buffer_add_char(out, '%');
        buffer_add_char(out, *path);
    }
}

static void spell_place(struct buffer *out, const struct destination *to, const char *folder)
{
    if (to->sink == SINK_FILE) {
        buffer_add_text(out, "file:");
        if (to->name[0] != '/' && *folder) {
            spell_path(out, folder, false);
            buffer_add_char(out, '/');
        }
        spell_path(out, to->name, true);
    } else if (to->sink == SINK_UDP) {
        bool is_ipv6 = strchr(to->name, ':') != NULL;

        buffer_add_text(out, is_ipv6 ? "udp:[" : "udp:");
        buffer_add_text(out, to->name);
        buffer_add_text(out, is_ipv6 ? "]:" : ":");
        buffer_add_unsigned(out, to->port);
    } else {
        buffer_add_text(out, to->sink == SINK_STDOUT ? "stdout" : "stderr");
    }
}

void destinations_spell(struct buffer *out, const struct destinations *list, const char *folder)
{
    if (list->count == 0)
        buffer_add_text(out, "none");

    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            buffer_add_char(out, ',');
        spell_place(out, &list->items[i], folder);
        buffer_add_char(out, ':');
        buffer_add_text(out, encodings[list->items[i].encoding].text);
    }
}
