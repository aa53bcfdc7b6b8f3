#include "cli/top/program.h"

#include "base/hash.h"
#include "stats/missing.h"
#include "stats/schema/layers.h"
#include "stats/schema/live.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct program_file {
    char *layer;
    char *path;
    uint64_t identity;
    uint64_t totals[AMOUNTS];
};

static void add_amounts(uint64_t totals[AMOUNTS], const struct stats_class *cls,
                        const struct stats_entry *entry)
{
    uint64_t roles[TOTALLED_ROLES] = {0};

    roles_add_entry(roles, cls, entry);
    totals[BYTES_READ] += roles[ROLE_BYTES_READ];
    totals[BYTES_WRITTEN] += roles[ROLE_BYTES_WRITTEN];
    totals[CALLS] += roles[ROLE_OPENS] + roles[ROLE_READ_CALLS] + roles[ROLE_WRITE_CALLS];
}

/* A layer that calls another moves its bytes through that one, so they would count twice. */
void live_totals_of(const struct stats_entry *owner, uint64_t totals[AMOUNTS])
{
    const struct stats_entry *sums = stats_entry_child(owner, &live_totals_class);

    memset(totals, 0, AMOUNTS * sizeof *totals);
    for (sums = sums ? sums->first_child : NULL; sums; sums = sums->next) {
        const struct layer *layer = &layers[layer_of_class(sums->cls)];

        if (layer->cls && !layer->beneath)
            add_amounts(totals, layer->cls, sums);
    }
}

static void read_layer(struct program *program, const struct stats_entry *layer)
{
    size_t count = program->file_count;

    STATS_EACH_CHILD (file, layer)
        count++;
    if (!count)
        return;

    program->files = needed(realloc(program->files, count * sizeof *program->files));
    STATS_EACH_CHILD (file, layer) {
        struct program_file *kept = &program->files[program->file_count++];

        *kept = (struct program_file){
            .layer = needed(strdup(layer->name)),
            .path = needed(strdup(file->name)),
            .identity = hash_bytes(identity_of(layer->name), file->name, strlen(file->name)),
        };
        add_amounts(kept->totals, &live_file_class, file);
    }
}

static uint64_t sender_value(const struct stats_entry *sender, uint32_t counter)
{
    return stats_entry_value(sender, &live_sender_class, counter);
}

void program_read(struct program *program, const struct stats_entry *sender)
{
    const struct stats_entry *sums = stats_entry_child(sender, &live_totals_class);
    const struct stats_entry *missing = sums ? stats_entry_child(sums, &stats_missing_class) : NULL;
    uint64_t state = sender_value(sender, SENDER_STATE);
    int64_t rank = (int64_t)sender_value(sender, SENDER_RANK);
    char *process;

    if (asprintf(&process, "%s:%" PRIu64, sender->parent->name, sender_value(sender, SENDER_PID)) <
        0)
        process = NULL;

    program_free(program);
    *program = (struct program){
        .next = program->next,
        .process = needed(process),
        .command = needed(strdup(sender->name)),
        .rank = rank < 0 ? NO_RANK : rank,
        .state = state == LIVE_RUNNING    ? ROW_RUNNING
                 : state == LIVE_FINISHED ? ROW_FINISHED
                                          : ROW_SILENT,
        .reading.taken_ns = sender_value(sender, SENDER_TIME),
        .reading.start_ns = sender_value(sender, SENDER_START),
        .missed_calls = stats_entry_value(missing, &stats_missing_class, MISSING_CALLS),
    };
    live_totals_of(sender, program->reading.totals);

    STATS_EACH_CHILD (layer, sender)
        if (stats_entry_is(layer, &live_layer_class))
            read_layer(program, layer);
}

void program_free(struct program *program)
{
    for (size_t i = 0; i < program->file_count; i++) {
        free(program->files[i].layer);
        free(program->files[i].path);
    }
    free(program->files);
    free(program->process);
    free(program->command);
}

static void add_totals(uint64_t into[AMOUNTS], const uint64_t from[AMOUNTS])
{
    for (int i = 0; i < AMOUNTS; i++)
        into[i] += from[i];
}

/* A file that is new among the busiest may be an old one, so it has no start and no rate yet. */
static void report_file(struct model *model, struct row *process, const struct program *first,
                        const struct program_file *file)
{
    struct row *row = model_report(model, process, file->identity);
    struct reading sum = {.taken_ns = process->reading.taken_ns};

    for (const struct program *program = first; program; program = program->next)
        for (size_t i = 0; i < program->file_count; i++)
            if (program->files[i].identity == file->identity)
                add_totals(sum.totals, program->files[i].totals);

    row->state = process->state;
    row_describe(row, file->layer, file->path);
    row_measure(model, row, &sum);
}

void program_report(struct model *model, struct row *job, uint64_t identity,
                    const struct program *first)
{
    const struct program *last = NULL;
    struct reading sum = {0};
    int64_t rank = NO_RANK;

    for (const struct program *program = first; program; program = program->next) {
        if (!program->process)
            continue;

        add_totals(sum.totals, program->reading.totals);
        model->missed_calls += program->missed_calls;
        if (!last)
            sum.start_ns = program->reading.start_ns;
        if (program->rank != NO_RANK)
            rank = program->rank;
        last = program;
    }
    if (!last)
        return;

    struct row *row = model_report(model, job, identity);

    sum.taken_ns = last->reading.taken_ns;
    row->rank = rank;
    row->state = last->state;
    row_describe(row, last->process, last->command);
    row_measure(model, row, &sum);

    if (!model_wants_files(model, row))
        return;

    for (const struct program *program = first; program; program = program->next)
        for (size_t i = 0; i < program->file_count; i++)
            report_file(model, row, first, &program->files[i]);
}
