#include "joblog/job.h"

#include "bytes/escape.h"
#include "joblog/details.h"
#include "joblog/header.h"
#include "joblog/id_table.h"
#include "joblog/job_region.h"
#include "joblog/log_file.h"
#include "joblog/record.h"
#include "joblog/trailer_writer.h"
#include "os/compiler.h"
#include "os/pages.h"
#include "schema/heatmap.h"
#include "schema/lustre.h"
#include "schema/process.h"
#include "schema/record_id.h"
#include "stats/missing.h"

#include <errno.h>

/* The head, the parts, and the trailer's end. */
enum { PIECES = 1 + JOB_PARTS + 1 };

/* What is known of a class that the process being added has files of. */
struct file_class {
    const struct stats_class *cls;
    const struct module *module; /* NULL if its entries are no files */
    bool is_current;             /* its rows have the module's order */
    int shared_ranks;            /* the index of that counter, or -1 */
};

struct job_writer {
    uint64_t start_unix_ns;
    struct libdeflate_compressor *compressor;
    int64_t rank; /* of the process being added */
    struct job_tally tally;
    struct id_table named; /* the ids that `names` holds */
    struct region names;
    struct region records[MODULE_IDS];
    struct trailer_writer trailer;
    struct detail_writer details;
    struct file_class classes[61];
};

struct job_writer *job_writer_create(uint64_t start_unix_ns)
{
    struct job_writer *writer = pages_map(sizeof *writer);

    if (!writer)
        return NULL;

    writer->start_unix_ns = start_unix_ns;
    writer->compressor = compressor_create();
    writer->details =
        (struct detail_writer){start_unix_ns, writer->compressor, .records = writer->records};
    if (!writer->compressor) {
        job_writer_destroy(writer);
        return NULL;
    }
    return writer;
}

void job_writer_destroy(struct job_writer *writer)
{
    if (!writer)
        return;

    compressor_destroy(writer->compressor);
    buffer_free(&writer->tally.mounts);
    id_table_free(&writer->named);
    region_free(&writer->names);
    for (unsigned id = 0; id < MODULE_IDS; id++)
        region_free(&writer->records[id]);
    trailer_writer_free(&writer->trailer);
    details_free(&writer->details);
    pages_unmap(writer, sizeof *writer);
}

static bool any_nonzero(const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i])
            return true;
    return false;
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
    region_flush_if_full(names, writer->compressor);
}

static void name_detail(struct job_writer *writer, const char *name)
{
    if (name)
        add_name(writer, record_id(name, strlen(name)), name);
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
    region_flush_if_full(region, writer->compressor);
    details_add_layout(&writer->details, file, &record);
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

    if (writer->tally.ranks <= record->rank)
        writer->tally.ranks = record->rank + 1;
    if (name)
        add_name(writer, record->id, name);
    record_encode(record, &region->pending);
    region_flush_if_full(region, writer->compressor);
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

    if (!any_nonzero(row + columns, extras) && !has_other_children(file))
        return;

    struct stats_entry *copy =
        trailer_add_extras(&writer->trailer, mount_copy, module, file->name, row + columns);

    if (!copy)
        return;

    STATS_EACH_CHILD (child, file)
        if (!stats_entry_is(child, &lustre_comp_class))
            trailer_copy_branch(&writer->trailer, copy, child);
}

/* Whether it made a record. */
static bool add_file(struct job_writer *writer, struct stats_entry *mount_copy,
                     const struct stats_entry *file, const struct file_class *known)
{
    const uint64_t *row = file->values;
    uint64_t reordered[MODULE_MOST_COLUMNS];

    if (!known->is_current) {
        module_row_of_entry(known->module, file, reordered);
        row = reordered;
    }

    if (file->events)
        name_detail(writer, details_add_trace(&writer->details, file, known->module, writer->rank));

    keep_extras(writer, mount_copy, file, known->module, row);
    if (!any_nonzero(row, module_columns(known->module)))
        return false;

    add_record(writer, known, file, row);
    return true;
}

static void learn_class(struct file_class *known, const struct stats_entry *entry)
{
    known->cls = entry->cls;
    known->module = module_of_entry(entry);
    known->is_current = known->module && stats_class_equal(entry->cls, known->module->cls);
    known->shared_ranks = known->module ? module_find(known->module, "SHARED_RANKS") : -1;
}

/* Whether it made any record. */
static bool add_mount(struct job_writer *writer, struct stats_entry *process_copy,
                      const struct stats_entry *mount)
{
    const struct stats_entry *type = stats_entry_child(mount, &filesystem_class);
    struct stats_entry *copy = trailer_copy_entry(&writer->trailer, process_copy, mount);
    bool has_records = false;

    if (!copy)
        return false;

    job_tally_add_mount(&writer->tally, mount->name, type ? type->name : "");
    writer->tally.folded_calls += stats_entry_value(mount, &mount_class, MOUNT_FOLDED_CALLS);

    STATS_EACH_CHILD (child, mount) {
        struct file_class *known = &writer->classes[child->cls->count % COUNT_OF(writer->classes)];

        if (child->cls != known->cls)
            learn_class(known, child);

        if (known->module)
            has_records |= add_file(writer, copy, child, known);
        else
            trailer_copy_branch(&writer->trailer, copy, child);
    }
    return has_records;
}

static void set_rank(struct stats_entry *process_copy, int64_t rank)
{
    STATS_EACH_CHILD (child, process_copy) {
        if (stats_entry_is(child, &stats_root_class))
            set_rank(child, rank);
        if (!stats_entry_is(child, &process_class))
            continue;

        int index = stats_class_find(child->cls, process_class.counters[PROCESS_RANK].name);
        if (index >= 0)
            child->values[index] = (uint64_t)rank;
    }
}

static bool ran_out_of_memory(const struct job_writer *writer)
{
    bool failed = writer->names.stored.failed || writer->trailer.trees.stored.failed;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        failed |= writer->records[id].stored.failed;
    return failed;
}

/* Gives the process's copy in the trailer, or NULL without memory. */
static struct stats_entry *add_process(struct job_writer *writer, const struct stats_entry *process,
                                       int64_t rank, bool *has_records)
{
    struct stats_entry *copy = trailer_copy_entry(&writer->trailer, NULL, process);

    if (!copy)
        return NULL;

    writer->rank = rank;
    memset(writer->classes, 0, sizeof writer->classes);
    STATS_EACH_CHILD (child, process) {
        if (stats_entry_is(child, &mount_class))
            *has_records |= add_mount(writer, copy, child);
        else if (stats_entry_is(child, &heatmap_class))
            name_detail(writer, details_add_heatmap(&writer->details, child, rank));
        else
            trailer_copy_branch(&writer->trailer, copy, child);

        if (stats_entry_is(child, &stats_missing_class)) {
            writer->tally.missed_calls +=
                stats_entry_value(child, &stats_missing_class, MISSING_CALLS);
            writer->tally.untraced_calls +=
                stats_entry_value(child, &stats_missing_class, MISSING_TRACED_CALLS);
        }
    }
    return copy;
}

static ucs_status_t end_process(struct job_writer *writer, struct stats_entry *copy, int64_t rank)
{
    if (!copy)
        return UCS_ERR_NO_MEMORY;

    set_rank(copy, rank);
    trailer_flush_if_full(&writer->trailer, writer->compressor);
    return ran_out_of_memory(writer) ? UCS_ERR_NO_MEMORY : UCS_OK;
}

ucs_status_t job_writer_add_process(struct job_writer *writer, const struct stats_tree *process)
{
    bool has_records = false;

    if (!process->root)
        return UCS_ERR_INVALID_PARAM;

    struct stats_entry *copy =
        add_process(writer, process->root, writer->tally.ranks, &has_records);

    return end_process(writer, copy, has_records ? writer->tally.ranks++ : -1);
}

ucs_status_t job_writer_add_rank(struct job_writer *writer, const struct stats_entry *process,
                                 int64_t rank, int64_t ranks)
{
    bool has_records = false;

    if (ranks <= rank)
        ranks = rank + 1;
    if (writer->tally.ranks < ranks)
        writer->tally.ranks = ranks;
    return end_process(writer, add_process(writer, process, rank, &has_records), rank);
}

bool job_writer_finish(struct job_writer *writer, uint64_t end_unix_ns,
                       const struct buffer *pieces[JOB_PARTS])
{
    details_finish(&writer->details, end_unix_ns, writer->tally.ranks);
    region_flush(&writer->names, writer->compressor);
    for (unsigned id = 0; id < MODULE_IDS; id++) {
        region_flush(&writer->records[id], writer->compressor);
        pieces[id] = &writer->records[id].stored;
    }
    trailer_flush(&writer->trailer, writer->compressor);

    pieces[JOB_PART_NAMES] = &writer->names.stored;
    pieces[JOB_PART_TRAILER] = &writer->trailer.trees.stored;
    return !ran_out_of_memory(writer);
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
    region_flush(&job, writer->compressor);
    encode_header(job.stored.size, sizes, writer->tally.untraced_calls > 0, head);
    buffer_add(head, job.stored.bytes, job.stored.size);
    head->failed |= job.stored.failed;

    region_free(&job);
    return !head->failed;
}

int job_writer_save(struct job_writer *writer, const struct job_facts *facts, const char *directory,
                    char *path, size_t path_room)
{
    struct buffer head = {0};
    struct region end = {0};
    const struct buffer *pieces[PIECES] = {&head, [PIECES - 1] = &end.stored};
    uint64_t sizes[JOB_PARTS];
    bool fits = job_writer_finish(writer, facts->end_unix_ns, pieces + 1);

    for (unsigned part = 0; part < JOB_PARTS; part++)
        sizes[part] = pieces[1 + part]->size;
    trailer_make_end(&writer->trailer, facts->unprobed, writer->compressor, &end);
    fits = fits && job_writer_head(writer, facts, sizes, &head) && !end.stored.failed;

    int error = fits ? log_file_write(pieces, PIECES, facts, directory, path, path_room) : ENOMEM;

    buffer_free(&head);
    region_free(&end);
    return error;
}
