#include "test/stats/live.h"

#define CUT_COUNTERS(X)                             \
    X(CALLS, MAIN, COUNT, SUM, NONE, "in one part") \
    X(MOVED, WRITE, BYTES, SUM, NONE, "in another")

STATS_DECLARE(cut_class, CUT_COUNTERS);
STATS_DEFINE(cut_class, CUT_COUNTERS, "cut", STATS_NAMED_BY_TEXT | STATS_BY_PERIOD, "by period");

static struct stats_kind cut_kind = {.cls = &cut_class};

enum { EPOCHS = 200, NODES = 5 };

static struct stats_tree epochs;

static void look_up_to(uint32_t first, uint32_t last)
{
    struct spool_view view = spool_view_of_self();
    struct stats_scope scope = {.first_epoch = first, .last_epoch = last, .epochs = &epochs};

    stats_tree_free(&seen);
    stats_tree_free(&epochs);
    REQUIRE(stats_snapshot_of(&view, scope, &seen) == UCS_OK);
}

/* NULL if the epoch doesn't hold the node. */
static const uint64_t *epoch_row(uint32_t period, const char *name)
{
    STATS_EACH_CHILD (child, stats_epoch_root(&epochs, period))
        if (strcmp(child->name, name) == 0)
            return child->values;
    return NULL;
}

TEST(each_epoch_holds_what_was_counted_in_it_and_the_whole_holds_all)
{
    static const char *const names[NODES] = {"a", "b", "c", "d", "e"};
    static uint64_t want[EPOCHS + 1][NODES];
    uint64_t totals[NODES] = {0};
    struct stats_node *nodes[NODES];

    fresh_tree(ROOMY_SPOOL);
    for (size_t i = 0; i < NODES; i++)
        nodes[i] = add_node(&cut_kind, names[i]);

    for (uint32_t step = 0; step < 2 * EPOCHS; step++) {
        uint32_t period = step % 2 ? 1 + step / 2 : STATS_NO_EPOCH;

        stats_epoch_change(period);
        for (uint64_t calls = random_below(6); calls > 0; calls--) {
            size_t node = random_below(NODES);
            uint64_t bytes = 1 + random_below(1000);

            REQUIRE(count(nodes[node], MOVED_AT, bytes));
            want[period][node] += bytes;
            totals[node] += bytes;
        }
    }
    look_up_to(STATS_NO_EPOCH, STATS_LATE_EPOCH);

    for (size_t node = 0; node < NODES; node++) {
        CHECK_NUMBER(seen_row(names[node])[MOVED], totals[node]);
        for (uint32_t period = 1; period <= EPOCHS; period++) {
            const uint64_t *row = epoch_row(period, names[node]);

            CHECK_NUMBER(row != NULL, want[period][node] > 0);
            CHECK_NUMBER(row ? row[MOVED] : 0, want[period][node]);
        }
    }
}

#define HOLDER_COUNTERS(X) X(HELD_PHASE, MAIN, NUMBER, MAX, NONE, "its number")

STATS_DECLARE(holder_class, HOLDER_COUNTERS);
STATS_DEFINE(holder_class, HOLDER_COUNTERS, "holder", STATS_HOLDS_PHASE, "a phase");

TEST(a_phase_that_comes_round_again_finds_its_shard)
{
    static struct stats_kind holder_kind = {.cls = &holder_class};
    static const char *const names[] = {"none", "p", "q", "r"};
    uint64_t want[COUNT_OF(names)] = {0};

    fresh_tree(ROOMY_SPOOL);
    stats_epoch_change(STATS_NO_EPOCH);

    struct stats_node *node = add_node(&cut_kind, "a");

    for (uint32_t phase = 1; phase < COUNT_OF(names); phase++)
        count(add_node(&holder_kind, names[phase]), HELD_PHASE_AT, phase);

    for (int step = 0; step < 1000; step++) {
        uint32_t leading = (uint32_t)random_below(COUNT_OF(names));
        uint32_t own = (uint32_t)random_below(COUNT_OF(names));
        uint64_t bytes = 1 + random_below(1000);

        stats_phase_lead(leading);
        stats_phase_own(own);
        REQUIRE(count(node, MOVED_AT, bytes));
        want[own ? own : leading] += bytes;
    }
    stats_phase_lead(0);
    stats_phase_own(0);
    look_up_to(STATS_NO_EPOCH, STATS_LATE_EPOCH);

    CHECK_NUMBER(shard_count(node), COUNT_OF(names));
    CHECK_NUMBER(seen_row("a")[MOVED], want[0] + want[1] + want[2] + want[3]);
    STATS_EACH_CHILD (entry, seen.root)
        if (stats_entry_is(entry, &holder_class))
            CHECK_NUMBER(entry->first_child->values[MOVED], want[entry->values[HELD_PHASE]]);
}

TEST(late_counts_are_apart_from_sealed_ones)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_node *node = add_node(&cut_kind, "a");

    count(node, CALLS_AT, 1);
    stats_epoch_change(STATS_LATE_EPOCH);
    count(node, CALLS_AT, 20);

    look_up_to(STATS_NO_EPOCH, STATS_LATE_EPOCH - 1);
    CHECK_NUMBER(seen_row("a")[CALLS], 1);
    look_up_to(STATS_LATE_EPOCH, STATS_LATE_EPOCH);
    CHECK_NUMBER(seen_row("a")[CALLS], 20);
}

TEST(a_class_that_is_not_cut_keeps_one_shard)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_node *node = add_node(&parted_kind, "a");

    for (uint32_t period = 0; period < 3; period++) {
        stats_epoch_change(period);
        count(node, OPENS_AT, 1);
    }
    look_up_to(STATS_NO_EPOCH, STATS_NO_EPOCH);

    CHECK_NUMBER(seen_row("a")[OPENS], 3);
    CHECK_NUMBER(shard_count(node), 1);
}
