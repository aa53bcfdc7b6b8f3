/* The I/O layers, as config/layer_list.h lists them. A layer's class counts one file's calls, and
 * its counters say what they mean by their roles (stats/schema/roles.h). The other classes of this
 * folder frame those files: processes, mounts, directories and the live tree. */
#ifndef IOTREE_STATS_SCHEMA_LAYERS_H
#define IOTREE_STATS_SCHEMA_LAYERS_H

#include "config/layer_list.h"
#include "stats/schema/roles.h"

/* No layer's class has more counters. */
enum { LAYER_MOST_COUNTERS = 160 };

#define LAYER_CLASS(name, id, word, cls, ...) extern const struct stats_class cls##_class;
LAYER_LIST(LAYER_CLASS)

struct layer {
    const struct stats_class *cls; /* NULL for a module that is no layer */
    const char *title;
    enum layer_id beneath;
    enum layer_id part_of;
};

/* By id. */
extern const struct layer layers[MODULE_IDS];

#define EACH_LAYER(id)                                \
    for (enum layer_id id = 1; id < MODULE_IDS; id++) \
        if (layers[id].cls)

/* The layer whose class has the name of this one, which another release may have written. */
enum layer_id layer_of_class(const struct stats_class *cls);

/* The entry's values in the order of this release's class. */
void layer_row_of_entry(enum layer_id layer, const struct stats_entry *entry, uint64_t *row);

/* For a layer of datasets or variables, that of their files; any other is its own. */
static inline enum layer_id layer_whole(enum layer_id layer)
{
    return layers[layer].part_of ? layers[layer].part_of : layer;
}

/* Whether it is a library whose datasets or variables have rows of their own. */
bool layer_has_parts(enum layer_id layer);

/* The lowest layer of the stack that this one is in. */
enum layer_id layer_bottom(enum layer_id layer);

/* Whether `upper` calls `lower`, directly or not. */
bool layer_is_above(enum layer_id upper, enum layer_id lower);

#endif
