/* Reads a JSON dump: json-c parses it, and its objects are then copied into a tree. */
#include "base/json.h"
#include "stats/class_notes.h"
#include "transport/decode.h"

#include <ctype.h>
#include <json-c/json_tokener.h>
#include <math.h>
#include <stdlib.h>

#define LARGEST_INTEGER "18446744073709551615"

/* A node is an object in an array, and the values of the deepest one are in another object. */
enum { DEEPEST_JSON = 2 * STATS_DEEPEST + 2 };

enum { ESCAPE_LENGTH = sizeof "\\udcHH" - 1 };

static const char not_a_dump[] = "this is not the JSON of a dump";
static const char not_an_integer[] = "a number is not a 64-bit integer";

struct json_reader {
    struct stats_tree *tree;
    struct class_notes classes;
    bool is_in_string;
    long open_braces;
    ucs_status_t status;
    const char *cause;
};

/* Keeps the first failure, and gives NULL. */
static void *fail(struct json_reader *reader, ucs_status_t status, const char *cause)
{
    if (reader->status == UCS_OK) {
        reader->status = status;
        reader->cause = cause;
    }
    return NULL;
}

/* The code of the \uHHHH that starts at `text`, or 0. */
static unsigned escaped_code(const char *text, size_t left)
{
    if (left < ESCAPE_LENGTH || memcmp(text, "\\u", 2) != 0)
        return 0;
    return (unsigned)strtoul((char[]){text[2], text[3], text[4], text[5], 0}, NULL, 16);
}

static bool stands_for_byte(unsigned code)
{
    return code >= 0xdc80 && code <= 0xdcff;
}

/* How many bytes json-c may take as they are: a line at most, nothing after the dump's end, and
 * only up to an escaped byte, which it would turn into U+FFFD. This also refuses what json-c lets
 * pass: a control character in a string, and an integer that it would round down to the largest. */
static size_t plain_length(struct json_reader *reader, const char *text, size_t size)
{
    size_t at = 0;

    for (size_t step; at < size && at < INT32_MAX / 2; at += step) {
        unsigned code = escaped_code(text + at, size - at);

        step = 1;
        if (stands_for_byte(code))
            break;

        if (text[at] == '\\') {
            /* The second half of a surrogate pair may look like an escaped byte. */
            step = code >> 10 == 0xd800 >> 10 && size - at > ESCAPE_LENGTH &&
                           text[at + ESCAPE_LENGTH] == '\\'
                       ? ESCAPE_LENGTH + 2
                       : 2;
        } else if (text[at] == '"') {
            reader->is_in_string = !reader->is_in_string;
        } else if (reader->is_in_string) {
            if ((uint8_t)text[at] < ' ')
                break;
        } else if (text[at] == '{') {
            reader->open_braces++;
        } else if (text[at] == '\n' || (text[at] == '}' && --reader->open_braces == 0)) {
            return at + 1;
        } else if (isdigit((uint8_t)text[at]) || text[at] == '.') {
            while (at + step < size && isdigit((uint8_t)text[at + step]))
                step++;
            if (text[at] != '.' && step >= strlen(LARGEST_INTEGER) &&
                (step > strlen(LARGEST_INTEGER) || memcmp(text + at, LARGEST_INTEGER, step) > 0))
                break;
        }
    }
    return MIN(at, size);
}

/* Gives json-c the next piece, and moves the cursor past what it used. */
static json_object *parse_piece(struct json_reader *reader, json_tokener *parser, struct cursor *in)
{
    const char *text = (const char *)in->next;
    size_t length = plain_length(reader, text, in->left);
    unsigned code = escaped_code(text, in->left);

    if (length == 0 && !(reader->is_in_string && stands_for_byte(code)))
        return fail(reader, UCS_ERR_INVALID_PARAM,
                    isdigit((uint8_t)*text) ? not_an_integer : not_a_dump);

    json_object *value = length ? json_tokener_parse_ex(parser, text, (int)length)
                                : json_tokener_parse_ex(parser, &(char){(char)code}, 1);
    enum json_tokener_error error = json_tokener_get_error(parser);

    cursor_take(in, length ? json_tokener_get_parse_end(parser) : ESCAPE_LENGTH);
    if (error == json_tokener_error_depth)
        fail(reader, UCS_ERR_EXCEEDS_LIMIT, NULL);
    else if (!value && error != json_tokener_continue)
        fail(reader, UCS_ERR_INVALID_PARAM, not_a_dump);
    return value;
}

static json_object *parse(struct json_reader *reader, struct cursor *in)
{
    json_tokener *parser = json_tokener_new_ex(DEEPEST_JSON);
    json_object *dump = NULL;

    if (!parser)
        return fail(reader, UCS_ERR_NO_MEMORY, NULL);

    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    while (!dump && reader->status == UCS_OK && in->left > 0)
        dump = parse_piece(reader, parser, in);
    json_tokener_free(parser);
    return dump ? dump : fail(reader, UCS_ERR_MESSAGE_TRUNCATED, NULL);
}

static json_object *member(struct json_reader *reader, json_object *object, const char *key,
                           json_type type)
{
    json_object *value = json_get(object, key);

    return json_object_is_type(value, type) ? value
                                            : fail(reader, UCS_ERR_INVALID_PARAM, not_a_dump);
}

static const char *text_of(struct json_reader *reader, json_object *object, const char *key)
{
    json_object *text = member(reader, object, key, json_type_string);

    return text ? json_object_get_string(text) : "";
}

/* A negative one is in two's complement, and one that is null or absent is 0. */
static uint64_t integer_of(struct json_reader *reader, json_object *value)
{
    int64_t number = json_object_get_int64(value);

    if (value && !json_object_is_type(value, json_type_int))
        fail(reader, UCS_ERR_INVALID_PARAM,
             json_object_is_type(value, json_type_double) ? not_an_integer : not_a_dump);
    return number < 0 ? (uint64_t)number : json_object_get_uint64(value);
}

/* `count` if it is none of them, which no valid class has. */
static uint8_t choice_of(const char *name, const char *const *names, uint8_t count)
{
    uint8_t choice = 0;

    while (choice < count && strcmp(name, names[choice]) != 0)
        choice++;
    return choice;
}

static void read_class(struct json_reader *reader, json_object *object)
{
    json_object *list = member(reader, object, "counters", json_type_array);
    struct stats_counter *counters = calloc(json_length(list) + 1, sizeof *counters);
    struct stats_class cls = {.name = text_of(reader, object, "name"),
                              .help = "",
                              .counters = counters,
                              .flags = (uint32_t)integer_of(reader, json_get(object, "flags"))};

    for (; counters && cls.count < json_length(list); cls.count++) {
        json_object *item = json_object_array_get_idx(list, cls.count);

        counters[cls.count] = (struct stats_counter){
            .name = text_of(reader, item, "name"),
            .help = "",
            .unit = choice_of(text_of(reader, item, "unit"), json_unit_names, STATS_UNITS),
            .merge = choice_of(text_of(reader, item, "merge"), json_merge_names, STATS_MERGES),
            .link = (uint16_t)integer_of(reader, json_get(item, "link")),
            .span = (uint8_t)integer_of(reader, json_get(item, "span")),
            .part = STATS_DERIVED};
    }

    const struct stats_class *own = counters ? stats_tree_adopt(reader->tree, &cls) : NULL;

    if (!own || !class_notes_add(&reader->classes, own, sizeof(struct class_note)))
        fail(reader, UCS_ERR_NO_MEMORY, NULL);
    else if (!stats_class_is_valid(own))
        fail(reader, UCS_ERR_INVALID_PARAM, "a class has an unknown unit, rule or link");
    free(counters);
}

static const struct stats_class *class_of_node(struct json_reader *reader, json_object *node)
{
    const char *name = text_of(reader, node, "class");
    uint64_t variant = integer_of(reader, json_get(node, "variant"));

    for (const struct class_note *note = reader->classes.first; note; note = note->next)
        if (strcmp(note->cls->name, name) == 0 && variant-- == 0)
            return note->cls;
    return fail(reader, UCS_ERR_INVALID_PARAM, "a node's class is not listed");
}

static void read_row(struct json_reader *reader, json_object *row, struct stats_entry *entry)
{
    bool fits = row && (uint32_t)json_object_object_length(row) <= entry->cls->count;

    for (uint32_t i = 0; fits && i < entry->cls->count; i++) {
        const struct stats_counter *counter = &entry->cls->counters[i];
        json_object *value = NULL;

        fits = json_object_object_get_ex(row, counter->name, &value);
        if (counter->unit == STATS_REAL && !json_object_is_type(value, json_type_string))
            memcpy(&entry->values[i], &(double){value ? json_object_get_double(value) : NAN},
                   sizeof(double));
        else if (value)
            entry->values[i] = integer_of(reader, value) + (counter->merge == STATS_MIN);
    }
    if (!fits)
        fail(reader, UCS_ERR_INVALID_PARAM, "a node's counters are not its class's");
}

static void read_node(struct json_reader *reader, json_object *node, struct stats_entry *parent)
{
    const struct stats_class *cls = class_of_node(reader, node);
    const char *name = text_of(reader, node, "name");
    json_object *children = member(reader, node, "children", json_type_array);
    struct stats_entry *entry =
        reader->status == UCS_OK ? stats_tree_add(reader->tree, parent, cls, name) : NULL;

    if (!entry) {
        fail(reader, UCS_ERR_NO_MEMORY, NULL);
        return;
    }

    entry->members = (uint32_t)integer_of(reader, json_get(node, "members"));
    entry->freed = json_object_get_boolean(member(reader, node, "freed", json_type_boolean));
    read_row(reader, member(reader, node, "counters", json_type_object), entry);
    for (size_t i = 0; i < json_length(children); i++)
        read_node(reader, json_object_array_get_idx(children, i), entry);
}

ucs_status_t json_decode(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    struct json_reader reader = {.tree = tree};
    json_object *dump = parse(&reader, in);
    json_object *classes = member(&reader, dump, "classes", json_type_array);

    tree->unix_ns = json_object_get_uint64(member(&reader, dump, "time", json_type_int));
    for (size_t i = 0; i < json_length(classes); i++)
        read_class(&reader, json_object_array_get_idx(classes, i));
    read_node(&reader, json_get(dump, "root"), NULL);

    json_object_put(dump);
    arena_free(&reader.classes.memory);
    *cause = reader.cause;
    return reader.status;
}
