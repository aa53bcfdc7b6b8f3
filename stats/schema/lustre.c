#include "stats/schema/lustre.h"

void lustre_name_component(struct buffer *name, uint64_t number,
                           const struct lustre_component *component, const int64_t *targets)
{
    name->size = 0;
    buffer_add_unsigned(name, number);
    buffer_add_char(name, ':');
    buffer_add(name, component->pool, strnlen(component->pool, LUSTRE_POOL_ROOM));
    buffer_add_char(name, ':');

    for (int64_t i = 0; i < component->counters[LUSTRE_COMP_STRIPE_COUNT]; i++) {
        if (i > 0)
            buffer_add_char(name, ',');
        buffer_add_signed(name, targets[i]);
    }
}
