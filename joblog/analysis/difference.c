#include "joblog/analysis/difference.h"

#include "joblog/analysis/ledger.h"
#include "joblog/analysis/pairing.h"

#include <math.h>
#include <stdlib.h>

enum { LAYER_DIRECTORIES = USE_LAYERS, LAYER_SYSTEM, SHOWN_PNETCDF, COMPARED_LAYERS };

static const char *const layer_names[COMPARED_LAYERS] = {
    [USE_LIBRARY] = "HDF5",   [SHOWN_PNETCDF] = "PnetCDF", [USE_MPIIO] = "MPI-IO",
    [USE_POSIX] = "POSIX",    [USE_STDIO] = "STDIO",       [LAYER_DIRECTORIES] = "directories",
    [LAYER_SYSTEM] = "system"};

/* A file or directory of one run. */
struct item {
    struct paired_path pairing;
    struct change_side figures;
};

static const char *name_of(const struct change *change)
{
    return change->sides[change->sides[0].name == NULL].name;
}

static int largest_first(const void *a, const void *b)
{
    double x = fabs(change_seconds(a));
    double y = fabs(change_seconds(b));

    return x != y ? (x < y) - (x > y) : strcmp(name_of(a), name_of(b));
}

/* Leaves out what neither run has. */
static void put_in_order(struct changes *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (name_of(&changes->list[i]))
            changes->list[changes->count++] = changes->list[i];
    qsort(changes->list, changes->count, sizeof *changes->list, largest_first);
}

static void add_use(struct change_side *side, const struct layer_use *use, double seconds)
{
    side->seconds += seconds;
    side->calls += use->flows[FLOW_READ].calls + use->flows[FLOW_WRITE].calls + use->opens +
                   use->stats + use->seeks + use->syncs + use->renames;
    side->bytes += use_bytes(use);
}

static uint64_t calls_in(const struct folder_use *folder)
{
    const struct directory_calls *calls = folder->calls;
    uint64_t recorded = folder->file_stats + folder->file_syncs;

    if (!calls || folder->is_system)
        return folder->file_calls;

    recorded += calls->kinds[CALL_OPEN].calls - calls->missing_by_kind[CALL_OPEN].calls +
                calls->kinds[CALL_CLOSE].calls + calls->kinds[CALL_RENAME].calls;
    return calls->total.calls > recorded ? calls->total.calls - recorded : 0;
}

static void add_layers(struct change *layers, const struct usage *usage, unsigned side)
{
    for (const struct file_use *file = usage->files; file; file = file->next) {
        for (enum use_layer layer = 0; layer < USE_LAYERS; layer++) {
            unsigned shown =
                layer == USE_LIBRARY && !file_use_is_hdf5(file) ? SHOWN_PNETCDF : layer;

            if (!file->layers[layer])
                continue;
            layers[shown].sides[side].name = layer_names[shown];
            add_use(&layers[shown].sides[side], file->layers[layer],
                    file_use_own_wall(file, layer));
        }
    }

    for (const struct folder_use *folder = usage->folders; folder; folder = folder->next) {
        unsigned shown = folder->is_system ? LAYER_SYSTEM : LAYER_DIRECTORIES;
        struct change_side *sum = &layers[shown].sides[side];

        if (folder->wall > 0)
            *sum = (struct change_side){layer_names[shown], sum->seconds + folder->wall,
                                        sum->calls + calls_in(folder), 0};
    }
}

static bool is_found(const struct findings *findings, enum rule_id rule)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->list[i].rule == rules[rule].name)
            return true;
    return false;
}

/* A cause that is too small to be told in one run still has its seconds there. */
static bool add_causes(struct change *causes, const struct compared_run runs[SIDES], unsigned side)
{
    struct ledger ledger;
    bool has_memory = ledger_fill(&ledger, &runs[side].profile->usage);

    for (enum rule_id rule = 0; has_memory && rule < RULES; rule++)
        if (is_found(runs[0].findings, rule) || is_found(runs[1].findings, rule))
            causes[rule].sides[side] =
                (struct change_side){rules[rule].name, ledger.accounts[rule].total.seconds,
                                     ledger.accounts[rule].total.calls, 0};

    ledger_free(&ledger);
    return has_memory;
}

static bool add_item(struct buffer *items, struct arena *memory, unsigned side,
                     struct change_side figures)
{
    struct item *item = arena_allocate(memory, sizeof *item);

    if (!item || !figures.name)
        return false;

    *item = (struct item){{.path = figures.name, .side = side}, figures};
    buffer_add(items, &item, sizeof(struct item *));
    return !items->failed;
}

static const char *with_slash(struct arena *memory, const char *path)
{
    char *copy = arena_allocate(memory, strlen(path) + sizeof "/");

    if (copy)
        stpcpy(stpcpy(copy, path), strcmp(path, "/") == 0 ? "" : "/");
    return copy;
}

static bool add_items(struct buffer *items, struct arena *memory, const struct usage *usage,
                      unsigned side)
{
    bool has_memory = true;

    for (const struct file_use *file = usage->files; has_memory && file; file = file->next) {
        const struct layer_use *parts[] = {file_use_top(file), file->layers[USE_STDIO]};
        struct change_side figures = {.name = file->path};

        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (parts[i])
                add_use(&figures, parts[i], parts[i]->wall);
        has_memory = add_item(items, memory, side, figures);
    }

    for (const struct folder_use *at = usage->folders; has_memory && at; at = at->next)
        if (at->wall > 0)
            has_memory = add_item(
                items, memory, side,
                (struct change_side){with_slash(memory, at->path), at->wall, calls_in(at), 0});
    return has_memory;
}

static bool compare_files(struct difference *difference, const struct compared_run runs[SIDES])
{
    struct buffer items = {0};
    bool has_memory = add_items(&items, &difference->memory, &runs[0].profile->usage, 0) &&
                      add_items(&items, &difference->memory, &runs[1].profile->usage, 1);
    struct paired_path **paths = (struct paired_path **)items.bytes;
    size_t count = items.size / sizeof(struct item *);
    struct change *list = arena_allocate(&difference->memory, (count + 1) * sizeof *list);

    if (has_memory && list && count > 0) {
        paths_pair(paths, count);
        for (size_t i = 0; i < count; i++) {
            const struct paired_path *twin = paths[i]->twin;

            if (twin && twin->side == 0)
                continue;
            list[i].sides[paths[i]->side] = ((const struct item *)paths[i])->figures;
            if (twin)
                list[i].sides[1] = ((const struct item *)twin)->figures;
        }
        difference->files.list = list;
        put_in_order(&difference->files, count);
    }

    buffer_free(&items);
    return has_memory && list;
}

bool difference_make(struct difference *difference, const struct compared_run runs[SIDES])
{
    *difference = (struct difference){0};

    struct change *layers = arena_allocate(&difference->memory, COMPARED_LAYERS * sizeof *layers);
    struct change *causes = arena_allocate(&difference->memory, RULES * sizeof *causes);

    for (unsigned side = 0; side < SIDES; side++) {
        if (!layers || !causes || !add_causes(causes, runs, side))
            return false;
        add_layers(layers, &runs[side].profile->usage, side);
    }

    difference->layers.list = layers;
    difference->causes.list = causes;
    put_in_order(&difference->layers, COMPARED_LAYERS);
    put_in_order(&difference->causes, RULES);
    return compare_files(difference, runs);
}

void difference_free(struct difference *difference)
{
    arena_free(&difference->memory);
}
