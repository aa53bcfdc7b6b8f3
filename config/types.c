#include "config/types.h"

#include "base/names.h"
#include "config/layer_list.h"
#include "config/name_template.h"
#include "config/quantity.h"
#include "config/settings.h"

#include <signal.h>

static const char *parse_text(const char *text, void *field, struct arena *memory)
{
    (void)memory;
    *(const char **)field = text;
    return NULL;
}

static const char *parse_group(const char *text, void *field, struct arena *memory)
{
    parse_text(text, field, memory);
    return strpbrk(text, ",:") ? "expected the name or number of one group" : NULL;
}

static const char *parse_switch(const char *text, void *field, struct arena *memory)
{
    static const struct word words[] = {
        {"no", false}, {"n", false}, {"off", false}, {"false", false}, {"0", false}, {"yes", true},
        {"y", true},   {"on", true}, {"true", true}, {"1", true},      {0},
    };
    const struct word *word = span_find(span_bare(span_of(text)), words);

    (void)memory;
    *(bool *)field = word && word->value;
    return word ? NULL : "expected yes or no";
}

static const char *parse_count(const char *text, void *field, struct arena *memory)
{
    (void)memory;
    return quantity_count(span_of(text), (size_t *)field);
}

static const char *parse_bytes(const char *text, void *field, struct arena *memory)
{
    (void)memory;
    return quantity_bytes(span_of(text), (size_t *)field);
}

static const char *parse_list(const char *text, struct text_list *list, struct arena *memory,
                              bool of_paths)
{
    struct span rest = span_of(text);
    size_t count = span_count_items(rest);

    *list = (struct text_list){0};
    if (count == 0)
        return NULL;
    if (!(list->items = arena_allocate(memory, count * sizeof *list->items)))
        return NO_MEMORY_FOR_VALUE;

    for (struct span item; span_take_item(&rest, &item); list->count++) {
        while (of_paths && item.length > 1 && item.start[item.length - 1] == '/')
            item.length--;
        if (!(list->items[list->count] = arena_copy_text(memory, item.start, item.length)))
            return NO_MEMORY_FOR_VALUE;
    }
    return NULL;
}

static const char *parse_globs(const char *text, void *field, struct arena *memory)
{
    return parse_list(text, field, memory, false);
}

static const char *parse_path_globs(const char *text, void *field, struct arena *memory)
{
    return parse_list(text, field, memory, true);
}

static const char *parse_trace_paths(const char *text, void *field, struct arena *memory)
{
    bool is_on = false;

    if (parse_switch(text, &is_on, memory) == NULL)
        text = is_on ? "*" : "";
    return parse_path_globs(text, field, memory);
}

/* A list with other separators would be one pattern, which matches nothing. */
static const char *parse_programs(const char *text, void *field, struct arena *memory)
{
    const char *problem = parse_path_globs(text, field, memory);
    const struct text_list *list = field;

    for (size_t i = 0; !problem && i < list->count; i++) {
        const char *item = list->items[i];

        if (strpbrk(item, " \t;:|"))
            problem = "expected commas between programs (for a blank in a name, write ?)";
        else if (strchr("!^", item[0]) || !strchr(item, '[') != !strchr(item, ']'))
            problem = "expected a plain comma list of programs, without ! or brackets around it";
        else if (strchr(item, '/') && !strchr("/*", item[0]))
            problem = "expected a program's name, or a path that starts with / or *";
    }
    return problem;
}

static const char *parse_grouping(const char *text, void *field, struct arena *memory)
{
    static const struct word words[] = {
        {"full", GROUPING_FULL}, {"agg", GROUPING_AGG}, {"summary", GROUPING_SUMMARY}, {0}};
    struct span bare = span_bare(span_of(text));
    const struct word *word = span_find(bare, words);

    (void)memory;
    if (!word && span_is(bare, "json"))
        return "expected full, agg or summary (for JSON, end the destination with :json)";
    if (!word)
        return "expected full, agg or summary";

    *(enum grouping *)field = (enum grouping)word->value;
    return NULL;
}

#define MODULE_WORD(name, id, word, ...) [id] = word,

/* The bits of the layers and modules that go by this word. */
static unsigned modules_named(struct span name)
{
    static const char words[MODULE_IDS][16] = {LAYER_LIST(MODULE_WORD)
                                                   OTHER_MODULE_LIST(MODULE_WORD)};
    unsigned bits = 0;

    if (span_is(name, "mpi-io"))
        return 1U << LAYER_MPIIO;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (*words[id] && (span_is(name, words[id]) || span_is(name, "all")))
            bits |= 1U << id;
    return bits;
}

static const char *parse_modules(const char *text, void *field, struct arena *memory)
{
    struct span rest = span_of(text);
    unsigned wanted = 0;
    unsigned unwanted = 0;

    (void)memory;
    for (struct span item; span_take_item(&rest, &item);) {
        bool negated = span_take(&item, "!") || span_take(&item, "^");
        unsigned bits = modules_named(item);

        if (!bits)
            return "expected a comma list of posix, stdio, mpiio, hdf5, pnetcdf, lustre, heatmap "
                   "or all, each with an optional !";
        *(negated ? &unwanted : &wanted) |= bits;
    }

    *(unsigned *)field = (wanted ? wanted : modules_named(span_of("all"))) & ~unwanted;
    return NULL;
}

const struct setting_type name_type = {parse_text, .placeholder = "NAME"};
const struct setting_type group_type = {parse_group, .placeholder = "GROUP"};
const struct setting_type hints_type = {parse_text, .placeholder = "KEY=VALUE;..."};
const struct setting_type file_type = {parse_text, "FILE", .is_path = true};
const struct setting_type folder_type = {parse_text, "DIR", .is_path = true};
const struct setting_type switch_type = {parse_switch, .placeholder = NULL};
const struct setting_type count_type = {parse_count, .placeholder = "N"};
const struct setting_type bytes_type = {parse_bytes, .placeholder = "SIZE"};
const struct setting_type globs_type = {parse_globs, "GLOB", .is_list = true};
const struct setting_type path_globs_type = {parse_path_globs, "GLOB", .is_list = true,
                                             .has_path_patterns = true};
const struct setting_type trace_paths_type = {parse_trace_paths, .is_list = true,
                                              .has_path_patterns = true};
const struct setting_type programs_type = {parse_programs, "GLOB", .is_list = true};
const struct setting_type grouping_type = {parse_grouping, .placeholder = "FORMAT"};
const struct setting_type modules_type = {parse_modules, "MODULE", .is_list = true};

/* The grammar of IOTREE_STATS_DEST. */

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

        BUFFER_JOIN(out, is_ipv6 ? "udp:[" : "udp:", to->name, is_ipv6 ? "]:" : ":");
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
        BUFFER_JOIN(out, ":", encodings[list->items[i].encoding].text);
    }
}

/* The grammar of IOTREE_STATS_TRIGGER. */

enum { LAST_CLASSIC_SIGNAL = 31 };

/* What follows RTMIN or RTMAX: nothing, or a sign and a distance. Gives 0 if it is neither. */
static int realtime_signal(struct span text, int base, const char *sign, int direction)
{
    uint64_t distance = 0;

    if (text.length > 0 && !(span_take(&text, sign) &&
                             quantity_whole(text, (uint64_t)(SIGRTMAX - SIGRTMIN), &distance)))
        return 0;
    return base + direction * (int)distance;
}

/* 0 if it names none. */
static int signal_number(struct span text)
{
    static const struct word synonyms[] = {{"IO", SIGIO}, {"IOT", SIGABRT}, {"CLD", SIGCHLD}, {0}};
    uint64_t number;

    if (quantity_whole(text, LAST_SIGNAL, &number))
        return (int)number;

    span_take(&text, "SIG");
    if (span_take(&text, "RTMIN"))
        return realtime_signal(text, SIGRTMIN, "+", 1);
    if (span_take(&text, "RTMAX"))
        return realtime_signal(text, SIGRTMAX, "-", -1);

    for (int classic = 1; classic <= LAST_CLASSIC_SIGNAL; classic++)
        if (signal_name(classic) && span_is(text, signal_name(classic)))
            return classic;

    const struct word *synonym = span_find(text, synonyms);
    return synonym ? (int)synonym->value : 0;
}

static const char *add_signal(struct triggers *triggers, struct span text)
{
    int number = signal_number(text);

    if (number <= 0 || number > LAST_SIGNAL)
        return "expected a signal such as USR1, SIGHUP, 10 or RTMIN+2";
    if (number == SIGKILL || number == SIGSTOP)
        return "KILL and STOP can't be caught: choose a signal such as USR1";
    if (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
        number == SIGTRAP)
        return "SEGV, BUS, ILL, FPE and TRAP report the program's own faults: choose a signal "
               "such as USR1";
    if (number > LAST_CLASSIC_SIGNAL && number < SIGRTMIN)
        return "the C library keeps that signal for itself: choose one such as USR1 or RTMIN";

    triggers->signals |= signal_bit(number);
    return NULL;
}

static const char *parse_triggers(const char *text, void *field, struct arena *memory)
{
    static const char expected[] =
        "expected a comma list of exit, timer:INTERVAL or signal:SIG, or else none";
    struct triggers *triggers = field;
    struct span rest = span_of(text);
    size_t count = span_count_items(rest);
    const char *problem = count > 0 ? NULL : expected;
    uint64_t *timers = NULL;

    *triggers = (struct triggers){0};
    for (struct span item; !problem && span_take_item(&rest, &item);) {
        if (span_is(item, "exit")) {
            triggers->exit = true;
        } else if (span_take(&item, "signal:")) {
            problem = add_signal(triggers, item);
        } else if (span_take(&item, "timer:")) {
            if (!timers && !(timers = arena_allocate(memory, count * sizeof *timers)))
                return NO_MEMORY_FOR_VALUE;
            problem = quantity_interval(item, &timers[triggers->timer_count++]);
        } else if (count > 1 || !span_is(item, "none")) {
            problem = expected;
        }
    }

    triggers->timers_ns = timers;
    return problem;
}

const struct setting_type triggers_type = {parse_triggers, "TRIGGER", .is_list = true};
