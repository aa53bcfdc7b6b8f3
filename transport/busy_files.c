#include "transport/busy_files.h"

/* A call weighs as much as this many bytes. */
enum { CALL_WEIGHT = 4096 };

enum { FILES_AHEAD = 8, CACHE_LINE = 64, LONGEST_COOLING = 63, MOST_PICKS = 16 };

/* A class of the spool, with only the counters that go into a live file's. It is a layer's if there
 * are any. */
struct busy_class {
    spool_ref ref;
    struct stats_class cls;
    struct stats_counter counters[MOST_PICKS];
    uint8_t targets[MOST_PICKS]; /* for each, that counter of the live file */
};

struct mount {
    spool_ref ref;
    spool_ref newest_child; /* that is listed, or in the backlog */
};

/* Children of a mount that are still to be listed: from `next` up to, but without, `end`. */
struct siblings {
    spool_ref next;
    spool_ref end;
};

struct file {
    spool_ref ref;
    uint32_t round;  /* of the last look */
    uint64_t weight; /* of all its calls until then */
    float heat;      /* weight a round; what is past counts half with each round */
    uint8_t cls;     /* its place in `classes` */
    bool is_hot;
};

static struct file *file_at(const struct busy_files *busy, size_t place)
{
    return (struct file *)busy->files.bytes + place;
}

static size_t file_count(const struct busy_files *busy)
{
    return BUFFER_COUNT(struct file, &busy->files);
}

/* The counter of a live file that has this one's role, or a wider one; -1 for none. Each layer
 * lists its files apart, so the bytes of a file's parts count for it too. */
static int target_of(struct stats_counter counter)
{
    uint64_t totals[TOTALLED_ROLES] = {0};

    if (counter.role == ROLE_PARTS_READ || counter.role == ROLE_PARTS_WRITTEN)
        counter.role += ROLE_BYTES_READ - ROLE_PARTS_READ;
    roles_add(totals, &counter, 1);

    for (int target = 0; target < LIVE_FILE_COUNTERS_COUNT; target++)
        if (totals[live_file_class.counters[target].role])
            return target;
    return -1;
}

/* A spool stores no roles, so they come from this release's class of the same name. */
static void pick_counters(struct busy_class *picked, const struct stats_class *stored,
                          const struct stats_class *ours)
{
    picked->cls = *stored;
    picked->cls.counters = picked->counters;
    picked->cls.count = 0;

    for (uint32_t i = 0; ours && i < ours->count && picked->cls.count < MOST_PICKS; i++) {
        int target = target_of(ours->counters[i]);
        int index = target < 0 ? -1 : stats_class_find(stored, ours->counters[i].name);

        if (index >= 0 && stored->counters[index].merge == STATS_SUM) {
            picked->targets[picked->cls.count] = (uint8_t)target;
            picked->counters[picked->cls.count++] = stored->counters[index];
        }
    }
}

/* The place in `classes` of the node's class; -1 if the node is no file's. */
static int class_of(struct busy_files *busy, const struct stats_node *node)
{
    size_t place = 0;

    while (place < busy->class_count && busy->classes[place]->ref != node->cls)
        place++;

    if (place == busy->class_count) {
        const struct stats_class *stored = reader_class_at(busy->reader, node->cls);
        struct busy_class *picked = stored && place < BUSY_MOST_CLASSES
                                        ? arena_allocate(busy->reader->memory, sizeof *picked)
                                        : NULL;
        if (!picked)
            return -1;

        picked->ref = node->cls;
        pick_counters(picked, stored, busy->find_class(stored->name));
        busy->classes[busy->class_count++] = picked;
    }
    return busy->classes[place]->cls.count ? (int)place : -1;
}

static bool read_file(const struct busy_files *busy, const struct file *file,
                      struct busy_file *read)
{
    const struct busy_class *picked = busy->classes[file->cls];
    uint64_t values[MOST_PICKS] = {0};

    *read = (struct busy_file){.node = reader_node_at(busy->reader, file->ref),
                               .layer = picked->cls.name};
    if (!read->node)
        return false;

    reader_merge_node(busy->reader, read->node, &picked->cls, values);
    for (size_t i = 0; i < picked->cls.count; i++)
        read->row[picked->targets[i]] += values[i];
    return true;
}

static void measure(struct busy_files *busy, struct file *file)
{
    uint32_t age = busy->round - file->round;
    struct busy_file read;

    if (age == 0 || !read_file(busy, file, &read))
        return;

    uint64_t calls = read.row[FILE_OPENS] + read.row[FILE_READS] + read.row[FILE_WRITES];
    uint64_t weight =
        calls * CALL_WEIGHT + read.row[FILE_BYTES_READ] + read.row[FILE_BYTES_WRITTEN];

    file->heat /= (float)(UINT64_C(1) << MIN(age, LONGEST_COOLING));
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

static void look_at(struct busy_files *busy, size_t place)
{
    struct file *file = file_at(busy, place);

    measure(busy, file);
    if (file->is_hot || file->heat <= busy->coolest)
        return;

    if (busy->hot_count == BUSY_MOST_HOT)
        file_at(busy, busy->hot[--busy->hot_count])->is_hot = false;
    file->is_hot = true;
    busy->hot[busy->hot_count++] = (uint32_t)place;
    sort_hot(busy, busy->hot_count - 1);
}

/* `ref` may be a guess. A node's first shard and its parts often lie just below it. */
HOT_INLINE void prefetch_file(const struct busy_files *busy, spool_ref ref)
{
    uintptr_t address = (uintptr_t)busy->reader->view.base + (uintptr_t)ref * SPOOL_WORD;

    for (int line = -8; line <= 0; line++)
        __builtin_prefetch((const void *)(address + line * CACHE_LINE));
}

static void note_new_children(struct busy_files *busy)
{
    BUFFER_EACH (struct mount, mount, &busy->mounts) {
        const struct stats_node *node = reader_node_at(busy->reader, mount->ref);
        struct siblings fresh = {node ? FOLLOW(node->first_child) : 0, mount->newest_child};

        if (fresh.next != fresh.end)
            buffer_add(&busy->backlog, &fresh, sizeof fresh);
        mount->newest_child = fresh.next;
    }
}

/* Newest first. Gives how many nodes it met. */
static size_t list_new_files(struct busy_files *busy, size_t allowance)
{
    size_t room = busy->reader->view.size / sizeof(struct stats_node);
    size_t met = 0;

    while (busy->backlog.size > 0 && met < allowance && file_count(busy) < room) {
        struct siblings *unlisted =
            (struct siblings *)(busy->backlog.bytes + busy->backlog.size) - 1;
        struct file file = {.ref = unlisted->next, .round = busy->round - 1};
        const struct stats_node *node =
            file.ref == unlisted->end ? NULL : reader_node_at(busy->reader, file.ref);

        if (!node) {
            busy->backlog.size -= sizeof *unlisted;
            continue;
        }

        int cls = class_of(busy, node);

        unlisted->next = FOLLOW(node->next);
        prefetch_file(busy, file.ref + FILES_AHEAD * (unlisted->next - file.ref));
        met++;
        if (cls >= 0 && buffer_reserve(&busy->files, sizeof file)) {
            file.cls = (uint8_t)cls;
            buffer_add(&busy->files, &file, sizeof file);
            look_at(busy, file_count(busy) - 1);
        }
    }
    return met;
}

void busy_files_round(struct busy_files *busy, size_t allowance)
{
    size_t known = file_count(busy);

    busy->round++;
    for (size_t i = 0; i < busy->hot_count; i++)
        measure(busy, file_at(busy, busy->hot[i]));
    sort_hot(busy, 1);

    /* A flood of new files leaves the old ones a share. */
    note_new_children(busy);
    allowance -= list_new_files(busy, allowance - allowance / 4);

    for (size_t i = 0; i < allowance && i < known; i++) {
        busy->next_file = (busy->next_file + 1) % known;
        if (busy->next_file + FILES_AHEAD < known)
            prefetch_file(busy, file_at(busy, busy->next_file + FILES_AHEAD)->ref);
        look_at(busy, busy->next_file);
    }
}

void busy_files_add_mount(struct busy_files *busy, spool_ref mount)
{
    BUFFER_EACH (const struct mount, known, &busy->mounts)
        if (known->ref == mount)
            return;
    buffer_add(&busy->mounts, &(struct mount){.ref = mount}, sizeof(struct mount));
}

spool_ref busy_files_mount(const struct busy_files *busy, size_t place)
{
    const struct mount *mounts = (const struct mount *)busy->mounts.bytes;

    return place < BUFFER_COUNT(struct mount, &busy->mounts) ? mounts[place].ref : 0;
}

bool busy_files_get(const struct busy_files *busy, size_t place, struct busy_file *file)
{
    return place < busy->hot_count && read_file(busy, file_at(busy, busy->hot[place]), file);
}

void busy_files_free(struct busy_files *busy)
{
    buffer_free(&busy->mounts);
    buffer_free(&busy->backlog);
    buffer_free(&busy->files);
}
