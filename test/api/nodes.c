#include "test/api/counting.h"

#include <errno.h>

RUN_WITH("IOTREE_STATS_FREED_LIMIT", "4")

/* It comes first, while there is room to keep freed nodes by name. */
TEST(freed_nodes_keep_their_names_up_to_the_limit_and_their_counts_for_ever)
{
    iotree_class_t *cls = class_named("freed");

    for (int i = 1; i <= 10; i++) {
        iotree_node_t *node = node_under(IOTREE_ROOT, cls, "-named");

        iotree_add(node, HITS, 1);
        iotree_max(node, LARGEST, 100 - i);
        iotree_min(node, SMALLEST, i);
        iotree_node_free(node);
    }

    struct census heap = census_of("freed", "-<freed>");

    CHECK_NUMBER(census_of("freed", "-named").freed, 4);
    CHECK_NUMBER(heap.freed, 1);
    CHECK_NUMBER(heap.sums[HITS], 6);
    CHECK_NUMBER(heap.sums[LARGEST], 95);
    CHECK_NUMBER(heap.sums[SMALLEST], 5);
    CHECK_NUMBER(total_of("freed", "hits"), 10);
}

TEST(each_update_follows_its_rule)
{
    iotree_node_t *node = node_under(IOTREE_ROOT, class_named("rules"), "");

    iotree_add(node, HITS, 5);
    iotree_set(node, HITS, 2);
    iotree_add(node, HITS, 1);
    iotree_add(node, LEVEL, (uint64_t)-3);
    iotree_max(node, LARGEST, 9);
    iotree_set(node, LARGEST, 4);
    iotree_max(node, LARGEST, 3);
    iotree_min(node, SMALLEST, 0);
    iotree_min(node, SMALLEST, 8);
    iotree_add_time(node, SPENT, iotree_now() - 1000);

    struct census found = census_of("rules", NULL);

    CHECK_NUMBER(found.sums[HITS], 3);
    CHECK_NUMBER(found.sums[LEVEL], -3);
    CHECK_NUMBER(found.sums[LARGEST], 4);
    CHECK_NUMBER(found.sums[SMALLEST], 0);
    CU_ASSERT(found.sums[SPENT] >= 1000);
}

TEST(wrong_update_gives_a_status_and_changes_nothing)
{
    iotree_node_t *node = node_under(IOTREE_ROOT, class_named("wrong"), "");

    iotree_add(node, HITS, 1);
    CHECK_NUMBER(iotree_add(node, LARGEST, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_add(node, COUNTERS, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_add(node, 64, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_max(node, HITS, 7), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_min(node, LARGEST, 7), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_set(node, COUNTERS, 7), IOTREE_ERR_INVALID);
    CHECK_NUMBER(census_of("wrong", NULL).sums[HITS], 1);
    CHECK_NUMBER(census_of("wrong", NULL).largest, 0);
}

TEST(freed_node_is_refused_even_when_its_memory_is_in_use_again)
{
    iotree_class_t *cls = class_named("stale");
    iotree_node_t *stale = node_under(IOTREE_ROOT, cls, "-old");
    iotree_node_t *child;

    iotree_add(stale, HITS, 1);
    CHECK_NUMBER(iotree_node_free(stale), IOTREE_OK);
    CHECK_NUMBER(iotree_add(stale, HITS, 1), IOTREE_ERR_INVALID);

    iotree_add(node_under(IOTREE_ROOT, cls, "-new"), HITS, 10);
    CHECK_NUMBER(iotree_add(stale, HITS, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_node_free(stale), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_node_create(&child, cls, stale, "-child"), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_node_create(&child, NULL, IOTREE_ROOT, "-child"), IOTREE_ERR_INVALID);
    CHECK_NUMBER(census_of("stale", "-new").sums[HITS], 10);
}

TEST(child_outlives_its_freed_parent)
{
    iotree_class_t *cls = class_named("orphan");
    iotree_node_t *parent = node_under(IOTREE_ROOT, cls, "-parent");
    iotree_node_t *child = node_under(parent, cls, "-child");

    iotree_node_free(parent);
    CHECK_NUMBER(iotree_add(child, HITS, 1), IOTREE_OK);
    CHECK_NUMBER(census_of("orphan", "-parent").freed, 1);
    CHECK_NUMBER(census_of("orphan", "-child").freed, 0);

    iotree_node_free(child);
    CHECK_NUMBER(census_of("orphan", "-<freed>").depth, 2);
    CHECK_NUMBER(census_of("orphan", "-<freed>").sums[HITS], 1);
}

TEST(names_and_depth_stop_at_their_limits_and_errno_is_kept)
{
    static char name[65536];
    iotree_class_t *cls = class_named("limits");
    iotree_node_t *node = IOTREE_ROOT;
    iotree_node_t *refused;

    memset(name, 'n', sizeof name - 1);
    errno = EDOM;
    node_under(IOTREE_ROOT, cls, name);
    CHECK_NUMBER(iotree_node_create(&refused, cls, IOTREE_ROOT, "-%s", name), IOTREE_ERR_LIMIT);
    CHECK_NUMBER(errno, EDOM);
    CHECK_NUMBER(census_of("limits", name).nodes, 1);

    for (int depth = 0; depth < 250; depth++)
        node = node_under(node, cls, "-deep");
    CHECK_NUMBER(iotree_node_create(&refused, cls, node, "-deeper"), IOTREE_ERR_LIMIT);
    CHECK_NUMBER(census_of("limits", "-deep").depth, 250);
}

TEST(nodes_that_share_a_slot_of_the_threads_table_count_apart)
{
    enum { NODES = 70000 };
    static iotree_node_t *nodes[NODES];
    iotree_class_t *cls = class_named("many");

    for (int i = 0; i < NODES; i++)
        nodes[i] = node_under(IOTREE_ROOT, cls, i < NODES / 2 ? "-low" : "-high");
    for (int i = 0; i < 2 * NODES; i++)
        iotree_add(nodes[i % NODES], HITS, i % NODES < NODES / 2 ? 1 : 3);

    CHECK_NUMBER(census_of("many", "-low").sums[HITS], NODES);
    CHECK_NUMBER(census_of("many", "-high").sums[HITS], 3 * NODES);
}
