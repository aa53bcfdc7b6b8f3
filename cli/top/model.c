#include "cli/top/model.h"

#include "base/clock.h"
#include "base/hash.h"
#include "cli/command.h"
#include "cli/human.h"
#include "cli/output.h"

#include <stdlib.h>

void *needed(void *memory)
{
    if (!memory)
        exit(command_error("out of memory"));
    return memory;
}

uint64_t identity_of(const char *name)
{
    return hash_bytes(0, name, strlen(name));
}

void model_begin(struct model *model)
{
    uint64_t now = clock_steady_ns();

    model->gap_ns = model->sample++ ? now - model->sampled_ns : 0;
    model->sampled_ns = now;
    model->missed_calls = 0;
    model->unreadable_spools = 0;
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

bool model_wants_files(const struct model *model, const struct row *process)
{
    return process->key == model->opened_key ||
           (model->wants_all_files && process->state != ROW_FINISHED);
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

/* Rates are timed by the process's clock, so that they don't beat against a sender's timer. */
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

    id_table_remove(&model->rows, row->key);
    free(row->children);
    free(row->id);
    free(row->name);
    free(row);
}

static void sum_children(struct row *row)
{
    uint64_t totals[AMOUNTS] = {0};

    memset(row->rates, 0, sizeof row->rates);
    row->state = ROW_FINISHED;
    row->running = 0;

    for (size_t c = 0; c < row->count; c++) {
        const struct row *child = row->children[c];

        for (int i = 0; i < AMOUNTS; i++) {
            totals[i] += child->reading.totals[i];
            row->rates[i] += child->rates[i];
        }
        if (child->state < row->state)
            row->state = child->state;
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
        output_format(&words, "the totals lack %zu spool%s: damaged, or of another release", spools,
                      human_plural(spools, "s"));
    if (calls)
        output_format(&words, "%s %s call%s that could not be counted",
                      spools ? "; and" : "the totals lack", human_count(calls).text,
                      human_plural(calls, "s"));
    return words.size ? buffer_text(&words) : NULL;
}
