#include "joblog/darshan/layout.h"

#include "joblog/darshan/record.h"

#include <stdlib.h>

static uint64_t number_of(const struct stats_entry *component)
{
    return strtoull(component->name, NULL, 10);
}

/* Programs that were merged may have seen different layouts: the first of each number counts. One
 * without an end was being filled in when its program died. */
static const struct stats_entry *next_component(const struct stats_entry *child, uint64_t after)
{
    while (child && (!stats_entry_is(child, &lustre_comp_class) || number_of(child) <= after ||
                     !stats_entry_value(child, &lustre_comp_class, LUSTRE_COMP_EXT_END)))
        child = child->next;
    return child;
}

#define EACH_COMPONENT(component, file)                                                           \
    for (const struct stats_entry *component = next_component((file)->first_child, 0); component; \
         component = next_component(component->next, number_of(component)))

/* Gives their number, and appends them unless `out` is NULL. */
static int64_t list_targets(const struct stats_entry *component, struct buffer *out)
{
    const char *mark = strrchr(component->name, ':');
    int64_t count = 0;

    for (; mark && mark[1]; mark = strchr(mark + 1, ','), count++) {
        int64_t target = strtoll(mark + 1, NULL, 10);

        if (out)
            buffer_add(out, &target, sizeof target);
    }
    return count;
}

static void add_component(const struct stats_entry *entry, struct buffer *out)
{
    const char *before = strchr(entry->name, ':');
    const char *after = strrchr(entry->name, ':');
    struct lustre_component component = {0};

    for (uint32_t i = 0; i < LUSTRE_COMP_COUNTERS_COUNT; i++)
        component.counters[i] = (int64_t)stats_entry_value(entry, &lustre_comp_class, i);
    component.counters[LUSTRE_COMP_STRIPE_COUNT] = list_targets(entry, NULL);

    for (size_t i = 0; before && before + 1 + i < after && i + 1 < LUSTRE_POOL_ROOM; i++)
        component.pool[i] = before[1 + i];
    buffer_add(out, &component, sizeof component);
}

void layout_encode(const struct stats_entry *file, uint64_t id, int64_t rank, struct buffer *out)
{
    struct lustre_tail head = {0};

    EACH_COMPONENT (component, file) {
        head.component_count++;
        head.target_count += list_targets(component, NULL);
    }
    if (head.component_count == 0)
        return;

    record_encode_head(id, rank, out);
    buffer_add(out, &head, sizeof head);
    EACH_COMPONENT (component, file)
        add_component(component, out);
    EACH_COMPONENT (component, file)
        list_targets(component, out);
}

bool layout_attach(struct stats_tree *tree, struct stats_entry *file,
                   const struct lustre_tail *layout)
{
    const int64_t *targets = lustre_targets(layout);
    struct buffer name = {0};
    bool fits = true;

    for (int64_t i = 0; fits && i < layout->component_count; i++) {
        const struct lustre_component *component = &layout->components[i];

        lustre_name_component(&name, (uint64_t)i + 1, component, targets);
        targets += component->counters[LUSTRE_COMP_STRIPE_COUNT];

        struct stats_entry *entry =
            name.failed
                ? NULL
                : stats_tree_add_span(tree, file, &lustre_comp_class, name.bytes, name.size);

        if (entry)
            memcpy(entry->values, component->counters, sizeof component->counters);
        fits = entry != NULL;
    }

    buffer_free(&name);
    return fits;
}
