/* A snapshot: a tree of named rows in ordinary memory, which every output is made from.
 * A tree has one user at a time. It never calls malloc. */
#ifndef IOTREE_STATS_TREE_H
#define IOTREE_STATS_TREE_H

#include "base/arena.h"
#include "stats/class.h"
#include "stats/event.h"

#include <stddef.h>
#include <ucs/type/status.h>

/* Walks may recurse, since no reader or API call builds a deeper tree than this. */
enum { STATS_DEEPEST = 256 };

struct stats_entry {
    const struct stats_class *cls;
    const char *name;
    struct stats_entry *parent;
    struct stats_entry *first_child;
    struct stats_entry *last_child;
    struct stats_entry *next;
    struct stats_events *events; /* no encoding holds them */
    uint32_t members;            /* how many entries a group stands for (stats/group.h); else 0 */
    bool freed;
    uint64_t values[]; /* cls->count of them */
};

/* All zeros is a tree without a root. It owns its entries, their names and the classes that it
 * adopted. */
struct stats_tree {
    struct stats_entry *root;
    uint64_t unix_ns; /* when it was taken */
    bool failed; /* memory ran out: no entry is added any more, so a builder may check at its end */

    struct arena memory;
    struct stats_adopted_class *classes;
    struct stats_entry **index; /* by parent, class and name; built by the first search */
    size_t index_room;
    size_t entries;
};

#define STATS_EACH_CHILD(child, entry) \
    for (struct stats_entry *child = (entry)->first_child; child; child = child->next)

/* A `break` only goes on to the next run. */
#define STATS_EACH_EVENT(event, entry)                                          \
    for (const struct stats_events *event##_run = (entry)->events; event##_run; \
         event##_run = event##_run->next)                                       \
        for (const struct stats_event *event = event##_run->items;              \
             event < event##_run->items + event##_run->count; event++)

/* Everything under `top`, parents first. */
#define STATS_EACH_BELOW(entry, top)                            \
    for (struct stats_entry *entry = (top)->first_child; entry; \
         entry = stats_entry_after(entry, top))

void stats_tree_free(struct stats_tree *tree);

/* Zeroed memory that the tree owns; NULL once it has failed. */
void *stats_tree_allocate(struct stats_tree *tree, size_t size);

/* Adds a row of zeros as the last child of `parent`, or as the root if that is NULL. The name is
 * copied; the class must outlive the tree or be adopted. NULL when memory runs out. A failed tree
 * takes no more entries, so the NULL of one call may be the parent or the class of the next. */
struct stats_entry *stats_tree_add(struct stats_tree *tree, struct stats_entry *parent,
                                   const struct stats_class *cls, const char *name);
struct stats_entry *stats_tree_add_span(struct stats_tree *tree, struct stats_entry *parent,
                                        const struct stats_class *cls, const char *name,
                                        size_t length);

/* The same with a copy of `row`. */
struct stats_entry *stats_tree_add_row(struct stats_tree *tree, struct stats_entry *parent,
                                       const struct stats_class *cls, const char *name,
                                       const uint64_t *row);

/* The root, which is made with this name if there is none yet. */
struct stats_entry *stats_tree_root(struct stats_tree *tree, const char *name);

/* Adds a copy of an entry of any tree, without its events. The second copies all under it too. */
struct stats_entry *stats_tree_copy(struct stats_tree *tree, struct stats_entry *parent,
                                    const struct stats_entry *entry);
struct stats_entry *stats_tree_copy_branch(struct stats_tree *tree, struct stats_entry *parent,
                                           const struct stats_entry *entry);

/* The child with this class and name. If there is none, the first gives NULL and the second adds
 * it. */
struct stats_entry *stats_tree_find(struct stats_tree *tree, const struct stats_entry *parent,
                                    const struct stats_class *cls, const char *name);
struct stats_entry *stats_tree_find_or_add(struct stats_tree *tree, struct stats_entry *parent,
                                           const struct stats_class *cls, const char *name);

/* Puts a run of `count` zeroed events in front of those that the entry has. NULL without memory. */
struct stats_events *stats_entry_add_events(struct stats_tree *tree, struct stats_entry *entry,
                                            size_t count);

/* The tree's own copy of a class: equal classes give the same pointer. NULL without memory. */
const struct stats_class *stats_tree_adopt(struct stats_tree *tree, const struct stats_class *cls);

/* The child of `parent` with the class and name that `entry` has in another tree, added if there is
 * none. NULL without memory. */
struct stats_entry *stats_tree_twin(struct stats_tree *tree, struct stats_entry *parent,
                                    const struct stats_entry *entry);

/* Merges `entry` into its twin under `parent`. False without memory. */
bool stats_tree_merge_under(struct stats_tree *tree, struct stats_entry *parent,
                            const struct stats_entry *entry);

/* Merges `from`, of any tree, into `into`, and each child into the child of its class and name.
 * An entry is freed if all that went into it were. */
ucs_status_t stats_tree_merge(struct stats_tree *tree, struct stats_entry *into,
                              const struct stats_entry *from);

/* The entry after this one in a parents-first walk of what is under `top`; NULL at the end. */
struct stats_entry *stats_entry_after(const struct stats_entry *entry,
                                      const struct stats_entry *top);

/* Whether the entry's class has the name of `cls`. Its counters may be another release's. */
bool stats_entry_is(const struct stats_entry *entry, const struct stats_class *cls);

/* The first child for which stats_entry_is holds, or NULL. */
struct stats_entry *stats_entry_child(const struct stats_entry *entry,
                                      const struct stats_class *cls);

/* The last such child: of a process's programs, the one that didn't end by calling exec. */
struct stats_entry *stats_entry_last_child(const struct stats_entry *entry,
                                           const struct stats_class *cls);

/* Counter `index` of `cls`, found by name, so that rows stored by other releases read right.
 * 0 if the entry is NULL or lacks it. */
uint64_t stats_entry_value(const struct stats_entry *entry, const struct stats_class *cls,
                           uint32_t index);

/* Sets that counter, unless the entry is NULL or lacks it. */
void stats_entry_set(struct stats_entry *entry, const struct stats_class *cls, uint32_t index,
                     uint64_t value);

#endif
