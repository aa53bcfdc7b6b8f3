#include "bytes/escape.h"
#include "cli/output.h"
#include "cli/summary_forms.h"
#include "joblog/job_region.h"
#include "os/clock.h"

#include <ctype.h>

static const char *const outcome_keys[OUTCOMES] = {
    [OUTCOME_SUCCEEDED] = "succeeded", [OUTCOME_FAILED] = "failed",   [OUTCOME_KILLED] = "killed",
    [OUTCOME_UNSEEN] = "unseen",       [OUTCOME_RUNNING] = "running",
};

/* Starts a member of an object, or with NULL an element of an array. Keys are lower case. */
static void start_value(struct buffer *json, const char *key)
{
    if (json->size > 0 && !strchr("{[", json->bytes[json->size - 1]))
        buffer_add_text(json, ", ");
    if (!key)
        return;

    buffer_add_char(json, '"');
    for (; *key; key++)
        buffer_add_char(json, (char)tolower(*key));
    buffer_add_text(json, "\": ");
}

static void open_group(struct buffer *json, const char *key, char bracket)
{
    start_value(json, key);
    buffer_add_char(json, bracket);
}

static void add_text(struct buffer *json, const char *key, const char *text)
{
    start_value(json, key);
    if (text)
        escape_json(json, text);
    else
        buffer_add_text(json, "null");
}

static void add_count(struct buffer *json, const char *key, uint64_t count)
{
    start_value(json, key);
    buffer_add_unsigned(json, count);
}

static void add_number(struct buffer *json, const char *key, int64_t number)
{
    start_value(json, key);
    buffer_add_signed(json, number);
}

static void add_real(struct buffer *json, const char *key, double real)
{
    start_value(json, key);
    output_format(json, "%.15g", real);
}

static void add_seconds(struct buffer *json, const char *key, uint64_t ns)
{
    add_real(json, key, (double)ns / NS_PER_SECOND);
}

static void add_traffic(struct buffer *json, const uint64_t *traffic)
{
    for (uint32_t i = 0; i < traffic_class.count; i++) {
        const struct stats_counter *counter = &traffic_class.counters[i];
        const char *key = counter->name + strlen("TRAFFIC_");

        if (counter->unit == STATS_DURATION)
            add_seconds(json, key, traffic[i]);
        else
            add_count(json, key, traffic[i]);
    }
    add_real(json, "read_rate", traffic_read_rate(traffic));
    add_real(json, "write_rate", traffic_write_rate(traffic));
}

static void add_job(struct buffer *json, const struct job_info *job)
{
    add_text(json, "command", job->command);
    add_number(json, "uid", job->uid);
    add_number(json, "job_id", job->id);
    add_text(json, "scheduler_job_id", job_info_value(job, JOB_KEY_SPELLED_ID));
    add_number(json, "start_time", job->start_seconds);
    add_real(json, "run_time", job_info_run_seconds(job));
    add_number(json, "ranks", job->ranks);
}

static void add_processes(struct buffer *json, const struct summary *summary)
{
    const struct process_tally *processes = &summary->profile.processes;
    const struct busiest_process *busiest = &summary->profile.busiest;

    open_group(json, "processes", '{');
    add_count(json, "total", processes->total);
    for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
        add_count(json, outcome_keys[outcome], processes->counts[outcome]);
    buffer_add_char(json, '}');

    open_group(json, "busiest_process", '{');
    add_number(json, "rank", busiest->rank);
    add_number(json, "pid", busiest->note.pid);
    add_text(json, "program", busiest->note.program);
    add_seconds(json, "io_time", busiest->ns);
    add_real(json, "io_share", profile_io_share(&summary->profile, &summary->log.job));
    buffer_add_char(json, '}');
}

static void add_layer(struct buffer *json, const char *name, const uint64_t *traffic)
{
    open_group(json, name, '{');
    add_traffic(json, traffic);
    buffer_add_char(json, '}');
}

static void add_layers(struct buffer *json, const struct profile *profile)
{
    open_group(json, "layers", '{');
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (modules[id].cls)
            add_layer(json, modules[id].cls->name, profile->layers[id]);
    add_layer(json, "system", profile->system.root->values);
    buffer_add_char(json, '}');
}

static void add_busiest(struct buffer *json, const char *key, const struct busiest *busiest)
{
    struct buffer path = {0};

    open_group(json, key, '[');
    for (size_t i = 0; i < busiest->count; i++) {
        path.size = 0;
        directories_add_path(&path, busiest->paths[i].entry, NULL);

        open_group(json, NULL, '{');
        add_text(json, "path", buffer_text(&path));
        add_traffic(json, busiest->paths[i].traffic);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');

    json->failed |= path.failed;
    buffer_free(&path);
}

static void add_modules(struct buffer *json, const char *key, const struct log_reader *log,
                        bool (*is_listed)(const struct log_reader *log, unsigned id))
{
    open_group(json, key, '[');
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (is_listed(log, id))
            add_text(json, NULL, modules[id].name);
    buffer_add_char(json, ']');
}

static void add_blind_spots(struct buffer *json, const struct blind_tally *tallies)
{
    open_group(json, "blind_spots", '{');
    for (uint32_t kind = 0; kind < blind_spot_class.count; kind++) {
        open_group(json, blind_spot_class.counters[kind].name + strlen("BLIND_"), '{');
        add_count(json, "times", tallies[kind].times);
        open_group(json, "programs", '[');
        for (size_t i = 0; i < tallies[kind].name_count; i++)
            add_text(json, NULL, tallies[kind].names[i]);
        buffer_add_text(json, "]}");
    }
    buffer_add_char(json, '}');
}

static void add_caveats(struct buffer *json, const struct summary *summary)
{
    const struct profile *profile = &summary->profile;

    add_text(json, "unprobed", profile->unprobed);
    add_count(json, "missed_calls", profile->missed_calls);
    add_count(json, "folded_calls", profile->folded_calls);
    add_count(json, "mapped_files", profile->mapped_files);
    add_blind_spots(json, profile->blind_spots);
    add_modules(json, "partial_modules", &summary->log, log_module_is_partial);
    add_modules(json, "skipped_modules", &summary->log, log_module_is_skipped);
}

void summary_as_json(struct buffer *text, const struct summary *summary)
{
    open_group(text, NULL, '{');
    add_text(text, "log", summary->path);
    add_job(text, &summary->log.job);
    add_processes(text, summary);
    add_layers(text, &summary->profile);
    add_busiest(text, "busiest_files", &summary->files);
    add_busiest(text, "busiest_directories", &summary->directories);
    add_caveats(text, summary);
    buffer_add_text(text, "}\n");
}
