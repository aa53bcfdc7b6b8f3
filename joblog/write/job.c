/* Turns each process's tree into names, records and a branch of the trailer, and then lays those
 * out as a log. */
#include "joblog/write/job.h"

#include "base/compiler.h"
#include "base/escape.h"
#include "base/id_table.h"
#include "base/pages.h"
#include "joblog/darshan/header.h"
#include "joblog/darshan/layout.h"
#include "joblog/names/naming.h"
#include "joblog/write/heatmap_writer.h"
#include "joblog/write/job_region.h"
#include "joblog/write/log_file.h"
#include "joblog/write/trace_writer.h"
#include "joblog/write/trailer_writer.h"
#include "stats/missing.h"
#include "stats/schema/heatmap.h"
#include "stats/schema/lustre.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"
#include "stats/schema/record_id.h"
#include "stats/schema/stacks.h"

#include <errno.h>

/* What is known of a class that the process being added has files of. */
struct file_class {
    const struct stats_class *cls;
    const struct module *module; /* NULL if its entries are no files */
    bool is_current;             /* its rows have the module's order */
    int shared_ranks;            /* the index of that counter, or -1 */
};

struct job_writer {
    uint64_t start_unix_ns;
    int64_t rank; /* of the process being added */
    struct job_tally tally;
    struct id_table named; /* the ids that `names` holds */
    struct region names;
    struct region records[MODULE_IDS];
    struct trailer_writer trailer;
    struct buffer heatmaps;  /* as heatmap_writer_add holds them */
    struct id_table layouts; /* the ids and ranks that have a LUSTRE record */
    struct naming naming;
    struct buffer scratch;
    struct file_class classes[61];
};

/* The head, the parts, and the trailer's end. */
enum { PIECES = 1 + JOB_PARTS + 1 };

struct job_writer *job_writer_create(uint64_t start_unix_ns)
{
    struct job_writer *writer = pages_map(sizeof *writer);

    if (writer)
        writer->start_unix_ns = start_unix_ns;
    return writer;
}

void job_writer_destroy(struct job_writer *writer)
{
    if (!writer)
        return;

    buffer_free(&writer->tally.mounts);
    id_table_free(&writer->named);
    region_free(&writer->names);
    for (unsigned id = 0; id < MODULE_IDS; id++)
        region_free(&writer->records[id]);
    trailer_writer_free(&writer->trailer);
    buffer_free(&writer->heatmaps);
    id_table_free(&writer->layouts);
    naming_free(&writer->naming);
    buffer_free(&writer->scratch);
    pages_unmap(writer, sizeof *writer);
}

static bool job_writer_failed(const struct job_writer *writer)
{
    bool failed = writer->names.stored.failed || writer->trailer.batch.failed ||
                  writer->trailer.trees.stored.failed;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        failed |= writer->records[id].stored.failed;
    return failed;
}

static void add_name(struct job_writer *writer, uint64_t id, const char *name)
{
    struct region *names = &writer->names;
    union id_value *is_named = id_table_place(&writer->named, id);

    names->stored.failed |= !is_named;
    if (!is_named || is_named->number)
        return;

    is_named->number = 1;
    buffer_add(&names->pending, &id, sizeof id);
    escape_line(&names->pending, name);
    buffer_add_char(&names->pending, '\0');
    region_flush_if_full(names);
}

static void add_heatmap(struct job_writer *writer, const struct stats_entry *heatmap)
{
    struct buffer *text = &writer->scratch;

    text->size = 0;

    const char *name = BUFFER_JOIN(text, HEATMAP_NAME_PREFIX, heatmap->name);
    uint64_t id = record_id(name, strlen(name));

    writer->records[MODULE_HEATMAP].stored.failed |= text->failed;
    if (writer->rank >= 0 &&
        heatmap_writer_add(&writer->heatmaps, heatmap, id, writer->rank, writer->start_unix_ns))
        add_name(writer, id, name);
}

/* A trace stays with its rank, even if the file's row went into a shared record. */
static void add_trace(struct job_writer *writer, const struct stats_entry *file,
                      const struct module *layer)
{
    const struct module *trace = module_trace_of(layer);
    const struct trace_origin origin = {record_id(file->name, strlen(file->name)), writer->rank,
                                        file->parent->parent->name, writer->start_unix_ns};

    if (trace && writer->rank >= 0 &&
        trace_write(file, &origin, &writer->records[module_id(trace)], &writer->scratch))
        add_name(writer, origin.id, file->name);
}

/* A layout goes with the file's record, so a shared file has one. */
static void add_layout(struct job_writer *writer, const struct stats_entry *file,
                       const struct record *record)
{
    struct region *region = &writer->records[MODULE_LUSTRE];
    union id_value *times = id_table_place(&writer->layouts, record_key(record->id, record->rank));

    region->stored.failed |= !times;
    if (times && times->number++ == 0)
        layout_encode(file, record->id, record->rank, &region->pending);
    region_flush_if_full(region);
}

/* The file of FILE:OBJECT may have no record of its own: in an epoch that didn't open it. Either
 * part may hold colons, so the id tells where they meet. */
static void add_name_of_holder(struct job_writer *writer, const char *name, uint64_t file_id)
{
    struct buffer file = {0};
    const char *colon = strchr(name, ':');

    while (colon && record_id(name, (size_t)(colon - name)) != file_id)
        colon = strchr(colon + 1, ':');
    if (!colon || id_table_get(&writer->named, file_id).number)
        return;

    buffer_add(&file, name, (size_t)(colon - name));
    add_name(writer, file_id, buffer_text(&file));
    buffer_free(&file);
}

static void add_record(struct job_writer *writer, const struct file_class *known,
                       const struct stats_entry *file, const uint64_t *row)
{
    const char *name = file->name;
    const struct module *module = known->module;
    bool is_shared = known->shared_ranks >= 0 && row[known->shared_ranks];
    struct region *region = &writer->records[module_id(module)];
    struct record record;

    record.module = module;
    record.id = record_id(name, strlen(name));
    record.rank = is_shared ? RANK_SHARED : writer->rank;
    record_from_row(&record, row, writer->start_unix_ns);

    add_name(writer, record.id, name);
    if (module->has_file_id)
        add_name_of_holder(writer, name, row[module_columns(module) - 1]);
    record_encode(&record, &region->pending);
    region_flush_if_full(region);
    if (stats_entry_child(file, &lustre_comp_class))
        add_layout(writer, file, &record);
}

void job_writer_add_record(struct job_writer *writer, struct record *record, const char *name,
                           uint64_t start_unix_ns)
{
    const struct module *module = record->module;
    struct region *region = &writer->records[module_id(module)];

    for (uint32_t i = module->integers; i < module_columns(module); i++)
        if (module->cls->counters[i].unit == STATS_TIME && record->columns[i].real > 0)
            record->columns[i].real =
                record_seconds_since(writer->start_unix_ns, record_value(record, i, start_unix_ns));

    writer->tally.ranks = MAX(writer->tally.ranks, record->rank + 1);
    if (name)
        add_name(writer, record->id, name);
    record_encode(record, &region->pending);
    region_flush_if_full(region);
}

static bool has_other_children(const struct stats_entry *file)
{
    STATS_EACH_CHILD (child, file)
        if (!stats_entry_is(child, &lustre_comp_class))
            return true;
    return false;
}

/* Gives the trailer the counters that the record lacks, and any children but its layout. */
static void keep_extras(struct job_writer *writer, struct stats_entry *mount_copy,
                        const struct stats_entry *file, const struct module *module,
                        const uint64_t *row)
{
    uint32_t columns = module_columns(module);
    size_t extras = module->cls->count - columns;

    if (row_is_zero(row + columns, extras) && !has_other_children(file))
        return;

    struct stats_entry *copy =
        trailer_add_extras(&writer->trailer, mount_copy, module, file->name, row + columns);

    STATS_EACH_CHILD (child, file)
        if (!stats_entry_is(child, &lustre_comp_class))
            stats_tree_copy_branch(&writer->trailer.batch, copy, child);
}

static void add_file(struct job_writer *writer, struct stats_entry *mount_copy,
                     const struct stats_entry *file, const struct file_class *known)
{
    const uint64_t *row = file->values;
    uint64_t reordered[LAYER_MOST_COUNTERS];

    if (!known->is_current) {
        layer_row_of_entry(module_id(known->module), file, reordered);
        row = reordered;
    }

    if (file->events)
        add_trace(writer, file, known->module);

    keep_extras(writer, mount_copy, file, known->module, row);
    if (!row_is_zero(row, module_columns(known->module)))
        add_record(writer, known, file, row);
}

static void learn_class(struct file_class *known, const struct stats_entry *entry)
{
    known->cls = entry->cls;
    known->module = module_of_entry(entry);
    known->is_current = known->module && stats_class_equal(entry->cls, known->module->cls);
    known->shared_ranks =
        known->module ? role_columns_of(known->module->cls).of[ROLE_SHARED_RANKS] : -1;
}

static void add_mount(struct job_writer *writer, struct stats_entry *process_copy,
                      const struct stats_entry *mount)
{
    const struct stats_entry *type = stats_entry_child(mount, &filesystem_class);
    struct stats_entry *copy = stats_tree_copy(&writer->trailer.batch, process_copy, mount);

    job_tally_add_mount(&writer->tally, mount->name, type ? type->name : "");
    writer->tally.folded_calls += stats_entry_value(mount, &mount_class, MOUNT_FOLDED_CALLS);

    STATS_EACH_CHILD (child, mount) {
        struct file_class *known = &writer->classes[child->cls->count % COUNT_OF(writer->classes)];

        if (child->cls != known->cls)
            learn_class(known, child);

        if (known->module)
            add_file(writer, copy, child, known);
        else
            stats_tree_copy_branch(&writer->trailer.batch, copy, child);
    }
}

static void set_rank(struct stats_entry *process_copy, int64_t rank)
{
    STATS_EACH_CHILD (child, process_copy) {
        if (stats_entry_is(child, &stats_root_class))
            set_rank(child, rank);
        if (stats_entry_is(child, &process_class))
            stats_entry_set(child, &process_class, PROCESS_RANK, (uint64_t)rank);
    }
}

/* A phase's files stay whole rows, since Darshan's records have no place for them. */
static void copy_to_trailer(struct job_writer *writer, struct stats_entry *parent,
                            const struct stats_entry *entry)
{
    struct stats_tree *batch = &writer->trailer.batch;

    if (stats_entry_is(entry, &stacks_class)) {
        naming_copy_stacks(&writer->naming, batch, parent, entry);
    } else if (stats_entry_is(entry, &phases_class) || stats_entry_is(entry, &phase_class)) {
        struct stats_entry *copy = stats_tree_copy(batch, parent, entry);

        STATS_EACH_CHILD (child, entry)
            copy_to_trailer(writer, copy, child);
    } else {
        stats_tree_copy_branch(batch, parent, entry);
    }
}

/* Gives the process's copy in the trailer, or NULL without memory. */
static struct stats_entry *add_process(struct job_writer *writer, const struct stats_entry *process,
                                       int64_t rank)
{
    struct stats_tree *batch = &writer->trailer.batch;
    struct stats_entry *copy = stats_tree_copy(batch, stats_tree_root(batch, ""), process);

    writer->rank = rank;
    memset(writer->classes, 0, sizeof writer->classes);
    STATS_EACH_CHILD (child, process) {
        if (stats_entry_is(child, &mount_class))
            add_mount(writer, copy, child);
        else if (stats_entry_is(child, &heatmap_class))
            add_heatmap(writer, child);
        else
            copy_to_trailer(writer, copy, child);

        if (stats_entry_is(child, &stats_missing_class)) {
            writer->tally.missed_calls +=
                stats_entry_value(child, &stats_missing_class, MISSING_CALLS);
            writer->tally.untraced_calls +=
                stats_entry_value(child, &stats_missing_class, MISSING_TRACED_CALLS);
        }
    }
    return copy;
}

ucs_status_t job_writer_add_rank(struct job_writer *writer, const struct stats_entry *process,
                                 int64_t rank, int64_t ranks)
{
    writer->tally.ranks = MAX(writer->tally.ranks, MAX(ranks, rank + 1));

    struct stats_entry *copy = add_process(writer, process, rank);

    if (!copy)
        return UCS_ERR_NO_MEMORY;

    set_rank(copy, rank);
    trailer_flush_if_full(&writer->trailer);
    return job_writer_failed(writer) ? UCS_ERR_NO_MEMORY : UCS_OK;
}

bool job_writer_finish(struct job_writer *writer, uint64_t end_unix_ns,
                       const struct buffer *pieces[JOB_PARTS])
{
    uint64_t run_ns = end_unix_ns > writer->start_unix_ns ? end_unix_ns - writer->start_unix_ns : 0;

    heatmap_writer_flush(&writer->heatmaps, run_ns, writer->tally.ranks,
                         &writer->records[MODULE_HEATMAP]);
    region_flush(&writer->names);
    for (unsigned id = 0; id < MODULE_IDS; id++) {
        region_flush(&writer->records[id]);
        pieces[id] = &writer->records[id].stored;
    }
    trailer_flush(&writer->trailer);

    pieces[JOB_PART_NAMES] = &writer->names.stored;
    pieces[JOB_PART_TRAILER] = &writer->trailer.trees.stored;
    return !job_writer_failed(writer);
}

static void encode_header(size_t job_size, const uint64_t sizes[JOB_PARTS], bool lacks_calls,
                          struct buffer *out)
{
    struct log_header header = {.compression = LOG_ZLIB};

    /* The names keep their offset even when there are none: it marks the end of the job. */
    header.names = (struct extent){LOG_HEADER_SIZE + job_size, sizes[JOB_PART_NAMES]};

    uint64_t offset = header.names.offset + header.names.length;

    for (unsigned id = JOB_PART_NAMES + 1; id < MODULE_IDS; id++) {
        if (sizes[id] > 0) {
            header.modules[id] = (struct extent){offset, sizes[id]};
            header.module_versions[id] = modules[id].version;
            offset += sizes[id];
        }

        /* The traces share their room, so any layer that was used may lack calls. */
        const struct module *layer = module_traced_by(&modules[id]);

        if (lacks_calls && layer && sizes[module_id(layer)] > 0)
            header.partial |= UINT64_C(1) << id;
    }
    log_header_encode(&header, out);
}

bool job_writer_head(struct job_writer *writer, const struct job_facts *facts,
                     const uint64_t sizes[JOB_PARTS], struct buffer *head)
{
    struct region job = {0};

    job_region_encode(facts, &writer->tally, &job.pending);
    region_flush(&job);
    encode_header(job.stored.size, sizes, writer->tally.untraced_calls > 0, head);
    buffer_add(head, job.stored.bytes, job.stored.size);
    head->failed |= job.stored.failed;

    region_free(&job);
    return !head->failed;
}

int job_writer_save(struct job_writer *writer, const struct job_facts *facts, const char *path)
{
    struct buffer head = {0};
    struct region end = {0};
    const struct buffer *pieces[PIECES] = {&head, [PIECES - 1] = &end.stored};
    uint64_t sizes[JOB_PARTS];
    bool fits = job_writer_finish(writer, facts->end_unix_ns, pieces + 1);

    for (unsigned part = 0; part < JOB_PARTS; part++)
        sizes[part] = pieces[1 + part]->size;
    trailer_make_end(&writer->trailer, facts->unprobed, &end);
    fits = fits && job_writer_head(writer, facts, sizes, &head) && !end.stored.failed;

    int error = fits ? log_file_write(path, facts->group, pieces, PIECES) : ENOMEM;

    buffer_free(&head);
    region_free(&end);
    return error;
}
