#include "cli/job_process.h"

#include "schema/process.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static struct stats_entry *last_program(const struct stats_tree *process)
{
    struct stats_entry *last = NULL;

    if (!process->root)
        return NULL;

    STATS_EACH_CHILD (child, process->root)
        if (stats_entry_is(child, &process_class))
            last = child;
    return last;
}

/* By name, since the class is the one that the spool declared. */
static void set_value(struct stats_entry *program, uint32_t counter, uint64_t value)
{
    int index = program ? stats_class_find(program->cls, process_class.counters[counter].name) : -1;

    if (index >= 0)
        program->values[index] = value;
}

/* Two programs stay apart even if their commands are the same. */
static struct stats_entry *place_for(struct stats_tree *process, const struct stats_entry *entry)
{
    const struct stats_class *cls = stats_tree_adopt(process, entry->cls);

    if (!cls)
        return NULL;
    if (stats_entry_is(entry, &process_class))
        return stats_tree_add(process, process->root, cls, entry->name, strlen(entry->name));
    return stats_tree_find_or_add(process, process->root, cls, entry->name);
}

static bool absorb(struct stats_tree *process, const struct stats_tree *program)
{
    STATS_EACH_CHILD (child, program->root) {
        struct stats_entry *place = place_for(process, child);

        if (!place || stats_tree_merge(process, place, child) != UCS_OK)
            return false;
    }
    return true;
}

ucs_status_t job_process_add_program(struct stats_tree *process, const struct spool_view *view)
{
    struct stats_tree later = {0};
    struct stats_tree *program = process->root ? &later : process;
    ucs_status_t status = stats_snapshot(view, program);

    if (view->alive)
        set_value(last_program(program), PROCESS_ENDING, PROCESS_RUNNING);
    if (later.root && !absorb(process, &later))
        status = UCS_ERR_NO_MEMORY;

    stats_tree_free(&later);
    return status;
}

static struct stats_entry *add_root(struct stats_tree *process, pid_t pid)
{
    struct utsname system = {0};
    char name[sizeof system.nodename + sizeof ":-2147483648"];

    uname(&system);
    snprintf(name, sizeof name, "%.*s:%d", (int)strcspn(system.nodename, "."), system.nodename,
             pid);
    return stats_tree_add(process, NULL, &stats_root_class, name, strlen(name));
}

ucs_status_t job_process_describe(struct stats_tree *process, const struct process_life *life,
                                  const char *command)
{
    struct stats_entry *root = add_root(process, life->pid);
    struct stats_entry *program =
        root ? stats_tree_add(process, root, &process_class, command, strlen(command)) : NULL;

    if (!program)
        return UCS_ERR_NO_MEMORY;

    program->values[PROCESS_ID] = (uint64_t)life->pid;
    program->values[PROCESS_PARENT_ID] = (uint64_t)getpid();
    program->values[PROCESS_START] = life->start_unix_ns;
    job_process_set_ending(process, life);
    return UCS_OK;
}

bool job_process_may_go_on(const struct stats_tree *process)
{
    return stats_entry_value(last_program(process), &process_class, PROCESS_ENDING) ==
           PROCESS_UNSEEN;
}

void job_process_set_ending(struct stats_tree *process, const struct process_life *life)
{
    struct stats_entry *program = last_program(process);
    int status = life->wait_status;
    bool killed = WIFSIGNALED(status);

    set_value(program, PROCESS_ENDING, killed ? PROCESS_KILLED : PROCESS_EXITED);
    set_value(program, PROCESS_STATUS, killed ? WTERMSIG(status) : WEXITSTATUS(status));
    set_value(program, PROCESS_END, life->end_unix_ns);
}
