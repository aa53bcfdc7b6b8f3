#include "joblog/analysis/document.h"

#include "joblog/analysis/kernel_keys.h"
#include "joblog/analysis/listings.h"
#include "joblog/analysis/marked_keys.h"
#include "joblog/analysis/notes.h"
#include "joblog/analysis/owner_keys.h"
#include "joblog/analysis/verdict.h"
#include "joblog/analysis/wall_time.h"
#include "joblog/darshan/trailer.h"
#include "stats/missing.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/process.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_LISTED = 100, MOST_BLIND_NAMES = 8, COMMON_SIZES = 4, FINDING_SITES = 5 };

/* A counter's name after its class's prefix, in lower case. */
static const char *key_of(const struct stats_counter *counter)
{
    static __thread char key[32];
    const char *name = strchr(counter->name, '_') + 1;

    memset(key, 0, sizeof key);
    for (size_t i = 0; name[i] && i + 1 < sizeof key; i++)
        key[i] = (char)tolower(name[i]);
    return key;
}

const char *document_traffic_key(uint32_t counter)
{
    return key_of(&traffic_class.counters[counter]);
}

static void put_counter(json_object *parent, const char *key, const struct stats_counter *counter,
                        uint64_t value)
{
    if (counter->unit == STATS_DURATION)
        json_put_ns(parent, key, value);
    else
        json_put_count(parent, key, value);
}

void document_put_path(json_object *parent, const struct stats_entry *entry)
{
    struct buffer path = {0};

    directories_add_path(&path, entry, NULL);
    json_take_text(parent, "path", &path);
}

void document_put_traffic(json_object *parent, const uint64_t *traffic)
{
    for (uint32_t i = 0; i < traffic_class.count; i++)
        put_counter(parent, document_traffic_key(i), &traffic_class.counters[i], traffic[i]);
}

static void choose(struct buffer *chosen, const struct portion *portion)
{
    buffer_add(chosen, &portion, sizeof(struct portion *));
}

/* With the rates that the job got from the portions that make up this traffic. It frees their list.
 */
static void put_rated_traffic(json_object *parent, const uint64_t *traffic,
                              const struct usage *usage, struct buffer *chosen)
{
    struct clock_time time =
        traffic_bytes(traffic) ? wall_time_alone(usage, chosen) : (struct clock_time){0};

    buffer_free(chosen);
    document_put_traffic(parent, traffic);
    json_put_real(parent, "read_rate",
                  ratio((double)traffic[TRAFFIC_BYTES_READ], time.moving[READING]));
    json_put_real(parent, "write_rate",
                  ratio((double)traffic[TRAFFIC_BYTES_WRITTEN], time.moving[WRITING]));
    json_put_real(parent, "bandwidth", ratio((double)traffic_bytes(traffic), time.seconds));
}

static void put_job(json_object *document, const struct analysis *analysis)
{
    const struct job_info *job = &analysis->reader.log.job;
    const struct usage *usage = &analysis->usage;

    json_put_text(document, "log", analysis->path);
    json_put_text(document, "command", job->command);
    json_put_number(document, "uid", job->uid);
    json_put_number(document, "job_id", job->id);
    json_put_text(document, "scheduler_job_id", job_info_value(job, JOB_KEY_SPELLED_ID));
    json_put_text(document, "epoch", job_info_value(job, JOB_KEY_EPOCH_NAME));
    json_put_number(document, "start_time", job->start_seconds);
    json_put_real(document, "run_time", job_info_run_seconds(job));
    json_put_number(document, "ranks", job->ranks);
    json_put_real(document, "io_time", usage->io_seconds);
    json_put_real(document, "io_share", ratio(usage->io_seconds, usage->run_seconds));
}

static void put_sites(json_object *list, const struct account *account, const struct sites *sites)
{
    struct buffer ranked = {0};

    finding_list_sites(&ranked, account, sites);
    BUFFER_EACH (const struct site, site, &ranked) {
        if (json_length(list) == FINDING_SITES)
            break;

        json_object *item = json_put_object(list, NULL);

        listings_put_frame(item, site->frame);
        json_put_real(item, "seconds", site->weight);
    }
    buffer_free(&ranked);
}

static void put_stacks(json_object *stacks, const struct sites *sites)
{
    for (uint32_t i = 0; i < stacks_class.count; i++)
        put_counter(stacks, key_of(&stacks_class.counters[i]), &stacks_class.counters[i],
                    sites->totals[i]);
}

static void put_finding(json_object *finding, const struct account *account,
                        const struct sites *sites)
{
    struct buffer evidence = {0};

    finding_add_evidence(&evidence, account);
    json_put_text(finding, "rule", account->rule->name);
    json_put_real(finding, "seconds", account->total.seconds);
    json_put_flag(finding, "is_upper_bound", account->usage->is_loss_a_bound);
    json_put_text(finding, "message", account->rule->message);
    json_take_text(finding, "evidence", &evidence);
    json_put_text(finding, "advice", finding_advice(account));
    put_sites(json_put_array(finding, "sites"), account, sites);

    json_object *places = json_put_array(finding, "places");

    for (size_t i = 0; i < account->place_count; i++) {
        json_object *place = json_put_object(places, NULL);

        json_put_text(place, "path", account->places[i].path);
        json_put_real(place, "seconds", account->places[i].seconds);
    }
}

void document_put_findings(json_object *list, const struct analysis *analysis)
{
    BUFFER_EACH (const struct account *, account, &analysis->findings.told)
        put_finding(json_put_object(list, NULL), *account, &analysis->sites);
}

static const char *outcome_of(const struct process *process)
{
    switch (process->ending) {
    case PROCESS_EXITED:
        return process->status ? "failed" : "succeeded";
    case PROCESS_FINALIZED:
        return "succeeded";
    case PROCESS_KILLED:
        return process->was_dismissed ? "dismissed" : "killed";
    case PROCESS_RUNNING:
        return "running";
    default:
        return "unseen";
    }
}

static void put_process(json_object *parent, const struct process *process)
{
    json_put_number(parent, "pid", process ? process->pid : 0);
    json_put_text(parent, "program", process ? process->program : "");
}

static void put_processes(json_object *document, const struct usage *usage)
{
    static const char *const outcomes[] = {"succeeded", "failed", "killed",
                                           "dismissed", "unseen", "running"};
    json_object *counts = json_put_object(document, "processes");
    json_object *examples = json_put_object(document, "process_examples");

    json_put_count(counts, "total", BUFFER_COUNT(struct process *, &usage->processes));
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        uint64_t count = 0;

        BUFFER_EACH (struct process *, process, &usage->processes) {
            if (strcmp(outcome_of(*process), outcomes[i]) != 0 || count++ > 0)
                continue;

            json_object *example = json_put_object(examples, outcomes[i]);

            put_process(example, *process);
            json_put_number(example, "status", (*process)->status);
        }
        json_put_count(counts, outcomes[i], count);
    }

    /* The dismissed are among the killed, though never their example. */
    json_put_count(counts, "killed",
                   json_get_count(counts, "killed") + json_get_count(counts, "dismissed"));
}

static void put_busiest_process(json_object *busiest, const struct usage *usage)
{
    const struct worker *worker = usage->busiest;
    double seconds = usage->shared_seconds + (worker ? worker->io_seconds : 0);

    json_put_number(busiest, "rank", worker ? worker->rank : -1);
    put_process(busiest, worker ? worker->process : NULL);
    json_put_real(busiest, "io_time", seconds);
    json_put_real(busiest, "io_share",
                  ratio(seconds, job_info_run_seconds(&usage->reader->log.job)));
}

/* `which` has a bit for each layer. Traffic without bytes has no rates, and needs no portions. */
static void put_traffic_of_layers(json_object *parent, const uint64_t *traffic,
                                  const struct usage *usage, unsigned which)
{
    struct buffer chosen = {0};

    if (traffic_bytes(traffic))
        BUFFER_EACH (const struct portion, portion, &usage->portions)
            if (which >> portion_details(portion).layer & 1)
                choose(&chosen, portion);
    put_rated_traffic(parent, traffic, usage, &chosen);
}

static void put_traffic_of_system(json_object *parent, const struct analysis *analysis)
{
    struct buffer chosen = {0};

    BUFFER_EACH (const struct portion, portion, &analysis->usage.portions)
        if (portion_folder(portion) && portion_folder(portion)->is_system)
            choose(&chosen, portion);
    put_rated_traffic(parent, analysis->system.root->values, &analysis->usage, &chosen);
}

/* A counter that only the trailer holds is left out while it is 0, since the log may be older than
 * the counter, or Darshan's. */
static void put_sums(json_object *sums, enum layer_id id, const struct layer_total *layer)
{
    for (uint32_t i = 0; layer->names > 0 && i < layers[id].cls->count; i++) {
        const struct stats_counter *counter = &layers[id].cls->counters[i];

        if (counter->merge == STATS_SUM && (layer->sums[i] || i < module_columns(&modules[id])))
            put_counter(sums, counter->name, counter, layer->sums[i]);
    }
}

struct common_size {
    uint64_t size;
    uint64_t calls;
};

static int most_common_first(const void *a, const void *b)
{
    const struct common_size *x = a;
    const struct common_size *y = b;

    if (x->calls != y->calls)
        return x->calls > y->calls ? -1 : 1;
    return COMPARE(y->size, x->size);
}

static void put_common_sizes(json_object *list, const struct layer_total *layer)
{
    struct common_size top[COMMON_SIZES + 1] = {0};
    union id_value calls;

    for (size_t at = 0;
         id_table_next(&layer->calls_by_size, &at, &top[COMMON_SIZES].size, &calls);) {
        top[COMMON_SIZES].calls = calls.number;
        qsort(top, COUNT_OF(top), sizeof *top, most_common_first);
    }

    for (size_t i = 0; i < COMMON_SIZES && top[i].calls > 0; i++) {
        json_object *item = json_put_object(list, NULL);

        json_put_count(item, "size", top[i].size);
        json_put_count(item, "calls", top[i].calls);
    }
}

static void add_layer_traffic(uint64_t *traffic, const struct layer_total *layer)
{
    uint64_t totals[TOTALLED_ROLES] = {0};

    roles_add_row(totals, layer->columns.cls, layer->sums);
    traffic_add(traffic, totals, 0);
}

/* By class. The job's I/O time is known only for a library together with its datasets, so `stack`
 * has that. */
static void put_layers(json_object *list, const struct analysis *analysis)
{
    EACH_LAYER (id) {
        const struct layer_total *layer = &analysis->layers[id];
        uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {[TRAFFIC_FILES] = layer->names};
        json_object *item = json_put_object(list, layers[id].cls->name);

        add_layer_traffic(traffic, layer);
        put_traffic_of_layers(item, traffic, &analysis->usage, 1U << id);
        if (item)
            json_object_object_del(item, document_traffic_key(TRAFFIC_IO_TIME));
        put_sums(json_put_object(item, "counters"), id, layer);
        put_common_sizes(json_put_array(item, "common_sizes"), layer);
    }

    put_traffic_of_system(json_put_object(list, "system"), analysis);
}

/* A layer that was used, with its parts. */
static void put_level(json_object *stack, const struct analysis *analysis, enum layer_id whole,
                      double wall)
{
    uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {
        [TRAFFIC_FILES] = analysis->layers[whole].names, [TRAFFIC_IO_TIME] = record_ns_of(wall)};
    unsigned chosen = 0;

    EACH_LAYER (id) {
        if (layer_whole(id) == whole && analysis->layers[id].names > 0) {
            add_layer_traffic(traffic, &analysis->layers[id]);
            chosen |= 1U << id;
        }
    }
    if (!chosen || whole == LAYER_BGQ)
        return;

    json_object *level = json_put_object(stack, NULL);

    json_put_text(level, "name", layers[whole].title);
    put_traffic_of_layers(level, traffic, &analysis->usage, chosen);
}

static void put_stack(json_object *document, const struct analysis *analysis)
{
    json_object *stack = json_put_array(document, "stack");
    double walls[MODULE_IDS] = {0};
    double in_directories = 0;

    BUFFER_EACH (struct file *, file, &analysis->usage.files)
        EACH_USE (use, *file)
            walls[use->layer] += use->wall;
    BUFFER_EACH (struct folder *, folder, &analysis->usage.folders)
        in_directories += (*folder)->is_system ? 0 : (*folder)->wall;

    EACH_LAYER (id)
        put_level(stack, analysis, id, walls[id]);
    if (analysis->system.root->first_child) {
        json_object *level = json_put_object(stack, NULL);

        json_put_text(level, "name", "system");
        put_traffic_of_system(level, analysis);
    }
    json_put_real(document, "directory_time", in_directories);
}

/* A directory's own files count, as in directories_rank. */
static void choose_for_paths(struct buffer *chosen, const struct busiest *busiest,
                             const struct portion *portion)
{
    const struct stats_entry *entry =
        portion->use ? portion->use->file->entry : portion_folder(portion)->entry;

    for (size_t i = 0; entry && i < busiest->count; i++) {
        const struct stats_entry *path = busiest->paths[i].entry;

        if (entry == path || (entry->parent == path && directories_is_file(entry)))
            choose(&chosen[i], portion);
    }
}

static void put_busiest(json_object *list, const struct busiest *busiest, const struct usage *usage)
{
    struct buffer chosen[BUSIEST_ROOM] = {0};

    BUFFER_EACH (const struct portion, portion, &usage->portions)
        if (busiest->count > 0 && portion_counts(portion))
            choose_for_paths(chosen, busiest, portion);

    for (size_t i = 0; i < busiest->count; i++) {
        json_object *item = json_put_object(list, NULL);

        document_put_path(item, busiest->paths[i].entry);
        put_rated_traffic(item, busiest->paths[i].traffic, usage, &chosen[i]);
    }
}

static void put_cost(json_object *parent, struct call_cost cost)
{
    json_put_count(parent, "calls", cost.calls);
    json_put_ns(parent, "time", cost.ns);
}

static void put_kinds(json_object *parent, const struct call_cost *kinds)
{
    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++)
        if (kinds[kind].calls > 0)
            put_cost(json_put_object(parent, call_kind_words[kind]), kinds[kind]);
}

json_object *document_directory(const struct directory_calls *directory)
{
    json_object *item = json_put_object(NULL, NULL);

    json_put_text(item, "path", directory->path);
    json_put_flag(item, "is_system", directory->is_system);
    put_cost(item, directory->total);
    json_put_count(item, "not_found", directory->missing.calls);
    json_put_count(item, "listed_entries", directory->listed_entries);
    put_kinds(json_put_object(item, "kinds"), directory->kinds);
    return item;
}

json_object *document_failure(const struct failed_calls *failure)
{
    json_object *item = json_put_object(NULL, NULL);

    json_put_text(item, "directory", failure->directory);
    json_put_flag(item, "is_system", failure->is_system);
    json_put_text(item, "what", failure->what);
    put_cost(item, failure->cost);
    return item;
}

json_object *document_latency(const struct call_latency *latency)
{
    json_object *item = json_put_object(NULL, NULL);

    json_put_text(item, "mount", latency->mount);
    json_put_text(item, "kind", latency->kind);
    json_put_count(item, "calls", latency->calls);
    json_put_ns(item, "median", latency->median_ns);
    json_put_ns(item, "p99", latency->p99_ns);
    json_put_ns(item, "max", latency->max_ns);
    return item;
}

static const char *costliest_directory(const struct call_profile *calls, enum call_kind kind)
{
    const struct directory_calls *costliest = NULL;

    BUFFER_EACH (const struct directory_calls, each, &calls->directories)
        if (!each->is_system && (!costliest || each->kinds[kind].ns > costliest->kinds[kind].ns))
            costliest = each;
    return costliest ? costliest->path : "";
}

static void put_calls(json_object *document, const struct call_profile *calls)
{
    json_object *kinds = json_put_object(document, "metadata");
    json_object *directories = json_put_array(document, "metadata_directories");
    json_object *failures = json_put_array(document, "failures");
    json_object *latencies = json_put_array(document, "latencies");

    put_kinds(kinds, calls->kinds);
    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++)
        if (calls->kinds[kind].calls > 0)
            json_put_text(json_get(kinds, call_kind_words[kind]), "most_in",
                          costliest_directory(calls, kind));

    BUFFER_EACH (const struct directory_calls, directory, &calls->directories)
        if (json_length(directories) < MOST_LISTED)
            json_put(directories, NULL, document_directory(directory));
    BUFFER_EACH (const struct failed_calls, failure, &calls->failures)
        if (json_length(failures) < MOST_LISTED)
            json_put(failures, NULL, document_failure(failure));
    BUFFER_EACH (const struct call_latency, latency, &calls->latencies)
        json_put(latencies, NULL, document_latency(latency));
}

static void put_blind_spot(json_object *spot, const struct stats_entry *merged, uint32_t kind)
{
    json_object *programs = json_put_array(spot, "programs");
    uint64_t names = 0;
    uint64_t times = 0;

    STATS_EACH_CHILD (entry, merged) {
        if (entry->cls != &blind_spot_class || entry->values[kind] == 0)
            continue;
        if (names++ < MOST_BLIND_NAMES)
            json_put_text(programs, NULL, entry->name);
        times += entry->values[kind];
    }
    json_put_count(spot, "times", times);
    json_put_count(spot, "program_count", names);
}

static void put_modules(json_object *list, const struct log_reader *log,
                        bool (*is_listed)(const struct log_reader *log, unsigned id))
{
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (is_listed(log, id))
            json_put_text(list, NULL, modules[id].name);
}

/* What the totals leave out. */
static void put_gaps(json_object *document, const struct analysis *analysis)
{
    const struct stats_entry *missing =
        stats_entry_child(analysis->merged.root, &stats_missing_class);
    const char *unprobed = analysis->reader.unprobed;

    json_put_text(document, "unprobed", unprobed);
    json_put_count(document, "missed_calls", missing ? missing->values[MISSING_CALLS] : 0);
    json_put_count(document, "untraced_calls", missing ? missing->values[MISSING_TRACED_CALLS] : 0);
    json_put_count(document, "folded_calls", analysis->folded_calls);
    json_put_count(document, "mapped_files", analysis->mapped_files);
    json_put_count(document, "left_mappings", analysis->ledger.left_mappings);
    json_put_flag(document, "has_remote_files", analysis->has_remote_files);
    json_put_flag(document, "attached", notes_is_attached(analysis));

    json_object *spots = json_put_object(document, "blind_spots");

    for (uint32_t kind = 0; kind < blind_spot_class.count; kind++)
        put_blind_spot(json_put_object(spots, key_of(&blind_spot_class.counters[kind])),
                       analysis->merged.root, kind);
    put_modules(json_put_array(document, "partial_modules"), &analysis->reader.log,
                log_module_is_partial);
    put_modules(json_put_array(document, "skipped_modules"), &analysis->reader.log,
                log_module_is_skipped);
}

json_object *document_make(const struct analysis *analysis)
{
    const struct usage *usage = &analysis->usage;
    json_object *document = json_put_object(NULL, NULL);
    struct busiest files;
    struct busiest directories;

    put_job(document, analysis);
    owner_keys_add(document, analysis);
    document_put_findings(json_put_array(document, "findings"), analysis);
    put_stacks(json_put_object(document, "stacks"), &analysis->sites);

    put_processes(document, usage);
    put_busiest_process(json_put_object(document, "busiest_process"), usage);
    document_put_traffic(json_put_object(document, "total"), analysis->files.root->values);
    put_stack(document, analysis);
    put_layers(json_put_object(document, "layers"), analysis);

    directories_rank(analysis->files.root, &analysis->code, &files, &directories);
    put_busiest(json_put_array(document, "busiest_files"), &files, usage);
    listings_put_users(json_get(document, "busiest_files"), &files, usage);
    put_busiest(json_put_array(document, "busiest_directories"), &directories, usage);

    put_calls(document, &analysis->calls);
    kernel_keys_add(document, analysis);
    marked_keys_add(document, analysis);
    put_gaps(document, analysis);
    json_put_flag(document, "is_incomplete", notes_log_is_incomplete(analysis));
    verdict_add(document, analysis, notes_add(document, analysis));
    return document;
}

json_object *document_make_brief(const struct analysis *analysis)
{
    json_object *document = json_put_object(NULL, NULL);

    put_job(document, analysis);
    marked_keys_put_phases(document, analysis);
    notes_put_lacks(json_put_array(document, "lacks"), analysis);
    return document;
}
