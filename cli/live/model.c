#include "cli/live/model.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/human.h"
#include "cli/command.h"
#include "cli/live/groups.h"
#include "cli/live/phases.h"
#include "cli/output.h"

#include <stdlib.h>

/* Several viewers may take turns, each with a process open. */
enum { OPENED_SAMPLES = 8 };

const char *const view_words[VIEWS] = {"job", "user", "mount", "app", "array"};
const char *const row_state_words[ROW_FINISHED + 1] = {"running", "silent", "finished"};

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
    model->refused_folders = 0;
    model->unsent_phases = 0;
    model->has_filters = false;
    model->has_phases = false;
}

struct row *model_find(struct model *model, uint64_t key)
{
    if (key >= VIEWS)
        return id_table_get(&model->rows, key).pointer;
    if (key == VIEW_JOBS)
        return &model->all;

    model->views[key].key = key;
    model->views[key].level = LEVEL_VIEW;
    return &model->views[key];
}

void model_open(const struct model *model, struct row *process)
{
    process->opened_until = model->sample + OPENED_SAMPLES;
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

uint64_t model_key_of(const struct row *parent, uint64_t identity)
{
    return hash_mix(hash_mix(parent->key, 1), identity) | UINT64_C(1) << 63;
}

struct row *model_report(struct model *model, struct row *parent, uint64_t identity)
{
    uint64_t key = model_key_of(parent, identity);
    struct row *row = model_find(model, key);

    if (!row)
        row = add_row(model, parent, key);
    row->sample = model->sample;
    return row;
}

static struct row *holder_of(struct row *owner, struct row **holder, enum level level)
{
    if (!*holder) {
        *holder = needed(malloc(sizeof **holder));
        **holder =
            (struct row){.parent = owner, .key = hash_mix(owner->key, level), .level = level};
    }
    return *holder;
}

struct row *model_phases_of(struct row *owner)
{
    return holder_of(owner, &owner->phases, LEVEL_PHASES);
}

struct row *model_mounts_of(struct row *owner)
{
    return holder_of(owner, &owner->mounts, LEVEL_MOUNTS);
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

void row_learn_labels(struct row *row, const struct job_labels *labels)
{
    if (!row->labels)
        row->labels = needed(calloc(1, sizeof *row->labels));

    for (enum job_label label = 0; label < JOB_LABELS; label++)
        if (!*row->labels->texts[label] && (label != LABEL_STEP || row->level != LEVEL_JOB))
            memcpy(row->labels->texts[label], labels->texts[label], sizeof labels->texts[label]);
}

const char *row_label(const struct row *row, enum job_label label)
{
    const struct job_labels *labels = row_whole(row)->labels;

    return labels ? labels->texts[label] : "";
}

void row_measure(const struct model *model, struct row *row, const struct reading *reading)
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
    if (row->mounts)
        drop_row(model, row->mounts);

    id_table_remove(&model->rows, row->key);
    free(row->children);
    free(row->id);
    free(row->name);
    free(row->phase);
    free(row->labels);
    free(row);
}

void model_free(struct model *model)
{
    for (enum view view = 0; view < VIEWS; view++) {
        struct row *top = model_find(model, view);

        for (size_t i = 0; i < top->count; i++)
            drop_row(model, top->children[i]);
        free(top->children);
    }
    id_table_free(&model->rows);
    *model = (struct model){0};
}

void amounts_add(uint64_t into[AMOUNTS], const uint64_t from[AMOUNTS])
{
    for (int i = 0; i < AMOUNTS; i++)
        into[i] += from[i];
}

void amounts_raise(uint64_t into[AMOUNTS], const uint64_t least[AMOUNTS])
{
    for (int i = 0; i < AMOUNTS; i++)
        into[i] = MAX(into[i], least[i]);
}

void row_start_sum(const struct model *model, struct row *sum)
{
    if (sum->summed == model->sample)
        return;

    sum->summed = model->sample;
    sum->state = ROW_FINISHED;
    sum->times = sum->ns = 0;
    sum->reading = (struct reading){0};
    memset(sum->rates, 0, sizeof sum->rates);
}

void row_add(const struct model *model, struct row *sum, const struct row *part)
{
    row_start_sum(model, sum);
    amounts_add(sum->reading.totals, part->reading.totals);
    for (int i = 0; i < AMOUNTS; i++)
        sum->rates[i] += part->rates[i];
    sum->state = MIN(sum->state, part->state);
}

/* A job's feed may know of processes that are no longer listed. */
static void sum_children(const struct model *model, struct row *row)
{
    const struct reading known = row->reading;

    row_start_sum(model, row);
    row->running = 0;
    for (size_t i = 0; i < row->count; i++) {
        row_add(model, row, row->children[i]);
        row->running += row->children[i]->state == ROW_RUNNING;
    }

    if (row->level == LEVEL_JOB)
        amounts_raise(row->reading.totals, known.totals);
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
    if (row->mounts)
        settle(model, row->mounts);
    if (row->level == LEVEL_JOB)
        phases_settle_job(row);
    if (row->level < LEVEL_PROCESS || row->level == LEVEL_VIEW || row->level == LEVEL_GROUP)
        sum_children(model, row);
    if (model->gap_ns)
        remember_rates(row);
}

void model_end(struct model *model)
{
    settle(model, &model->all);
    groups_report(model);
    for (enum view view = VIEW_USERS; view < VIEWS; view++)
        settle(model, model_find(model, view));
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
    if (model->refused_folders)
        buffer_format(&words,
                      "%sleft out: %zu folder%s of other users that `iotree run` would refuse",
                      words.size ? "; " : "", model->refused_folders,
                      human_plural(model->refused_folders, "s"));
    if (model->has_filters)
        BUFFER_JOIN(&words, words.size ? "; " : "",
                    "what a job's IOTREE_STATS_FILTER leaves out shows as 0");
    if (model->unsent_phases)
        BUFFER_JOIN(&words, words.size ? "; " : "",
                    "some processes have too many phases, and their briefest are left out");
    return words.size ? buffer_text(&words) : NULL;
}
