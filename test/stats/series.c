#include "stats/series.h"
#include "test/stats/live.h"

#define FLOW_COUNTERS(X)                          \
    X(FLOW_IN, MAIN, BYTES, SUM, NONE, "one way") \
    X(FLOW_OUT, MAIN, BYTES, SUM, NONE, "the other")

STATS_DECLARE(flow_class, FLOW_COUNTERS);
STATS_DEFINE(flow_class, FLOW_COUNTERS, "flow", STATS_BY_PERIOD | STATS_NO_TOTALS, "bytes");

static struct stats_kind flow_kind = {.cls = &flow_class};
static struct stats_node *flow;
static struct stats_tree epochs;

static void begin(void)
{
    fresh_tree(ROOMY_SPOOL);
    flow = add_node(&flow_kind, "flow");
}

static const struct stats_entry *look_with_events(void)
{
    struct spool_view view = spool_view_of_self();
    struct stats_scope scope = {.last_epoch = STATS_LATE_EPOCH, .epochs = &epochs};

    stats_tree_free(&seen);
    stats_tree_free(&epochs);
    REQUIRE(stats_snapshot_of(&view, scope, &seen) == UCS_OK);
    return seen.root->first_child;
}

static void trace_calls(int64_t first, int64_t count, size_t limit)
{
    struct stats_update update = begin_update(flow);
    uint64_t now = clock_ticks();

    for (int64_t i = first; i < first + count; i++)
        stats_trace(update.lane, update.shard, &(struct stats_event){now, now, i, 3, i % 2}, limit);
    end_update(&update);
}

static uint64_t untraced_in(const struct stats_entry *process)
{
    return stats_entry_value(stats_entry_child(process, &stats_missing_class), &stats_missing_class,
                             MISSING_TRACED_CALLS);
}

static uint64_t count_events(const struct stats_entry *entry)
{
    uint64_t count = 0;

    STATS_EACH_EVENT (event, entry)
        count++;
    return count;
}

TEST(trace_keeps_every_call_in_order)
{
    int64_t next = 0;

    begin();
    trace_calls(0, 20000, SIZE_MAX);

    const struct stats_entry *entry = look_with_events();

    STATS_EACH_EVENT (event, entry) {
        REQUIRE(event->offset == next && event->bytes == 3 && event->is_write == next % 2);
        next++;
    }
    CHECK_NUMBER(next, 20000);
    CHECK_NUMBER(untraced_in(seen.root), 0);
}

static void trace_past_the_limit(unsigned number)
{
    trace_calls(number, 10000, 300 << 10);
}

TEST(each_call_of_any_thread_is_traced_or_counted_as_untraced)
{
    begin();
    run_threads(4, trace_past_the_limit);

    uint64_t traced = count_events(look_with_events());

    CU_ASSERT(traced > 0 && untraced_in(seen.root) > 0);
    CHECK_NUMBER(traced + untraced_in(seen.root), 40000);

    look();
    CHECK_NUMBER(traced + untraced_in(seen.root), 40000);
}

TEST(each_epoch_says_what_its_own_trace_lacks)
{
    static const int64_t calls[] = {10, 5000, 70};

    begin();
    for (uint32_t epoch = 1; epoch <= 3; epoch++) {
        stats_epoch_change(epoch);
        trace_calls(0, calls[epoch - 1], 20000);
    }
    stats_epoch_change(STATS_NO_EPOCH);
    look_with_events();

    for (uint32_t epoch = 1; epoch <= 3; epoch++) {
        const struct stats_entry *root = stats_epoch_root(&epochs, epoch);

        CHECK_NUMBER(count_events(root->first_child) + untraced_in(root), calls[epoch - 1]);
    }
    CHECK_NUMBER(untraced_in(stats_epoch_root(&epochs, 1)), 0);
    CU_ASSERT(untraced_in(stats_epoch_root(&epochs, 2)) > 0);
}

/* Its events are too coarse to compare one by one, so its samples are: each lies on the true curve
 * of bytes over time, and no bytes are spread over more than a small part of the run. */
TEST(timeline_of_any_length_is_exact_at_its_samples_in_fixed_memory)
{
    enum { CALLS = 100000 };
    static uint64_t ends[CALLS];
    uint64_t origin = clock_ticks();
    uint64_t now = origin;

    begin();

    struct stats_update update = begin_update(flow);
    size_t used = spool.used;

    for (size_t i = 0; i < CALLS; i++) {
        now += random_below(CPU_TICKS_IN_A_FEW_MILLISECONDS) * (random_below(20000) ? 1 : 20000);
        ends[i] = now += 2;
        stats_timeline_add(update.lane, update.shard, i % 2, 1, now - 1, now);
    }
    end_update(&update);
    CU_ASSERT(spool.used - used < 64 << 10);

    const struct spool_series *series = spool_at(update.shard->series);
    struct series_sample before = series->items[0].sample;

    for (uint32_t i = 1; i < series->count; before = series->items[i++].sample) {
        const struct series_sample *sample = &series->items[i].sample;
        uint64_t done = sample->sums[0] + sample->sums[1];

        CU_ASSERT(ends[done - 1] <= sample->time && (done == CALLS || ends[done] >= sample->time));
        if (done > before.sums[0] + before.sums[1])
            CU_ASSERT(sample->time - before.time < (now - origin) / 50);
    }

    const struct stats_entry *entry = look_with_events();
    uint64_t sums[2] = {0};

    STATS_EACH_EVENT (event, entry)
        sums[event->is_write] += event->bytes;
    CHECK_NUMBER(sums[0], CALLS / 2);
    CHECK_NUMBER(sums[1], CALLS / 2);
}
