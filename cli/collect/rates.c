#include "cli/collect/rates.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/human.h"
#include "base/json.h"
#include "cli/collect/census.h"
#include "cli/live/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Between two samples. After the longest, rates would be means over a time that nobody watched. */
#define SHORTEST_PAUSE_NS (NS_PER_SECOND / 2)
#define LONGEST_PAUSE_NS (60 * NS_PER_SECOND)

/* Sampling takes at most one part in so many of a core, however many are watching. */
enum { PARTS_OF_A_CORE = 8, MOST_ROWS = 500 };

static const char *const amount_words[AMOUNTS] = {"read", "written", "calls", "metadata", "stall"};

static struct model model;
static uint64_t due_ns;

/* A job at a time, so that the whole tree is never held. */
static bool take_sample(struct registry *registry)
{
    struct census census;
    bool is_whole = census_take(&census, registry, NULL, WITH_SENDERS);

    model_begin(&model);
    for (size_t i = 0; is_whole && i < census.job_count; i++) {
        struct stats_tree tree = {0};

        stats_tree_root(&tree, "");

        const struct stats_entry *job = live_tree_add_job(&tree, &census.jobs[i]);

        if ((is_whole = !tree.failed))
            model_report_job(&model, job);
        stats_tree_free(&tree);
    }

    model_end(&model);
    census_free(&census);
    return is_whole;
}

static uint64_t thread_ns(void)
{
    struct timespec used = {0};

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return clock_ns_of(used);
}

static bool sample_if_due(struct registry *registry)
{
    uint64_t now = clock_steady_ns();
    uint64_t used_ns = thread_ns();

    if (now < due_ns)
        return true;
    if (now - due_ns > LONGEST_PAUSE_NS)
        model_free(&model);
    if (!take_sample(registry))
        return false;

    used_ns = thread_ns() - used_ns;
    due_ns = now + MAX(SHORTEST_PAUSE_NS, PARTS_OF_A_CORE * used_ns);
    return true;
}

/* The page shows texts as a terminal does. */
static void put_line(json_object *parent, const char *key, const char *text)
{
    struct buffer line = {0};

    escape_line(&line, text ? text : "");
    json_take_text(parent, key, &line);
}

static double in_its_unit(enum amount amount, double value)
{
    return amount == STALL_NS ? value / NS_PER_SECOND : value;
}

static void put_amounts(json_object *object, const struct row *row)
{
    json_object *rates = json_put_object(object, "rates");
    json_object *totals = json_put_object(object, "totals");
    json_object *history = json_put_object(object, "history");

    for (enum amount amount = 0; amount < AMOUNTS; amount++) {
        struct buffer column = {0};

        json_put_real(rates, amount_words[amount], in_its_unit(amount, row->rates[amount]));
        json_put_real(totals, amount_words[amount],
                      in_its_unit(amount, (double)row->reading.totals[amount]));
        for (int i = 0; i < HISTORY_LENGTH; i++) {
            double rate = in_its_unit(amount, row->history[i][amount]);

            buffer_format(json_column_next(&column), rate > 0 ? "%.3g" : "0", rate);
        }
        json_put_column(history, amount_words[amount], &column);
    }
}

static const char *kind_of(const struct row *row)
{
    static const char *const kinds[LEVELS] = {
        [LEVEL_JOB] = "job",     [LEVEL_PROCESS] = "process", [LEVEL_FILE] = "file",
        [LEVEL_PHASE] = "phase", [LEVEL_MOUNT] = "mount",     [LEVEL_SHARE] = "job"};

    if (row->level == LEVEL_GROUP)
        return view_words[row->parent->key];
    return kinds[row->level] ? kinds[row->level] : "all";
}

/* A share leads to its job, and a job's or a process's mount to that mount's group. */
static uint64_t key_behind(const struct row *row)
{
    if (row->level == LEVEL_MOUNT)
        return model_key_of(model_find(&model, VIEW_MOUNTS), identity_of(row->name));
    return row_whole(row)->key;
}

static void put_row(json_object *parent, const char *name, const struct row *row)
{
    json_object *object = json_put_object(parent, name);
    json_object *labels = json_put_object(object, "labels");
    const struct row *whole = row_whole(row);
    char key[sizeof "18446744073709551615"];

    snprintf(key, sizeof key, "%" PRIu64, key_behind(row));
    json_put_text(object, "key", key);
    json_put_text(object, "kind", kind_of(row));
    json_put_text(object, "state", row_state_words[row->state]);
    put_line(object, "id", row->id);
    put_line(object, "name", row->name);
    put_line(object, "phase", whole->phase);
    json_put_number(object, "rank", row->rank);
    json_put_count(object, "running", whole->running);
    json_put_count(object, "count", row->level == LEVEL_PHASE ? row->times : whole->count);
    json_put_ns(object, "time", row->ns);

    for (enum job_label label = 0; label < JOB_LABELS; label++)
        if (*row_label(row, label))
            put_line(labels, job_label_keys[label], row_label(row, label));
    put_amounts(object, row);
}

static int by_weight(const void *left, const void *right, void *context)
{
    const struct row *a = *(struct row *const *)left;
    const struct row *b = *(struct row *const *)right;
    enum amount amount = *(enum amount *)context;

    if (a->rates[amount] != b->rates[amount])
        return COMPARE(b->rates[amount], a->rates[amount]);
    if (a->state != b->state)
        return COMPARE(a->state, b->state);
    if (a->reading.totals[amount] != b->reading.totals[amount])
        return COMPARE(b->reading.totals[amount], a->reading.totals[amount]);
    return COMPARE(a->key, b->key);
}

/* `holder` may be NULL. */
static void put_list(json_object *lists, const char *name, struct row *holder, enum amount amount)
{
    if (!holder || !holder->count)
        return;

    json_object *list = json_put_object(lists, name);
    json_object *rows = json_put_array(list, "rows");

    json_put_count(list, "total", holder->count);
    qsort_r(holder->children, holder->count, sizeof(struct row *), by_weight, &amount);
    for (size_t i = 0; i < MIN(holder->count, MOST_ROWS); i++)
        put_row(rows, NULL, holder->children[i]);
}

static void put_lists(json_object *lists, struct row *row, enum amount amount)
{
    if (row->count)
        put_list(lists, kind_of(row->children[0]), row, amount);
    put_list(lists, "mount", row->mounts, amount);
    put_list(lists, "phase", row->phases, amount);

    for (enum view view = VIEW_USERS; row->level == LEVEL_ALL && view < VIEWS; view++)
        put_list(lists, view_words[view], model_find(&model, view), amount);
}

static void put_answer(json_object *answer, struct row *row, enum amount amount)
{
    json_put_flag(answer, "has_rates", model.gap_ns > 0);
    json_put_text(answer, "caveat", model_caveat(&model));
    if (model.hotspot.user) {
        json_object *hotspot = json_put_object(answer, "hotspot");

        put_line(hotspot, "user", model.hotspot.user);
        put_line(hotspot, "mount", model.hotspot.mount);
        json_put_real(hotspot, "rate", model.hotspot.rate);
    }

    put_row(answer, "row", row);
    if (row->level == LEVEL_PROCESS)
        put_row(answer, "job", row->parent);
    put_lists(json_put_object(answer, "lists"), row, amount);
}

bool rates_write(struct registry *registry, uint64_t key, const char *sort, struct buffer *out)
{
    struct row *row = model_find(&model, key);
    enum amount amount = METADATA_CALLS;

    for (enum amount each = 0; sort && each < AMOUNTS; each++)
        if (strcmp(sort, amount_words[each]) == 0)
            amount = each;

    if (row && row->level == LEVEL_PROCESS)
        model_open(&model, row);
    out->failed |= !sample_if_due(registry);
    if (!(row = model_find(&model, key)))
        return out->failed;

    json_object *answer = json_put_object(NULL, NULL);

    put_answer(answer, row, amount);
    json_print(out, answer);
    return true;
}

void rates_free(void)
{
    model_free(&model);
    due_ns = 0;
}
