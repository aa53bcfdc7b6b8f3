/* What the parts of a digest (digest.h) are written with. Only the files that make one use it. */
#ifndef IOTREE_TRANSPORT_DRAFT_H
#define IOTREE_TRANSPORT_DRAFT_H

#include "stats/class_notes.h"
#include "transport/digest.h"

/* A digest in the making. Its tree remembers a lack of memory. */
struct draft {
    struct digest *digest;
    struct stats_tree *tree;
    struct stats_entry *sender;
    double ns_per_tick;
    const struct digest_wishes *wishes;
    struct buffer scratch; /* for the filter */
    struct class_notes narrowings;

    /* For the program's own nodes: the room that is left, what the search has met, and room for
     * a whole row. */
    size_t own_bytes;
    size_t own_steps;
    struct buffer row;
};

/* A copy of a class without help, and if there is a `row`, with only the counters that it has
 * values for. */
const struct stats_class *draft_terse_class(struct draft *draft, const struct stats_class *cls,
                                            const uint64_t *row);

/* Gives an entry of a terse class those values of a whole row that `is_kept` marks. */
void draft_fill(struct stats_entry *entry, const uint64_t *is_kept, const uint64_t *row);

/* Adds an entry whose class is a copy without help. */
struct stats_entry *draft_add(struct draft *draft, struct stats_entry *parent,
                              const struct stats_class *cls, const char *name, size_t length);

/* The sender's child of this class and name, which is added if there is none. */
struct stats_entry *draft_section(struct draft *draft, const struct stats_class *cls,
                                  const char *name);

/* Whether the filter leaves this counter in. */
bool draft_selects(struct draft *draft, const struct stats_class *cls, uint32_t counter);

/* Adds the sender's `mounts` (loads.c). */
void draft_add_loads(struct draft *draft);

#endif
