/* Turns each process's tree into names, records and a branch of the trailer. */
#include "base/compiler.h"
#include "base/escape.h"
#include "joblog/write/job.h"
#include "joblog/write/job_writer.h"
#include "stats/missing.h"
#include "stats/schema/heatmap.h"
#include "stats/schema/lustre.h"
#include "stats/schema/process.h"
#include "stats/schema/record_id.h"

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
    region_flush_if_full(region);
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

    if (!copy)
        return;

    STATS_EACH_CHILD (child, file)
        if (!stats_entry_is(child, &lustre_comp_class))
            trailer_copy_branch(&writer->trailer, copy, child);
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
        name_detail(writer, details_add_trace(&writer->details, file, known->module, writer->rank));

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
    struct stats_entry *copy = trailer_copy_entry(&writer->trailer, process_copy, mount);

    if (!copy)
        return;

    job_tally_add_mount(&writer->tally, mount->name, type ? type->name : "");
    writer->tally.folded_calls += stats_entry_value(mount, &mount_class, MOUNT_FOLDED_CALLS);

    STATS_EACH_CHILD (child, mount) {
        struct file_class *known = &writer->classes[child->cls->count % COUNT_OF(writer->classes)];

        if (child->cls != known->cls)
            learn_class(known, child);

        if (known->module)
            add_file(writer, copy, child, known);
        else
            trailer_copy_branch(&writer->trailer, copy, child);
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

/* Gives the process's copy in the trailer, or NULL without memory. */
static struct stats_entry *add_process(struct job_writer *writer, const struct stats_entry *process,
                                       int64_t rank)
{
    struct stats_entry *copy = trailer_copy_entry(&writer->trailer, NULL, process);

    if (!copy)
        return NULL;

    writer->rank = rank;
    memset(writer->classes, 0, sizeof writer->classes);
    STATS_EACH_CHILD (child, process) {
        if (stats_entry_is(child, &mount_class))
            add_mount(writer, copy, child);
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

ucs_status_t job_writer_add_rank(struct job_writer *writer, const struct stats_entry *process,
                                 int64_t rank, int64_t ranks)
{
    if (ranks <= rank)
        ranks = rank + 1;
    if (writer->tally.ranks < ranks)
        writer->tally.ranks = ranks;

    struct stats_entry *copy = add_process(writer, process, rank);

    if (!copy)
        return UCS_ERR_NO_MEMORY;

    set_rank(copy, rank);
    trailer_flush_if_full(&writer->trailer);
    return job_writer_failed(writer) ? UCS_ERR_NO_MEMORY : UCS_OK;
}
