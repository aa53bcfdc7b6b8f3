#include "transport/json.h"

#include "stats/class_notes.h"
#include "transport/json_scanner.h"

#include <math.h>

struct json_reader {
    struct json_scanner scanner;
    struct stats_tree *tree;
    struct class_notes classes;
    struct buffer counters; /* of the class that is being read */
};

static void *checked(struct json_reader *reader, void *allocated)
{
    if (!allocated)
        json_fail(&reader->scanner, UCS_ERR_NO_MEMORY, NULL);
    return allocated;
}

static const char *read_name(struct json_reader *reader)
{
    json_expect_key(&reader->scanner, "name");

    const char *name = json_string(&reader->scanner);

    return checked(reader, arena_copy_text(&reader->tree->memory, name, strlen(name)));
}

/* `count` if it is none of them, which no valid class has. */
static uint8_t read_choice(struct json_scanner *scanner, const char *key, const char *const *names,
                           uint8_t count)
{
    uint8_t choice = 0;

    json_expect_key(scanner, key);
    for (const char *name = json_string(scanner); choice < count; choice++)
        if (strcmp(name, names[choice]) == 0)
            break;
    return choice;
}

static uint64_t read_optional(struct json_scanner *scanner, const char *key)
{
    return json_accept_key(scanner, key) ? json_integer(scanner) : 0;
}

static void read_counter(struct json_reader *reader)
{
    struct json_scanner *scanner = &reader->scanner;
    struct stats_counter counter = {.help = "", .part = STATS_DERIVED};

    json_expect(scanner, "{");
    counter.name = read_name(reader);
    counter.unit = read_choice(scanner, "unit", json_unit_names, STATS_UNITS);
    counter.merge = read_choice(scanner, "merge", json_merge_names, STATS_MERGES);
    counter.link = (uint16_t)read_optional(scanner, "link");
    counter.span = (uint8_t)read_optional(scanner, "span");
    json_expect(scanner, "}");
    buffer_add(&reader->counters, &counter, sizeof counter);
}

static void read_class(struct json_reader *reader)
{
    struct json_scanner *scanner = &reader->scanner;
    struct stats_class cls = {.help = ""};

    json_expect(scanner, "{");
    cls.name = read_name(reader);
    cls.flags = (uint32_t)read_optional(scanner, "flags");
    json_expect_key(scanner, "counters");
    json_expect(scanner, "[");
    for (reader->counters.size = 0; json_has_item(scanner, cls.count); cls.count++)
        read_counter(reader);
    json_expect(scanner, "}");

    cls.counters = (const struct stats_counter *)reader->counters.bytes;
    if (reader->counters.failed)
        json_fail(scanner, UCS_ERR_NO_MEMORY, NULL);
    else if (!stats_class_is_valid(&cls))
        json_fail(scanner, UCS_ERR_INVALID_PARAM, "a class has an unknown unit, rule or link");
    if (scanner->status != UCS_OK)
        return;

    const struct stats_class *own = stats_tree_adopt(reader->tree, &cls);

    checked(reader, own ? class_notes_add(&reader->classes, own, sizeof(struct class_note)) : NULL);
}

static struct class_note *named_from(struct class_note *note, const char *name)
{
    while (note && strcmp(note->cls->name, name) != 0)
        note = note->next;
    return note;
}

static const struct stats_class *read_class_of_node(struct json_reader *reader)
{
    struct json_scanner *scanner = &reader->scanner;

    json_expect_key(scanner, "class");

    struct class_note *note = named_from(reader->classes.first, json_string(scanner));

    for (uint64_t variant = read_optional(scanner, "variant"); note && variant > 0; variant--)
        note = named_from(note->next, note->cls->name);
    if (!note)
        json_fail(scanner, UCS_ERR_INVALID_PARAM, "a node's class is not listed");
    return note ? note->cls : NULL;
}

static uint64_t read_value(struct json_scanner *scanner, const struct stats_counter *counter)
{
    bool is_null = json_accept(scanner, "null");
    uint64_t value = 0;

    if (counter->unit == STATS_REAL) {
        double real = is_null ? NAN : json_real(scanner);

        memcpy(&value, &real, sizeof value);
    } else if (!is_null) {
        value = json_integer(scanner) + (counter->merge == STATS_MIN);
    }
    return value;
}

static void read_row(struct json_scanner *scanner, struct stats_entry *entry)
{
    json_expect_key(scanner, "counters");
    json_expect(scanner, "{");

    for (uint32_t i = 0; i < entry->cls->count; i++) {
        if (i > 0)
            json_expect(scanner, ",");
        if (strcmp(json_string(scanner), entry->cls->counters[i].name) != 0)
            json_fail(scanner, UCS_ERR_INVALID_PARAM, "a node's counters are not its class's");
        json_expect(scanner, ":");
        entry->values[i] = read_value(scanner, &entry->cls->counters[i]);
    }
    json_expect(scanner, "}");
}

static void read_node(struct json_reader *reader, struct stats_entry *parent, unsigned level)
{
    struct json_scanner *scanner = &reader->scanner;

    if (level > STATS_DEEPEST)
        json_fail(scanner, UCS_ERR_EXCEEDS_LIMIT, NULL);
    json_expect(scanner, "{");

    const struct stats_class *cls = read_class_of_node(reader);

    json_expect_key(scanner, "name");

    const char *name = json_string(scanner);
    struct stats_entry *entry =
        cls ? checked(reader, stats_tree_add(reader->tree, parent, cls, name, strlen(name))) : NULL;
    if (!entry)
        return;

    entry->members = (uint32_t)read_optional(scanner, "members");
    json_expect_key(scanner, "freed");
    entry->freed = json_accept(scanner, "true");
    if (!entry->freed)
        json_expect(scanner, "false");
    read_row(scanner, entry);

    json_expect_key(scanner, "children");
    json_expect(scanner, "[");
    for (size_t count = 0; json_has_item(scanner, count); count++)
        read_node(reader, entry, level + 1);
    json_expect(scanner, "}");
}

ucs_status_t json_decode(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    struct json_reader reader = {.scanner = {.in = in}, .tree = tree};
    struct json_scanner *scanner = &reader.scanner;

    json_expect(scanner, "{");
    json_expect_key(scanner, "time");
    tree->unix_ns = json_integer(scanner);

    json_expect_key(scanner, "classes");
    json_expect(scanner, "[");
    for (size_t count = 0; json_has_item(scanner, count); count++)
        read_class(&reader);

    json_expect_key(scanner, "root");
    read_node(&reader, NULL, 1);
    json_expect(scanner, "}");

    buffer_free(&scanner->text);
    buffer_free(&reader.counters);
    arena_free(&reader.classes.memory);
    *cause = scanner->cause;
    return scanner->status;
}
