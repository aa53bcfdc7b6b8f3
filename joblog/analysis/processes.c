#include "joblog/analysis/processes.h"

#include "base/affix.h"
#include "stats/schema/process.h"

#include <stdlib.h>

struct process *processes_add(struct usage *usage, const struct stats_entry *entry, int64_t rank)
{
    const struct stats_entry *first = stats_entry_child(entry, &process_class);
    const struct stats_entry *last = stats_entry_last_child(entry, &process_class);
    const char *command = last ? last->name : "";
    const char *program = command_program(command);
    struct process *process = usage_add_item(usage, &usage->processes, sizeof *process);

    if (!process)
        return NULL;

    *process = (struct process){
        .name = arena_copy_string(&usage->memory, entry->name),
        .command = arena_copy_string(&usage->memory, command),
        .program = arena_copy_text(&usage->memory, program, strcspn(program, " ")),
        .rank = rank < 0 ? -1 : rank,
        .pid = (int64_t)stats_entry_value(last, &process_class, PROCESS_ID),
        .parent = (int64_t)stats_entry_value(first, &process_class, PROCESS_PARENT_ID),
        .status = (int64_t)stats_entry_value(last, &process_class, PROCESS_STATUS),
        .ending = stats_entry_value(last, &process_class, PROCESS_ENDING),
        .start_unix_ns = stats_entry_value(first, &process_class, PROCESS_START),
        .end_unix_ns = stats_entry_value(last, &process_class, PROCESS_END),
    };

    STATS_EACH_CHILD (child, entry)
        if (stats_entry_is(child, &stats_root_class) && stats_entry_child(child, &process_class) &&
            !processes_add(usage, child, rank))
            return NULL;
    return process->name && process->command && process->program ? process : NULL;
}

/* `owner` is the HOST:PID of any process on the same host. */
static uint64_t key_of_signal(const char *owner, uint64_t pid)
{
    return hash_bytes(pid, owner, strcspn(owner, ":"));
}

bool processes_add_signal(struct usage *usage, const struct stats_entry *entry)
{
    uint64_t key = key_of_signal(entry->parent->name, strtoull(entry->name, NULL, 10));
    uint64_t row[SIGNALLED_COUNTERS_COUNT];
    uint64_t *known = id_table_item(&usage->signals, key, &usage->memory, sizeof row);

    if (!known)
        return false;

    for (uint32_t i = 0; i < signalled_class.count; i++)
        row[i] = stats_entry_value(entry, &signalled_class, i);
    stats_merge(&signalled_class, known, row);
    return true;
}

/* A process that a signal killed could not say so itself. */
static void find_ending(const struct usage *usage, struct process *process)
{
    const uint64_t *row =
        id_table_get(&usage->signals, key_of_signal(process->name, (uint64_t)process->pid)).pointer;

    if (!row || process->ending != PROCESS_UNSEEN || row[SIGNALLED_TIME] < process->start_unix_ns)
        return;

    process->ending = PROCESS_KILLED;
    process->status = (int64_t)(row[SIGNALLED_FATAL] ? row[SIGNALLED_FATAL] : row[SIGNALLED_SENT]);
    process->was_dismissed = row[SIGNALLED_SENT] != 0;
}

void processes_find_endings(const struct usage *usage)
{
    BUFFER_EACH (struct process *, process, &usage->processes)
        find_ending(usage, *process);
}
