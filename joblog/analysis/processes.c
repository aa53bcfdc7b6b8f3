#include "joblog/analysis/processes.h"

#include "stats/schema/process.h"

#include <string.h>

static enum outcome outcome_of(const struct stats_entry *program)
{
    switch (stats_entry_value(program, &process_class, PROCESS_ENDING)) {
    case PROCESS_EXITED:
        return stats_entry_value(program, &process_class, PROCESS_STATUS) ? OUTCOME_FAILED
                                                                          : OUTCOME_SUCCEEDED;
    case PROCESS_FINALIZED:
        return OUTCOME_SUCCEEDED;
    case PROCESS_KILLED:
        return OUTCOME_KILLED;
    case PROCESS_RUNNING:
        return OUTCOME_RUNNING;
    default:
        return OUTCOME_UNSEEN;
    }
}

void process_note_fill(struct process_note *note, const struct stats_entry *process)
{
    const struct stats_entry *program = stats_entry_last_child(process, &process_class);
    const char *command = program ? program->name : "";
    const char *slash = memrchr(command, '/', strcspn(command, " "));
    const char *name = slash ? slash + 1 : command;
    size_t length = strcspn(name, " ");

    *note = (struct process_note){
        .pid = (int64_t)stats_entry_value(program, &process_class, PROCESS_ID),
        .status = (int64_t)stats_entry_value(program, &process_class, PROCESS_STATUS),
    };
    memcpy(note->program, name, length < PROGRAM_NAME_ROOM ? length : PROGRAM_NAME_ROOM - 1);
}

void process_tally_add(struct process_tally *tally, const struct stats_entry *process)
{
    const struct stats_entry *program = stats_entry_last_child(process, &process_class);
    enum outcome outcome = outcome_of(program);

    /* What the ranks of a job have in common is no process. */
    if (!program)
        return;

    tally->total++;
    if (tally->counts[outcome]++ == 0)
        process_note_fill(&tally->first[outcome], process);

    STATS_EACH_CHILD (child, process)
        if (stats_entry_is(child, &stats_root_class))
            process_tally_add(tally, child);
}
