#include "joblog/jobs/process.h"

#include "stats/missing.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/ledger.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <sys/wait.h>

void job_process_free(struct process_trees *process)
{
    stats_tree_free(&process->whole);
    stats_tree_free(&process->epochs);
}

struct stats_entry *job_process_last_program(const struct stats_tree *process)
{
    return process->root ? stats_entry_last_child(process->root, &process_class) : NULL;
}

bool job_process_absorb_all(struct process_trees *into, const struct process_trees *process)
{
    struct stats_tree *epochs = &into->epochs;

    if (process->whole.root && !process_absorb(&into->whole, process->whole.root))
        return false;
    if (!process->epochs.root)
        return true;
    return stats_tree_root(epochs, "") &&
           stats_tree_merge(epochs, epochs->root, process->epochs.root) == UCS_OK;
}

/* These are not cut by period, so the log has them. */
static void drop_logged_counts(struct stats_entry *root)
{
    struct stats_entry **link = &root->first_child;

    root->last_child = NULL;
    STATS_EACH_CHILD (child, root) {
        bool is_missing = stats_entry_is(child, &stats_missing_class);

        if ((child->cls->flags & STATS_FOREIGN) || stats_entry_is(child, &epoch_class) ||
            (is_missing && !stats_entry_value(child, &stats_missing_class, MISSING_TRACED_CALLS)))
            continue;

        if (is_missing)
            stats_entry_set(child, &stats_missing_class, MISSING_CALLS, 0);
        if (stats_entry_is(child, &mount_class))
            stats_entry_set(child, &mount_class, MOUNT_FOLDED_CALLS, 0);
        root->last_child = *link = child;
        link = &child->next;
    }
    *link = NULL;
}

static ucs_status_t read_program(const struct spool_view *view, bool is_sealed,
                                 struct process_trees *program)
{
    const struct stats_scope scope = {.first_epoch = is_sealed ? STATS_LATE_EPOCH : STATS_NO_EPOCH,
                                      .last_epoch = STATS_LATE_EPOCH,
                                      .epochs = &program->epochs,
                                      .skips_untouched = is_sealed};
    ucs_status_t status = stats_snapshot_of(view, scope, &program->whole);

    uint64_t end =
        stats_entry_value(job_process_last_program(&program->whole), &process_class, PROCESS_END);

    if (program->whole.root)
        ledger_complete(program->whole.root);
    phases_complete_for_log(view, &program->whole, end, is_sealed);
    if (is_sealed && program->whole.root)
        drop_logged_counts(program->whole.root);
    if (view->alive && job_process_may_go_on(&program->whole))
        stats_entry_set(job_process_last_program(&program->whole), &process_class, PROCESS_ENDING,
                        PROCESS_RUNNING);
    return program->whole.failed ? UCS_ERR_NO_MEMORY : status;
}

ucs_status_t job_process_add_program(struct process_trees *process, const struct spool_view *view,
                                     bool is_sealed)
{
    if (!process->whole.root)
        return read_program(view, is_sealed, process);

    struct process_trees later = {0};
    ucs_status_t status = read_program(view, is_sealed, &later);

    /* The host may have been renamed in between. */
    if (later.whole.root)
        later.whole.root->name = process->whole.root->name;
    if (!job_process_absorb_all(process, &later))
        status = UCS_ERR_NO_MEMORY;

    job_process_free(&later);
    return status;
}

static struct stats_entry *root_for(struct stats_tree *process, pid_t pid)
{
    if (process->root)
        return process->root;

    struct utsname system = {0};
    char name[sizeof system.nodename + sizeof ":-2147483648"];

    uname(&system);
    snprintf(name, sizeof name, "%.*s:%d", (int)strcspn(system.nodename, "."), system.nodename,
             pid);
    return stats_tree_root(process, name);
}

bool job_process_describe(struct process_trees *process, const struct process_life *life,
                          pid_t parent, const char *command)
{
    struct stats_tree *tree = &process->whole;
    struct stats_entry *program =
        stats_tree_add(tree, root_for(tree, life->pid), &process_class, command);

    if (!program)
        return false;

    program->values[PROCESS_ID] = (uint64_t)life->pid;
    program->values[PROCESS_PARENT_ID] = (uint64_t)parent;
    program->values[PROCESS_START] = life->start_unix_ns;
    job_process_set_ending(tree, life);
    return true;
}

bool job_process_add_blind_spot(struct process_trees *process, pid_t pid, unsigned counter,
                                const char *text)
{
    struct stats_tree *tree = &process->whole;
    struct stats_entry *spot = stats_tree_add(tree, root_for(tree, pid), &blind_spot_class, text);

    if (spot)
        spot->values[counter] = 1;
    return spot != NULL;
}

bool job_process_may_go_on(const struct stats_tree *process)
{
    return stats_entry_value(job_process_last_program(process), &process_class, PROCESS_ENDING) ==
           PROCESS_UNSEEN;
}

void job_process_set_ending(struct stats_tree *process, const struct process_life *life)
{
    struct stats_entry *program = job_process_last_program(process);
    int status = life->wait_status;
    bool killed = WIFSIGNALED(status);

    if (!life->end_unix_ns)
        return;

    stats_entry_set(program, &process_class, PROCESS_ENDING,
                    killed ? PROCESS_KILLED : PROCESS_EXITED);
    stats_entry_set(program, &process_class, PROCESS_STATUS,
                    killed ? WTERMSIG(status) : WEXITSTATUS(status));
    stats_entry_set(program, &process_class, PROCESS_END, life->end_unix_ns);
}

uint64_t job_process_last_seen(const struct stats_tree *process)
{
    uint64_t last = 0;

    STATS_EACH_BELOW (entry, process->root) {
        if (entry->cls->flags & STATS_FOREIGN)
            continue;

        for (uint32_t i = 0; i < entry->cls->count; i++)
            if (entry->values[i] > last && entry->cls->counters[i].unit == STATS_TIME)
                last = entry->values[i];
    }
    return last;
}

static bool makes_record(const struct stats_entry *file)
{
    const struct module *module = module_of_entry(file);

    for (uint32_t i = 0; module && i < module_columns(module); i++)
        if (stats_entry_value(file, module->cls, i))
            return true;
    return false;
}

bool job_process_has_records(const struct stats_tree *process, enum record_kind kind)
{
    STATS_EACH_CHILD (mount, process->root) {
        if (!stats_entry_is(mount, &mount_class))
            continue;

        STATS_EACH_CHILD (file, mount)
            if ((kind == ANY_RECORD || file->name[0] == '/') && makes_record(file))
                return true;
    }
    return false;
}
