#include "cli/summary/marked.h"

#include "cli/summary/figures.h"

#include <inttypes.h>
#include <json-c/linkhash.h>
#include <stdio.h>

enum { LONGEST_NAME = 24, LONGEST_OWN_EPOCH = 60, EPOCHS_IN_A_LINE = 3 };

static const char *of_first(const json_object *parent, const char *list, const char *key)
{
    return json_get_text(json_first(json_get(parent, list)), key);
}

/* A phase may have only waited, for helpers whose calls count elsewhere. */
void summary_add_phase(struct libscols_table *table, const json_object *phase)
{
    const char *within = json_get_text(phase, "within");
    const char *rule = of_first(phase, "findings", "rule");
    const char *file = of_first(phase, "busiest_files", "path");
    struct buffer name = {0};

    file = file ? file : of_first(phase, "waited_files", "path");
    human_add_text(&name, json_get_text(phase, "name"), LONGEST_NAME);
    if (within) {
        buffer_add_text(&name, " in ");
        human_add_text(&name, within, LONGEST_NAME / 2);
    }

    TABLE_ADD(table, buffer_text(&name), COUNT(phase, "count"), SECONDS(phase, "time"),
              SECONDS(phase, "stall_time"), BYTES(phase, "bytes_read"),
              BYTES(phase, "bytes_written"), rule ? rule : "-", file && *file ? file : "-");
    buffer_free(&name);
}

static void print_rest(struct buffer *text, uint64_t count, size_t shown, const char *where)
{
    if (count > shown)
        buffer_format(text, "and %" PRIu64 " more%s\n", count - shown, where);
}

void summary_phases(struct buffer *text, const json_object *document, size_t most)
{
    const json_object *phases = json_get(document, "phases");
    struct libscols_table *table = TABLE_CREATE(PHASE_HEADINGS);

    JSON_EACH (phase, phases)
        if (phase_at < most)
            summary_add_phase(table, phase);
    table_print(text, table, SCREEN_WIDTH);
    print_rest(text, json_get_count(document, "phase_count"), MIN(json_length(phases), most),
               ", which `iotree show --by phase` lists");
}

void summary_epochs(struct buffer *text, const json_object *document, size_t most)
{
    const json_object *epochs = json_get(document, "epochs");
    struct libscols_table *table = TABLE_CREATE(">epoch", ">start", ">time", "name");

    JSON_EACH (epoch, epochs)
        if (epoch_at < most)
            TABLE_ADD(table, json_get_text(epoch, "number"), SECONDS(epoch, "start"),
                      SECONDS(epoch, "time"), json_get_text(epoch, "name"));
    table_print(text, table, SCREEN_WIDTH);
    print_rest(text, json_get_count(document, "epoch_count"), MIN(json_length(epochs), most), "");
}

void summary_epoch_line(struct buffer *text, const json_object *document)
{
    const char *own_name = json_get_text(document, "epoch");
    uint64_t count = json_get_count(document, "epoch_count");

    if (json_get_count(document, "epoch_number")) {
        buffer_format(text, "This log has only its epoch %" PRIu64 "%s",
                      json_get_count(document, "epoch_number"), own_name && *own_name ? ": " : "");
        human_add_text(text, own_name ? own_name : "", LONGEST_OWN_EPOCH);
        buffer_add_text(text, ".\n");
    }
    if (count == 0)
        return;

    buffer_format(text, "It had %" PRIu64 " epoch%s", count,
                  count == 1 ? ", with a log of its own" : "s, each with a log");
    JSON_EACH (epoch, json_get(document, "epochs")) {
        const char *name = json_get_text(epoch, "name");

        if (epoch_at < EPOCHS_IN_A_LINE) {
            buffer_add_text(text, epoch_at ? ", " : ": ");
            human_add_text(text, *name ? name : json_get_text(epoch, "number"),
                           LONGEST_NAME * 2 / 3);
        }
    }
    buffer_add_text(text, count > EPOCHS_IN_A_LINE ? " and others.\n" : ".\n");
}

/* Counts and bytes keep every digit, since nothing else shows them. */
static struct human value_text(json_object *value, const char *unit)
{
    struct human text = {"-"};
    int64_t seconds = (int64_t)json_object_get_double(value);

    if (!value || !unit || strcmp(unit, "bytes") == 0)
        snprintf(text.text, sizeof text.text, "%s%s", value ? json_object_get_string(value) : "-",
                 value && unit ? " B" : "");
    else if (strcmp(unit, "seconds") == 0)
        text = human_seconds(json_object_get_double(value));
    else if (seconds)
        text = human_moment(seconds, MOMENT_FORMAT, "-");
    return text;
}

void summary_own_counters(struct buffer *text, const json_object *document)
{
    const json_object *nodes = json_get(document, "own_counters");
    struct libscols_table *table = TABLE_CREATE("own counter", ">value", "node");

    JSON_EACH (node, nodes) {
        const struct lh_table *counters = json_object_get_object(json_get(node, "counters"));

        for (const struct lh_entry *at = counters->head; at; at = at->next) {
            const char *name = lh_entry_k(at);

            TABLE_ADD(table, name,
                      value_text(lh_entry_v(at), json_get_text(json_get(node, "units"), name)).text,
                      json_get_text(node, "path"));
        }
    }
    table_print(text, table, SCREEN_WIDTH);
    print_rest(text, json_get_count(document, "own_node_count"), json_length(nodes),
               " nodes, which `iotree show --format full` has");
}
