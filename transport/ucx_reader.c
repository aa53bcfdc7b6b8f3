#include "transport/ucx.h"

struct ucx_reader {
    struct cursor *in;
    struct stats_tree *tree;
    struct stats_class *classes;
    uint32_t class_count;
    const char **cause;
};

static ucs_status_t corrupt(struct ucx_reader *reader, const char *cause)
{
    *reader->cause = cause;
    return UCS_ERR_INVALID_PARAM;
}

static ucs_status_t why_missing(const struct ucx_reader *reader)
{
    return reader->in->overrun ? UCS_ERR_MESSAGE_TRUNCATED : UCS_ERR_NO_MEMORY;
}

static const char *read_name(struct ucx_reader *reader)
{
    uint8_t length = cursor_u8(reader->in);
    const char *name = cursor_take(reader->in, length);

    return reader->in->overrun ? NULL : arena_copy_text(&reader->tree->memory, name, length);
}

static ucs_status_t read_class(struct ucx_reader *reader, struct stats_class *cls)
{
    const char *name = read_name(reader);
    uint32_t count = cursor_u32(reader->in);

    if (!name || reader->in->overrun)
        return why_missing(reader);
    if (count > STATS_MOST_COUNTERS)
        return corrupt(reader, "a class has over 65536 counters");

    struct stats_counter *counters =
        arena_allocate(&reader->tree->memory, count * sizeof *counters);
    if (!counters)
        return UCS_ERR_NO_MEMORY;

    for (uint32_t i = 0; i < count; i++) {
        counters[i] =
            (struct stats_counter){.name = read_name(reader), .help = "", .part = STATS_DERIVED};
        if (!counters[i].name)
            return why_missing(reader);
    }

    *cls = (struct stats_class){
        .name = name, .help = "", .counters = counters, .count = count, .flags = STATS_FOREIGN};
    return UCS_OK;
}

static ucs_status_t read_head(struct ucx_reader *reader)
{
    struct cursor *in = reader->in;
    ucs_status_t status = UCS_OK;

    in->swapped = false;

    uint32_t version = cursor_u32(in);

    in->swapped = version != UCX_VERSION;
    cursor_take(in, 2 * sizeof(uint32_t)); /* reserved, and a compression that doesn't exist */
    reader->class_count = cursor_u32(in);

    if (in->overrun)
        return UCS_ERR_MESSAGE_TRUNCATED;
    if (in->swapped && __builtin_bswap32(version) != UCX_VERSION)
        return corrupt(reader, "it is not of UCX's version 1");
    if (reader->class_count == 0 || reader->class_count > UCX_END_OF_CHILDREN)
        return corrupt(reader, "it has no classes, or more than a byte can number");

    reader->classes =
        arena_allocate(&reader->tree->memory, reader->class_count * sizeof *reader->classes);
    if (!reader->classes)
        return UCS_ERR_NO_MEMORY;

    for (uint32_t i = 0; i < reader->class_count && status == UCS_OK; i++)
        status = read_class(reader, &reader->classes[i]);
    return status;
}

static uint64_t read_value(struct cursor *in, enum ucx_width width)
{
    switch (width) {
    case UCX_16_BITS:
        return cursor_u16(in);
    case UCX_32_BITS:
        return cursor_u32(in);
    case UCX_64_BITS:
        return cursor_u64(in);
    default:
        return 0;
    }
}

/* A row is allocated only once its widths are seen, so memory stays in proportion to the input. */
static struct stats_entry *read_node(struct ucx_reader *reader, struct stats_entry *parent,
                                     const struct stats_class *cls)
{
    struct cursor *in = reader->in;
    uint8_t length = cursor_u8(in);
    const char *name = cursor_take(in, length);
    const uint8_t *widths =
        cursor_take(in, (cls->count + UCX_WIDTHS_IN_BYTE - 1) / UCX_WIDTHS_IN_BYTE);
    struct stats_entry *entry =
        in->overrun ? NULL : stats_tree_add(reader->tree, parent, cls, name, length);

    for (uint32_t i = 0; entry && i < cls->count; i++)
        entry->values[i] =
            read_value(in, widths[i / UCX_WIDTHS_IN_BYTE] >> 2 * (i % UCX_WIDTHS_IN_BYTE) & 3);
    return entry;
}

static ucs_status_t read_nodes(struct ucx_reader *reader)
{
    struct stats_entry *open = NULL;
    unsigned depth = 0;

    do {
        uint8_t number = cursor_u8(reader->in);

        if (reader->in->overrun)
            return UCS_ERR_MESSAGE_TRUNCATED;
        if (number == UCX_END_OF_CHILDREN && open) {
            open = open->parent;
            depth--;
            continue;
        }
        if (number >= reader->class_count)
            return corrupt(reader, "a node's class is not listed");
        if (++depth > STATS_DEEPEST)
            return UCS_ERR_EXCEEDS_LIMIT;

        open = read_node(reader, open, &reader->classes[number]);
        if (!open)
            return why_missing(reader);
    } while (open);

    return UCS_OK;
}

ucs_status_t ucx_decode(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    struct ucx_reader reader = {.in = in, .tree = tree, .cause = cause};
    ucs_status_t status = read_head(&reader);

    return status == UCS_OK ? read_nodes(&reader) : status;
}
