#include "joblog/jobs/import.h"

#include "joblog/darshan/ranks.h"
#include "joblog/darshan/tail.h"
#include "joblog/darshan/trailer.h"
#include "joblog/jobs/carried.h"
#include "joblog/jobs/import_details.h"
#include "stats/schema/process.h"

#include <inttypes.h>
#include <stdio.h>

/* Functions give false or NULL when memory runs out, or with a failure in the reader. */
struct import {
    struct roster *roster;
    struct log_reader *log;
    struct placement placement;
    struct job_facts *facts;
    const struct imported_layouts *layouts;
};

/* `rank` is as the log has it. */
static struct stats_tree *tree_of(const struct import *import, int64_t rank, const char *name)
{
    if (rank >= import->log->job.ranks) {
        log_fail(import->log, "has rank %" PRId64 " in a job of %" PRId64 ": the file is damaged",
                 rank, import->log->job.ranks);
        return NULL;
    }

    struct member *member =
        roster_member(import->roster, rank < 0 ? rank : rank + import->placement.first_rank,
                      import->placement.team);
    struct stats_tree *tree = member ? &member->trees.whole : NULL;

    if (tree && !tree->root && !stats_tree_add(tree, NULL, &stats_root_class, name, strlen(name)))
        return NULL;
    return tree;
}

static struct stats_entry *mount_named(struct stats_tree *tree, const char *path, const char *type)
{
    struct stats_entry *mount = stats_tree_find_or_add(tree, tree->root, &mount_class, path);

    if (mount && type && !mount->first_child &&
        !stats_tree_add(tree, mount, &filesystem_class, type, strlen(type)))
        return NULL;
    return mount;
}

static struct stats_entry *add_row(struct stats_tree *tree, struct stats_entry *mount,
                                   const struct module *module, const char *name)
{
    return mount ? stats_tree_add(tree, mount, module->cls, name, strlen(name)) : NULL;
}

static bool add_children(struct stats_tree *tree, struct stats_entry *into,
                         const struct stats_entry *from)
{
    STATS_EACH_CHILD (child, from)
        if (!stats_tree_merge_under(tree, into, child))
            return false;
    return true;
}

/* The counters that a record lacks become a row of their own, which joblog/jobs/sharing.h adds to
 * it. */
static bool add_extras(const struct import *import, struct stats_tree *tree,
                       const struct stats_entry *file, const struct module *module)
{
    int shared_ranks = module_find(module, "SHARED_RANKS");
    uint64_t values[LAYER_MOST_COUNTERS];

    layer_row_of_entry(module_id(module), file, values);
    if (shared_ranks >= 0 && values[shared_ranks])
        tree = tree_of(import, RANK_SHARED, "job");

    struct stats_entry *row =
        tree ? add_row(tree, mount_named(tree, file->parent->name, NULL), module, file->name)
             : NULL;

    if (row)
        memcpy(row->values, values, module->cls->count * sizeof *values);
    return row && add_children(tree, row, file);
}

/* Takes a mount's files out of it, and chains them to `files`. */
static void detach_files(struct stats_entry *mount, struct stats_entry ***files)
{
    struct stats_entry **link = &mount->first_child;

    for (struct stats_entry *child = mount->first_child; child; child = child->next) {
        struct stats_entry ***chain = module_of_entry(child) ? files : &link;

        **chain = child;
        *chain = &child->next;
    }
    *link = **files = NULL;
}

static bool add_process(const struct import *import, struct stats_entry *process)
{
    int64_t rank = trailer_process_rank(process);
    struct stats_entry *files = NULL;
    struct stats_entry **end = &files;

    if (rank < 0)
        rank = stats_entry_child(process, &process_class) ? RANK_NONE : RANK_SHARED;

    STATS_EACH_CHILD (child, process)
        if (stats_entry_is(child, &mount_class))
            detach_files(child, &end);

    struct stats_tree *tree = tree_of(import, rank, process->name);
    bool fits = tree && job_process_absorb(tree, process);

    for (const struct stats_entry *file = files; fits && file; file = file->next)
        fits = add_extras(import, tree, file, module_of_entry(file));
    return fits;
}

static bool add_job_tree(const struct import *import, const struct stats_tree *tree)
{
    STATS_EACH_CHILD (child, tree->root) {
        if (stats_entry_is(child, &stats_root_class) && !add_process(import, child))
            return false;

        if (stats_entry_is(child, &unprobed_class) && !import->facts->unprobed)
            import->facts->unprobed =
                arena_copy_text(&import->roster->memory, child->name, strlen(child->name));
    }
    return true;
}

static bool add_trailer(const struct import *import)
{
    struct stats_tree tree = {0};
    bool fits = true;

    while (fits && log_next_tree(import->log, &tree))
        fits = add_job_tree(import, &tree);

    stats_tree_free(&tree);
    return fits;
}

static struct stats_entry *mount_for(struct stats_tree *tree, const struct job_info *job,
                                     const char *name)
{
    for (const struct job_mount *mount = job->mounts; mount; mount = mount->next) {
        size_t length = mount->path_length;

        if (strncmp(name, mount->path, length) == 0 &&
            (length <= 1 || name[length] == '/' || name[length] == '\0'))
            return mount_named(tree, mount->path, mount->type);
    }
    return mount_named(tree, "", NULL);
}

static void mark_shared(const struct import *import, const struct rank_columns *columns,
                        uint64_t *values, bool has_trailer)
{
    uint64_t first_rank = (uint64_t)import->placement.first_rank;

    if (columns->fastest_rank >= 0) {
        values[columns->fastest_rank] += first_rank;
        values[columns->fastest_rank + 2] += first_rank;
    }

    /* A trailer has the exact number, and the larger stays. */
    if (columns->shared_ranks >= 0)
        values[columns->shared_ranks] = has_trailer ? 1 : (uint64_t)import->log->job.ranks;
}

enum { SPARE_NAME_ROOM = sizeof "<unnamed 18446744073709551615>" };

static const char *name_of(const struct import *import, const struct record *record,
                           char spare[SPARE_NAME_ROOM])
{
    const char *name = log_name(import->log, record->id);

    if (name && *name)
        return name;

    snprintf(spare, SPARE_NAME_ROOM, "<unnamed %" PRIu64 ">", record->id);
    return spare;
}

static bool add_record(const struct import *import, const struct rank_columns *columns,
                       const struct record *record, bool has_trailer)
{
    const struct job_info *job = &import->log->job;
    char spare[SPARE_NAME_ROOM];
    const char *name = name_of(import, record, spare);
    bool is_shared = record->rank < 0;
    struct stats_tree *tree =
        tree_of(import, is_shared ? RANK_SHARED : record->rank, is_shared ? "job" : "rank");
    struct stats_entry *row =
        tree ? add_row(tree, mount_for(tree, job, name), record->module, name) : NULL;

    if (!row)
        return false;

    for (uint32_t i = 0; i < module_columns(record->module); i++)
        row->values[i] = record_value(record, i, job_info_start_unix_ns(job));
    if (is_shared)
        mark_shared(import, columns, row->values, has_trailer);
    return import_layout(import->layouts, tree, row, record);
}

/* A rank that no trailer has named is named by the host in its trace. */
static bool add_timed_record(const struct import *import, const struct record *record)
{
    const struct job_info *job = &import->log->job;
    const struct module *layer = module_traced_by(record->module);
    char process[TRACE_HOST_ROOM + sizeof ":0"] = "rank";
    char spare[SPARE_NAME_ROOM];
    const char *name = name_of(import, record, spare);

    if (layer)
        snprintf(process, sizeof process, "%.*s:0", TRACE_HOST_ROOM,
                 ((const struct trace_tail *)record->tail)->host);

    struct stats_tree *tree = tree_of(import, record->rank < 0 ? 0 : record->rank, process);

    if (!tree || !layer)
        return tree && import_heatmap(tree, name, record, job);

    struct stats_entry *mount = mount_for(tree, job, name);
    struct stats_entry *file = mount ? stats_tree_find_or_add(tree, mount, layer->cls, name) : NULL;

    return file && import_trace(tree, file, record, job);
}

static bool add_timed_module(const struct import *import, unsigned id)
{
    struct record record;
    bool fits = true;

    if (!log_can_decode_module(import->log, id))
        return true;

    log_start_module(import->log, id);
    while (fits && log_next_record(import->log, &record))
        fits = add_timed_record(import, &record);
    return fits;
}

static bool add_module(const struct import *import, unsigned id, bool has_trailer)
{
    const struct rank_columns columns = rank_columns_of(&modules[id]);
    struct record record;
    bool fits = true;

    log_start_module(import->log, id);
    while (fits && log_next_record(import->log, &record))
        fits = add_record(import, &columns, &record, has_trailer);
    return fits;
}

bool import_log(struct roster *roster, struct log_reader *log, struct placement placement,
                struct job_facts *facts)
{
    struct imported_layouts layouts = {0};
    const struct import import = {roster, log, placement, facts, &layouts};
    bool has_trailer = log_start_trailer(log);
    bool fits = (!has_trailer || add_trailer(&import)) &&
                add_timed_module(&import, MODULE_DXT_POSIX) &&
                add_timed_module(&import, MODULE_DXT_MPIIO) &&
                add_timed_module(&import, MODULE_HEATMAP) && import_layouts_read(&layouts, log);

    for (unsigned id = 0; fits && id < MODULE_IDS; id++)
        if (log_can_read_module(log, id) && !carried_is_module(id))
            fits = add_module(&import, id, has_trailer);

    fits = fits && carried_read(&roster->carried, log, placement.first_rank);

    import_layouts_free(&layouts);
    if (!fits)
        log_fail(log, "no memory to merge it");
    return !log_failed(log);
}
