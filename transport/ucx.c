/* The binary format of UCX's statistics, version 1, written and read. */
#include "base/escape.h"
#include "base/hash.h"
#include "stats/class_notes.h"
#include "stats/table.h"
#include "transport/decode.h"

enum { UCX_VERSION = 1, UCX_END_OF_CHILDREN = 0xff };

/* A value takes two bits, which say how many bytes of it follow. */
enum ucx_width { UCX_ZERO, UCX_16_BITS, UCX_32_BITS, UCX_64_BITS, UCX_WIDTHS_IN_BYTE = 4 };

/* A shortened name is its first byte, "..", its end, "~" and a hash of all of it. */
enum { KEPT_HEAD = 1, DOTS = 2, HASH_LETTERS = 10 };

#define LEFT_OUT_COUNTERS(X)                                                        \
    X(LEFT_OUT_CLASSES, DERIVED, COUNT, SUM, NONE, "classes that UCX can't number") \
    X(LEFT_OUT_NODES, DERIVED, COUNT, SUM, NONE, "nodes of those classes")

STATS_DECLARE(left_out_class, LEFT_OUT_COUNTERS);
STATS_DEFINE(left_out_class, LEFT_OUT_COUNTERS, "left_out", 0, "what a UCX dump has no room for");

struct ucx_writer {
    struct buffer *out;
    struct class_notes classes;
    size_t kept_classes;
    uint64_t left_out[LEFT_OUT_COUNTERS_COUNT];
};

static void add_u32(struct buffer *out, uint32_t number)
{
    buffer_add(out, &number, sizeof number);
}

/* In place; gives the new length. */
static size_t shorten(char *name, size_t length, size_t most)
{
    static const char letters[] =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
    uint64_t hash = hash_mix(hash_bytes(0, name, length), length);
    size_t tail = most - KEPT_HEAD - DOTS - 1 - HASH_LETTERS;
    char *next = name + ((uint8_t)*name < 0x80 ? KEPT_HEAD : 0);

    while (tail > 0 && (name[length - tail] & 0xc0) == 0x80)
        tail--;

    next = mempcpy(next, "..", DOTS);
    memmove(next, name + length - tail, tail);
    next += tail;
    *next++ = '~';
    for (unsigned i = 0; i < HASH_LETTERS; i++, hash >>= 6)
        *next++ = letters[hash & 63];
    return (size_t)(next - name);
}

/* Escaped, because UCX's tools print names as they are. */
static void add_name(struct buffer *out, const char *name, bool after_space, size_t most)
{
    size_t start = out->size + 1;

    buffer_add_char(out, 0);
    if (after_space && *name)
        buffer_add_char(out, ' ');
    escape_line(out, name);
    if (out->failed)
        return;

    if (out->size - start > most)
        out->size = start + shorten(out->bytes + start, out->size - start, most);
    out->bytes[start - 1] = (char)(out->size - start);
}

static void add_class(struct buffer *out, const struct stats_class *cls)
{
    add_name(out, cls->name, false, UINT8_MAX);
    add_u32(out, cls->count);
    for (uint32_t i = 0; i < cls->count; i++)
        add_name(out, cls->counters[i].name, false, UINT8_MAX);
}

static void add_row(struct buffer *out, const struct stats_class *cls, const uint64_t *values)
{
    const uint32_t count = cls->count;
    size_t width_bytes = (count + UCX_WIDTHS_IN_BYTE - 1) / UCX_WIDTHS_IN_BYTE;
    char *widths = buffer_reserve(out, width_bytes + count * sizeof *values);
    unsigned codes = 0;

    if (!widths)
        return;

    char *next = widths + width_bytes;

    for (uint32_t i = 0; i < count; i++) {
        uint64_t value = stats_shown(&cls->counters[i], values[i]);
        unsigned width = (unsigned)(value > 0) + (value > UINT16_MAX) + (value > UINT32_MAX);
        unsigned size = (1U << width) & ~1U;
        unsigned place = i % UCX_WIDTHS_IN_BYTE;

        if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && size > 0)
            value <<= 64 - 8 * size;
        memcpy(next, &value, sizeof value);
        next += size;

        codes = (place ? codes : 0) | width << 2 * place;
        widths[i / UCX_WIDTHS_IN_BYTE] = (char)codes;
    }
    out->size = (size_t)(next - out->bytes);
}

static void open_node(struct buffer *out, size_t number, const struct stats_class *cls,
                      const char *name, const uint64_t *values)
{
    buffer_add_char(out, (char)number);
    add_name(out, name, cls->flags & STATS_NAMED_BY_TEXT, UCX_LONGEST_NODE_NAME);
    add_row(out, cls, values);
}

/* The children of a node that is left out take its place. */
static void add_children(struct ucx_writer *writer, const struct stats_entry *parent)
{
    STATS_EACH_CHILD (entry, parent) {
        const struct class_note *note = class_notes_find(&writer->classes, entry->cls);
        bool fits = note && note->number < writer->kept_classes;

        if (fits)
            open_node(writer->out, note->number, entry->cls, entry->name, entry->values);
        else
            writer->left_out[LEFT_OUT_NODES]++;

        if (entry->first_child)
            add_children(writer, entry);
        if (fits)
            buffer_add_char(writer->out, (char)UCX_END_OF_CHILDREN);
    }
}

static void number_class(struct ucx_writer *writer, const struct stats_class *cls)
{
    if (!class_notes_find(&writer->classes, cls) &&
        !class_notes_add(&writer->classes, cls, sizeof(struct class_note)))
        writer->out->failed = true;
}

static void add_head(struct ucx_writer *writer, bool leaves_out)
{
    struct buffer *out = writer->out;

    add_u32(out, UCX_VERSION);
    add_u32(out, 0); /* reserved */
    add_u32(out, 0); /* no compression */
    add_u32(out, (uint32_t)(writer->kept_classes + leaves_out));

    for (const struct class_note *note = writer->classes.first;
         note && note->number < writer->kept_classes; note = note->next)
        add_class(out, note->cls);
    if (leaves_out)
        add_class(out, &left_out_class);
}

void ucx_encode(const struct stats_tree *tree, struct buffer *out)
{
    const struct stats_entry *root = tree->root;
    struct ucx_writer writer = {.out = out};

    number_class(&writer, root->cls);
    STATS_EACH_BELOW (entry, root)
        number_class(&writer, entry->cls);

    bool leaves_out = writer.classes.count > UCX_MOST_CLASSES;

    writer.kept_classes = leaves_out ? UCX_MOST_CLASSES - 1 : writer.classes.count;
    writer.left_out[LEFT_OUT_CLASSES] = writer.classes.count - writer.kept_classes;

    add_head(&writer, leaves_out);
    open_node(out, 0, root->cls, root->name, root->values);
    add_children(&writer, root);
    if (leaves_out) {
        open_node(out, writer.kept_classes, &left_out_class, "", writer.left_out);
        buffer_add_char(out, (char)UCX_END_OF_CHILDREN);
    }
    buffer_add_char(out, (char)UCX_END_OF_CHILDREN);
    arena_free(&writer.classes.memory);
}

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
        in->overrun ? NULL : stats_tree_add_span(reader->tree, parent, cls, name, length);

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
