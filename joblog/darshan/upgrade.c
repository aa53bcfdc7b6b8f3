#include "joblog/darshan/upgrade.h"

#include "joblog/darshan/record.h"

/* Places count words from the end of the id and rank. */
enum { WORD = sizeof(union column), HEAD = 2 * WORD, OLD_POSIX_FOPENS = 6 };

/* What became of a version's words in the next. Each edit sees the result of those above it. */
static const struct edit {
    uint8_t module;
    uint8_t version;
    uint8_t place;
    int8_t count; /* of words inserted, or if negative removed */
    union column value;
} edits[] = {
    {LAYER_POSIX, 1, OLD_POSIX_FOPENS, -4, {0}},
    {LAYER_POSIX, 2, 64 + 3, 2, {.real = -1}},
    {LAYER_POSIX, 3, 1, 2, {-1}},
    {LAYER_POSIX, 3, 10, 2, {-1}},
    {LAYER_POSIX, 3, 12, 1, {0}},
    {LAYER_MPIIO, 2, 51 + 3, 2, {.real = -1}},
    {LAYER_H5F, 1, 1 + 1, 2, {.real = -1}},
    {LAYER_H5F, 2, 1, 2, {-1}},
    {LAYER_H5F, 2, 3 + 4, 1, {.real = -1}},
    {LAYER_H5D, 1, 0, 1, {0}},
    {LAYER_PNETCDF_FILE, 1, 2 + 1, 2, {.real = -1}},
    {LAYER_PNETCDF_FILE, 2, 0, -1, {0}},
    {LAYER_PNETCDF_FILE, 2, 0, 1, {-1}},
    {LAYER_PNETCDF_FILE, 2, 2, 7, {-1}},
    {LAYER_PNETCDF_FILE, 2, 9 + 2, 1, {.real = -1}},
    {LAYER_PNETCDF_FILE, 2, 9 + 5, 3, {.real = -1}},
    {LAYER_BGQ, 1, 0, -1, {0}},
    {LAYER_STDIO, 1, 1, 1, {-1}},
};

static bool applies(const struct edit *edit, const struct upgrader *upgrader)
{
    return edit->module == module_id(upgrader->module) && edit->version >= upgrader->version;
}

void upgrader_start(struct upgrader *upgrader, const struct module *module, uint32_t version,
                    bool swapped)
{
    unsigned id = module_id(module);

    upgrader->module = module;
    upgrader->version = version;
    upgrader->has_first_heatmap = false;
    upgrader->is_needless =
        !swapped && version == module->version && id != MODULE_LUSTRE && id != MODULE_HEATMAP;

    upgrader->fixed_size = record_size(module);
    for (const struct edit *edit = edits; edit < edits + COUNT_OF(edits); edit++)
        if (applies(edit, upgrader))
            upgrader->fixed_size -= (size_t)(edit->count * WORD);
}

void upgrader_free(struct upgrader *upgrader)
{
    buffer_free(&upgrader->words);
    buffer_free(&upgrader->threads);
}

static void *body_of(const struct upgrader *upgrader)
{
    return upgrader->words.bytes + HEAD;
}

/* The buffer has room for what any record gains. */
static void splice(struct upgrader *upgrader, size_t place, int64_t count, union column value)
{
    union column *at = (union column *)body_of(upgrader) + place;
    const union column *kept = count < 0 ? at - count : at;
    const char *end = upgrader->words.bytes + upgrader->words.size;

    memmove(count < 0 ? at : at + count, kept, (size_t)(end - (const char *)kept));
    for (int64_t i = 0; i < count; i++)
        at[i] = value;
    upgrader->words.size += (size_t)(count * WORD);
}

static void swap_words(void *bytes, size_t size)
{
    uint64_t *words = bytes;

    for (size_t i = 0; i < size / WORD; i++)
        words[i] = __builtin_bswap64(words[i]);
}

/* Text and UUIDs are bytes, so they are swapped back. */
static void swap_record(struct upgrader *upgrader)
{
    unsigned id = module_id(upgrader->module);
    void *tail = upgrader->words.bytes + upgrader->fixed_size;

    swap_words(upgrader->words.bytes, upgrader->words.size);

    if (id == LAYER_DFS || id == LAYER_DAOS) {
        swap_words(tail, 2 * UUID_SIZE);
    } else if (module_is_trace(upgrader->module)) {
        swap_words(((struct trace_tail *)tail)->host, TRACE_HOST_ROOM);
    } else if (id == MODULE_LUSTRE && upgrader->version > 1) {
        struct lustre_tail *layout = tail;

        for (int64_t i = 0; i < layout->component_count; i++)
            swap_words(layout->components[i].pool, LUSTRE_POOL_ROOM);
    }
}

/* Version 1 has five words, which end with the stripes' size and count, before the targets. */
static void make_one_component(struct upgrader *upgrader)
{
    enum { OLD_WORDS = 5 };
    const int64_t *old = body_of(upgrader);
    const struct lustre_component only = {.counters = {old[3], old[4], -1, -1, 0, -1, -1}};
    struct lustre_tail *layout = body_of(upgrader);

    splice(upgrader, 0, (sizeof *layout + sizeof only) / WORD - OLD_WORDS, (union column){0});
    layout->component_count = 1;
    layout->target_count = only.counters[LUSTRE_COMP_STRIPE_COUNT];
    layout->components[0] = only;
}

/* Also checks that the components have the targets that they claim. */
static ucs_status_t drop_unused_components(struct upgrader *upgrader)
{
    enum { WORDS = sizeof(struct lustre_component) / WORD };
    struct lustre_tail *layout = body_of(upgrader);
    int64_t used = 0;
    int64_t targets = 0;

    for (; used < layout->component_count; used++) {
        const int64_t *counters = layout->components[used].counters;
        int64_t count = counters[LUSTRE_COMP_STRIPE_COUNT];

        if (counters[LUSTRE_COMP_STRIPE_SIZE] == -1)
            break;
        if (count < 0 || count > layout->target_count - targets)
            return UCS_ERR_INVALID_PARAM;
        targets += count;
    }

    if (used < layout->component_count) {
        splice(upgrader, sizeof *layout / WORD + (size_t)used * WORDS,
               (used - layout->component_count) * WORDS, (union column){0});
        upgrader->words.size -= (size_t)(layout->target_count - targets) * WORD;
        layout->component_count = used;
        layout->target_count = targets;
    }
    return UCS_OK;
}

/* Darshan 3.4.0 to 3.4.3 could give ranks one bin more or less than each other. */
static void align_heatmap(struct upgrader *upgrader)
{
    enum { FIRST_BIN = sizeof(struct heatmap_tail) / WORD };
    struct heatmap_tail *map = body_of(upgrader);

    map->unused[0] = map->unused[1] = 0;
    if (!upgrader->has_first_heatmap) {
        upgrader->has_first_heatmap = true;
        upgrader->first_bin_seconds = map->bin_seconds;
        upgrader->first_bins = map->bins;
    }

    int64_t lacking = upgrader->first_bins - map->bins;

    if (map->bin_seconds != upgrader->first_bin_seconds || (lacking != 1 && lacking != -1))
        return;

    size_t kept = (size_t)(lacking > 0 ? map->bins : map->bins - 1);

    splice(upgrader, FIRST_BIN + (size_t)map->bins + kept, lacking, (union column){0});
    splice(upgrader, FIRST_BIN + kept, lacking, (union column){0});
    map->bins += lacking;
}

static void upgrade_trace(struct upgrader *upgrader)
{
    struct trace_tail *trace = body_of(upgrader);
    size_t count = (size_t)(trace->writes + trace->reads);

    if (upgrader->version < upgrader->module->version) {
        for (size_t i = 0; i < count; i++)
            trace->segments[i].offset = -1;
    } else if (upgrader->version > upgrader->module->version) {
        const char *stored = (const char *)trace->segments;

        for (size_t i = 0; i < count; i++, stored += sizeof *trace->segments + WORD) {
            buffer_add(&upgrader->threads, stored + sizeof *trace->segments, WORD);
            memmove(&trace->segments[i], stored, sizeof *trace->segments);
        }
        upgrader->words.size -= count * WORD;
    }
}

/* The changes that no edit can state. They come before the edits. */
static ucs_status_t upgrade_by_hand(struct upgrader *upgrader)
{
    uint64_t *words = body_of(upgrader);
    unsigned id = module_id(upgrader->module);

    /* Streams moved to the STDIO module, and their calls can't be told from the others. */
    if (id == LAYER_POSIX && upgrader->version == 1 && (int64_t)words[OLD_POSIX_FOPENS] > 0)
        return UCS_ERR_NO_ELEM;
    if (id == MODULE_LUSTRE && upgrader->version > 1)
        return drop_unused_components(upgrader);

    if (id == MODULE_LUSTRE)
        make_one_component(upgrader);
    else if (id == LAYER_PNETCDF_FILE && upgrader->version < 3)
        words[1] += words[0]; /* independent and collective opens */
    else if (id == MODULE_HEATMAP)
        align_heatmap(upgrader);
    else if (module_is_trace(upgrader->module))
        upgrade_trace(upgrader);
    return UCS_OK;
}

static ucs_status_t upgrade(struct upgrader *upgrader, struct cursor stored)
{
    if (!buffer_reserve(&upgrader->words, stored.left + LAYER_MOST_COUNTERS * WORD))
        return UCS_ERR_NO_MEMORY;

    buffer_add(&upgrader->words, stored.next, stored.left);
    if (stored.swapped)
        swap_record(upgrader);

    ucs_status_t status = upgrade_by_hand(upgrader);

    for (const struct edit *edit = edits; edit < edits + COUNT_OF(edits); edit++)
        if (applies(edit, upgrader))
            splice(upgrader, edit->place, edit->count, edit->value);
    return upgrader->threads.failed ? UCS_ERR_NO_MEMORY : status;
}

ucs_status_t upgrader_decode(struct upgrader *upgrader, struct cursor stored, struct record *record)
{
    upgrader->words.size = upgrader->threads.size = 0;

    if (!upgrader->is_needless) {
        ucs_status_t status = upgrade(upgrader, stored);

        if (status != UCS_OK)
            return status;
        stored = cursor_over(upgrader->words.bytes, upgrader->words.size);
    }

    record_decode(&stored, upgrader->module, record);
    if (upgrader->threads.size > 0)
        record->threads = (const uint64_t *)upgrader->threads.bytes;
    return UCS_OK;
}
