#include "joblog/analysis/analysis.h"

#include "base/escape.h"
#include "joblog/analysis/code.h"
#include "joblog/analysis/datasets.h"
#include "joblog/analysis/late_ranks.h"
#include "joblog/analysis/loss.h"
#include "joblog/analysis/phase_loss.h"
#include "joblog/analysis/wall_time.h"
#include "stats/missing.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/process.h"
#include "stats/schema/record_id.h"

#include <math.h>

/* What is needed only while the log is read. Functions give false when memory runs out. */
struct reading {
    struct analysis *analysis;
    const struct path_filter *filter;
    struct aliases *aliases;    /* the job's */
    struct id_table names;      /* by id and layer, of the rows that are not of a file */
    bool is_brief;              /* as for analysis_open_brief */
    counted_row_visitor *visit; /* may be NULL */
    void *context;
};

static bool add_child_of_process(const struct reading *reading, const struct stats_entry *child)
{
    struct analysis *analysis = reading->analysis;
    struct stats_tree *merged = &analysis->merged;

    if (child->cls->flags & STATS_FOREIGN)
        return stats_tree_merge_under(merged, merged->root, child);
    if (stats_entry_is(child, &stacks_class))
        return sites_add_stacks(&analysis->sites, child);
    if (stats_entry_is(child, &stats_missing_class))
        return merge_as(merged, merged->root, &stats_missing_class, "", child);
    if (stats_entry_is(child, &blind_spot_class))
        return merge_as(merged, merged->root, &blind_spot_class, child->name, child);

    if (stats_entry_is(child, &mount_class))
        analysis->folded_calls += stats_entry_value(child, &mount_class, MOUNT_FOLDED_CALLS);
    else if (!stats_entry_is(child, &system_class))
        return true;
    return calls_add_place(&analysis->calls, child, reading->filter);
}

static bool add_process(void *context, const struct stats_entry *process, int64_t rank)
{
    const struct reading *reading = context;

    STATS_EACH_CHILD (child, process)
        if (!add_child_of_process(reading, child))
            return false;
    return usage_add_process(&reading->analysis->usage, process, rank, reading->filter);
}

static bool add_process_of_job(void *context, const struct stats_entry *process, int64_t rank)
{
    struct analysis *analysis = ((const struct reading *)context)->analysis;

    return add_process(context, process, rank) && ledger_add_process(&analysis->ledger, process) &&
           phases_add_process(&analysis->phases, process, rank);
}

/* A top-4 table has four values, which may be tuples that start with a size, and then four counts.
 */
static bool add_common_sizes(struct layer_total *layer, const uint64_t *values)
{
    int first = layer->columns.of[ROLE_COMMON_SIZES];
    uint32_t counts = first < 0 ? 0 : stats_top4_length(&layer->columns.cls->counters[first]) - 4;

    for (uint32_t i = 0; counts && i < 4 && values[first + counts + i]; i++) {
        union id_value *calls =
            id_table_place(&layer->calls_by_size, values[first + i * counts / 4]);

        if (!calls)
            return false;
        calls->number += values[first + counts + i];
    }
    return true;
}

static bool add_aliases(void *context, const struct job_row *row)
{
    struct analysis *analysis = ((const struct reading *)context)->analysis;

    return aliases_add_row(&analysis->aliases, &analysis->reader, row,
                           &analysis->layers[row->layer].columns);
}

static bool skip_process(void *context, const struct stats_entry *process, int64_t rank)
{
    (void)context, (void)process, (void)rank;
    return true;
}

/* A filter chooses a file by its last name too, which a later row may tell. So with one, the log is
 * read once for the names alone. */
static bool read_aliases(struct reading *reading, const char *path)
{
    struct job_reader *reader = &reading->analysis->reader;
    bool is_read = job_reader_open(reader, path, WITH_LATE_LOGS) &&
                   job_read_processes(reader, skip_process, NULL) &&
                   job_read_rows(reader, add_aliases, reading);

    if (is_read)
        job_reader_close(reader);
    return is_read;
}

static bool is_chosen(const struct reading *reading, const char *name)
{
    return filter_accepts(reading->filter, name) ||
           filter_accepts(reading->filter, aliases_last_name(reading->aliases, name));
}

/* Counts the name of a row that is not of a file, unless its layer has had that name before. */
static bool count_name(struct reading *reading, const struct job_row *row)
{
    union id_value *seen = id_table_place(&reading->names, hash_pair(row->id, row->layer));

    if (seen)
        reading->analysis->layers[row->layer].names += seen->number++ == 0;
    return seen != NULL;
}

static bool add_to_usage(struct reading *reading, const struct job_row *row, const uint64_t *totals)
{
    struct usage *usage = &reading->analysis->usage;
    struct layer_total *layer = &reading->analysis->layers[row->layer];
    struct counted_row counted = {row, &layer->columns, totals, NULL};

    if (!usage_add_row(usage, row, totals, &layer->columns, &counted.use) ||
        (reading->visit && counted.use && !reading->visit(reading->context, &counted)))
        return false;
    if (layers[row->layer].part_of)
        return count_name(reading, row) && datasets_add_row(usage, row, totals, &layer->columns);

    if (counted.use && !counted.use->has_own_row) {
        counted.use->has_own_row = true;
        layer->names++;
    }
    return true;
}

static bool add_row(void *context, const struct job_row *row)
{
    struct reading *reading = context;
    struct layer_total *layer = &reading->analysis->layers[row->layer];
    const struct stats_class *cls = layer->columns.cls;
    uint64_t totals[TOTALLED_ROLES] = {0};

    if (job_row_has_only_hints(row) || !is_chosen(reading, row->name ? row->name : UNNAMED_ROW))
        return true;

    id_table_prefetch(&reading->analysis->usage.files_by_id, row->id);
    for (uint32_t i = 0; i < cls->count; i++) {
        if (row->values[i]) {
            layer->sums[i] += cls->counters[i].merge == STATS_SUM ? row->values[i] : 0;
            roles_add(totals, &cls->counters[i], row->values[i]);
        }
    }

    /* BG/Q's row is of the machine, and not of a file. */
    if (row->layer == LAYER_BGQ)
        return count_name(reading, row);
    return add_common_sizes(layer, row->values) && add_to_usage(reading, row, totals);
}

static bool add_row_of_job(void *context, const struct job_row *row)
{
    const struct reading *reading = context;

    return (reading->filter || add_aliases(context, row)) && add_row(context, row);
}

/* A mapping's bytes are counted as it ends, which says nothing of the phase that touched them. */
static bool add_row_of_phase(void *context, const struct job_row *row)
{
    const struct reading *reading = context;

    role_set(&reading->analysis->layers[row->layer].columns, row->values, ROLE_BYTES_MAPPED, 0);
    return add_row(context, row);
}

/* The observer knows a link by its target, so a file is found by its last name as well. */
static bool use_last_names(struct usage *usage, struct aliases *aliases)
{
    BUFFER_EACH (struct folder *, folder, &usage->folders)
        (*folder)->path = aliases_last_name(aliases, (*folder)->path);

    BUFFER_EACH (struct file *, file, &usage->files) {
        const char *name = aliases_last_name(aliases, (*file)->path);

        if (name == (*file)->path)
            continue;

        union id_value *known = id_table_place(&usage->files_by_id, record_id(name, strlen(name)));

        if (!known)
            return false;
        known->pointer = known->pointer ? known->pointer : *file;
        (*file)->path = name;
    }
    return true;
}

static bool note_code(struct analysis *analysis, const struct stats_entry *entry, bool is_code)
{
    union id_value *known = is_code ? id_table_place(&analysis->code, (uintptr_t)entry) : NULL;

    if (known)
        known->number = 1;
    return entry && (known || !is_code);
}

/* Each stack gives the file the calls and bytes of one layer, and the times of one. */
static bool add_file(struct analysis *analysis, struct file *file)
{
    struct stats_entry *entry = directories_find_or_add(&analysis->files, file->path);
    bool is_mapped = false;

    if (!entry)
        return false;

    EACH_USE (use, file) {
        const uint64_t *own = USE_TOTALS(use);
        uint64_t totals[TOTALLED_ROLES] = {0};

        if (use->is_counted)
            memcpy(totals, own, sizeof totals);
        for (enum role role = ROLE_READ_TIME; role <= ROLE_META_TIME; role++)
            totals[role] = use->is_top ? own[role] : 0;
        totals[ROLE_MAPS] = own[ROLE_MAPS];
        totals[ROLE_BYTES_MAPPED] = own[ROLE_BYTES_MAPPED];

        traffic_add(entry->values, totals, use->is_top ? use->wall : 0);
        is_mapped |= totals[ROLE_MAPS] > 0;
    }

    analysis->mapped_files += is_mapped;
    analysis->has_remote_files |= file->is_remote;
    entry->values[TRAFFIC_FILES] = 1;
    file->entry = entry;
    return note_code(analysis, entry, file->is_code);
}

/* A directory has the time of its listings and failed calls, which no file has. */
static bool add_folder(struct analysis *analysis, struct folder *folder)
{
    struct stats_tree *system = &analysis->system;
    uint64_t totals[TOTALLED_ROLES] = {0};
    struct buffer path = {0};
    struct stats_entry *entry;

    if (folder->wall == 0 && (!folder->is_system || roles_calls(folder->totals) == 0))
        return true;

    if (folder->is_system) {
        memcpy(totals, folder->totals, sizeof totals);
        entry = stats_tree_find_or_add(system, system->root, &traffic_class, folder->path);
    } else {
        /* As the names of rows are. */
        escape_line(&path, folder->path);
        totals[ROLE_META_TIME] = folder->calls ? folder->calls->unrecorded_ns : 0;
        entry = directories_find_or_add(&analysis->files, buffer_text(&path));
        buffer_free(&path);
    }

    if (entry)
        traffic_add(entry->values, totals, folder->wall);
    folder->entry = entry;
    return note_code(analysis, entry, folder->is_code);
}

static bool find_losses(struct analysis *analysis)
{
    struct usage *usage = &analysis->usage;
    struct ledger *ledger = &analysis->ledger;

    if (!wall_time_spread(usage) || !ledger_finish(ledger))
        return false;

    /* The first release kept neither ledgers nor the time of rereads. */
    usage->knows_rereads = ledger->processes.size > 0;
    usage->major_faults = ledger->figures[LEDGER_MAJOR_FAULTS];
    late_ranks_set_apart(usage);
    if (!waits_find(&analysis->waits, ledger, usage))
        return false;

    /* The stops' time is an estimate, and the stall is no part of it. */
    usage->own_seconds = fmax(usage->run_seconds - analysis->waits.stopped_seconds,
                              fmax(analysis->waits.stall_seconds, usage->io_seconds));
    return loss_share_out(usage, &analysis->waits, ledger);
}

static bool start(struct analysis *analysis, const struct job_reader *reader)
{
    analysis->usage.reader = reader;
    EACH_LAYER (id)
        analysis->layers[id].columns = role_columns_of(layers[id].cls);

    return stats_tree_add(&analysis->files, NULL, &traffic_class, "") &&
           stats_tree_add(&analysis->system, NULL, &traffic_class, "") &&
           stats_tree_root(&analysis->merged, "");
}

static bool finish_reading(struct reading *reading)
{
    struct analysis *analysis = reading->analysis;
    struct usage *usage = &analysis->usage;

    if (!calls_finish(&analysis->calls) || !usage_finish(usage, &analysis->calls) ||
        !sites_finish(&analysis->sites, usage, reading->filter))
        return false;

    code_mark(usage);
    return true;
}

static bool fill_trees(struct analysis *analysis)
{
    struct usage *usage = &analysis->usage;

    BUFFER_EACH (struct file *, file, &usage->files)
        if (!add_file(analysis, *file))
            return false;
    BUFFER_EACH (struct folder *, folder, &usage->folders)
        if (!add_folder(analysis, *folder))
            return false;

    directories_roll_up(analysis->files.root);
    directories_roll_up(analysis->system.root);
    return true;
}

static bool analyse(struct reading reading, const char *path)
{
    struct analysis *analysis = reading.analysis;
    const struct path_filter *filter = reading.filter;
    struct job_reader *reader = &analysis->reader;

    reading.aliases = &analysis->aliases;
    *analysis = (struct analysis){
        .path = path, .filter = filter, .usage.never_packs = reading.visit != NULL};

    bool is_read = start(analysis, reader) && (!filter || read_aliases(&reading, path)) &&
                   job_reader_open(reader, path, WITH_LATE_LOGS) &&
                   job_read_processes(reader, add_process_of_job, &reading) &&
                   job_read_rows(reader, add_row_of_job, &reading);

    id_table_free(&reading.names);
    return (is_read && finish_reading(&reading) &&
            use_last_names(&analysis->usage, reading.aliases) && find_losses(analysis) &&
            (reading.is_brief ||
             (fill_trees(analysis) &&
              load_find(&analysis->load, &analysis->usage, &analysis->calls))) &&
            findings_make(&analysis->findings, &analysis->usage) &&
            phases_finish(&analysis->phases, &analysis->ledger, &analysis->usage)) ||
           log_fail(&reader->log, "no memory to add up its records");
}

bool analysis_open(struct analysis *analysis, const char *path, const struct path_filter *filter)
{
    return analyse((struct reading){analysis, .filter = filter}, path);
}

bool analysis_open_brief(struct analysis *analysis, const char *path)
{
    return analyse((struct reading){analysis, .is_brief = true}, path);
}

bool analysis_open_visiting(struct analysis *analysis, const char *path, counted_row_visitor *visit,
                            void *context)
{
    return analyse((struct reading){analysis, .visit = visit, .context = context}, path);
}

static bool read_phase(struct reading *reading, const struct phase_total *total)
{
    struct usage *usage = &reading->analysis->usage;
    bool fits = true;

    for (const struct phase_part *part = total->parts; fits && part; part = part->next)
        fits = add_process(reading, part->process, part->rank) &&
               job_rows_under(usage->reader, part->process, part->rank, &usage->memory,
                              add_row_of_phase, reading);

    id_table_free(&reading->names);
    return fits;
}

/* The job's aliases only keep the names that they make up. */
bool analysis_open_phase(struct phase_analysis *phase, const struct analysis *job,
                         const struct phase_total *total)
{
    struct usage *usage = &phase->counts.usage;
    struct reading reading = {&phase->counts, job->filter,
                              .aliases = (struct aliases *)&job->aliases};

    *phase = (struct phase_analysis){.total = total, .counts.usage.knows_rereads = true};
    if (!start(&phase->counts, &job->reader) || !phases_find_waits(&phase->waits, total) ||
        !read_phase(&reading, total) || !phase_loss_add_faults(phase, job) ||
        !finish_reading(&reading) || !wall_time_spread(usage))
        return false;

    late_ranks_set_apart(usage);
    phase_loss_share_out(phase, job);
    return use_last_names(usage, reading.aliases) && fill_trees(&phase->counts) &&
           findings_make(&phase->counts.findings, usage);
}

static void free_counts(struct analysis *analysis)
{
    EACH_LAYER (id)
        id_table_free(&analysis->layers[id].calls_by_size);

    stats_tree_free(&analysis->files);
    stats_tree_free(&analysis->system);
    stats_tree_free(&analysis->merged);
    findings_free(&analysis->findings);
    id_table_free(&analysis->code);
    sites_free(&analysis->sites);
    calls_free(&analysis->calls);
    usage_free(&analysis->usage);
}

void analysis_close_phase(struct phase_analysis *phase)
{
    free_counts(&phase->counts);
    buffer_free(&phase->waits.paths);
}

void analysis_close(struct analysis *analysis)
{
    free_counts(analysis);
    load_free(&analysis->load);
    phases_free(&analysis->phases);
    waits_free(&analysis->waits);
    ledger_free(&analysis->ledger);
    aliases_free(&analysis->aliases);
    job_reader_close(&analysis->reader);
}
