#include "stats/codec.h"

#include "base/digits.h"
#include "stats/class_notes.h"

/* An entry starts with a tag: its class's number plus FIRST_CLASS, or NEW_CLASS and the class.
 * FREED comes before the tag of a freed entry, and the tags of classes step over it. */
enum { END_OF_CHILDREN, NEW_CLASS, FIRST_CLASS, FREED = 127 };

enum { SMALLEST_COUNTER = 6 };

static void encode_text(const char *text, struct buffer *out)
{
    size_t length = strlen(text);

    buffer_add_varint(out, length);
    buffer_add(out, text, length);
}

void stats_encode_class(const struct stats_class *cls, struct buffer *out)
{
    encode_text(cls->name, out);
    encode_text(cls->help, out);
    buffer_add_varint(out, cls->flags);
    buffer_add_varint(out, cls->count);

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];
        const uint8_t rule[] = {counter->unit, counter->merge, counter->span};

        encode_text(counter->name, out);
        encode_text(counter->help, out);
        buffer_add(out, rule, sizeof rule);
        buffer_add_varint(out, counter->link);
    }
}

static void encode_tag(const struct stats_class *cls, struct class_notes *classes,
                       struct buffer *out)
{
    const struct class_note *note = class_notes_find(classes, cls);

    if (!note) {
        out->failed |= !class_notes_add(classes, cls, sizeof *note);
        buffer_add_varint(out, NEW_CLASS);
        stats_encode_class(cls, out);
    } else if (FIRST_CLASS + note->number < FREED) {
        buffer_add_char(out, (char)(FIRST_CLASS + note->number));
    } else {
        buffer_add_varint(out, FIRST_CLASS + note->number + 1);
    }
}

/* Eight values at a time: a byte that marks those which aren't zero, then those. */
static void encode_row(const uint64_t *values, uint32_t count, struct buffer *out)
{
    char *next = buffer_reserve(out, (size_t)count * (1 + VARINT_ROOM));

    if (!next)
        return;

    for (uint32_t first = 0; first < count; first += 8) {
        uint32_t end = first + 8 < count ? first + 8 : count;
        char *marks = next++;
        unsigned present = 0;

        for (uint32_t i = first; i < end; i++) {
            if (values[i]) {
                present |= 1U << (i - first);
                next = put_varint(next, values[i]);
            }
        }
        *marks = (char)present;
    }
    out->size = (size_t)(next - out->bytes);
}

static void encode_entry(const struct stats_entry *entry, struct class_notes *classes,
                         struct buffer *out)
{
    if (entry->freed)
        buffer_add_char(out, FREED);
    encode_tag(entry->cls, classes, out);
    encode_text(entry->name, out);
    encode_row(entry->values, entry->cls->count, out);

    STATS_EACH_CHILD (child, entry)
        encode_entry(child, classes, out);
    buffer_add_char(out, END_OF_CHILDREN);
}

void stats_encode(const struct stats_tree *tree, struct buffer *out)
{
    struct class_notes classes = {0};

    buffer_add_varint(out, tree->unix_ns);
    encode_entry(tree->root, &classes, out);
    arena_free(&classes.memory);
}

/* NULL if the text is cut off or memory runs out. */
static const char *decode_text(struct cursor *in, struct arena *memory)
{
    uint64_t length = cursor_varint(in);
    const char *text = cursor_take(in, length);

    return text ? arena_copy_text(memory, text, length) : NULL;
}

static ucs_status_t why_missing(const struct cursor *in)
{
    return in->overrun ? UCS_ERR_MESSAGE_TRUNCATED : UCS_ERR_NO_MEMORY;
}

static bool decode_counter(struct cursor *in, struct arena *memory, struct stats_counter *counter)
{
    counter->name = decode_text(in, memory);
    counter->help = decode_text(in, memory);
    counter->unit = cursor_u8(in);
    counter->merge = cursor_u8(in);
    counter->span = cursor_u8(in);
    counter->link = (uint16_t)cursor_varint(in);
    counter->part = STATS_DERIVED;
    return counter->name && counter->help && !in->overrun;
}

ucs_status_t stats_decode_class(struct cursor *in, struct arena *memory, struct stats_class **cls)
{
    const char *name = decode_text(in, memory);
    const char *help = decode_text(in, memory);
    uint32_t flags = (uint32_t)cursor_varint(in);
    uint64_t count = cursor_varint(in);

    if (in->overrun || count > in->left / SMALLEST_COUNTER)
        return UCS_ERR_MESSAGE_TRUNCATED;

    struct stats_counter *counters = arena_allocate(memory, count * sizeof *counters);

    *cls = arena_allocate(memory, sizeof **cls);
    if (!name || !help || !counters || !*cls)
        return UCS_ERR_NO_MEMORY;

    for (uint64_t i = 0; i < count; i++)
        if (!decode_counter(in, memory, &counters[i]))
            return why_missing(in);

    **cls = (struct stats_class){
        .name = name, .help = help, .counters = counters, .count = (uint32_t)count, .flags = flags};
    return stats_class_is_valid(*cls) ? UCS_OK : UCS_ERR_INVALID_PARAM;
}

static void decode_row(struct cursor *in, uint64_t *values, uint32_t count)
{
    unsigned present = 0;

    for (uint32_t i = 0; i < count && !in->overrun; i++, present >>= 1) {
        if (i % 8 == 0)
            present = cursor_u8(in);
        if (present & 1)
            values[i] = cursor_varint(in);
    }
}

/* `classes` holds pointers to those decoded so far. */
static ucs_status_t decode_tag(struct cursor *in, uint64_t tag, struct stats_tree *tree,
                               struct buffer *classes, struct stats_class **cls)
{
    const size_t size = sizeof(struct stats_class *);
    uint64_t number = tag - FIRST_CLASS - (tag > FREED);

    if (tag == NEW_CLASS) {
        ucs_status_t status = stats_decode_class(in, &tree->memory, cls);

        buffer_add(classes, cls, size);
        return classes->failed ? UCS_ERR_NO_MEMORY : status;
    }
    if (tag == FREED || number >= classes->size / size)
        return UCS_ERR_INVALID_PARAM;

    memcpy(cls, classes->bytes + number * size, size);
    return UCS_OK;
}

static ucs_status_t decode_entries(struct cursor *in, struct stats_tree *tree,
                                   struct buffer *classes)
{
    struct stats_entry *open = NULL;
    unsigned depth = 0;

    do {
        uint64_t tag = cursor_varint(in);
        bool freed = tag == FREED;
        struct stats_class *cls = NULL;

        if (freed)
            tag = cursor_varint(in);
        if (in->overrun)
            return UCS_ERR_MESSAGE_TRUNCATED;
        if (tag == END_OF_CHILDREN && open && !freed) {
            open = open->parent;
            depth--;
            continue;
        }
        if (++depth > STATS_DEEPEST)
            return UCS_ERR_EXCEEDS_LIMIT;

        ucs_status_t status = decode_tag(in, tag, tree, classes, &cls);
        if (status != UCS_OK)
            return status;

        uint64_t length = cursor_varint(in);
        const char *name = cursor_take(in, length);

        open = name ? stats_tree_add_span(tree, open, cls, name, length) : NULL;
        if (!open)
            return why_missing(in);
        open->freed = freed;
        decode_row(in, open->values, cls->count);
    } while (open);

    return UCS_OK;
}

ucs_status_t stats_decode(struct cursor *in, struct stats_tree *tree)
{
    struct buffer classes = {0};

    tree->unix_ns = cursor_varint(in);

    ucs_status_t status = decode_entries(in, tree, &classes);

    buffer_free(&classes);
    return status;
}
