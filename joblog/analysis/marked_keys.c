#include "joblog/analysis/marked_keys.h"

#include "base/clock.h"
#include "joblog/analysis/document.h"
#include "joblog/analysis/kernel_keys.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PHASES_LISTED = 1000, MOST_EPOCHS_LISTED = 1000, MOST_VALUES_LISTED = 50000 };
enum { FILES_OF_A_PHASE = 5 };

/* Phases. */

/* Mapped bytes are left out, since a phase's are only an estimate. */
static void put_traffic(json_object *parent, const uint64_t *traffic)
{
    document_put_traffic(parent, traffic);
    if (parent)
        json_object_object_del(parent, document_traffic_key(TRAFFIC_BYTES_MAPPED));
}

static void put_files(json_object *list, const struct analysis *counts)
{
    struct busiest files;
    struct busiest directories;

    directories_rank(counts->files.root, &counts->code, &files, &directories);
    for (size_t i = 0; i < MIN(files.count, FILES_OF_A_PHASE); i++) {
        json_object *item = json_put_object(list, NULL);

        document_put_path(item, files.paths[i].entry);
        put_traffic(item, files.paths[i].traffic);
    }
}

static void put_timeline(json_object *item, const struct phase_total *total,
                         const struct usage *job)
{
    struct phase_timeline timeline;

    phases_find_timeline(&timeline, total, job);
    json_put_real(item, "start", fmin(timeline.span.start, timeline.span.end));
    json_put_real(item, "end", timeline.span.end);
    json_put_flag(item, "is_placed", timeline.is_placed);
    kernel_keys_put_bins(item, "timeline", timeline.seconds);
}

static json_object *make_phase(const struct phase_analysis *phase, const struct usage *job)
{
    json_object *item = json_put_object(NULL, NULL);

    json_put_text(item, "name", phase->total->name);
    json_put_text(item, "within", phase->total->within);
    json_put_count(item, "count", phase->total->count);
    json_put_real(item, "time", phase->total->seconds);
    json_put_real(item, "stall_time", phase->stall_seconds);
    put_timeline(item, phase->total, job);
    put_traffic(item, phase->counts.files.root->values);
    put_files(json_put_array(item, "busiest_files"), &phase->counts);
    kernel_keys_put_paths(json_put_array(item, "waited_files"), &phase->waits.paths,
                          FILES_OF_A_PHASE);
    document_put_findings(json_put_array(item, "findings"), &phase->counts);
    return item;
}

size_t list_phases(const struct analysis *analysis, item_visitor *visit, void *context)
{
    struct phase_analysis phase;

    BUFFER_EACH (const struct phase_total *, total, &analysis->phases.totals) {
        bool fits = analysis_open_phase(&phase, analysis, *total);
        bool wants_more = fits && visit(context, make_phase(&phase, &analysis->usage));

        analysis_close_phase(&phase);
        if (!fits)
            return SIZE_MAX;
        if (!wants_more)
            break;
    }
    return BUFFER_COUNT(struct phase_total *, &analysis->phases.totals);
}

static bool add_phase(void *list, json_object *item)
{
    json_put(list, NULL, item);
    return json_length(list) < MOST_PHASES_LISTED;
}

void marked_keys_put_phases(json_object *document, const struct analysis *analysis)
{
    size_t count = list_phases(analysis, add_phase, json_put_array(document, "phases"));

    if (count == SIZE_MAX)
        json_fail();
    json_put_count(document, "phase_count", count);
}

/* Epochs. */

static void put_epochs(json_object *document, const struct analysis *analysis)
{
    const struct job_info *job = &analysis->reader.log.job;
    const char *own_number = job_info_value(job, JOB_KEY_EPOCH);
    const struct buffer *epochs = own_number ? &(struct buffer){0} : &analysis->phases.epochs;
    json_object *list = json_put_array(document, "epochs");

    json_put_count(document, "epoch_number", own_number ? strtoull(own_number, NULL, 10) : 0);
    json_put_count(document, "epoch_count", BUFFER_COUNT(struct epoch_total *, epochs));
    BUFFER_EACH (const struct epoch_total *, each, epochs) {
        if (json_length(list) == MOST_EPOCHS_LISTED)
            break;

        const struct epoch_total *epoch = *each;
        json_object *item = json_put_object(list, NULL);
        double start = usage_seconds_at(&analysis->usage, epoch->start_unix_ns);
        double length = (double)(epoch->end_unix_ns - epoch->start_unix_ns) / NS_PER_SECOND;

        json_put_count(item, "number", epoch->number);
        json_put_text(item, "name", epoch->name);
        json_put_real(item, "start", start);
        json_put_real(item, "time", fmax(fmin(length, analysis->usage.run_seconds - start), 0));
    }
}

/* Own counters. */

void marked_add_node_path(struct buffer *path, const struct stats_entry *node)
{
    if (node->parent->parent) {
        marked_add_node_path(path, node->parent);
        buffer_add_text(path, " / ");
    }
    BUFFER_JOIN(path, node->cls->name, node->name);
}

static void put_value(json_object *values, const struct stats_counter *counter, uint64_t value)
{
    if (counter->merge == STATS_MIN && !value)
        json_put_text(values, counter->name, NULL);
    else if (counter->unit == STATS_NUMBER)
        json_put_number(values, counter->name, (int64_t)value);
    else if (counter->unit == STATS_DURATION || counter->unit == STATS_TIME)
        json_put_ns(values, counter->name, stats_shown(counter, value));
    else
        json_put_count(values, counter->name, stats_shown(counter, value));
}

static void put_node(json_object *item, const struct stats_entry *node)
{
    static const char *const words[STATS_UNITS] = {
        [STATS_BYTES] = "bytes", [STATS_DURATION] = "seconds", [STATS_TIME] = "time"};
    struct buffer path = {0};

    marked_add_node_path(&path, node);
    json_take_text(item, "path", &path);
    json_put_text(item, "class", node->cls->name);
    json_put_text(item, "name", node->name);

    json_object *values = json_put_object(item, "counters");
    json_object *units = json_put_object(item, "units");

    for (uint32_t i = 0; i < node->cls->count; i++) {
        const struct stats_counter *counter = &node->cls->counters[i];

        put_value(values, counter, node->values[i]);
        if (words[counter->unit])
            json_put_text(units, counter->name, words[counter->unit]);
    }
}

static void put_own_counters(json_object *document, const struct stats_entry *merged)
{
    json_object *list = json_put_array(document, "own_counters");
    uint64_t count = 0;
    uint64_t values = 0;

    STATS_EACH_BELOW (node, merged) {
        if (!(node->cls->flags & STATS_FOREIGN) || node->cls->count == 0)
            continue;

        if (values < MOST_VALUES_LISTED)
            put_node(json_put_object(list, NULL), node);
        values += node->cls->count;
        count++;
    }
    json_put_count(document, "own_node_count", count);
}

void marked_keys_add(json_object *document, const struct analysis *analysis)
{
    marked_keys_put_phases(document, analysis);
    put_epochs(document, analysis);
    put_own_counters(document, analysis->merged.root);
}
