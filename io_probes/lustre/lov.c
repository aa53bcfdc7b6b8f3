/* The structures are those of Lustre's lustre_user.h: lov_user_md_v1 and _v3, lov_user_ost_data_v1,
 * lov_comp_md_v1 and lov_comp_md_entry_v1. */
#include "io_probes/lustre/lov.h"

#include "base/cursor.h"

enum {
    MAGIC_PLAIN = 0x0bd10bd0,
    MAGIC_POOLED = 0x0bd30bd0,
    MAGIC_SPECIFIC = 0x0bd50bd0, /* laid out as the pooled one is */
    MAGIC_COMPOSITE = 0x0bd60bd0,
    MAGIC_FOREIGN = 0x0bd70bd0,
};

enum { PATTERN_MDT = 0x100, PATTERN_OVERSTRIPED = 0x200, FLAG_INITIALISED = 0x10 };
enum { MIRROR_SHIFT = 16, MIRROR_MASK = 0x7fff };

/* The sizes of what is passed over. */
enum { OBJECT_ID = 16, GENERATION = 4, SHORT_GENERATION = 2, FLAGS = 2, RESERVED = 16 };

static int64_t pattern_of(uint32_t bits)
{
    if (bits & PATTERN_MDT)
        return LUSTRE_PATTERN_MDT;
    return bits & PATTERN_OVERSTRIPED ? LUSTRE_PATTERN_OVERSTRIPED : LUSTRE_PATTERN_RAID0;
}

/* Fills in the striping of a component, and appends its targets. */
static bool decode_plain(struct cursor in, struct lustre_component *component,
                         struct buffer *targets)
{
    int64_t *counters = component->counters;
    uint32_t magic = cursor_u32(&in);

    if (magic == MAGIC_FOREIGN) {
        counters[LUSTRE_COMP_STRIPE_PATTERN] = LUSTRE_PATTERN_FOREIGN;
        return true;
    }
    if (magic != MAGIC_PLAIN && magic != MAGIC_POOLED && magic != MAGIC_SPECIFIC)
        return false;

    counters[LUSTRE_COMP_STRIPE_PATTERN] = pattern_of(cursor_u32(&in));
    cursor_take(&in, OBJECT_ID);
    counters[LUSTRE_COMP_STRIPE_SIZE] = cursor_u32(&in);
    counters[LUSTRE_COMP_STRIPE_COUNT] = cursor_u16(&in);
    cursor_take(&in, SHORT_GENERATION);
    if (magic != MAGIC_PLAIN)
        cursor_copy(&in, component->pool, sizeof component->pool);

    if (counters[LUSTRE_COMP_STRIPE_PATTERN] == LUSTRE_PATTERN_MDT) {
        counters[LUSTRE_COMP_STRIPE_COUNT] = 0;
        return !in.overrun;
    }

    for (int64_t i = 0; i < counters[LUSTRE_COMP_STRIPE_COUNT] && !in.overrun; i++) {
        cursor_take(&in, OBJECT_ID + GENERATION);

        int64_t target = cursor_u32(&in);

        buffer_add(targets, &target, sizeof target);
    }

    /* A directory's default layout names no target, and neither does an archived file's. */
    return !in.overrun && counters[LUSTRE_COMP_STRIPE_COUNT] && counters[LUSTRE_COMP_STRIPE_SIZE];
}

/* Its striping lies elsewhere in `whole`. */
static bool decode_entry(struct cursor *in, struct cursor whole, struct buffer *components,
                         struct buffer *targets)
{
    struct lustre_component component = {0};
    int64_t *counters = component.counters;

    counters[LUSTRE_COMP_MIRROR_ID] = cursor_u32(in) >> MIRROR_SHIFT & MIRROR_MASK;
    counters[LUSTRE_COMP_FLAGS] = cursor_u32(in);
    counters[LUSTRE_COMP_EXT_START] = (int64_t)cursor_u64(in);
    counters[LUSTRE_COMP_EXT_END] = (int64_t)cursor_u64(in);
    cursor_take(&whole, cursor_u32(in));

    uint32_t size = cursor_u32(in);

    cursor_take(in, RESERVED);
    if (in->overrun || whole.overrun || size > whole.left)
        return false;
    if (!(counters[LUSTRE_COMP_FLAGS] & FLAG_INITIALISED))
        return true;

    whole.left = size;
    if (!decode_plain(whole, &component, targets))
        return false;

    buffer_add(components, &component, sizeof component);
    return true;
}

static bool decode_composite(struct cursor whole, struct buffer *components, struct buffer *targets)
{
    struct cursor in = whole;
    size_t earlier = targets->size;

    cursor_take(&in, 2 * sizeof(uint32_t) + GENERATION + FLAGS);

    unsigned count = cursor_u16(&in);

    /* Entries that share their bytes would name more targets than the value has room for. */
    cursor_take(&in, RESERVED);
    for (unsigned i = 0; i < count; i++)
        if (!decode_entry(&in, whole, components, targets) || targets->size - earlier > whole.left)
            return false;
    return !in.overrun;
}

bool lov_decode(const void *value, size_t size, struct buffer *components, struct buffer *targets)
{
    struct cursor whole = cursor_over(value, size);
    struct cursor head = whole;
    struct lustre_component only = {.counters[LUSTRE_COMP_EXT_END] = -1};

    if (cursor_u32(&head) == MAGIC_COMPOSITE)
        return decode_composite(whole, components, targets);
    if (!decode_plain(whole, &only, targets))
        return false;

    buffer_add(components, &only, sizeof only);
    return true;
}
