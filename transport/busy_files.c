#include "transport/busy_files.h"

#include "base/affix.h"

/* A call weighs as much as this many bytes. */
enum { CALL_WEIGHT = 4096 };

enum { FILES_AHEAD = 8, CACHE_LINE = 64, LONGEST_COOLING = 63 };

struct mount {
    spool_ref ref;
    spool_ref newest_child; /* that is listed, or in the backlog */
};

struct stretch {
    spool_ref next;
    spool_ref end;
};

struct file {
    spool_ref ref;
    uint32_t round;  /* of the last look */
    uint64_t weight; /* of all its calls until then */
    float heat;      /* weight a round; what is past counts half with each round */
    uint8_t layer;
    bool is_hot;
};

static struct file *file_at(const struct busy_files *busy, size_t place)
{
    return (struct file *)busy->files.bytes + place;
}

static size_t file_count(const struct busy_files *busy)
{
    return busy->files.size / sizeof(struct file);
}

/* By Darshan's naming, so that a new layer needs no line here. -1 for none. */
static int target_of(const struct stats_counter *counter)
{
    static const char *const endings[LIVE_FILE_COUNTERS_COUNT] = {
        [FILE_OPENS] = "_OPENS",
        [FILE_READS] = "_READS",
        [FILE_WRITES] = "_WRITES",
        [FILE_BYTES_READ] = "_BYTES_READ",
        [FILE_BYTES_WRITTEN] = "_BYTES_WRITTEN",
    };

    if (counter->merge != STATS_SUM || strstr(counter->name, "SEQ_") ||
        strstr(counter->name, "CONSEC_") || strstr(counter->name, "FAILED_"))
        return -1;

    for (int target = 0; target < LIVE_FILE_COUNTERS_COUNT; target++)
        if (ends_with(counter->name, endings[target]))
            return target;
    return -1;
}

/* NULL if the node is no file's. */
static const struct busy_layer *layer_of(struct busy_files *busy, const struct peek *peek,
                                         const struct stats_node *node)
{
    for (size_t i = 0; i < busy->layer_count; i++)
        if (busy->layers[i].ref == node->cls)
            return &busy->layers[i];

    const struct peek_class *known = peek_class_of(peek, node);

    if (!known || busy->layer_count == BUSY_MOST_LAYERS)
        return NULL;

    struct busy_layer *layer = &busy->layers[busy->layer_count];

    *layer = (struct busy_layer){.cls = known->cls, .ref = known->ref};
    for (uint32_t i = 0; i < known->cls->count && layer->count < BUSY_MOST_PICKS; i++) {
        int target = target_of(&known->cls->counters[i]);

        if (target >= 0) {
            layer->counters[layer->count] = i;
            layer->targets[layer->count++] = (uint8_t)target;
        }
    }
    busy->layer_count += layer->count > 0;
    return layer->count > 0 ? layer : NULL;
}

static bool read_file(const struct busy_files *busy, const struct peek *peek,
                      const struct file *file, struct busy_file *read)
{
    const struct busy_layer *layer = &busy->layers[file->layer];
    uint64_t values[BUSY_MOST_PICKS] = {0};

    *read = (struct busy_file){.node = peek_node(peek, file->ref), .layer = layer->cls->name};
    if (!read->node)
        return false;

    peek_merge(peek, read->node, layer->cls, layer->counters, layer->count, values);
    for (size_t i = 0; i < layer->count; i++)
        read->row[layer->targets[i]] += values[i];
    return true;
}

static void measure(struct busy_files *busy, const struct peek *peek, struct file *file)
{
    uint32_t age = busy->round - file->round;
    struct busy_file read;

    if (age == 0 || !read_file(busy, peek, file, &read))
        return;

    uint64_t calls = read.row[FILE_OPENS] + read.row[FILE_READS] + read.row[FILE_WRITES];
    uint64_t weight =
        calls * CALL_WEIGHT + read.row[FILE_BYTES_READ] + read.row[FILE_BYTES_WRITTEN];

    file->heat /= (float)(UINT64_C(1) << (age < LONGEST_COOLING ? age : LONGEST_COOLING));
    file->heat += (float)(weight - file->weight) / (float)age;
    file->weight = weight;
    file->round = busy->round;
}

/* An insertion sort, since the list is nearly in order. */
static void sort_hot(struct busy_files *busy, size_t first_unsorted)
{
    for (size_t i = first_unsorted; i < busy->hot_count; i++) {
        uint32_t moving = busy->hot[i];
        size_t at = i;

        for (; at > 0 && file_at(busy, busy->hot[at - 1])->heat < file_at(busy, moving)->heat; at--)
            busy->hot[at] = busy->hot[at - 1];
        busy->hot[at] = moving;
    }
    if (busy->hot_count == BUSY_MOST_HOT)
        busy->coolest = file_at(busy, busy->hot[BUSY_MOST_HOT - 1])->heat;
}

static void look_at(struct busy_files *busy, const struct peek *peek, size_t place)
{
    struct file *file = file_at(busy, place);

    measure(busy, peek, file);
    if (file->is_hot || file->heat <= busy->coolest)
        return;

    if (busy->hot_count == BUSY_MOST_HOT)
        file_at(busy, busy->hot[--busy->hot_count])->is_hot = false;
    file->is_hot = true;
    busy->hot[busy->hot_count++] = (uint32_t)place;
    sort_hot(busy, busy->hot_count - 1);
}

/* `ref` may be a guess. A node's first shard and its parts often lie just below it. */
HOT_INLINE void prefetch_file(const struct peek *peek, spool_ref ref)
{
    uintptr_t address = (uintptr_t)peek->view.base + (uintptr_t)ref * SPOOL_WORD;

    for (int line = -8; line <= 0; line++)
        __builtin_prefetch((const void *)(address + line * CACHE_LINE));
}

static void note_new_children(struct busy_files *busy, const struct peek *peek)
{
    struct mount *mounts = (struct mount *)busy->mounts.bytes;

    for (size_t i = 0; i < busy->mounts.size / sizeof *mounts; i++) {
        const struct stats_node *node = peek_node(peek, mounts[i].ref);
        struct stretch fresh = {node ? FOLLOW(node->first_child) : 0, mounts[i].newest_child};

        if (fresh.next != fresh.end)
            buffer_add(&busy->backlog, &fresh, sizeof fresh);
        mounts[i].newest_child = fresh.next;
    }
}

/* Newest first. Gives how many nodes it met. */
static size_t list_new_files(struct busy_files *busy, const struct peek *peek, size_t allowance)
{
    size_t room = peek->view.size / sizeof(struct stats_node);
    size_t met = 0;

    while (busy->backlog.size > 0 && met < allowance && file_count(busy) < room) {
        struct stretch *stretch = (struct stretch *)(busy->backlog.bytes + busy->backlog.size) - 1;
        struct file file = {.ref = stretch->next, .round = busy->round - 1};
        const struct stats_node *node = file.ref == stretch->end ? NULL : peek_node(peek, file.ref);

        if (!node) {
            busy->backlog.size -= sizeof *stretch;
            continue;
        }

        const struct busy_layer *layer = layer_of(busy, peek, node);

        /* The first file of a layer can be newer than the list of classes. */
        if (!layer && !peek_class_of(peek, node))
            break;

        stretch->next = FOLLOW(node->next);
        prefetch_file(peek, file.ref + FILES_AHEAD * (stretch->next - file.ref));
        met++;
        if (layer && buffer_reserve(&busy->files, sizeof file)) {
            file.layer = (uint8_t)(layer - busy->layers);
            buffer_add(&busy->files, &file, sizeof file);
            look_at(busy, peek, file_count(busy) - 1);
        }
    }
    return met;
}

void busy_files_round(struct busy_files *busy, const struct peek *peek, size_t allowance)
{
    size_t known = file_count(busy);

    busy->round++;
    for (size_t i = 0; i < busy->hot_count; i++)
        measure(busy, peek, file_at(busy, busy->hot[i]));
    sort_hot(busy, 1);

    /* A flood of new files leaves the old ones a share. */
    note_new_children(busy, peek);
    allowance -= list_new_files(busy, peek, allowance - allowance / 4);

    for (size_t i = 0; i < allowance && i < known; i++) {
        busy->next_file = (busy->next_file + 1) % known;
        if (busy->next_file + FILES_AHEAD < known)
            prefetch_file(peek, file_at(busy, busy->next_file + FILES_AHEAD)->ref);
        look_at(busy, peek, busy->next_file);
    }
}

void busy_files_add_mount(struct busy_files *busy, spool_ref mount)
{
    const struct mount *mounts = (const struct mount *)busy->mounts.bytes;

    for (size_t i = 0; i < busy->mounts.size / sizeof *mounts; i++)
        if (mounts[i].ref == mount)
            return;
    buffer_add(&busy->mounts, &(struct mount){.ref = mount}, sizeof *mounts);
}

bool busy_files_get(const struct busy_files *busy, const struct peek *peek, size_t place,
                    struct busy_file *file)
{
    return place < busy->hot_count && read_file(busy, peek, file_at(busy, busy->hot[place]), file);
}

void busy_files_free(struct busy_files *busy)
{
    buffer_free(&busy->mounts);
    buffer_free(&busy->backlog);
    buffer_free(&busy->files);
}
