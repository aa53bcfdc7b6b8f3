#include "test/stats/live.h"

enum { NAMES = 5000 };

static struct stats_node *find_or_add(struct stats_kind *kind, const char *name)
{
    struct stats_node *node = stats_node_find(kind, name, strlen(name));

    if (node)
        return node;

    struct stats_lane *lane = enter();

    node = stats_node_find_or_add(lane, kind, stats_root(), name, strlen(name), NULL);
    stats_lane_leave(lane);
    return node;
}

TEST(node_is_found_by_class_and_name)
{
    fresh_tree(ROOMY_SPOOL);
    CU_ASSERT_PTR_NULL(stats_node_find(&parted_kind, "file", 4));

    struct stats_node *node = find_or_add(&parted_kind, "file");

    CU_ASSERT_PTR_EQUAL(stats_node_find(&parted_kind, "files", 4), node);
    CU_ASSERT_PTR_NULL(stats_node_find(&parted_kind, "files", 5));
    CU_ASSERT_PTR_NULL(stats_node_find(&sample_kind, "file", 4));
    CU_ASSERT_PTR_NOT_EQUAL(find_or_add(&sample_kind, "file"), node);
}

TEST(node_keeps_its_name_state_and_parent)
{
    const uint64_t state[4] = {1, 2, 3, 4};

    fresh_tree(ROOMY_SPOOL);

    struct stats_node *node = stats_node_add(NULL, &parted_kind, stats_root(), "files", 4, state);

    REQUIRE(node);
    CHECK_TEXT(node->name, "file");
    CU_ASSERT(memcmp(node->state, state, sizeof state) == 0);
    CU_ASSERT_PTR_EQUAL(stats_parent(node), stats_root());
    CU_ASSERT_PTR_NULL(stats_parent(stats_root()));
}

TEST(node_without_a_parent_is_in_no_snapshot)
{
    fresh_tree(ROOMY_SPOOL);
    REQUIRE(count(stats_node_add(NULL, &parted_kind, NULL, "file", 4, NULL), OPENS_AT, 1));
    look();
    CU_ASSERT_PTR_NULL(seen.root->first_child);
}

/* Thread 0 reads while the others count. */
static void open_every_name(unsigned thread)
{
    for (unsigned i = 0; i < NAMES; i++) {
        char name[32];

        snprintf(name, sizeof name, "/data/%u", i);
        if (thread > 0)
            count(find_or_add(&parted_kind, name), WRITES_AT, 1);
        else if (i % 100 == 0)
            look();
    }
}

TEST(racing_threads_make_one_node_a_name)
{
    unsigned nodes = 0;

    fresh_tree(ROOMY_SPOOL);
    run_threads(5, open_every_name);
    look();

    STATS_EACH_CHILD (child, seen.root) {
        CHECK_NUMBER(child->values[WRITES], 4);
        nodes++;
    }
    CHECK_NUMBER(nodes, NAMES);
}

static void add_children(unsigned thread)
{
    struct stats_lane *lane = enter();

    for (unsigned i = 0; i < NAMES; i++)
        stats_node_add(lane, thread % 2 ? &parted_kind : &sample_kind, stats_root(), "", 0, NULL);
    stats_lane_leave(lane);
}

TEST(children_added_at_once_are_all_kept)
{
    fresh_tree(ROOMY_SPOOL);
    run_threads(4, add_children);
    look();
    CHECK_NUMBER(seen.entries, 4 * NAMES);
}
