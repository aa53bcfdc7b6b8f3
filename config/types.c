#include "config/types.h"

#include "config/layer_list.h"
#include "config/quantity.h"
#include "config/settings.h"

static const char *parse_text(const char *text, void *field, struct arena *memory)
{
    (void)memory;
    *(const char **)field = text;
    return NULL;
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
    uint64_t count = 0;
    const char *problem = quantity_count(span_of(text), &count);

    (void)memory;
    *(size_t *)field = count;
    return problem;
}

static const char *parse_bytes(const char *text, void *field, struct arena *memory)
{
    uint64_t bytes = 0;
    const char *problem = quantity_bytes(span_of(text), &bytes);

    (void)memory;
    *(size_t *)field = bytes;
    return problem;
}

static const char *parse_interval(const char *text, void *field, struct arena *memory)
{
    (void)memory;
    return quantity_interval(span_of(text), field);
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
const struct setting_type hints_type = {parse_text, .placeholder = "KEY=VALUE;..."};
const struct setting_type file_type = {parse_text, "FILE", .is_path = true};
const struct setting_type folder_type = {parse_text, "DIR", .is_path = true};
const struct setting_type switch_type = {parse_switch, .placeholder = NULL};
const struct setting_type count_type = {parse_count, .placeholder = "N"};
const struct setting_type bytes_type = {parse_bytes, .placeholder = "SIZE"};
const struct setting_type interval_type = {parse_interval, .placeholder = "INTERVAL"};
const struct setting_type globs_type = {parse_globs, "GLOB", .is_list = true};
const struct setting_type path_globs_type = {parse_path_globs, "GLOB", .is_list = true};
const struct setting_type trace_paths_type = {parse_trace_paths, .is_list = true};
const struct setting_type grouping_type = {parse_grouping, .placeholder = "FORMAT"};
const struct setting_type modules_type = {parse_modules, "MODULE", .is_list = true};
