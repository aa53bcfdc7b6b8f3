/* The parts of a digest that hang under its sender. */
#ifndef IOTREE_TRANSPORT_DIGEST_ROWS_H
#define IOTREE_TRANSPORT_DIGEST_ROWS_H

#include "transport/digest.h"

/* A digest in the making. Once memory runs out `failed` stays set, and the rest do nothing. */
struct draft {
    struct digest *digest;
    struct stats_tree *tree;
    struct stats_entry *sender;
    double ns_per_tick;
    bool failed;
};

/* Adds an entry whose class is a copy without help. */
struct stats_entry *draft_add(struct draft *draft, struct stats_entry *parent,
                              const struct stats_class *cls, const char *name, size_t length);

void draft_add_totals(struct draft *draft);
void draft_add_files(struct draft *draft, size_t budget);
void draft_add_own_nodes(struct draft *draft, const struct stats_node *root, size_t budget);

#endif
