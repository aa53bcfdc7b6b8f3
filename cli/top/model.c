#include "cli/top/model.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/human.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/top/phases.h"
#include "stats/missing.h"
#include "stats/schema/layers.h"
#include "stats/schema/live.h"

#include <inttypes.h>
#include <stdlib.h>

struct program_file {
    struct program_file *next;
    char *layer;
    uint64_t identity;
    uint64_t totals[AMOUNTS];
    char path[];
};

void *needed(void *memory)
{
    if (!memory)
        exit(command_error("out of memory"));
    return memory;
}

uint64_t identity_of(const char *name)
{
    return hash_text(0, name);
}

void model_begin(struct model *model)
{
    uint64_t now = clock_steady_ns();

    model->gap_ns = model->sample++ ? now - model->sampled_ns : 0;
    model->sampled_ns = now;
    model->missed_calls = 0;
    model->unreadable_spools = 0;
    model->unsent_phases = 0;
    model->has_filters = false;
    model->has_phases = false;
}

struct row *model_find(struct model *model, uint64_t key)
{
    return key ? id_table_get(&model->rows, key).pointer : &model->all;
}

static struct row *add_row(struct model *model, struct row *parent, uint64_t key)
{
    union id_value *place = needed(id_table_place(&model->rows, key));
    struct row *row = place->pointer = needed(malloc(sizeof *row));

    *row = (struct row){.parent = parent, .key = key, .level = parent->level + 1, .rank = NO_RANK};
    row_describe(row, "", "");
    row_set_phase(row, "");

    if (parent->count == parent->room) {
        parent->room = 2 * parent->room + 4;
        parent->children = needed(realloc(parent->children, parent->room * sizeof(struct row *)));
    }
    return parent->children[parent->count++] = row;
}

struct row *model_report(struct model *model, struct row *parent, uint64_t identity)
{
    uint64_t key = hash_mix(hash_mix(parent->key, 1), identity) | 1;
    struct row *row = model_find(model, key);

    if (!row)
        row = add_row(model, parent, key);
    row->sample = model->sample;
    return row;
}

struct row *model_phases_of(struct row *owner)
{
    if (!owner->phases) {
        owner->phases = needed(malloc(sizeof *owner->phases));
        *owner->phases = (struct row){
            .parent = owner, .key = hash_mix(owner->key, LEVEL_PHASES), .level = LEVEL_PHASES};
    }
    return owner->phases;
}

static void replace_text(char **text, const char *by)
{
    if (*text && strcmp(*text, by) == 0)
        return;

    free(*text);
    *text = needed(strdup(by));
}

void row_describe(struct row *row, const char *id, const char *name)
{
    replace_text(&row->id, id);
    replace_text(&row->name, name);
}

void row_set_phase(struct row *row, const char *phase)
{
    replace_text(&row->phase, phase);
}

/* Takes the totals of a process or a file, once its state is set, and works out its rates. They are
 * timed by the process's clock, so that they don't beat against a sender's timer. */
static void row_measure(const struct model *model, struct row *row, const struct reading *reading)
{
    const struct reading *before = &row->reading;
    bool is_new = !before->taken_ns;
    uint64_t since = is_new ? reading->start_ns : before->taken_ns;

    if (!is_new && reading->taken_ns == since && row->state == ROW_RUNNING)
        return;

    bool has_rates = model->gap_ns && since && reading->taken_ns > since;
    uint64_t span = reading->taken_ns - since;

    /* One that lived for only a part of the gap adds that part to its job's rate. */
    if ((is_new || row->state == ROW_FINISHED) && span < model->gap_ns)
        span = model->gap_ns;

    for (int i = 0; i < AMOUNTS; i++) {
        bool grew = has_rates && reading->totals[i] > before->totals[i];

        row->rates[i] =
            grew ? (double)(reading->totals[i] - before->totals[i]) * NS_PER_SECOND / (double)span
                 : 0;
    }
    row->reading = *reading;
}

static void drop_row(struct model *model, struct row *row)
{
    for (size_t i = 0; i < row->count; i++)
        drop_row(model, row->children[i]);
    if (row->phases)
        drop_row(model, row->phases);

    id_table_remove(&model->rows, row->key);
    free(row->children);
    free(row->id);
    free(row->name);
    free(row->phase);
    free(row);
}

static void add_totals(uint64_t into[AMOUNTS], const uint64_t from[AMOUNTS])
{
    for (int i = 0; i < AMOUNTS; i++)
        into[i] += from[i];
}

static void sum_children(struct row *row)
{
    uint64_t totals[AMOUNTS] = {0};

    memset(row->rates, 0, sizeof row->rates);
    row->state = ROW_FINISHED;
    row->running = 0;

    for (size_t c = 0; c < row->count; c++) {
        const struct row *child = row->children[c];

        add_totals(totals, child->reading.totals);
        for (int i = 0; i < AMOUNTS; i++)
            row->rates[i] += child->rates[i];
        row->state = MIN(row->state, child->state);
        row->running += child->state == ROW_RUNNING;
    }

    for (int i = 0; i < AMOUNTS; i++)
        if (row->level == LEVEL_ALL || totals[i] > row->reading.totals[i])
            row->reading.totals[i] = totals[i];
}

static void remember_rates(struct row *row)
{
    memmove(row->history[0], row->history[1], sizeof row->history - sizeof *row->history);
    for (int i = 0; i < AMOUNTS; i++)
        row->history[HISTORY_LENGTH - 1][i] = (float)row->rates[i];
}

static void settle(struct model *model, struct row *row)
{
    size_t kept = 0;

    for (size_t i = 0; i < row->count; i++) {
        struct row *child = row->children[i];

        if (child->sample == model->sample)
            settle(model, row->children[kept++] = child);
        else
            drop_row(model, child);
    }
    row->count = kept;

    if (row->phases)
        settle(model, row->phases);
    if (row->level == LEVEL_JOB)
        phases_settle_job(row);
    if (row->level < LEVEL_PROCESS)
        sum_children(row);
    if (model->gap_ns)
        remember_rates(row);
}

void model_end(struct model *model)
{
    settle(model, &model->all);
}

const char *model_caveat(const struct model *model)
{
    static struct buffer words;
    size_t spools = model->unreadable_spools;
    uint64_t calls = model->missed_calls;

    words.size = 0;
    if (spools)
        buffer_format(&words, "the totals lack %zu spool%s: damaged, or of another release", spools,
                      human_plural(spools, "s"));
    if (calls)
        buffer_format(&words, "%s %s call%s that could not be counted",
                      spools ? "; and" : "the totals lack", human_count(calls).text,
                      human_plural(calls, "s"));
    if (model->has_filters)
        BUFFER_JOIN(&words, words.size ? "; " : "",
                    "what a job's IOTREE_STATS_FILTER leaves out shows as 0");
    if (model->unsent_phases)
        BUFFER_JOIN(&words, words.size ? "; " : "",
                    "some processes have too many phases, and their briefest are left out");
    return words.size ? buffer_text(&words) : NULL;
}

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
    STATS_EACH_CHILD (file, layer) {
        struct program_file *kept = needed(malloc(sizeof *kept + strlen(file->name) + 1));

        *kept = (struct program_file){
            .next = program->files,
            .layer = needed(strdup(layer->name)),
            .identity = hash_text(identity_of(layer->name), file->name),
        };
        stpcpy(kept->path, file->name);
        add_amounts(kept->totals, &live_file_class, file);
        program->files = kept;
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
        .is_filtered = stats_entry_child(sender, &live_filtered_class) != NULL,
    };
    live_totals_of(sender, program->reading.totals);
    phases_read_sender(program, sender);

    STATS_EACH_CHILD (layer, sender)
        if (stats_entry_is(layer, &live_layer_class))
            read_layer(program, layer);
}

void program_free(struct program *program)
{
    for (struct program_file *file; (file = program->files); free(file)) {
        program->files = file->next;
        free(file->layer);
    }
    phases_free(program);
    free(program->process);
    free(program->command);
}

/* A file that is new among the busiest may be an old one, so it has no start and no rate yet. */
static void report_file(struct model *model, struct row *process, const struct program *first,
                        const struct program_file *file)
{
    struct row *row = model_report(model, process, file->identity);
    struct reading sum = {.taken_ns = process->reading.taken_ns};

    for (const struct program *program = first; program; program = program->next)
        for (const struct program_file *same = program->files; same; same = same->next)
            if (same->identity == file->identity)
                add_totals(sum.totals, same->totals);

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
        model->has_filters |= program->is_filtered;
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
    phases_report(model, row, first);

    if (row->key != model->opened_key && !(model->wants_all_files && row->state != ROW_FINISHED))
        return;

    for (const struct program *program = first; program; program = program->next)
        for (const struct program_file *file = program->files; file; file = file->next)
            report_file(model, row, first, file);
}
