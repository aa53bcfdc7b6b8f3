#include "stats/tree.h"

#include "base/hash.h"
#include "base/pages.h"

#include <string.h>

enum { FIRST_INDEX_ROOM = 512 };

struct stats_adopted_class {
    struct stats_adopted_class *next;
    struct stats_class cls;
    struct stats_counter counters[];
};

static void drop_index(struct stats_tree *tree)
{
    pages_return(tree->index, tree->index_room * sizeof(struct stats_entry *));
    tree->index = NULL;
    tree->index_room = 0;
}

void stats_tree_free(struct stats_tree *tree)
{
    drop_index(tree);
    arena_free(&tree->memory);
    *tree = (struct stats_tree){0};
}

void *stats_tree_allocate(struct stats_tree *tree, size_t size)
{
    void *memory = tree->failed ? NULL : arena_allocate(&tree->memory, size);

    tree->failed = !memory;
    return memory;
}

/* The slot that holds such a child, or the empty one where it belongs. */
static struct stats_entry **index_slot(const struct stats_tree *tree,
                                       const struct stats_entry *parent,
                                       const struct stats_class *cls, const char *name)
{
    size_t at = hash_text((uintptr_t)parent + cls->count, name);

    for (;; at++) {
        struct stats_entry **slot = &tree->index[at & (tree->index_room - 1)];
        const struct stats_entry *held = *slot;

        if (!held || (held->parent == parent && strcmp(held->name, name) == 0 &&
                      stats_class_equal(held->cls, cls)))
            return slot;
    }
}

static void index_entry(struct stats_tree *tree, struct stats_entry *entry)
{
    struct stats_entry **slot = index_slot(tree, entry->parent, entry->cls, entry->name);

    if (!*slot)
        *slot = entry;
}

static bool build_index(struct stats_tree *tree)
{
    size_t room = FIRST_INDEX_ROOM;

    while (room < 4 * tree->entries)
        room *= 2;

    tree->index = pages_borrow(room * sizeof(struct stats_entry *));
    if (!tree->index)
        return false;

    tree->index_room = room;
    STATS_EACH_BELOW (entry, tree->root)
        index_entry(tree, entry);
    return true;
}

struct stats_entry *stats_tree_add_span(struct stats_tree *tree, struct stats_entry *parent,
                                        const struct stats_class *cls, const char *name,
                                        size_t length)
{
    size_t row_size = cls ? cls->count * sizeof(uint64_t) : 0;
    struct stats_entry *entry = stats_tree_allocate(tree, sizeof *entry + row_size + length + 1);

    if (!entry)
        return NULL;

    entry->cls = cls;
    entry->name = memcpy((char *)entry->values + row_size, name, length);
    entry->parent = parent;
    if (!parent)
        return tree->root = entry;

    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = entry;
    parent->last_child = entry;

    if (2 * ++tree->entries < tree->index_room)
        index_entry(tree, entry);
    else if (tree->index)
        drop_index(tree);
    return entry;
}

struct stats_entry *stats_tree_add(struct stats_tree *tree, struct stats_entry *parent,
                                   const struct stats_class *cls, const char *name)
{
    return stats_tree_add_span(tree, parent, cls, name, strlen(name));
}

struct stats_entry *stats_tree_add_row(struct stats_tree *tree, struct stats_entry *parent,
                                       const struct stats_class *cls, const char *name,
                                       const uint64_t *row)
{
    struct stats_entry *entry = stats_tree_add(tree, parent, cls, name);

    if (entry)
        memcpy(entry->values, row, cls->count * sizeof *row);
    return entry;
}

struct stats_entry *stats_tree_root(struct stats_tree *tree, const char *name)
{
    return tree->root ? tree->root : stats_tree_add(tree, NULL, &stats_root_class, name);
}

struct stats_entry *stats_tree_copy(struct stats_tree *tree, struct stats_entry *parent,
                                    const struct stats_entry *entry)
{
    struct stats_entry *copy = stats_tree_add_row(tree, parent, stats_tree_adopt(tree, entry->cls),
                                                  entry->name, entry->values);

    if (copy)
        copy->freed = entry->freed;
    return copy;
}

struct stats_entry *stats_tree_copy_branch(struct stats_tree *tree, struct stats_entry *parent,
                                           const struct stats_entry *entry)
{
    struct stats_entry *copy = stats_tree_copy(tree, parent, entry);

    STATS_EACH_CHILD (child, entry)
        stats_tree_copy_branch(tree, copy, child);
    return tree->failed ? NULL : copy;
}

struct stats_entry *stats_tree_find(struct stats_tree *tree, const struct stats_entry *parent,
                                    const struct stats_class *cls, const char *name)
{
    tree->failed |= !tree->index && !tree->failed && !build_index(tree);
    return tree->failed ? NULL : *index_slot(tree, parent, cls, name);
}

struct stats_entry *stats_tree_find_or_add(struct stats_tree *tree, struct stats_entry *parent,
                                           const struct stats_class *cls, const char *name)
{
    struct stats_entry *found = stats_tree_find(tree, parent, cls, name);

    return found ? found : stats_tree_add(tree, parent, cls, name);
}

static bool copy_text(struct stats_tree *tree, const char **text)
{
    *text = arena_copy_string(&tree->memory, *text);
    tree->failed |= !*text;
    return !tree->failed;
}

const struct stats_class *stats_tree_adopt(struct stats_tree *tree, const struct stats_class *cls)
{
    for (struct stats_adopted_class *held = tree->classes; held; held = held->next)
        if (stats_class_equal(&held->cls, cls))
            return &held->cls;

    struct stats_adopted_class *copy =
        stats_tree_allocate(tree, sizeof *copy + cls->count * sizeof *cls->counters);
    if (!copy)
        return NULL;

    copy->cls = *cls;
    copy->cls.counters = copy->counters;
    if (!copy_text(tree, &copy->cls.name) || !copy_text(tree, &copy->cls.help))
        return NULL;

    for (uint32_t i = 0; i < cls->count; i++) {
        copy->counters[i] = cls->counters[i];
        if (!copy_text(tree, &copy->counters[i].name) || !copy_text(tree, &copy->counters[i].help))
            return NULL;
    }

    copy->next = tree->classes;
    tree->classes = copy;
    return &copy->cls;
}

struct stats_events *stats_entry_add_events(struct stats_tree *tree, struct stats_entry *entry,
                                            size_t count)
{
    struct stats_events *run = stats_tree_allocate(tree, sizeof *run + count * sizeof *run->items);

    if (run) {
        *run = (struct stats_events){entry->events, count};
        entry->events = run;
    }
    return run;
}

ucs_status_t stats_tree_merge(struct stats_tree *tree, struct stats_entry *into,
                              const struct stats_entry *from)
{
    const struct stats_class *theirs = NULL;
    const struct stats_class *ours = NULL;

    if (into->cls->count == from->cls->count)
        stats_merge(into->cls, into->values, from->values);
    into->freed &= from->freed;

    for (const struct stats_events *run = from->events; run; run = run->next) {
        struct stats_events *copy = stats_entry_add_events(tree, into, run->count);

        if (!copy)
            return UCS_ERR_NO_MEMORY;
        memcpy(copy->items, run->items, run->count * sizeof *run->items);
    }

    STATS_EACH_CHILD (child, from) {
        if (!ours || child->cls != theirs) {
            theirs = child->cls;
            ours = stats_tree_adopt(tree, theirs);
        }

        size_t entries = tree->entries;
        struct stats_entry *twin = stats_tree_find_or_add(tree, into, ours, child->name);

        if (twin && tree->entries > entries)
            twin->freed = child->freed;
        if (!twin || stats_tree_merge(tree, twin, child) != UCS_OK)
            return UCS_ERR_NO_MEMORY;
    }
    return UCS_OK;
}

struct stats_entry *stats_tree_twin(struct stats_tree *tree, struct stats_entry *parent,
                                    const struct stats_entry *entry)
{
    return stats_tree_find_or_add(tree, parent, stats_tree_adopt(tree, entry->cls), entry->name);
}

bool stats_tree_merge_under(struct stats_tree *tree, struct stats_entry *parent,
                            const struct stats_entry *entry)
{
    struct stats_entry *twin = stats_tree_twin(tree, parent, entry);

    return twin && stats_tree_merge(tree, twin, entry) == UCS_OK;
}

struct stats_entry *stats_entry_after(const struct stats_entry *entry,
                                      const struct stats_entry *top)
{
    if (entry->first_child)
        return entry->first_child;

    while (entry != top && !entry->next)
        entry = entry->parent;
    return entry == top ? NULL : entry->next;
}

bool stats_entry_is(const struct stats_entry *entry, const struct stats_class *cls)
{
    return entry->cls == cls || (!((entry->cls->flags ^ cls->flags) & STATS_FOREIGN) &&
                                 strcmp(entry->cls->name, cls->name) == 0);
}

struct stats_entry *stats_entry_child(const struct stats_entry *entry,
                                      const struct stats_class *cls)
{
    STATS_EACH_CHILD (child, entry)
        if (stats_entry_is(child, cls))
            return child;
    return NULL;
}

struct stats_entry *stats_entry_last_child(const struct stats_entry *entry,
                                           const struct stats_class *cls)
{
    struct stats_entry *last = NULL;

    STATS_EACH_CHILD (child, entry)
        if (stats_entry_is(child, cls))
            last = child;
    return last;
}

uint64_t stats_entry_value(const struct stats_entry *entry, const struct stats_class *cls,
                           uint32_t index)
{
    const char *name = cls->counters[index].name;

    if (!entry)
        return 0;
    if (index < entry->cls->count && strcmp(entry->cls->counters[index].name, name) == 0)
        return entry->values[index];

    int found = stats_class_find(entry->cls, name);
    return found < 0 ? 0 : entry->values[found];
}

void stats_entry_set(struct stats_entry *entry, const struct stats_class *cls, uint32_t index,
                     uint64_t value)
{
    int found = entry ? stats_class_find(entry->cls, cls->counters[index].name) : -1;

    if (found >= 0)
        entry->values[found] = value;
}
