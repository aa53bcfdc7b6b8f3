#include "stats/group.h"

#include "test/stats/sample.h"

static void free_some(struct stats_tree *tree)
{
    STATS_EACH_BELOW (entry, tree->root)
        entry->freed = random_below(4) != 0;
}

static void shuffle(struct stats_entry *parent)
{
    struct stats_entry *child = parent->first_child;

    parent->first_child = parent->last_child = NULL;
    for (struct stats_entry *after; child; child = after) {
        struct stats_entry **link = &parent->first_child;

        after = child->next;
        while (*link && random_below(3))
            link = &(*link)->next;
        child->next = *link;
        *link = child;
        if (!child->next)
            parent->last_child = child;
        shuffle(child);
    }
}

/* Whether everything under `part` is also under `whole`, in any order. */
static bool has_all(const struct stats_entry *whole, const struct stats_entry *part)
{
    STATS_EACH_CHILD (wanted, part) {
        const struct stats_entry *twin = whole->first_child;

        while (twin && !same_entry(twin, wanted))
            twin = twin->next;
        if (!twin || twin->members != wanted->members || twin->freed != wanted->freed ||
            !has_all(twin, wanted))
            return false;
    }
    return true;
}

static void check_same_and_free(struct stats_tree *a, struct stats_tree *b)
{
    CU_ASSERT(has_all(a->root, b->root) && has_all(b->root, a->root));
    stats_tree_free(a);
    stats_tree_free(b);
}

static struct stats_tree grouped(const struct stats_tree *tree, enum grouping grouping)
{
    struct stats_tree groups = {0};

    REQUIRE(stats_group(tree, grouping, &groups) == UCS_OK);
    return groups;
}

TEST(each_node_counts_once_whatever_the_order)
{
    for (unsigned round = 0; round < 200; round++) {
        enum grouping grouping = round % 2 ? GROUPING_AGG : GROUPING_SUMMARY;
        struct stats_tree tree = {0};
        uint64_t total = 0;
        size_t members = 0;

        random_tree(&tree, round / 2);
        free_some(&tree);

        struct stats_tree before = grouped(&tree, grouping);

        shuffle(tree.root);

        struct stats_tree after = grouped(&tree, grouping);

        STATS_EACH_BELOW (group, after.root) {
            members += group->members;
            total += stats_entry_value(group, &sample_class, TOTAL);
        }
        STATS_EACH_BELOW (entry, tree.root)
            total -= stats_entry_value(entry, &sample_class, TOTAL);

        CHECK_NUMBER(members, tree.entries);
        CHECK_NUMBER(total, 0);
        check_same_and_free(&before, &after);
        stats_tree_free(&tree);
    }
}

TEST(summary_of_the_groups_is_the_summary_of_the_tree)
{
    for (unsigned paths = 0; paths < 100; paths++) {
        struct stats_tree tree = {0};

        random_tree(&tree, paths);
        free_some(&tree);

        struct stats_tree groups = grouped(&tree, GROUPING_AGG);
        struct stats_tree direct = grouped(&tree, GROUPING_SUMMARY);
        struct stats_tree stepwise = grouped(&groups, GROUPING_SUMMARY);

        check_same_and_free(&direct, &stepwise);
        stats_tree_free(&groups);
        stats_tree_free(&tree);
    }
}

TEST(value_that_no_rule_merges_stays_only_in_a_group_of_one)
{
    struct stats_tree tree = {0};

    random_tree(&tree, 0);
    for (unsigned members = 1; members <= 2; members++) {
        REQUIRE(stats_tree_add(&tree, tree.root, &sample_class, "a"));
        tree.root->last_child->values[SLOWEST_RANK] = 5;

        struct stats_tree groups = grouped(&tree, GROUPING_AGG);

        CHECK_TEXT(groups.root->first_child->name, members == 1 ? "a" : "*");
        CHECK_NUMBER(groups.root->first_child->values[SLOWEST_RANK], members == 1 ? 5 : 0);
        stats_tree_free(&groups);
    }
    stats_tree_free(&tree);
}

TEST(merged_entry_is_freed_only_if_both_were)
{
    for (unsigned states = 0; states < 4; states++) {
        struct stats_tree sum = {0};

        random_tree(&sum, 0);
        for (unsigned i = 0; i < 2; i++) {
            struct stats_tree part = {0};

            random_tree(&part, 0);
            REQUIRE(stats_tree_add(&part, part.root, &sample_class, "a"));
            part.root->first_child->freed = states >> i & 1;
            REQUIRE(stats_tree_merge(&sum, sum.root, part.root) == UCS_OK);
            stats_tree_free(&part);
        }
        CHECK_NUMBER(sum.root->first_child->freed, states == 3);
        stats_tree_free(&sum);
    }
}
