#include "joblog/read/job_reader.h"

#include "base/escape.h"
#include "base/listing.h"
#include "base/warn.h"
#include "joblog/darshan/trailer.h"
#include "joblog/read/late.h"
#include "stats/schema/process.h"
#include "stats/schema/record_id.h"

/* A piece of a row that is held until its record comes: its extra counters, or a late log's row. */
struct fragment {
    struct fragment *next; /* of the same row */
    const char *name;
    uint64_t id;
    int64_t rank;
    struct stats_entry *details;
    bool is_joined;
    uint32_t first; /* the index of its first counter */
    uint64_t values[];
};

struct late_process {
    struct stats_tree tree;
    int64_t rank;
};

static bool check_memory(struct job_reader *reader, bool fits)
{
    return fits ? !log_failed(&reader->log) : log_fail(&reader->log, "no memory to read it");
}

/* By name, since a merged log has other ids for names that were escaped. */
static uint64_t key_of(const struct job_row *row)
{
    uint64_t seed = record_key(row->layer, row->rank);

    return row->name ? hash_text(seed, row->name) : hash_mix(seed, row->id);
}

static bool add_details(struct stats_tree *held, struct stats_entry **into,
                        const struct stats_entry *from)
{
    if (!from || !from->first_child)
        return true;
    if (!*into && !(*into = stats_tree_add(held, held->root, &stats_root_class, "")))
        return false;

    STATS_EACH_CHILD (child, from)
        if (!stats_tree_merge_under(held, *into, child))
            return false;
    return true;
}

/* Keeps a copy of a row, without the zeros that it starts with. */
static bool hold(struct job_reader *reader, const struct job_row *row)
{
    struct arena *memory = &reader->held.memory;
    const struct role_columns *columns = &reader->columns[row->layer];
    uint32_t count = columns->cls->count;
    uint32_t first = 0;

    reader->has_renames |= role_get(columns, row->values, ROLE_RENAMED_TO) != 0;
    while (first < count && !row->values[first])
        first++;

    size_t size = (count - first) * sizeof *row->values;
    struct fragment *fragment = arena_allocate(memory, sizeof *fragment + size);
    union id_value *known = id_table_place(&reader->fragments, key_of(row));
    if (!fragment || !known)
        return false;

    *fragment = (struct fragment){known->pointer, .id = row->id, .rank = row->rank, .first = first};
    memcpy(fragment->values, row->values + first, size);
    if (row->name && !(fragment->name = arena_copy_string(memory, row->name)))
        return false;

    known->pointer = fragment;
    buffer_add(&reader->fragment_lists[row->layer], &fragment, sizeof(struct fragment *));
    return !reader->fragment_lists[row->layer].failed &&
           add_details(&reader->held, &fragment->details, row->details);
}

static bool hold_extras(struct job_reader *reader, const struct stats_entry *file,
                        enum layer_id layer, int64_t rank)
{
    uint64_t values[LAYER_MOST_COUNTERS];
    struct buffer name = {0};

    layer_row_of_entry(layer, file, values);
    escape_line(&name, file->name);

    const struct job_row row = {
        .layer = layer,
        .rank = rank < 0 || role_get(&reader->columns[layer], values, ROLE_SHARED_RANKS)
                    ? RANK_SHARED
                    : rank,
        .id = record_id(file->name, strlen(file->name)),
        .name = buffer_text(&name),
        .values = values,
        .details = file,
    };
    bool fits = !name.failed && hold(reader, &row);

    buffer_free(&name);
    return fits;
}

/* Takes the files out of a mount's entry, and holds their counters. */
static bool take_files(struct job_reader *reader, struct stats_entry *mount, int64_t rank)
{
    struct stats_entry **link = &mount->first_child;

    mount->last_child = NULL;
    STATS_EACH_CHILD (child, mount) {
        enum layer_id layer = layer_of_class(child->cls);

        if (!layer) {
            mount->last_child = *link = child;
            link = &child->next;
        } else if (!hold_extras(reader, child, layer, rank)) {
            return false;
        }
    }
    *link = NULL;
    return true;
}

static bool visit_process(struct job_reader *reader, struct stats_entry *process,
                          process_visitor *visit, void *context)
{
    int64_t rank = trailer_process_rank(process);

    if (rank < 0)
        rank = stats_entry_child(process, &process_class) ? RANK_NONE : RANK_SHARED;
    STATS_EACH_CHILD (child, process)
        if (stats_entry_is(child, &mount_class) && !take_files(reader, child, rank))
            return false;
    if (!mounts_add(&reader->mounts, process))
        return false;

    struct late_process *late = id_table_get(&reader->late_ranks, (uint64_t)rank).pointer;
    if (!late || !late->tree.root)
        return visit(context, process, rank);

    struct stats_tree joined = {0};
    bool fits = process_absorb(&joined, process) && process_absorb(&joined, late->tree.root) &&
                visit(context, joined.root, rank);

    stats_tree_free(&joined);
    stats_tree_free(&late->tree);
    return fits;
}

bool job_read_processes(struct job_reader *reader, process_visitor *visit, void *context)
{
    struct stats_tree tree = {0};
    bool fits = true;

    for (bool has_trailer = log_start_trailer(&reader->log);
         has_trailer && fits && log_next_tree(&reader->log, &tree);) {
        STATS_EACH_CHILD (child, tree.root) {
            if (stats_entry_is(child, &stats_root_class))
                fits = fits && visit_process(reader, child, visit, context);
            if (stats_entry_is(child, &unprobed_class) && !reader->unprobed)
                fits = fits &&
                       (reader->unprobed = arena_copy_string(&reader->log.memory, child->name));
        }
    }
    stats_tree_free(&tree);

    BUFFER_EACH (struct late_process *, late, &reader->late_processes)
        if (fits && (*late)->tree.root)
            fits = visit(context, (*late)->tree.root, (*late)->rank);
    return check_memory(reader, fits);
}

/* Adds the row's fragments that are not joined yet, and hands it over. */
static bool visit_row(struct job_reader *reader, struct job_row *row, row_visitor *visit,
                      void *context)
{
    struct fragment *fragment = reader->fragment_lists[row->layer].size
                                    ? id_table_get(&reader->fragments, key_of(row)).pointer
                                    : NULL;
    struct stats_entry *details = NULL;

    for (; fragment && !fragment->is_joined; fragment = fragment->next) {
        const struct role_columns *columns = &reader->columns[row->layer];
        uint64_t values[LAYER_MOST_COUNTERS] = {0};

        memcpy(values + fragment->first, fragment->values,
               (columns->cls->count - fragment->first) * sizeof *values);
        ranks_add_counts(columns, row->values, values);
        fragment->is_joined = true;

        if (!details)
            details = fragment->details;
        else if (!add_details(&reader->held, &details, fragment->details))
            return false;
    }

    row->details = details;
    row->mount = row->name ? mounts_find(&reader->mounts, row->name) : NULL;
    return visit(context, row);
}

static bool visit_layer(struct job_reader *reader, enum layer_id layer, row_visitor *visit,
                        void *context)
{
    struct log_reader *log = &reader->log;
    uint64_t values[LAYER_MOST_COUNTERS];
    struct record record;

    for (log_start_module(log, layer); log_next_record(log, &record);) {
        id_table_prefetch(&log->names, record.id);
        record_to_row(&record, values, log->origin_unix_ns);

        const char *name = log_name(log, record.id);
        struct job_row row = {layer,
                              record.rank < 0 ? RANK_SHARED : record.rank,
                              record.id,
                              name && *name ? name : NULL,
                              .values = values,
                              .record = &record};

        if (!visit_row(reader, &row, visit, context))
            return false;
    }

    BUFFER_EACH (struct fragment *, each, &reader->fragment_lists[layer]) {
        const struct fragment *fragment = *each;
        struct job_row row = {layer, fragment->rank, fragment->id, fragment->name,
                              .values = values};

        memset(values, 0, sizeof values);
        if (!fragment->is_joined && !visit_row(reader, &row, visit, context))
            return false;
    }
    return true;
}

static bool keep_layout(struct job_reader *reader, uint64_t key, void *layout)
{
    union id_value *place = layout ? id_table_place(&reader->layouts, key) : NULL;

    if (place && !place->pointer)
        place->pointer = layout;
    return place != NULL;
}

static bool read_layouts(struct job_reader *reader, struct log_reader *log)
{
    struct record record;

    for (log_start_module(log, MODULE_LUSTRE); log_next_record(log, &record);) {
        char *copy = arena_copy_text(&reader->held.memory, record.tail, record.tail_size);

        if (!keep_layout(reader, record_key(record.id, record.rank), copy) ||
            !keep_layout(reader, record_key(record.id, RANK_NONE), copy))
            return false;
    }
    return true;
}

const struct lustre_tail *job_reader_layout(const struct job_reader *reader, uint64_t id,
                                            int64_t rank)
{
    return id_table_get(&reader->layouts, record_key(id, rank)).pointer;
}

bool job_read_rows(struct job_reader *reader, row_visitor *visit, void *context)
{
    bool fits = read_layouts(reader, &reader->log);

    EACH_LAYER (layer)
        fits = fits && !log_failed(&reader->log) && visit_layer(reader, layer, visit, context);
    return check_memory(reader, fits);
}

/* A merged log has a name's record under the id of the escaped name. */
static bool name_row(const struct job_reader *reader, struct job_row *row, const char *raw_name,
                     struct arena *memory)
{
    struct buffer name = {0};

    row->id = record_id(raw_name, strlen(raw_name));
    row->name = log_name(&reader->log, row->id);
    if (row->name)
        return true;

    escape_line(&name, raw_name);

    uint64_t id = record_id(buffer_text(&name), name.size);

    row->id = log_name(&reader->log, id) ? id : row->id;
    row->name = name.failed ? NULL : arena_copy_string(memory, buffer_text(&name));
    buffer_free(&name);
    return row->name != NULL;
}

bool job_rows_under(const struct job_reader *reader, const struct stats_entry *holder, int64_t rank,
                    struct arena *memory, row_visitor *visit, void *context)
{
    uint64_t values[LAYER_MOST_COUNTERS];

    STATS_EACH_CHILD (mount, holder) {
        STATS_EACH_CHILD (file, mount) {
            struct job_row row = {layer_of_class(file->cls), rank, .values = values};

            if (!row.layer || !stats_entry_is(mount, &mount_class))
                continue;
            if (!name_row(reader, &row, file->name, memory))
                return false;

            layer_row_of_entry(row.layer, file, values);
            row.mount = mounts_find(&reader->mounts, row.name);
            if (!visit(context, &row))
                return false;
        }
    }
    return true;
}

static bool hold_late_row(void *reader, const struct job_row *row)
{
    return hold(reader, row);
}

/* A rank may go on through several late logs. Any other process stands alone. */
static bool hold_late_process(void *context, const struct stats_entry *process, int64_t rank)
{
    struct job_reader *reader = context;
    union id_value alone = {0};
    union id_value *known = rank < 0 ? &alone : id_table_place(&reader->late_ranks, (uint64_t)rank);

    if (known && !known->pointer) {
        known->pointer = arena_allocate(&reader->held.memory, sizeof(struct late_process));
        if (known->pointer)
            buffer_add(&reader->late_processes, &known->pointer, sizeof known->pointer);
    }

    struct late_process *late = known ? known->pointer : NULL;
    if (!late || reader->late_processes.failed)
        return false;

    late->rank = rank;
    return mounts_add(&reader->mounts, process) && process_absorb(&late->tree, process);
}

static void extend_job(struct log_reader *log, const struct log_reader *late)
{
    struct job_info *job = &log->job;

    if (late->origin_unix_ns < job_info_start_unix_ns(job)) {
        job->start_seconds = late->job.start_seconds;
        job->start_nanoseconds = late->job.start_nanoseconds;
    }
    if (late->job.end_seconds > job->end_seconds ||
        (late->job.end_seconds == job->end_seconds &&
         late->job.end_nanoseconds > job->end_nanoseconds)) {
        job->end_seconds = late->job.end_seconds;
        job->end_nanoseconds = late->job.end_nanoseconds;
    }
    job->ranks = MAX(job->ranks, late->job.ranks);
    log->header.partial |= late->header.partial;
}

static bool hold_late_log(struct job_reader *reader, const char *path)
{
    struct job_reader late;
    bool is_read = job_reader_open(&late, path, WITHOUT_LATE_LOGS) &&
                   job_read_processes(&late, hold_late_process, reader) &&
                   job_read_rows(&late, hold_late_row, reader) &&
                   check_memory(&late, read_layouts(reader, &late.log));

    if (is_read)
        extend_job(&reader->log, &late.log);
    else
        WARN(path, ": ", late.log.problem, "; late I/O is left out");
    job_reader_close(&late);
    return is_read;
}

bool job_reader_open(struct job_reader *reader, const char *path, enum late_logs late)
{
    *reader = (struct job_reader){0};
    if (!log_open(&reader->log, path) || !check_memory(reader, stats_tree_root(&reader->held, "")))
        return false;

    buffer_free(&reader->log.name_ids); /* rows find their names by id */
    EACH_LAYER (layer)
        reader->columns[layer] = role_columns_of(layers[layer].cls);

    reader->mounts.of_job = reader->log.job.mounts;
    if (late == WITH_LATE_LOGS)
        late_list(&reader->late_paths, path);

    EACH_STRING (late_path, &reader->late_paths) {
        if (!hold_late_log(reader, late_path)) {
            job_reader_close(reader);
            job_reader_open(reader, path, WITHOUT_LATE_LOGS);
            reader->lacks_late_logs = true;
            return !log_failed(&reader->log);
        }
    }
    return check_memory(reader, !reader->late_paths.failed);
}

void job_reader_close(struct job_reader *reader)
{
    BUFFER_EACH (struct late_process *, late, &reader->late_processes)
        stats_tree_free(&(*late)->tree);
    EACH_LAYER (layer)
        buffer_free(&reader->fragment_lists[layer]);

    buffer_free(&reader->late_processes);
    buffer_free(&reader->late_paths);
    id_table_free(&reader->late_ranks);
    id_table_free(&reader->layouts);
    id_table_free(&reader->fragments);
    stats_tree_free(&reader->held);
    mounts_free(&reader->mounts);
    log_close(&reader->log);
}
