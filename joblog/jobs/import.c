#include "joblog/jobs/import.h"

#include "joblog/darshan/layout.h"
#include "stats/schema/heatmap.h"
#include "stats/schema/process.h"

#include <inttypes.h>
#include <stdio.h>

/* Functions give false or NULL when memory runs out, or with a failure in the reader. */
struct import {
    struct roster *roster;
    struct job_reader *reader;
    struct placement placement;
};

static bool is_possible(const struct import *import, int64_t rank)
{
    struct log_reader *log = &import->reader->log;

    return rank < log->job.ranks ||
           log_fail(log, "has rank %" PRId64 " in a job of %" PRId64 ": the file is damaged", rank,
                    log->job.ranks);
}

/* `rank` is as the log has it. `name` is for a process that is not known yet. */
static struct stats_tree *tree_of(const struct import *import, int64_t rank, const char *name)
{
    if (!is_possible(import, rank))
        return NULL;

    struct member *member =
        roster_member(import->roster, rank < 0 ? rank : rank + import->placement.first_rank,
                      import->placement.team);

    return member && stats_tree_root(&member->trees.whole, name) ? &member->trees.whole : NULL;
}

static bool add_process(void *context, const struct stats_entry *process, int64_t rank)
{
    struct stats_tree *tree = tree_of(context, rank, process->name);

    return tree && process_absorb(tree, process);
}

/* The entry of a file or a heatmap, made if need be. */
static struct stats_entry *entry_of(struct stats_tree *tree, struct stats_entry *parent,
                                    const struct stats_class *cls, const char *name, uint64_t id)
{
    char unnamed[sizeof "<unnamed 18446744073709551615>"];

    if (!name)
        snprintf(unnamed, sizeof unnamed, "<unnamed %" PRIu64 ">", id);
    return stats_tree_find_or_add(tree, parent, cls, name ? name : unnamed);
}

static struct stats_entry *entry_of_mount(struct stats_tree *tree, const struct job_mount *mount)
{
    struct stats_entry *entry =
        stats_tree_find_or_add(tree, tree->root, &mount_class, mount ? mount->path : "");

    if (entry && mount && !entry->first_child &&
        !stats_tree_add(tree, entry, &filesystem_class, mount->type))
        return NULL;
    return entry;
}

/* A rank that no trailer has named is named by the host in its trace. */
static bool add_timeline(void *context, const struct job_timeline *timeline)
{
    const struct import *import = context;
    const char *name = timeline->name;
    char process[sizeof timeline->host + sizeof ":0"] = "rank";

    if (timeline->traced)
        snprintf(process, sizeof process, "%s:0", timeline->host);

    struct stats_tree *tree = tree_of(import, timeline->rank < 0 ? 0 : timeline->rank, process);
    if (!tree)
        return false;

    struct stats_entry *entry =
        timeline->traced
            ? entry_of(tree,
                       entry_of_mount(tree, mounts_find(&import->reader->mounts, name ? name : "")),
                       layers[timeline->traced].cls, name, timeline->id)
            : entry_of(tree, tree->root, &heatmap_class, name, timeline->id);
    struct stats_events *run = entry ? stats_entry_add_events(tree, entry, timeline->count) : NULL;

    for (size_t i = 0; run && i < run->count; i++) {
        run->items[i] = timeline->events[i];
        if (!timeline->traced)
            entry->values[HEATMAP_BYTES_READ + run->items[i].is_write] += run->items[i].bytes;
    }
    return run != NULL;
}

/* The ranks that a shared record names move with the rest. */
static void move_ranks(const struct import *import, const struct role_columns *columns,
                       uint64_t *values)
{
    for (enum role role = ROLE_FASTEST_RANK; role <= ROLE_SLOWEST_RANK; role++)
        role_set(columns, values, role,
                 role_get(columns, values, role) + (uint64_t)import->placement.first_rank);
}

/* Some of Darshan's records end with more than counters, and BG/Q's is of no file. No tree can hold
 * them, so they pass from log to log as they are, and are not added up. */
static bool pass_on(const struct import *import, const struct job_row *row)
{
    const struct role_columns columns = role_columns_of(layers[row->layer].cls);
    struct record record = *row->record;

    if (!is_possible(import, record.rank))
        return false;

    if (record.rank >= 0)
        record.rank += import->placement.first_rank;
    else
        move_ranks(import, &columns, (uint64_t *)&record.columns->integer);
    return roster_add_record(import->roster, &record, log_name(&import->reader->log, row->id),
                             import->reader->log.origin_unix_ns);
}

static bool add_details(const struct import *import, struct stats_tree *tree,
                        struct stats_entry *file, const struct job_row *row)
{
    const struct lustre_tail *layout = job_reader_layout(import->reader, row->id, row->rank);

    /* Darshan may keep each rank's layout of a file that has one shared record. */
    if (!layout && row->rank == RANK_SHARED && row->layer == LAYER_POSIX)
        layout = job_reader_layout(import->reader, row->id, RANK_NONE);

    for (const struct stats_entry *child = row->details ? row->details->first_child : NULL; child;
         child = child->next)
        if (!stats_tree_merge_under(tree, file, child))
            return false;
    return !layout || stats_entry_child(file, &lustre_comp_class) ||
           layout_attach(tree, file, layout);
}

static bool add_row(void *context, const struct job_row *row)
{
    const struct import *import = context;
    const struct role_columns columns = role_columns_of(layers[row->layer].cls);
    bool is_shared = row->rank == RANK_SHARED;

    if (row->record && (row->record->tail_size > 0 || row->layer == LAYER_BGQ))
        return pass_on(import, row);

    struct stats_tree *tree = tree_of(import, row->rank, is_shared ? "job" : "rank");
    struct stats_entry *file =
        tree ? entry_of(tree, entry_of_mount(tree, row->mount), columns.cls, row->name, row->id)
             : NULL;
    if (!file)
        return false;

    /* Only our own logs say how many ranks shared a record. In Darshan's, all did. */
    if (is_shared && row->record) {
        move_ranks(import, &columns, row->values);
        if (!role_get(&columns, row->values, ROLE_SHARED_RANKS))
            role_set(&columns, row->values, ROLE_SHARED_RANKS,
                     (uint64_t)import->reader->log.job.ranks);
    }

    if (row_is_zero(file->values, columns.cls->count))
        memcpy(file->values, row->values, columns.cls->count * sizeof *row->values);
    else
        ranks_add_counts(&columns, file->values, row->values);
    return add_details(import, tree, file, row);
}

bool import_log(struct roster *roster, struct job_reader *reader, struct placement placement)
{
    struct import import = {roster, reader, placement};

    return job_read_processes(reader, add_process, &import) &&
           job_read_timelines(reader, MODULE_DXT_POSIX, add_timeline, &import) &&
           job_read_timelines(reader, MODULE_DXT_MPIIO, add_timeline, &import) &&
           job_read_timelines(reader, MODULE_HEATMAP, add_timeline, &import) &&
           job_read_rows(reader, add_row, &import);
}
