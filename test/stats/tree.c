#include "test/stats/sample.h"

#include <stdio.h>

static struct stats_entry *child(struct stats_tree *tree, struct stats_entry *parent,
                                 const char *name)
{
    struct stats_entry *entry = stats_tree_find_or_add(tree, parent, &sample_class, name);

    REQUIRE(entry);
    return entry;
}

TEST(walk_visits_parents_first_and_stays_under_its_top)
{
    struct stats_tree tree = {0};
    char order[16] = {0};
    size_t length = 0;

    random_tree(&tree, 0);
    struct stats_entry *a = child(&tree, tree.root, "a");
    child(&tree, tree.root, "e");
    child(&tree, child(&tree, a, "b"), "c");
    child(&tree, a, "d");

    STATS_EACH_BELOW (entry, tree.root)
        order[length++] = entry->name[0];
    order[length++] = ' ';
    STATS_EACH_BELOW (entry, a)
        order[length++] = entry->name[0];

    CHECK_TEXT(order, "abcde bcd");
    stats_tree_free(&tree);
}

TEST(child_is_known_by_parent_class_and_name)
{
    struct stats_tree tree = {0};

    random_tree(&tree, 0);
    struct stats_entry *a = stats_tree_add_span(&tree, tree.root, &sample_class, "abc", 1);

    CU_ASSERT(child(&tree, tree.root, "a") == a);
    CU_ASSERT(child(&tree, tree.root, "ab") != a);
    CU_ASSERT(child(&tree, a, "a") != a);

    struct stats_entry *folder = stats_tree_find_or_add(&tree, tree.root, &folder_class, "a");
    CU_ASSERT(folder != a && stats_entry_child(tree.root, &folder_class) == folder);
    CU_ASSERT_PTR_NULL(stats_entry_child(a, &folder_class));
    stats_tree_free(&tree);
}

TEST(children_are_found_again_as_the_index_grows)
{
    enum { CHILDREN = 20000 };
    struct stats_tree tree = {0};

    random_tree(&tree, 0);
    for (int i = 0; i < 2 * CHILDREN; i++) {
        char name[16];

        snprintf(name, sizeof name, "%d", i % CHILDREN);
        child(&tree, tree.root, name)->values[TOTAL]++;
    }

    CHECK_NUMBER(tree.entries, CHILDREN);
    STATS_EACH_CHILD (entry, tree.root)
        CHECK_NUMBER(entry->values[TOTAL], 2);
    stats_tree_free(&tree);
}

static uint64_t grand_total(const struct stats_tree *tree)
{
    uint64_t total = 0;

    STATS_EACH_BELOW (entry, tree->root)
        total += stats_entry_value(entry, &sample_class, TOTAL);
    return total;
}

/* Whether everything under `part` is also under `whole`, in any order. */
static bool contains(const struct stats_entry *whole, const struct stats_entry *part)
{
    STATS_EACH_CHILD (wanted, part) {
        const struct stats_entry *twin = whole->first_child;

        while (twin && !same_entry(twin, wanted))
            twin = twin->next;
        if (!twin || !contains(twin, wanted))
            return false;
    }
    return true;
}

TEST(merged_trees_keep_their_totals_in_either_order)
{
    for (unsigned paths = 0; paths < 100; paths++) {
        struct stats_tree parts[3] = {0};
        struct stats_tree forward = {0};
        struct stats_tree backward = {0};
        uint64_t total = 0;

        random_tree(&forward, 0);
        random_tree(&backward, 0);
        for (int i = 0; i < 3; i++) {
            random_tree(&parts[i], paths);
            total += grand_total(&parts[i]);
        }
        for (int i = 0; i < 3; i++) {
            REQUIRE(stats_tree_merge(&forward, forward.root, parts[i].root) == UCS_OK);
            REQUIRE(stats_tree_merge(&backward, backward.root, parts[2 - i].root) == UCS_OK);
        }
        for (int i = 0; i < 3; i++)
            stats_tree_free(&parts[i]);

        CHECK_NUMBER(grand_total(&forward), total);
        CU_ASSERT(contains(forward.root, backward.root) && contains(backward.root, forward.root));
        stats_tree_free(&forward);
        stats_tree_free(&backward);
    }
}

TEST(adopted_class_outlives_the_original)
{
    struct stats_tree tree = {0};
    char name[] = "sample";
    struct stats_class original = sample_class;

    original.name = name;
    const struct stats_class *adopted = stats_tree_adopt(&tree, &original);
    name[0] = '?';

    REQUIRE(adopted);
    CHECK_TEXT(adopted->name, "sample");
    CU_ASSERT(stats_tree_adopt(&tree, &sample_class) == adopted);
    CU_ASSERT(stats_tree_adopt(&tree, &original) != adopted);
    stats_tree_free(&tree);
}

TEST(row_of_another_release_is_read_by_name)
{
    const struct stats_counter counters[] = {sample_class.counters[HIGHEST],
                                             sample_class.counters[TOTAL]};
    const struct stats_class older = {.name = "sample", .counters = counters, .count = 2};
    struct stats_tree tree = {0};
    struct stats_entry *entry = stats_tree_add(&tree, NULL, &older, "");

    REQUIRE(entry);
    entry->values[0] = 7;
    entry->values[1] = 9;

    CU_ASSERT(stats_entry_is(entry, &sample_class) && !stats_class_equal(&older, &sample_class));
    CHECK_NUMBER(stats_entry_value(entry, &sample_class, HIGHEST), 7);
    CHECK_NUMBER(stats_entry_value(entry, &sample_class, TOTAL), 9);
    CHECK_NUMBER(stats_entry_value(entry, &sample_class, EARLIEST), 0);
    CHECK_NUMBER(stats_entry_value(NULL, &sample_class, TOTAL), 0);
    stats_tree_free(&tree);
}
