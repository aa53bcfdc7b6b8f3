#include "stats/schema/live.h"

#include "base/compiler.h"
#include "config/application.h"
#include "stats/missing.h"
#include "stats/schema/calls.h"
#include "stats/schema/layers.h"

#include <string.h>

STATS_DEFINE(live_job_class, JOB_COUNTERS, "job", STATS_NAMED_BY_TEXT, "a job that is watched");
STATS_DEFINE(live_sender_class, SENDER_COUNTERS, "sender", STATS_NAMED_BY_TEXT, "a live program");
STATS_DEFINE(live_load_class, LIVE_LOAD_COUNTERS, "load", STATS_NAMED_BY_TEXT, "calls on a mount");
STATS_DEFINE(live_durations_class, LIVE_DURATION_COUNTERS, "durations", STATS_NAMED_BY_TEXT,
             "calls by how long they took");
STATS_DEFINE(live_file_class, LIVE_FILE_COUNTERS, "file", STATS_NAMED_BY_TEXT, "a busy file");
STATS_DEFINE(live_phases_class, LIVE_PHASES_COUNTERS, "phases", 0, "a live program's phases");
STATS_DEFINE(live_collector_class, COLLECTOR_COUNTERS, "collector", 0, "what a collector was sent");

const struct stats_class live_host_class = {
    .name = "host", .help = "a machine", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class live_layer_class = {
    .name = "layer", .help = "an I/O layer", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class live_totals_class = {.name = "totals", .help = "sums by class"};
const struct stats_class live_labels_class = {.name = "labels", .help = "whose job it is"};
const struct stats_class live_mounts_class = {.name = "mounts", .help = "sums by mount"};
const struct stats_class live_own_class = {.name = "own", .help = "a program's own nodes"};
const struct stats_class live_filtered_class = {.name = "filtered", .help = "a filter applies"};
const struct stats_class live_ucx_class = {.name = "ucx", .help = "what came in UCX's format"};

const char *const live_kind_words[LIVE_KINDS] = {"read", "write", "metadata"};

const uint64_t live_bucket_ns[OVER_10_S] = {10000,     30000,     100000,     300000,
                                            1000000,   3000000,   10000000,   30000000,
                                            100000000, 300000000, 1000000000, 10000000000};

void live_add_labels(struct stats_tree *tree, struct stats_entry *owner,
                     const struct job_labels *labels)
{
    struct stats_entry *heading = NULL;

    for (enum job_label label = 0; label < JOB_LABELS; label++) {
        const struct stats_class cls = {
            .name = job_label_keys[label], .help = "", .flags = STATS_NAMED_BY_TEXT};
        size_t length = strnlen(labels->texts[label], LONGEST_JOB_LABEL);

        if (length && !heading)
            heading = stats_tree_add(tree, owner, &live_labels_class, "");
        if (length)
            stats_tree_add_span(tree, heading, stats_tree_adopt(tree, &cls), labels->texts[label],
                                length);
    }
}

void live_read_labels(const struct stats_entry *owner, struct job_labels *labels)
{
    const struct stats_entry *heading = stats_entry_child(owner, &live_labels_class);

    *labels = (struct job_labels){0};
    for (enum job_label label = 0; heading && label < JOB_LABELS; label++) {
        const struct stats_entry *entry =
            stats_entry_child(heading, &(struct stats_class){.name = job_label_keys[label]});

        if (entry)
            memcpy(labels->texts[label], entry->name, strnlen(entry->name, LONGEST_JOB_LABEL));
    }
}

void live_name_app(char app[LONGEST_JOB_LABEL + 1], const char *command)
{
    struct span name = application_of(command);

    if (name.length == 0)
        name = span_of(LIVE_UNKNOWN);
    *(char *)mempcpy(app, name.start, MIN(name.length, LONGEST_JOB_LABEL)) = '\0';
}

const struct stats_class *live_class_named(const char *name)
{
    static const struct stats_class *const others[] = {&directory_class, &failure_class,
                                                       &mount_class, &stats_missing_class};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(others[i]->name, name) == 0)
            return others[i];
    return layers[layer_of_class(&(struct stats_class){.name = name})].cls;
}

/* By name, since a library without probes has no layers' classes. */
#define LOWEST_LAYER(name, id, word, cls, title, beneath, ...) LAYER_##beneath ? "" : #cls,

bool live_load_includes(const char *name)
{
    static const char *const names[] = {LAYER_LIST(LOWEST_LAYER) "directory"};

    for (size_t i = 0; *name && i < COUNT_OF(names); i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

void live_load_add(uint64_t load[LIVE_LOAD_COUNTERS_COUNT], const struct stats_class *cls,
                   const uint64_t *row)
{
    uint64_t totals[TOTALLED_ROLES] = {0};

    if (strcmp(cls->name, "directory") == 0) {
        for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
            load[LOAD_METADATA_CALLS] += row[directory_calls_of(kind)];
            load[LOAD_METADATA_TIME] += row[directory_calls_of(kind) + 1];
        }
        return;
    }

    roles_add_row(totals, cls, row);
    for (uint32_t i = 0; i < LIVE_LOAD_COUNTERS_COUNT; i++)
        load[i] += totals[live_load_class.counters[i].role];
}

void live_load_of_totals(uint64_t load[LIVE_LOAD_COUNTERS_COUNT], const struct stats_entry *owner)
{
    const struct stats_entry *heading = stats_entry_child(owner, &live_totals_class);

    memset(load, 0, LIVE_LOAD_COUNTERS_COUNT * sizeof *load);
    for (const struct stats_entry *sums = heading ? heading->first_child : NULL; sums;
         sums = sums->next) {
        const struct stats_class *cls = live_class_named(sums->cls->name);
        uint64_t row[LAYER_MOST_COUNTERS] = {0};

        if (!cls || !stats_entry_is(sums, cls) || !live_load_includes(cls->name))
            continue;

        for (uint32_t i = 0; i < sums->cls->count; i++) {
            int index = stats_class_find(cls, sums->cls->counters[i].name);

            if (index >= 0)
                row[index] = sums->values[i];
        }
        live_load_add(load, cls, row);
    }
}

void live_each_load(const struct stats_entry *owner,
                    void (*take)(void *context, const struct live_load *load), void *context)
{
    static const uint64_t zeros[LIVE_LOAD_COUNTERS_COUNT];
    const struct stats_entry *heading = stats_entry_child(owner, &live_mounts_class);
    struct live_load load = {.mount = LIVE_UNKNOWN};

    if (!heading) {
        live_load_of_totals(load.values, owner);
        if (memcmp(load.values, zeros, sizeof zeros) != 0)
            take(context, &load);
        return;
    }

    STATS_EACH_CHILD (entry, heading) {
        load.mount = entry->name;
        load.entry = entry;
        for (uint32_t i = 0; i < LIVE_LOAD_COUNTERS_COUNT; i++)
            load.values[i] = stats_entry_value(entry, &live_load_class, i);
        if (stats_entry_is(entry, &live_load_class))
            take(context, &load);
    }
}
