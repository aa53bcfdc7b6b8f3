/* Makes one tree of a log's processes and rows, for `iotree show --format`. */
#include "cli/show/show.h"

#include "base/escape.h"
#include "base/warn.h"
#include "cli/command.h"
#include "joblog/darshan/trailer.h"
#include "joblog/read/job_reader.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"
#include "stats/schema/stacks.h"
#include "stats/schema/time_bins.h"

#include <inttypes.h>
#include <stdio.h>

static const struct stats_class log_rank_class = {
    .name = "rank", .help = "a process known only by its records", .flags = STATS_NAMED_BY_TEXT};

/* Functions give false or NULL when memory runs out. */
struct building {
    struct job_reader reader;
    struct stats_tree tree;
    struct id_table processes; /* by rank */
};

/* Stacks are for `--by site` and bins for the report, and a phase's files would count twice in a
 * group. */
static bool is_left_out(const struct stats_entry *entry)
{
    return stats_entry_is(entry, &stacks_class) || stats_entry_is(entry, &time_bins_class) ||
           ((stats_entry_is(entry->parent, &phase_class) ||
             stats_entry_is(entry->parent, &phases_class)) &&
            !stats_entry_is(entry, &phase_class));
}

/* A mount's name is escaped as those of rows are, so that its rows find it. A system prefix takes
 * this release's class, as rows do. */
static struct stats_entry *copy_branch(struct stats_tree *tree, struct stats_entry *parent,
                                       const struct stats_entry *entry)
{
    enum layer_id layer = layer_of_class(entry->cls);
    const struct stats_class *cls = layer ? layers[layer].cls : stats_tree_adopt(tree, entry->cls);
    struct buffer escaped = {0};
    const char *name =
        stats_entry_is(entry, &mount_class) ? escaped_line(&escaped, entry->name) : entry->name;
    struct stats_entry *copy = stats_tree_add(tree, parent, cls, name);

    tree->failed |= escaped.failed;
    buffer_free(&escaped);
    if (!copy)
        return NULL;

    copy->freed = entry->freed;
    for (uint32_t i = 0; i < cls->count; i++)
        copy->values[i] = stats_entry_value(entry, cls, i);
    STATS_EACH_CHILD (child, entry)
        if (!is_left_out(child) && !copy_branch(tree, copy, child))
            return NULL;
    return copy;
}

static bool add_process(void *context, const struct stats_entry *process, int64_t rank)
{
    struct building *building = context;
    struct stats_entry *copy = copy_branch(&building->tree, building->tree.root, process);
    union id_value *place = id_table_place(&building->processes, (uint64_t)rank);

    if (place && rank >= 0)
        place->pointer = copy;
    return copy && place;
}

/* The row's mount, or the rank that stands in for a process that the log doesn't have. */
static struct stats_entry *parent_of(struct building *building, const struct job_row *row)
{
    union id_value *place = id_table_place(&building->processes, (uint64_t)row->rank);
    char name[24] = "shared";

    if (place && !place->pointer) {
        if (row->rank != RANK_SHARED)
            snprintf(name, sizeof name, "%" PRId64, row->rank);
        place->pointer =
            stats_tree_add(&building->tree, building->tree.root, &log_rank_class, name);
    }

    struct stats_entry *process = place ? place->pointer : NULL;

    if (process && process->cls != &log_rank_class && row->mount)
        STATS_EACH_CHILD (child, process)
            if (stats_entry_is(child, &mount_class) && strcmp(child->name, row->mount->path) == 0)
                return child;
    return process;
}

static bool add_row(void *context, const struct job_row *row)
{
    struct building *building = context;
    const struct stats_class *cls = layers[row->layer].cls;
    const char *name = row->name ? row->name : UNNAMED_ROW;
    struct stats_entry *parent = parent_of(building, row);

    if (!parent)
        return false;

    struct stats_entry *file = stats_tree_add_row(&building->tree, parent, cls, name, row->values);

    if (row->details)
        STATS_EACH_CHILD (child, row->details)
            copy_branch(&building->tree, file, child);
    return !building->tree.failed;
}

static bool build(struct building *building, const char *name)
{
    struct job_reader *reader = &building->reader;
    struct stats_tree *tree = &building->tree;

    tree->unix_ns = job_info_start_unix_ns(&reader->log.job);
    return stats_tree_root(tree, name) && job_read_processes(reader, add_process, building) &&
           (!reader->unprobed ||
            stats_tree_add(tree, tree->root, &unprobed_class, reader->unprobed)) &&
           job_read_rows(reader, add_row, building);
}

static void warn_of_gaps(const struct job_reader *reader, const char *path)
{
    fflush(stdout);
    if (reader->unprobed)
        WARN(path, ": the command was not probed: ", reader->unprobed);

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (log_module_is_skipped(&reader->log, id))
            WARN(path, ": its ", modules[id].name, " records are not shown");
        else if (log_module_is_partial(&reader->log, id) && modules[id].cls)
            WARN(path, ": Darshan dropped records of ", modules[id].name);
    }
}

int show_log_tree(const char *path, const struct dump_form *form)
{
    struct building building = {0};
    struct log_reader *log = &building.reader.log;
    int status;

    if (job_reader_open(&building.reader, path, WITH_LATE_LOGS) &&
        build(&building, basename(path))) {
        status = show_tree(&building.tree, form);
        warn_of_gaps(&building.reader, path);
    } else {
        log_fail(log, "no memory for its tree");
        status = command_error("%s: %s", path, log->problem);
    }

    id_table_free(&building.processes);
    stats_tree_free(&building.tree);
    job_reader_close(&building.reader);
    return status;
}
