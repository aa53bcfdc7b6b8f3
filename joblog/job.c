#include "joblog/job.h"

#include "bytes/escape.h"
#include "joblog/header.h"
#include "joblog/id_table.h"
#include "joblog/job_region.h"
#include "joblog/log_file.h"
#include "joblog/record.h"
#include "joblog/trailer_writer.h"
#include "os/pages.h"
#include "schema/process.h"
#include "schema/record_id.h"
#include "stats/missing.h"

#include <errno.h>

/* The header, the job, the names, the modules, and the trailer's trees and end. */
enum { MOST_PIECES = 3 + MODULE_IDS + 2 };

struct job_writer {
    uint64_t start_unix_ns;
    struct libdeflate_compressor *compressor;
    struct job_tally tally;
    struct id_table named; /* the ids that `names` holds */
    struct region names;
    struct region records[MODULE_IDS];
    struct trailer_writer trailer;
};

/* What is known of the class of the file before, which is nearly always that of the next. */
struct file_class {
    const struct stats_class *cls;
    const struct module *module; /* NULL if its entries are no files */
    bool is_current;             /* its rows have the module's order */
};

struct job_writer *job_writer_create(uint64_t start_unix_ns)
{
    struct job_writer *writer = pages_map(sizeof *writer);

    if (!writer)
        return NULL;

    writer->start_unix_ns = start_unix_ns;
    writer->compressor = compressor_create();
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

/* Under the rank that the next process with records gets. */
static void add_record(struct job_writer *writer, const struct module *module, const char *name,
                       const uint64_t *row)
{
    struct region *region = &writer->records[module_id(module)];
    struct record record;

    record.module = module;
    record.id = record_id(name, strlen(name));
    record.rank = writer->tally.ranks;
    record_from_row(&record, row, writer->start_unix_ns);

    add_name(writer, record.id, name);
    record_encode(&record, &region->pending);
    region_flush_if_full(region, writer->compressor);
}

/* Gives the trailer the counters that the record lacks, and any children. */
static void keep_extras(struct job_writer *writer, struct stats_entry *mount_copy,
                        const struct stats_entry *file, const struct module *module,
                        const uint64_t *row)
{
    uint32_t columns = module_columns(module);
    size_t extras = module->cls->count - columns;

    if (!any_nonzero(row + columns, extras) && !file->first_child)
        return;

    struct stats_entry *copy = stats_tree_add(&writer->trailer.batch, mount_copy, module->cls,
                                              file->name, strlen(file->name));
    if (!copy) {
        writer->trailer.trees.stored.failed = true;
        return;
    }

    memcpy(copy->values + columns, row + columns, extras * sizeof *row);
    STATS_EACH_CHILD (child, file)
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

    keep_extras(writer, mount_copy, file, known->module, row);
    if (!any_nonzero(row, module_columns(known->module)))
        return false;

    add_record(writer, known->module, file->name, row);
    return true;
}

static void learn_class(struct file_class *known, const struct stats_entry *entry)
{
    known->cls = entry->cls;
    known->module = module_of_entry(entry);
    known->is_current = known->module && stats_class_equal(entry->cls, known->module->cls);
}

/* Whether it made any record. */
static bool add_mount(struct job_writer *writer, struct stats_entry *process_copy,
                      const struct stats_entry *mount)
{
    const struct stats_entry *type = stats_entry_child(mount, &filesystem_class);
    struct stats_entry *copy = trailer_copy_entry(&writer->trailer, process_copy, mount);
    struct file_class known = {0};
    bool has_records = false;

    if (!copy)
        return false;

    job_tally_add_mount(&writer->tally, mount->name, type ? type->name : "");
    writer->tally.folded_calls += stats_entry_value(mount, &mount_class, MOUNT_FOLDED_CALLS);

    STATS_EACH_CHILD (child, mount) {
        if (child->cls != known.cls)
            learn_class(&known, child);

        if (known.module)
            has_records |= add_file(writer, copy, child, &known);
        else
            trailer_copy_branch(&writer->trailer, copy, child);
    }
    return has_records;
}

static void set_rank(struct stats_entry *process_copy, int64_t rank)
{
    STATS_EACH_CHILD (child, process_copy) {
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

ucs_status_t job_writer_add_process(struct job_writer *writer, const struct stats_tree *process)
{
    if (!process->root)
        return UCS_ERR_INVALID_PARAM;

    struct stats_entry *copy = trailer_copy_entry(&writer->trailer, NULL, process->root);
    bool has_records = false;

    if (!copy)
        return UCS_ERR_NO_MEMORY;

    STATS_EACH_CHILD (child, process->root) {
        if (stats_entry_is(child, &mount_class))
            has_records |= add_mount(writer, copy, child);
        else
            trailer_copy_branch(&writer->trailer, copy, child);

        if (stats_entry_is(child, &stats_missing_class))
            writer->tally.missed_calls +=
                stats_entry_value(child, &stats_missing_class, MISSING_CALLS);
    }

    set_rank(copy, has_records ? writer->tally.ranks++ : -1);
    trailer_flush_if_full(&writer->trailer, writer->compressor);
    return ran_out_of_memory(writer) ? UCS_ERR_NO_MEMORY : UCS_OK;
}

static void flush_regions(struct job_writer *writer)
{
    region_flush(&writer->names, writer->compressor);
    for (unsigned id = 0; id < MODULE_IDS; id++)
        region_flush(&writer->records[id], writer->compressor);
    trailer_flush(&writer->trailer, writer->compressor);
}

static void encode_header(const struct job_writer *writer, size_t job_size, struct buffer *out)
{
    struct log_header header = {.compression = LOG_ZLIB};

    /* The names keep their offset even when there are none: it marks the end of the job. */
    header.names = (struct extent){LOG_HEADER_SIZE + job_size, writer->names.stored.size};

    uint64_t offset = header.names.offset + header.names.length;

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        size_t size = writer->records[id].stored.size;

        if (size > 0) {
            header.modules[id] = (struct extent){offset, size};
            header.module_versions[id] = modules[id].version;
            offset += size;
        }
    }
    log_header_encode(&header, out);
}

int job_writer_save(struct job_writer *writer, const struct job_facts *facts, const char *directory,
                    char *path, size_t path_room)
{
    struct buffer header = {0};
    struct region job = {0};
    struct region end = {0};
    const struct buffer *pieces[MOST_PIECES] = {&header, &job.stored, &writer->names.stored};
    size_t count = 3;
    int error = ENOMEM;

    flush_regions(writer);
    job_region_encode(facts, &writer->tally, &job.pending);
    region_flush(&job, writer->compressor);
    encode_header(writer, job.stored.size, &header);
    trailer_make_end(&writer->trailer, facts->unprobed, writer->compressor, &end);

    for (unsigned id = 0; id < MODULE_IDS; id++)
        pieces[count++] = &writer->records[id].stored;
    pieces[count++] = &writer->trailer.trees.stored;
    pieces[count++] = &end.stored;

    if (!ran_out_of_memory(writer) && !header.failed && !job.stored.failed && !end.stored.failed)
        error = log_file_write(pieces, count, facts, directory, path, path_room);

    buffer_free(&header);
    region_free(&job);
    region_free(&end);
    return error;
}
