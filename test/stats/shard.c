#include "test/stats/live.h"

enum { CALLS = 100000, NODES = 4 * LANE_CACHE_SLOTS };

static struct stats_node *node;
static struct stats_node *nodes[NODES];

static void start(struct stats_kind *kind)
{
    fresh_tree(ROOMY_SPOOL);
    node = add_node(kind, "file");
}

static uint64_t class_total(const struct stats_kind *kind, unsigned index)
{
    const struct spool_class *cls = spool_at(kind->ref);
    uint64_t sum = 0;

    for (spool_ref ref = cls->totals; ref;) {
        const struct spool_totals *totals = spool_at(ref);

        sum += totals->values[index];
        ref = totals->next;
    }
    return sum;
}

static void count_in_every_part(unsigned thread)
{
    for (int i = 0; i < CALLS; i++) {
        count(node, OPENS_AT, 1);
        count(node, SMALL_READS_AT, 2);
        count(node, WRITES_AT, thread);
    }
}

TEST(many_threads_on_one_node_lose_nothing)
{
    start(&parted_kind);
    run_threads(8, count_in_every_part);
    look();

    CHECK_NUMBER(shard_count(node), 8);
    CHECK_NUMBER(seen_row("file")[OPENS], 8 * CALLS);
    CHECK_NUMBER(seen_row("file")[SMALL_READS], 16 * CALLS);
    CHECK_NUMBER(seen_row("file")[WRITES], 28 * CALLS);
    CHECK_NUMBER(seen_missed_calls(), 0);
}

static void add_nodes(void)
{
    fresh_tree(ROOMY_SPOOL);
    for (unsigned i = 0; i < NODES; i++)
        nodes[i] = add_node(&parted_kind, "file");
    count(nodes[0], OPENS_AT, 0);
}

static void visit_at_random(unsigned thread)
{
    for (unsigned i = 0, seed = thread; i < CALLS; i++)
        count(nodes[rand_r(&seed) % (i % 4 ? NODES : 3)], WRITES_AT, 1);
}

TEST(shards_that_change_hands_lose_nothing)
{
    uint64_t sum = 0;

    add_nodes();
    run_threads(8, visit_at_random);
    look();

    STATS_EACH_CHILD (child, seen.root)
        sum += child->values[WRITES];
    CHECK_NUMBER(sum, 8 * CALLS);
    CHECK_NUMBER(class_total(&parted_kind, WRITES), 8 * CALLS);
    CHECK_NUMBER(class_total(&parted_kind, OPENS), 0);
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void visit_every_node_in_turn(unsigned thread)
{
    (void)thread;
    pthread_mutex_lock(&turn);
    for (unsigned i = 0; i < NODES; i++)
        count(nodes[i], WRITES_AT, 1);
    pthread_mutex_unlock(&turn);
}

static void visit_first_node(unsigned thread)
{
    count(nodes[0], OPENS_AT, thread);
}

TEST(threads_that_pass_through_share_one_shard)
{
    add_nodes();
    run_threads(2, visit_first_node); /* lending begins with the third lane */
    run_threads(8, visit_every_node_in_turn);

    /* The main thread holds the first node, and each of the others its last. */
    for (unsigned i = 1; i < NODES - 1; i++)
        CHECK_NUMBER(shard_count(nodes[i]), 1);
}

static void come_back_to_two_nodes(unsigned thread)
{
    for (unsigned i = 3; i < NODES; i++) {
        count(nodes[i], WRITES_AT, 1);
        for (unsigned hot = 1; hot <= 2; hot++) {
            struct stats_update update = begin_update(nodes[hot]);

            EXPECT(update.shard->state[0] == (i == 3 ? 0 : thread * NODES + i - 1));
            update.shard->state[0] = thread * NODES + i;
            end_update(&update);
        }
    }
}

TEST(thread_keeps_the_shards_that_it_comes_back_to)
{
    add_nodes();
    run_threads(4, come_back_to_two_nodes);
    CHECK_NUMBER(shard_count(nodes[1]), 4);
}

TEST(lane_prefers_the_shard_that_it_held_before_lending_began)
{
    add_nodes();

    struct stats_update before = begin_update(nodes[NODES / 2]);

    end_update(&before);
    run_threads(2, visit_first_node);
    run_threads(1, visit_every_node_in_turn);

    struct stats_update after = begin_update(nodes[NODES / 2]);

    end_update(&after);
    CU_ASSERT(after.shard == before.shard && shard_count(nodes[NODES / 2]) == 2);
}

static struct stats_node *first_node(struct stats_lane *lane, struct stats_node *unused)
{
    (void)lane, (void)unused;
    return nodes[0];
}

TEST(in_a_full_spool_a_stand_in_takes_what_needs_room)
{
    add_nodes();
    count(nodes[1], OPENS_AT, 1);
    stats_stand_in = first_node;
    spool.full = true;

    count(nodes[1], OPENS_AT, 10);
    count(nodes[1], WRITES_AT, 100);
    count(nodes[2], OPENS_AT, 1000);
    stats_stand_in = NULL;
    look();

    const struct stats_entry *folded = seen.root->first_child;

    CU_ASSERT(folded->values[OPENS] == 1000 && folded->values[WRITES] == 100);
    CU_ASSERT(folded->next->values[OPENS] == 11 && folded->next->values[WRITES] == 0);
    CHECK_NUMBER(shard_count(nodes[2]), 0);
    CHECK_NUMBER(seen_missed_calls(), 0);
}

static void use_every_rule(unsigned thread)
{
    static const uint64_t figures[] = {20, 90, 0, 10};
    struct stats_update update = begin_update(node);
    uint64_t figure = figures[thread];

    stats_add(&update, TOTAL_AT, figure);
    stats_max(&update, HIGHEST_AT, figure);
    stats_max(&update, HIGHEST_AT, 1);
    stats_min_nonzero(&update, EARLIEST_AT, figure);
    stats_min_nonzero(&update, EARLIEST_AT, 2 * figure);
    stats_min_nonzero(&update, EARLIEST_AT, 0);
    if (stats_max(&update, SLOWEST_AT, figure)) {
        stats_set(&update, SLOWEST_RANK_AT, thread);
        stats_set(&update, SLOWEST_BYTES_AT, 1000 - figure);
    }
    stats_set(&update, FASTEST_AT, figure);
    stats_set(&update, FASTEST_RANK_AT, thread);
    end_update(&update);
}

TEST(shards_merge_by_their_rules)
{
    start(&sample_kind);
    run_threads(4, use_every_rule);
    look();

    const uint64_t *row = seen_row("file");

    CHECK_NUMBER(row[TOTAL], 120);
    CHECK_NUMBER(row[HIGHEST], 90);
    CHECK_NUMBER(row[EARLIEST], 10);
    CU_ASSERT(row[SLOWEST] == 90 && row[SLOWEST_RANK] == 1 && row[SLOWEST_BYTES] == 910);
    CU_ASSERT(row[FASTEST] == 10 && row[FASTEST_RANK] == 3);
}

TEST(parts_attach_on_first_use)
{
    start(&parted_kind);
    CHECK_NUMBER(shard_count(node), 0);

    struct stats_update update = begin_update(node);
    const spool_ref *parts = update.shard->parts;

    CU_ASSERT(!parts[0] && !parts[1] && !parts[2]);
    REQUIRE(stats_update_reach(&update, SMALL_READS_AT));
    stats_add_after(&update, SMALL_READS_AT, 1, 5);
    end_update(&update);

    spool_ref reads = parts[STATS_READ - 1];

    CU_ASSERT(reads && !parts[STATS_WRITE - 1] && !parts[STATS_RARE - 1]);
    count(node, LARGE_READS_AT, 2);
    count(node, FAILURES_AT, 3);
    CU_ASSERT(parts[STATS_READ - 1] == reads && !parts[STATS_WRITE - 1] && parts[STATS_RARE - 1]);

    look();
    CU_ASSERT(memcmp(seen_row("file"),
                     (uint64_t[PARTED_COUNTERS_COUNT]){[LARGE_READS] = 7, [FAILURES] = 3},
                     PARTED_COUNTERS_COUNT * sizeof(uint64_t)) == 0);
    CHECK_NUMBER(class_total(&parted_kind, LARGE_READS), 7);
}

static void be_busy(uint64_t from, uint64_t to)
{
    struct stats_update update = begin_update(node);

    stats_add_busy_time(&update, BUSY_AT, &node->state[0], from, to);
    end_update(&update);
}

static uint64_t busy_time(void)
{
    look();
    return seen_row("file")[BUSY];
}

TEST(busy_time_counts_overlap_once)
{
    start(&parted_kind);
    be_busy(100, 110);
    be_busy(105, 130);
    CHECK_NUMBER(busy_time(), 30);
    be_busy(200, 207);
    CHECK_NUMBER(busy_time(), 37);
}

TEST(busy_time_never_subtracts)
{
    start(&parted_kind);
    be_busy(100, 150);
    be_busy(110, 120);
    CHECK_NUMBER(busy_time(), 50);
    be_busy(140, 160);
    CHECK_NUMBER(busy_time(), 60);
    be_busy(300, 290);
    CHECK_NUMBER(busy_time(), 60);
}

static void be_busy_throughout(unsigned thread)
{
    (void)thread;
    for (uint64_t moment = 0; moment < CALLS; moment++)
        be_busy(10 * moment, 10 * moment + 10);
}

TEST(busy_time_of_threads_counts_once)
{
    start(&parted_kind);
    count(node, OPENS_AT, 1);
    run_threads(4, be_busy_throughout);
    CHECK_NUMBER(busy_time(), 10 * CALLS);
}

static void see_size(uint64_t size, unsigned times)
{
    struct stats_update update = begin_update(node);

    while (times-- > 0)
        stats_top4(&update, SIZE1_AT, size);
    end_update(&update);
}

TEST(top4_is_exact_until_its_table_overflows)
{
    enum { SIZES = 2 + TOP4_TABLE_SLOTS };

    start(&sample_kind);
    for (unsigned size = 1; size <= SIZES; size++)
        see_size(size, size);
    look();

    for (unsigned place = 0; place < 4; place++) {
        CHECK_NUMBER(seen_row("file")[SIZE1 + place], SIZES - place);
        CHECK_NUMBER(seen_row("file")[COUNT1 + place], SIZES - place);
    }
    CHECK_NUMBER(seen_row("file")[APPROXIMATE], 0);

    see_size(SIZES + 1, 1);
    look();
    CHECK_NUMBER(seen_row("file")[APPROXIMATE], 1);
}

TEST(top4_keeps_a_late_dominant_value)
{
    start(&sample_kind);
    for (unsigned size = 1; size <= 1000; size++)
        see_size(size, 3);
    for (unsigned i = 0; i < 500; i++) {
        see_size(4096, 1);
        see_size(5000 + i, 1);
    }
    look();

    CHECK_NUMBER(seen_row("file")[SIZE1], 4096);
    CHECK_NUMBER(seen_row("file")[COUNT1], 500);
    CHECK_NUMBER(seen_row("file")[APPROXIMATE], 1);
}

static void see_a_common_size_least(unsigned thread)
{
    for (unsigned i = 1; i <= 4; i++)
        see_size(100 * thread + i, 5);
    see_size(4096, 2);
}

TEST(top4_finds_a_value_that_leads_in_no_thread)
{
    start(&sample_kind);
    run_threads(4, see_a_common_size_least);
    look();

    CHECK_NUMBER(seen_row("file")[SIZE1], 4096);
    CHECK_NUMBER(seen_row("file")[COUNT1], 8);
    CHECK_NUMBER(seen_row("file")[APPROXIMATE], 0);
}

TEST(top4_in_a_crowded_spool_says_that_it_is_approximate)
{
    start(&sample_kind);
    spool.crowded = true;
    for (unsigned size = 1; size <= 3; size++)
        see_size(size, 1);
    look();

    CHECK_NUMBER(seen_row("file")[COUNT2], 1);
    CHECK_NUMBER(seen_row("file")[COUNT3], 0);
    CHECK_NUMBER(seen_row("file")[APPROXIMATE], 1);
}
