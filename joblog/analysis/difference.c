#include "joblog/analysis/difference.h"

#include <math.h>
#include <stdlib.h>

const char *const side_keys[SIDES + 1] = {"a", "b", NULL};

/* What is kept of each run. */

struct cause {
    struct change_side figures;
    bool is_told;
};

/* A run's files are kept while the next run is analysed, and so add to the peak of memory. Each is
 * packed as the length of what its name shares with the one before, the rest of the name, and its
 * figures. */
static void pack_file(struct compared_run *run, const char *before, struct change_side file)
{
    size_t shared = 0;

    while (before[shared] && before[shared] == file.name[shared])
        shared++;

    size_t rest = strlen(file.name + shared);

    buffer_add_varint(&run->files, shared);
    buffer_add_varint(&run->files, rest);
    buffer_add(&run->files, file.name + shared, rest);
    buffer_add(&run->files, &file.seconds, sizeof file.seconds);
    buffer_add_varint(&run->files, file.calls);
    buffer_add_varint(&run->files, file.bytes);
    run->file_count++;
}

/* The name is NULL if memory runs out. */
static struct change_side unpack_file(struct cursor *in, const char *before, struct arena *memory)
{
    size_t shared = cursor_varint(in);
    size_t rest = cursor_varint(in);
    char *name = arena_allocate(memory, shared + rest + 1);
    struct change_side file = {.name = name};

    if (!name)
        return file;

    cursor_copy(in, mempcpy(name, before, shared), rest);
    cursor_copy(in, &file.seconds, sizeof file.seconds);
    file.calls = cursor_varint(in);
    file.bytes = cursor_varint(in);
    return file;
}

static void add_side(struct change_side *sum, struct change_side more)
{
    sum->name = more.name;
    sum->seconds += more.seconds;
    sum->calls += more.calls;
    sum->bytes += more.bytes;
}

static void add_files(struct compared_run *run, const struct usage *usage)
{
    const char *before = "";

    BUFFER_EACH (struct file *, file, &usage->files) {
        struct change_side figures = {.name = (*file)->path};

        EACH_USE (use, *file) {
            const uint64_t *totals = USE_TOTALS(use);

            add_side(&run->layers[use->layer],
                     (struct change_side){layers[use->layer].title, use_own_seconds(use, WALL),
                                          roles_calls(totals), roles_bytes(totals)});
            figures.seconds += use->is_top ? use->wall : 0;
            figures.calls += use->is_counted ? roles_calls(totals) : 0;
            figures.bytes += use->is_counted ? roles_bytes(totals) : 0;
        }

        pack_file(run, before, figures);
        before = figures.name;
    }
}

static void add_folder(struct compared_run *run, const struct folder *folder)
{
    struct change_side figures = {folder->is_system ? "system" : "directories", folder->wall,
                                  folder_own_calls(folder), 0};
    struct buffer name = {0};

    add_side(&run->layers[folder->is_system ? IN_SYSTEM : IN_DIRECTORIES], figures);
    figures.name = BUFFER_JOIN(&name, folder->path, strcmp(folder->path, "/") == 0 ? "" : "/");
    pack_file(run, "", figures);
    run->files.failed |= name.failed;
    buffer_free(&name);
}

void difference_add_run(struct difference *difference, unsigned side, const struct analysis *run)
{
    struct compared_run *kept = &difference->runs[side];

    add_files(kept, &run->usage);
    BUFFER_EACH (struct folder *, folder, &run->usage.folders)
        if ((*folder)->wall > 0)
            add_folder(kept, *folder);

    BUFFER_EACH (const struct account, account, &run->findings.accounts) {
        const struct cause cause = {
            {account->rule->name, account->total.seconds, account->total.calls, 0},
            finding_is_told(account)};

        buffer_add(&kept->causes, &cause, sizeof cause);
    }
}

/* The lists. */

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

static void compare_layers(struct buffer *list, const struct compared_run runs[SIDES])
{
    for (size_t i = 0; i < COMPARED_LAYERS; i++) {
        const struct change change = {{runs[0].layers[i], runs[1].layers[i]}};

        if (name_of(&change))
            buffer_add(list, &change, sizeof change);
    }
    BUFFER_SORT(struct change, list, largest_first);
}

/* A cause that is too small to be told in one run still has its seconds there. */
static void compare_causes(struct buffer *list, const struct compared_run runs[SIDES])
{
    const struct cause *b = (const void *)runs[1].causes.bytes;

    BUFFER_EACH (const struct cause, a, &runs[0].causes) {
        if (a->is_told || b->is_told)
            buffer_add(list, &(struct change){{a->figures, b->figures}}, sizeof(struct change));
        b++;
    }
    BUFFER_SORT(struct change, list, largest_first);
}

/* The files of both runs, unpacked. A file has the same index in both of its run's arrays. */
struct unpacked {
    struct change_side *figures[SIDES];
    struct pairable *paths[SIDES];
    size_t counts[SIDES];
    struct arena memory;
};

static bool unpack_run(struct unpacked *files, struct difference *difference, unsigned side)
{
    struct compared_run *run = &difference->runs[side];
    struct cursor in = cursor_over(run->files.bytes, run->files.size);
    struct change_side *figures = arena_allocate(&files->memory, run->file_count * sizeof *figures);
    struct pairable *paths = arena_allocate(&files->memory, run->file_count * sizeof *paths);
    const char *name = figures && paths ? "" : NULL;

    for (size_t i = 0; name && i < run->file_count; i++) {
        figures[i] = unpack_file(&in, name, &difference->memory);
        name = paths[i].path = figures[i].name;
    }

    files->figures[side] = figures;
    files->paths[side] = paths;
    files->counts[side] = run->file_count;
    buffer_free(&run->files);
    return name != NULL;
}

static void keep_largest(struct buffer *list, size_t most)
{
    BUFFER_SORT(struct change, list, largest_first);
    list->size = MIN(BUFFER_COUNT(struct change, list), most) * sizeof(struct change);
}

/* The list is cut back whenever it has twice as many as are wanted. From then on, a change has to
 * beat the last of those that stayed. */
static void offer_file(struct difference *difference, const struct change *change, size_t most)
{
    struct buffer *list = &difference->files;
    bool was_cut = difference->file_count++ / 2 >= most;

    if (list->failed ||
        (was_cut && largest_first(change, (struct change *)list->bytes + most - 1) >= 0))
        return;

    buffer_add(list, change, sizeof *change);
    if (BUFFER_COUNT(struct change, list) / 2 >= most)
        keep_largest(list, most);
}

static bool compare_files(struct difference *difference, size_t most)
{
    struct unpacked files = {0};
    bool fits = unpack_run(&files, difference, 0) && unpack_run(&files, difference, 1) &&
                pairing_find(files.paths, files.counts);

    for (unsigned side = 0; fits && side < SIDES; side++) {
        for (size_t i = 0; i < files.counts[side]; i++) {
            const struct pairable *twin = files.paths[side][i].twin;
            struct change change = {0};

            if (twin && side > 0)
                continue;

            change.sides[side] = files.figures[side][i];
            if (twin)
                change.sides[1] = files.figures[1][twin - files.paths[1]];
            offer_file(difference, &change, most);
        }
    }

    arena_free(&files.memory);
    keep_largest(&difference->files, most);
    return fits && !difference->files.failed;
}

bool difference_finish(struct difference *difference, size_t most_files)
{
    for (unsigned side = 0; side < SIDES; side++)
        if (difference->runs[side].causes.failed || difference->runs[side].files.failed)
            return false;

    compare_layers(&difference->layers, difference->runs);
    compare_causes(&difference->causes, difference->runs);
    return compare_files(difference, most_files) && !difference->layers.failed &&
           !difference->causes.failed;
}

void difference_free(struct difference *difference)
{
    for (unsigned side = 0; side < SIDES; side++) {
        buffer_free(&difference->runs[side].causes);
        buffer_free(&difference->runs[side].files);
    }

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
