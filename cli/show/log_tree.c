#include "cli/show/log_tree.h"

#include "base/escape.h"
#include "base/warn.h"
#include "cli/command.h"
#include "cli/show/dump.h"
#include "joblog/darshan/trailer.h"
#include "joblog/jobs/late.h"
#include "stats/schema/process.h"

#include <inttypes.h>
#include <stdio.h>

static const struct stats_class log_rank_class = {
    .name = "rank", .help = "a process known only by its records", .flags = STATS_NAMED_BY_TEXT};

/* Functions give false or NULL when memory runs out. */
struct building {
    struct log_reader log;
    struct stats_tree tree;
    struct id_table processes; /* by rank */
    struct buffer name;
};

/* Names are escaped as those of records are, so that a file's record finds its other counters. */
static struct stats_entry *copy_branch(struct building *building, struct stats_entry *parent,
                                       const struct stats_entry *entry)
{
    const struct module *module = module_of_entry(entry);
    const struct stats_class *cls =
        module ? module->cls : stats_tree_adopt(&building->tree, entry->cls);
    struct buffer *name = &building->name;

    name->size = 0;
    if (module || stats_entry_is(entry, &mount_class))
        escape_line(name, entry->name);
    else
        buffer_add_text(name, entry->name);

    struct stats_entry *copy =
        cls && buffer_reserve(name, 1)
            ? stats_tree_add(&building->tree, parent, cls, name->bytes, name->size)
            : NULL;
    if (!copy || name->failed)
        return NULL;

    copy->freed = entry->freed;
    if (module)
        layer_row_of_entry(module_id(module), entry, copy->values);
    else
        memcpy(copy->values, entry->values, cls->count * sizeof *copy->values);

    STATS_EACH_CHILD (child, entry)
        if (!copy_branch(building, copy, child))
            return NULL;
    return copy;
}

static bool add_job_tree(struct building *building, const struct stats_tree *job)
{
    STATS_EACH_CHILD (entry, job->root) {
        struct stats_entry *copy = copy_branch(building, building->tree.root, entry);
        int64_t rank = trailer_process_rank(entry);
        union id_value *place = id_table_place(&building->processes, (uint64_t)rank);

        if (!copy || !place)
            return false;
        if (rank >= 0)
            place->pointer = copy;
    }
    return true;
}

static bool add_trailer(struct building *building)
{
    struct stats_tree job = {0};
    bool has_memory = true;

    if (log_start_trailer(&building->log))
        while (has_memory && log_next_tree(&building->log, &job))
            has_memory = add_job_tree(building, &job);

    stats_tree_free(&job);
    return has_memory;
}

static struct stats_entry *process_of(struct building *building, int64_t rank)
{
    union id_value *place = id_table_place(&building->processes, (uint64_t)rank);
    char name[24] = "shared";

    if (!place || place->pointer)
        return place ? place->pointer : NULL;

    if (rank != RANK_SHARED)
        snprintf(name, sizeof name, "%" PRId64, rank);
    return place->pointer = stats_tree_add(&building->tree, building->tree.root, &log_rank_class,
                                           name, strlen(name));
}

static bool is_under(const char *name, const char *mount)
{
    size_t length = strlen(mount);

    return strncmp(name, mount, length) == 0 &&
           (length <= 1 || name[length] == '/' || name[length] == '\0');
}

/* The deepest mount of the process that holds the file; else the process itself. */
static struct stats_entry *parent_of(struct stats_entry *process, const char *name)
{
    struct stats_entry *parent = process;

    if (process->cls == &log_rank_class)
        return process;

    STATS_EACH_CHILD (child, process)
        if (stats_entry_is(child, &mount_class) && is_under(name, child->name) &&
            (parent == process || strlen(child->name) > strlen(parent->name)))
            parent = child;
    return parent;
}

static bool add_record(struct building *building, const struct record *record)
{
    const char *stored = log_name(&building->log, record->id);
    const char *name = stored && *stored ? stored : "<unnamed>";
    struct stats_entry *process = process_of(building, record->rank);

    if (!process)
        return false;

    const struct stats_class *cls = record->module->cls;
    struct stats_entry *file =
        stats_tree_find_or_add(&building->tree, parent_of(process, name), cls, name);
    uint64_t row[LAYER_MOST_COUNTERS];

    if (!file)
        return false;

    /* The record as it is, merged with anything that the entry held. */
    memcpy(row, file->values, cls->count * sizeof *row);
    memset(file->values, 0, cls->count * sizeof *row);
    for (uint32_t i = 0; i < module_columns(record->module); i++)
        file->values[i] = record_value(record, i, building->tree.unix_ns);
    stats_merge(cls, file->values, row);
    return true;
}

static bool build(struct building *building, const char *name)
{
    struct log_reader *log = &building->log;
    struct record record;

    building->tree.unix_ns = job_info_start_unix_ns(&log->job);
    if (!stats_tree_add(&building->tree, NULL, &stats_root_class, name, strlen(name)) ||
        !add_trailer(building))
        return false;

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (!log_can_read_module(log, id))
            continue;

        for (log_start_module(log, id); log_next_record(log, &record);)
            if (!add_record(building, &record))
                return false;
    }
    return true;
}

static void warn_of_gaps(const struct building *building, const char *path)
{
    const struct stats_entry *unprobed = stats_entry_child(building->tree.root, &unprobed_class);

    fflush(stdout);
    if (unprobed)
        WARN(path, ": the command was not probed: ", unprobed->name);

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (log_module_is_skipped(&building->log, id))
            WARN(path, ": its ", modules[id].name, " records are not shown");
        else if (log_module_is_partial(&building->log, id) && modules[id].cls)
            WARN(path, ": Darshan dropped records of ", modules[id].name);
    }
}

int show_log_tree(const char *path, const struct dump_form *form)
{
    struct building building = {0};
    int status;

    if (log_open_with_late(&building.log, path) && !build(&building, basename(path)))
        log_fail(&building.log, "no memory for its tree");

    if (log_failed(&building.log)) {
        status = command_error("%s: %s", path, building.log.problem);
    } else {
        status = show_tree(&building.tree, form);
        warn_of_gaps(&building, path);
    }

    buffer_free(&building.name);
    id_table_free(&building.processes);
    stats_tree_free(&building.tree);
    log_close(&building.log);
    return status;
}
