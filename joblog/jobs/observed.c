#include "joblog/jobs/observed.h"

#include "stats/schema/ledger.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "stats/schema/waits.h"

/* A process that the observer saw, with its `watched` entry. */
struct sighting {
    const struct stats_entry *entry;
    struct sighting *parent;
    struct sighting *keeper; /* itself if it has a spool, or else its nearest ancestor that has */
    struct sighting *next_kept; /* the list of those that a keeper takes, from itself on */
};

static uint64_t value_of(const struct stats_entry *watched, unsigned counter)
{
    return stats_entry_value(watched, &watched_class, counter);
}

static struct sighting *find(const struct observed *observed, uint64_t pid, uint64_t birth)
{
    return id_table_get(&observed->by_identity, hash_pair(pid, birth)).pointer;
}

/* Parents come before their children. */
static bool add_sighting(struct observed *observed, struct spool_list *spools,
                         const struct stats_entry *entry)
{
    uint64_t pid = value_of(entry, WATCHED_ID);
    uint64_t birth = value_of(entry, WATCHED_BIRTH);
    struct sighting *parent =
        find(observed, value_of(entry, WATCHED_PARENT_ID), value_of(entry, WATCHED_PARENT_BIRTH));
    struct sighting *sighting = stats_tree_allocate(&observed->tree, sizeof *sighting);
    union id_value *place = id_table_place(&observed->by_identity, hash_pair(pid, birth));

    if (!sighting || !place)
        return false;

    *sighting = (struct sighting){entry, parent, .keeper = sighting};
    place->pointer = sighting;
    if (!observed->command)
        observed->command = sighting;

    if (parent && !spool_list_has(spools, (pid_t)pid, birth)) {
        sighting->keeper = parent->keeper;
        sighting->next_kept = parent->keeper->next_kept;
        parent->keeper->next_kept = sighting;
    }
    return true;
}

bool observed_read(struct observed *observed, struct spool_list *spools)
{
    struct spool_view view;
    ucs_status_t status = spool_view_open(&view, spools->folder, OBSERVER_SPOOL_NAME);

    *observed = (struct observed){0};
    if (status == UCS_OK)
        status = stats_snapshot_of(&view, (struct stats_scope){.last_epoch = STATS_LATE_EPOCH},
                                   &observed->tree);
    spool_view_close(&view);
    if (!observed->tree.root)
        return status != UCS_ERR_NO_MEMORY;

    STATS_EACH_CHILD (entry, observed->tree.root)
        if (value_of(entry, WATCHED_BIRTH) && !add_sighting(observed, spools, entry))
            return false;
    return status != UCS_ERR_NO_MEMORY;
}

void observed_free(struct observed *observed)
{
    stats_tree_free(&observed->tree);
    id_table_free(&observed->by_identity);
}

/* Mapped bytes. */

/* A file that the process has no mount for goes under one without a name, as in Darshan's logs. */
static struct stats_entry *row_of(struct stats_tree *process, const char *path)
{
    struct stats_entry *holder = NULL;

    STATS_EACH_CHILD (mount, process->root)
        if (stats_entry_is(mount, &mount_class) && path_is_under_mount(path, mount->name) &&
            (!holder || strlen(mount->name) > strlen(holder->name)))
            holder = mount;

    if (!holder)
        holder = stats_tree_find_or_add(process, process->root, &mount_class, "");
    return stats_tree_find_or_add(process, holder, stats_tree_adopt(process, &posix_class), path);
}

/* A process that has probes has counted some of the same bytes, and a descendant has not. */
static bool add_mapped_bytes(struct stats_tree *process, const struct stats_entry *watched,
                             bool has_probes)
{
    STATS_EACH_CHILD (file, watched) {
        uint64_t bytes = stats_entry_is(file, &waited_class)
                             ? stats_entry_value(file, &waited_class, WAITED_MAPPED_BYTES)
                             : 0;
        struct stats_entry *row = bytes && *file->name == '/' ? row_of(process, file->name) : NULL;

        if (!row)
            continue;

        uint64_t *touched = &row->values[POSIX_MAPPED_BYTES_TOUCHED];

        /* A row makes a record only if one of Darshan's counters is set. */
        *touched = has_probes ? MAX(*touched, bytes) : *touched + bytes;
        row->values[POSIX_MEM_ALIGNMENT] = MAX(row->values[POSIX_MEM_ALIGNMENT], 1);
    }
    return !process->failed;
}

/* A program that ends in order counts its mappings, and takes its ledger. */
static bool has_counted_mappings(const struct stats_tree *process)
{
    STATS_EACH_CHILD (program, process->root)
        if (stats_entry_is(program, &process_class) &&
            stats_entry_value(ledger_of_program(program), &ledger_class, LEDGER_TAKEN))
            return true;
    return false;
}

/* Shares. */

static bool add_share(struct stats_tree *process, const struct sighting *keeper, bool is_sealed)
{
    for (const struct sighting *each = keeper; each; each = is_sealed ? NULL : each->next_kept) {
        bool is_counted = is_sealed || (each == keeper && has_counted_mappings(process));

        if (!stats_tree_merge_under(process, process->root, each->entry) ||
            (!is_counted && !add_mapped_bytes(process, each->entry, each == keeper)))
            return false;
    }
    return true;
}

bool observed_add_to(struct observed *observed, struct stats_tree *process, pid_t pid,
                     uint64_t birth, bool is_sealed)
{
    const struct sighting *sighting = find(observed, (uint64_t)pid, birth);

    return !sighting || sighting->keeper != sighting || add_share(process, sighting, is_sealed);
}

bool observed_add_to_command(struct observed *observed, struct stats_tree *process)
{
    return !observed->command || add_share(process, observed->command, false);
}

/* The lead's ledger stays behind, since the counts that explain it are not in this log. */
bool observed_add_lead(struct observed *observed, struct stats_tree *process, pid_t pid,
                       uint64_t birth)
{
    const struct sighting *own = find(observed, (uint64_t)pid, birth);
    const struct sighting *lead = own;

    while (lead && !stats_entry_child(lead->entry, &waits_class))
        lead = lead->parent;
    if (lead == own || !lead)
        return true;

    struct stats_entry *copy = stats_tree_copy(process, process->root, lead->entry);

    return copy &&
           stats_tree_copy_branch(process, copy, stats_entry_child(lead->entry, &waits_class));
}

bool observed_describe(const struct stats_entry *watched, struct process_trees *process)
{
    const struct stats_entry *program = stats_entry_last_child(watched, &program_class);
    const struct process_life life = {.pid = (pid_t)value_of(watched, WATCHED_ID),
                                      .start_unix_ns = value_of(watched, WATCHED_FIRST_SEEN)};
    struct stats_tree *tree = &process->whole;

    if (!job_process_describe(process, &life, (pid_t)value_of(watched, WATCHED_PARENT_ID),
                              program ? program->name : ""))
        return false;

    uint64_t *values = job_process_last_program(tree)->values;
    bool is_gone = value_of(watched, WATCHED_IS_GONE);

    values[PROCESS_ENDING] = is_gone ? PROCESS_UNSEEN : PROCESS_RUNNING;
    values[PROCESS_END] = is_gone ? value_of(watched, WATCHED_LAST_SEEN) : 0;
    return stats_tree_merge_under(tree, tree->root, watched) &&
           add_mapped_bytes(tree, watched, false);
}
