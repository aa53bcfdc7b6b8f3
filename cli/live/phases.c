#include "cli/live/phases.h"

#include "base/human.h"
#include "stats/schema/live.h"
#include "stats/schema/phases.h"

#include <stdlib.h>

struct program_phase {
    struct program_phase *next;
    uint64_t times;
    uint64_t ns;
    uint64_t bytes_read;
    uint64_t bytes_written;
    bool is_open;
    char path[];
};

static uint64_t value_of(const struct stats_entry *phase, uint32_t counter)
{
    return stats_entry_value(phase, &phase_class, counter);
}

/* The current phase is the innermost of the first that are open, which are the main thread's. */
static void read_under(struct program *program, const struct stats_entry *parent,
                       const struct program_phase *outer)
{
    const char *start = outer ? outer->path : "";

    STATS_EACH_CHILD (entry, parent) {
        if (!stats_entry_is(entry, &phase_class))
            continue;

        struct program_phase *phase =
            needed(malloc(sizeof *phase + strlen(start) + sizeof " / " + strlen(entry->name)));

        *phase = (struct program_phase){.next = program->phases,
                                        .times = value_of(entry, PHASE_COUNT),
                                        .ns = value_of(entry, PHASE_TIME),
                                        .bytes_read = value_of(entry, PHASE_BYTES_READ),
                                        .bytes_written = value_of(entry, PHASE_BYTES_WRITTEN),
                                        .is_open = value_of(entry, PHASE_OPEN) != 0};
        stpcpy(stpcpy(stpcpy(phase->path, start), outer ? " / " : ""), entry->name);
        program->phases = phase;

        if (phase->is_open && program->current_phase == outer)
            program->current_phase = phase;
        read_under(program, entry, phase);
    }
}

void phases_read_sender(struct program *program, const struct stats_entry *sender)
{
    const struct stats_entry *top = stats_entry_child(sender, &live_phases_class);

    program->unsent_phases = stats_entry_value(top, &live_phases_class, PHASES_LEFT_OUT);
    if (top)
        read_under(program, top, NULL);
}

void phases_free(struct program *program)
{
    for (struct program_phase *phase; (phase = program->phases); free(phase))
        program->phases = phase->next;
}

/* Counts and bytes add up. Processes run side by side, so a phase's time is their longest. */
static void add_to_row(struct model *model, struct row *owner, const struct program *program,
                       const struct program_phase *phase)
{
    struct row *row = model_report(model, model_phases_of(owner), identity_of(phase->path));

    row_start_sum(model, row);
    row_describe(row, "", phase->path);
    row->times += phase->times;
    row->ns = MAX(row->ns, phase->ns);
    row->reading.totals[BYTES_READ] += phase->bytes_read;
    row->reading.totals[BYTES_WRITTEN] += phase->bytes_written;
    if (phase->is_open && program->state == ROW_RUNNING)
        row->state = ROW_RUNNING;
}

void phases_report(struct model *model, struct row *process, const struct program *first)
{
    const struct program_phase *current = NULL;

    for (const struct program *program = first; program; program = program->next) {
        for (const struct program_phase *phase = program->phases; phase; phase = phase->next) {
            add_to_row(model, process->parent, program, phase);
            if (process->opened_until >= model->sample)
                add_to_row(model, process, program, phase);
        }

        model->has_phases |= program->phases != NULL;
        model->unsent_phases += program->unsent_phases;
        if (program->process)
            current = program->state == ROW_RUNNING ? program->current_phase : NULL;
    }
    row_set_phase(process, current ? current->path : "");
}

void phases_settle_job(struct row *job)
{
    struct id_table votes = {0};
    struct buffer words = {0};
    const char *commonest = "";
    uint64_t most = 0;

    for (size_t i = 0; i < job->count; i++) {
        const char *phase = job->children[i]->phase;

        if (!*phase)
            continue;

        union id_value *count = needed(id_table_place(&votes, identity_of(phase)));

        if (++count->number > most || (count->number == most && strcmp(phase, commonest) < 0)) {
            most = count->number;
            commonest = phase;
        }
    }

    buffer_add_text(&words, commonest);
    if (id_table_count(&votes) > 1)
        buffer_format(&words, " +%zu", id_table_count(&votes) - 1);
    row_set_phase(job, buffer_text(&words));

    buffer_free(&words);
    id_table_free(&votes);
}
