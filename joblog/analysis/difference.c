#include "joblog/analysis/difference.h"

#include "base/hash.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

const char *const side_keys[SIDES + 1] = {"a", "b", NULL};

/* A file or directory of one run. */
struct item {
    struct change_side figures;
    unsigned side; /* 0 or 1 */
    struct item *twin;

    uint64_t key; /* for the pairing's own use */
};

static uint64_t key_of(const char *path, unsigned components, bool ignores_numbers)
{
    uint64_t key = 1;

    for (const char *at = path + strlen(path); at-- > path;) {
        if (*at == '/' && --components == 0)
            break;
        if (!ignores_numbers || !isdigit((unsigned char)*at))
            key = hash_mix(key, (unsigned char)*at);
        else if (!isdigit((unsigned char)at[1]))
            key = hash_mix(key, '0');
    }
    return key;
}

static int by_key(const void *a, const void *b)
{
    const struct item *x = *(struct item *const *)a;
    const struct item *y = *(struct item *const *)b;

    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    if (x->side != y->side)
        return x->side < y->side ? -1 : 1;
    return strverscmp(x->figures.name, y->figures.name);
}

static void pair_group(struct item **group, size_t count)
{
    size_t half = count / 2;

    if (count % 2 || group[half - 1]->side == group[half]->side)
        return;

    for (size_t i = 0; i < half; i++) {
        group[i]->twin = group[half + i];
        group[half + i]->twin = group[i];
    }
}

/* Moves those that are still single to the front, and gives how many they are. */
static size_t pair_by(struct item **paths, size_t count, unsigned components, bool ignores_numbers)
{
    size_t single = 0;

    for (size_t i = 0; i < count; i++)
        paths[i]->key = key_of(paths[i]->figures.name, components, ignores_numbers);
    qsort(paths, count, sizeof(struct item *), by_key);

    for (size_t first = 0, past = 0; first < count; first = past) {
        while (past < count && paths[past]->key == paths[first]->key)
            past++;
        pair_group(paths + first, past - first);
    }

    for (size_t i = 0; i < count; i++) {
        struct item *path = paths[i];

        if (!path->twin) {
            paths[i] = paths[single];
            paths[single++] = path;
        }
    }
    return single;
}

/* Tells which paths of two runs are the same file, though directories and numbers differ: sets the
 * twins, and reorders the list. Equal paths pair first, then those with the longest equal
 * ending, then the same with all numbers taken as equal. Where several fit, they pair in order if
 * each side has as many. */
static void paths_pair(struct item **paths, size_t count)
{
    static const unsigned endings[] = {UINT_MAX, 6, 4, 3, 2, 1};

    for (unsigned ignores_numbers = 0; ignores_numbers <= 1; ignores_numbers++)
        for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
            count = pair_by(paths, count, endings[i], ignores_numbers);
}

/* Beside the layers, the time that no row has. */
enum { IN_DIRECTORIES = MODULE_IDS, IN_SYSTEM, COMPARED_LAYERS };

static const char *name_of(const struct change *change)
{
    return change->sides[change->sides[0].name == NULL].name;
}

static int largest_first(const void *a, const void *b)
{
    double x = fabs(change_seconds(a));
    double y = fabs(change_seconds(b));

    return x != y ? COMPARE(y, x) : strcmp(name_of(a), name_of(b));
}

static void add_use(struct change_side *side, const struct use *use, double seconds)
{
    side->seconds += seconds;
    side->calls += roles_calls(use->totals);
    side->bytes += roles_bytes(use->totals);
}

static void add_layers(struct change *changes, const struct usage *usage, unsigned side)
{
    BUFFER_EACH (struct file *, file, &usage->files) {
        EACH_USE (use, *file) {
            changes[use->layer].sides[side].name = layers[use->layer].title;
            add_use(&changes[use->layer].sides[side], use, use_own_seconds(use, WALL));
        }
    }

    BUFFER_EACH (struct folder *, each, &usage->folders) {
        const struct folder *folder = *each;
        struct change_side *sum =
            &changes[folder->is_system ? IN_SYSTEM : IN_DIRECTORIES].sides[side];

        if (folder->wall > 0)
            *sum = (struct change_side){folder->is_system ? "system" : "directories",
                                        sum->seconds + folder->wall,
                                        sum->calls + folder_own_calls(folder), 0};
    }
}

static void compare_layers(struct buffer *list, const struct analysis runs[SIDES])
{
    struct change changes[COMPARED_LAYERS] = {0};

    for (unsigned side = 0; side < SIDES; side++)
        add_layers(changes, &runs[side].usage, side);
    for (size_t i = 0; i < COMPARED_LAYERS; i++)
        if (name_of(&changes[i]))
            buffer_add(list, &changes[i], sizeof *changes);
}

/* A cause that is too small to be told in one run still has its seconds there. */
static void compare_causes(struct buffer *list, const struct analysis runs[SIDES])
{
    const struct account *b = (const void *)runs[1].findings.accounts.bytes;

    BUFFER_EACH (const struct account, a, &runs[0].findings.accounts) {
        const struct change change = {{{a->rule->name, a->total.seconds, a->total.calls, 0},
                                       {b->rule->name, b->total.seconds, b->total.calls, 0}}};

        if (finding_is_told(a) || finding_is_told(b))
            buffer_add(list, &change, sizeof change);
        b++;
    }
}

static void add_item(struct buffer *items, struct arena *memory, unsigned side,
                     struct change_side figures)
{
    struct item *item = arena_allocate(memory, sizeof *item);

    items->failed |= !item || !figures.name;
    if (!items->failed) {
        *item = (struct item){figures, .side = side};
        buffer_add(items, &item, sizeof(struct item *));
    }
}

static const char *with_slash(struct arena *memory, const char *path)
{
    char *copy = arena_allocate(memory, strlen(path) + sizeof "/");

    if (copy)
        stpcpy(stpcpy(copy, path), strcmp(path, "/") == 0 ? "" : "/");
    return copy;
}

static void add_items(struct buffer *items, struct arena *memory, const struct usage *usage,
                      unsigned side)
{
    BUFFER_EACH (struct file *, file, &usage->files) {
        struct change_side figures = {.name = (*file)->path};

        EACH_USE (use, *file) {
            figures.seconds += use->is_top ? use->wall : 0;
            if (use->is_counted)
                add_use(&figures, use, 0);
        }
        add_item(items, memory, side, figures);
    }

    BUFFER_EACH (struct folder *, at, &usage->folders)
        if ((*at)->wall > 0)
            add_item(items, memory, side,
                     (struct change_side){with_slash(memory, (*at)->path), (*at)->wall,
                                          folder_own_calls(*at), 0});
}

static void compare_files(struct difference *difference, const struct analysis runs[SIDES])
{
    struct buffer items = {0};

    for (unsigned side = 0; side < SIDES; side++)
        add_items(&items, &difference->memory, &runs[side].usage, side);
    if (items.size > 0)
        paths_pair((struct item **)items.bytes, BUFFER_COUNT(struct item *, &items));

    BUFFER_EACH (const struct item *, item, &items) {
        const struct item *twin = (*item)->twin;
        struct change change = {0};

        change.sides[(*item)->side] = (*item)->figures;
        if (twin)
            change.sides[twin->side] = twin->figures;
        if (!twin || twin->side == 1)
            buffer_add(&difference->files, &change, sizeof change);
    }

    difference->files.failed |= items.failed;
    buffer_free(&items);
}

bool difference_make(struct difference *difference, const struct analysis runs[SIDES])
{
    *difference = (struct difference){0};
    compare_layers(&difference->layers, runs);
    compare_causes(&difference->causes, runs);
    compare_files(difference, runs);

    BUFFER_SORT(struct change, &difference->layers, largest_first);
    BUFFER_SORT(struct change, &difference->causes, largest_first);
    BUFFER_SORT(struct change, &difference->files, largest_first);
    return !difference->layers.failed && !difference->causes.failed && !difference->files.failed;
}

void difference_free(struct difference *difference)
{
    buffer_free(&difference->layers);
    buffer_free(&difference->causes);
    buffer_free(&difference->files);
    arena_free(&difference->memory);
}

/* Phases are matched by name. */

static json_object *phase_named(const json_object *document, const char *name)
{
    JSON_EACH (phase, json_get(document, "phases"))
        if (strcmp(json_get_text(phase, "name"), name) == 0)
            return phase;
    return NULL;
}

static double phase_change(const json_object *pair, const char *key)
{
    return json_get_real(json_get(pair, side_keys[1]), key) -
           json_get_real(json_get(pair, side_keys[0]), key);
}

static int most_changed_first(const void *a, const void *b)
{
    return COMPARE(fabs(json_get_real(*(json_object *const *)b, "change")),
                   fabs(json_get_real(*(json_object *const *)a, "change")));
}

json_object *difference_of_phases(json_object *const documents[SIDES])
{
    json_object *pairs = json_put_array(NULL, NULL);

    for (unsigned side = 0; side < SIDES; side++) {
        JSON_EACH (phase, json_get(documents[side], "phases")) {
            const char *name = json_get_text(phase, "name");

            if (side > 0 && phase_named(documents[0], name))
                continue;

            json_object *pair = json_put_object(pairs, NULL);

            json_put_text(pair, "name", name);
            for (unsigned each = 0; pair && each < SIDES; each++)
                json_object_object_add(pair, side_keys[each],
                                       json_object_get(phase_named(documents[each], name)));
            json_put_real(pair, "change", phase_change(pair, "time"));
            json_put_real(pair, "stall_change", phase_change(pair, "stall_time"));
        }
    }

    if (pairs)
        json_object_array_sort(pairs, most_changed_first);
    return pairs;
}
