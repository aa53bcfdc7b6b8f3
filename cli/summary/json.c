#include "cli/json_writer.h"
#include "cli/summary/forms.h"

enum { MOST_LISTED = 100 };

static const char *const outcome_keys[OUTCOMES] = {
    [OUTCOME_SUCCEEDED] = "succeeded", [OUTCOME_FAILED] = "failed",   [OUTCOME_KILLED] = "killed",
    [OUTCOME_UNSEEN] = "unseen",       [OUTCOME_RUNNING] = "running",
};

static void add_traffic(struct buffer *json, const uint64_t *traffic)
{
    for (uint32_t i = 0; i < traffic_class.count; i++) {
        const struct stats_counter *counter = &traffic_class.counters[i];
        const char *key = counter->name + strlen("TRAFFIC_");

        if (counter->unit == STATS_DURATION)
            json_add_ns(json, key, traffic[i]);
        else
            json_add_count(json, key, traffic[i]);
    }
    json_add_real(json, "read_rate", traffic_read_rate(traffic));
    json_add_real(json, "write_rate", traffic_write_rate(traffic));
}

static void add_job(struct buffer *json, const struct job_info *job)
{
    json_add_text(json, "command", job->command);
    json_add_number(json, "uid", job->uid);
    json_add_number(json, "job_id", job->id);
    json_add_text(json, "scheduler_job_id", job_info_value(job, JOB_KEY_SPELLED_ID));
    json_add_number(json, "start_time", job->start_seconds);
    json_add_real(json, "run_time", job_info_run_seconds(job));
    json_add_number(json, "ranks", job->ranks);
}

static void add_processes(struct buffer *json, const struct summary *summary)
{
    const struct process_tally *processes = &summary->profile.processes;
    const struct busiest_process *busiest = &summary->profile.busiest;

    json_open_group(json, "processes", '{');
    json_add_count(json, "total", processes->total);
    for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
        json_add_count(json, outcome_keys[outcome], processes->counts[outcome]);
    buffer_add_char(json, '}');

    json_open_group(json, "busiest_process", '{');
    json_add_number(json, "rank", busiest->rank);
    json_add_number(json, "pid", busiest->note.pid);
    json_add_text(json, "program", busiest->note.program);
    json_add_ns(json, "io_time", busiest->ns);
    json_add_real(json, "io_share", profile_io_share(&summary->profile, &summary->log.job));
    buffer_add_char(json, '}');
}

static void add_layer(struct buffer *json, const char *name, const uint64_t *traffic)
{
    json_open_group(json, name, '{');
    add_traffic(json, traffic);
    buffer_add_char(json, '}');
}

static void add_layers(struct buffer *json, const struct profile *profile)
{
    json_open_group(json, "layers", '{');
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (modules[id].cls)
            add_layer(json, modules[id].cls->name, profile->layers[id]);
    add_layer(json, "system", profile->system.root->values);
    buffer_add_char(json, '}');
}

static void add_busiest(struct buffer *json, const char *key, const struct busiest *busiest)
{
    struct buffer path = {0};

    json_open_group(json, key, '[');
    for (size_t i = 0; i < busiest->count; i++) {
        path.size = 0;
        directories_add_path(&path, busiest->paths[i].entry, NULL);

        json_open_group(json, NULL, '{');
        json_add_text(json, "path", buffer_text(&path));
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
    json_open_group(json, key, '[');
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (is_listed(log, id))
            json_add_text(json, NULL, modules[id].name);
    buffer_add_char(json, ']');
}

static void add_blind_spots(struct buffer *json, const struct blind_tally *tallies)
{
    json_open_group(json, "blind_spots", '{');
    for (uint32_t kind = 0; kind < blind_spot_class.count; kind++) {
        json_open_group(json, blind_spot_class.counters[kind].name + strlen("BLIND_"), '{');
        json_add_count(json, "times", tallies[kind].times);
        json_open_group(json, "programs", '[');
        for (size_t i = 0; i < tallies[kind].name_count; i++)
            json_add_text(json, NULL, tallies[kind].names[i]);
        buffer_add_text(json, "]}");
    }
    buffer_add_char(json, '}');
}

static void add_caveats(struct buffer *json, const struct summary *summary)
{
    const struct profile *profile = &summary->profile;

    json_add_text(json, "unprobed", profile->unprobed);
    json_add_count(json, "missed_calls", profile->missed_calls);
    json_add_count(json, "untraced_calls", profile->untraced_calls);
    json_add_count(json, "folded_calls", profile->folded_calls);
    json_add_count(json, "mapped_files", profile->mapped_files);
    add_blind_spots(json, profile->blind_spots);
    add_modules(json, "partial_modules", &summary->log, log_module_is_partial);
    add_modules(json, "skipped_modules", &summary->log, log_module_is_skipped);
}

static void add_findings(struct buffer *json, const struct findings *findings)
{
    json_add_text(json, "verdict", findings->verdict);
    json_open_group(json, "findings", '[');
    for (const struct finding *each = findings->list; each < findings->list + findings->count;
         each++) {
        json_open_group(json, NULL, '{');
        json_add_text(json, "rule", each->rule);
        json_add_real(json, "seconds", each->seconds);
        json_add_text(json, "message", each->message);
        json_add_text(json, "evidence", each->evidence);
        json_add_text(json, "advice", each->advice);
        json_open_group(json, "places", '[');
        for (size_t i = 0; i < each->place_count; i++) {
            json_open_group(json, NULL, '{');
            json_add_text(json, "path", each->places[i].path);
            json_add_real(json, "seconds", each->places[i].seconds);
            buffer_add_char(json, '}');
        }
        buffer_add_text(json, "]}");
    }
    buffer_add_char(json, ']');

    json_open_group(json, "lacks", '[');
    for (size_t i = 0; i < findings->lack_count; i++)
        json_add_text(json, NULL, findings->lacks[i]);
    buffer_add_char(json, ']');
}

static void add_kinds(struct buffer *json, const char *key, const struct call_cost *kinds)
{
    json_open_group(json, key, '{');
    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        if (kinds[kind].calls == 0)
            continue;
        json_open_group(json, call_kind_words[kind], '{');
        json_add_count(json, "calls", kinds[kind].calls);
        json_add_ns(json, "time", kinds[kind].ns);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, '}');
}

static void add_metadata(struct buffer *json, const struct call_profile *calls)
{
    add_kinds(json, "metadata", calls->kinds);

    json_open_group(json, "metadata_directories", '[');
    for (size_t i = 0; i < calls->directory_count && i < MOST_LISTED; i++) {
        json_open_group(json, NULL, '{');
        json_add_text(json, "path", calls->directories[i].path);
        json_add_count(json, "listed_entries", calls->directories[i].listed_entries);
        add_kinds(json, "kinds", calls->directories[i].kinds);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');

    json_open_group(json, "failures", '[');
    for (size_t i = 0; i < calls->failure_count && i < MOST_LISTED; i++) {
        json_open_group(json, NULL, '{');
        json_add_text(json, "directory", calls->failures[i].directory);
        json_add_text(json, "what", calls->failures[i].what);
        json_add_count(json, "calls", calls->failures[i].cost.calls);
        json_add_ns(json, "time", calls->failures[i].cost.ns);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static void add_latencies(struct buffer *json, const struct call_profile *calls)
{
    json_open_group(json, "latencies", '[');
    for (size_t i = 0; i < calls->latency_count; i++) {
        const struct call_latency *latency = &calls->latencies[i];

        json_open_group(json, NULL, '{');
        json_add_text(json, "mount", latency->mount);
        json_add_text(json, "kind", latency->kind);
        json_add_count(json, "calls", latency->calls);
        json_add_ns(json, "median", latency->median_ns);
        json_add_ns(json, "p99", latency->p99_ns);
        json_add_ns(json, "max", latency->max_ns);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

void summary_as_json(struct buffer *text, const struct summary *summary)
{
    json_open_group(text, NULL, '{');
    json_add_text(text, "log", summary->path);
    add_job(text, &summary->log.job);
    json_add_real(text, "io_time", summary->findings.io_seconds);
    json_add_real(text, "io_share", usage_io_share(&summary->profile.usage));
    add_findings(text, &summary->findings);
    add_processes(text, summary);
    add_layers(text, &summary->profile);
    add_busiest(text, "busiest_files", &summary->files);
    add_busiest(text, "busiest_directories", &summary->directories);
    add_metadata(text, &summary->profile.calls);
    add_latencies(text, &summary->profile.calls);
    add_caveats(text, summary);
    buffer_add_text(text, "}\n");
}
