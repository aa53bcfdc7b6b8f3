#include "stats/schema/layers.h"

#include <string.h>

#define LAYER_LINE(name, id, word, cls, title, beneath, whole, ...) \
    [id] = {&cls##_class, title, LAYER_##beneath, LAYER_##whole},

const struct layer layers[MODULE_IDS] = {LAYER_LIST(LAYER_LINE)};

enum layer_id layer_of_class(const struct stats_class *cls)
{
    if (cls->flags & STATS_FOREIGN)
        return LAYER_NONE;

    EACH_LAYER (id)
        if (strcmp(cls->name, layers[id].cls->name) == 0)
            return id;
    return LAYER_NONE;
}

void layer_row_of_entry(enum layer_id layer, const struct stats_entry *entry, uint64_t *row)
{
    for (uint32_t i = 0; i < layers[layer].cls->count; i++)
        row[i] = stats_entry_value(entry, layers[layer].cls, i);
}

#define WHOLE_BIT(name, id, word, cls, title, beneath, whole, ...) | 1U << LAYER_##whole

bool layer_has_parts(enum layer_id layer)
{
    return (0 LAYER_LIST(WHOLE_BIT)) >> layer & 1;
}

enum layer_id layer_bottom(enum layer_id layer)
{
    while (layers[layer].beneath)
        layer = layers[layer].beneath;
    return layer;
}

bool layer_is_above(enum layer_id upper, enum layer_id lower)
{
    while ((upper = layers[upper].beneath))
        if (upper == lower)
            return true;
    return false;
}
