#include "stats/filter.h"

#include "stats/missing.h"
#include "test/stats/sample.h"

#include <stdio.h>

#define PATTERNS(...) \
    (&(struct text_list){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

/* A digit for each of file.reads, file.bytes_read, file.bytes_written and mount.reads. */
static const char *selected(const struct text_list *filter)
{
    static const char *const names[][2] = {
        {"file", "reads"}, {"file", "bytes_read"}, {"file", "bytes_written"}, {"mount", "reads"}};
    static char marks[COUNT_OF(names) + 1];
    struct buffer scratch = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        marks[i] = stats_filter_selects(filter, names[i][0], names[i][1], &scratch) ? '1' : '0';
    buffer_free(&scratch);
    return marks;
}

TEST(pattern_matches_the_class_only_if_it_has_a_dot)
{
    CHECK_TEXT(selected(PATTERNS("bytes_*")), "0110");
    CHECK_TEXT(selected(PATTERNS("re?ds", "*written")), "1011");
    CHECK_TEXT(selected(PATTERNS("mount.*")), "0001");
    CHECK_TEXT(selected(PATTERNS("*.reads")), "1001");
    CHECK_TEXT(selected(PATTERNS("file*", "READS", "")), "0000");
}

TEST(last_match_wins_and_negations_alone_start_from_everything)
{
    CHECK_TEXT(selected(&(struct text_list){0}), "1111");
    CHECK_TEXT(selected(PATTERNS("!bytes_*", "^mount.*")), "1000");
    CHECK_TEXT(selected(PATTERNS("bytes_*", "!*written")), "0100");
    CHECK_TEXT(selected(PATTERNS("!*written", "bytes_*")), "0110");
}

TEST(counters_past_the_64th_can_be_selected)
{
    static char names[200][8];
    static struct stats_counter counters[200];
    const struct stats_class wide = {.name = "wide", .counters = counters, .count = 200};
    struct stats_tree tree = {0};
    struct stats_tree filtered = {0};

    REQUIRE(stats_tree_add(&tree, NULL, &wide, ""));
    for (unsigned i = 0; i < wide.count; i++) {
        snprintf(names[i], sizeof names[i], "c%hhu", (unsigned char)i);
        counters[i].name = names[i];
        tree.root->values[i] = i;
    }

    REQUIRE(stats_filter(&tree, PATTERNS("c199", "c64"), &filtered) == UCS_OK);
    REQUIRE(filtered.root->cls->count == 2);
    CHECK_NUMBER(filtered.root->values[0], 64);
    CHECK_NUMBER(filtered.root->values[1], 199);
    stats_tree_free(&filtered);
    stats_tree_free(&tree);
}

TEST(no_filter_hides_that_calls_are_missing)
{
    struct stats_tree tree = {0};
    struct stats_tree filtered = {0};

    REQUIRE(stats_tree_add(&tree, NULL, &stats_missing_class, ""));
    tree.root->values[MISSING_CALLS] = 3;

    REQUIRE(stats_filter(&tree, PATTERNS("!*"), &filtered) == UCS_OK);
    CHECK_NUMBER(stats_entry_value(filtered.root, &stats_missing_class, MISSING_CALLS), 3);
    stats_tree_free(&filtered);
    stats_tree_free(&tree);
}

/* Three rows, of which the third is the merge of the others. */
static void make_rows(struct stats_tree *tree)
{
    random_tree(tree, 0);
    for (int i = 0; i < 3; i++)
        REQUIRE(stats_tree_add(tree, tree->root, &sample_class, ""));

    for (struct stats_entry *row = tree->root->first_child; row->next; row = row->next) {
        random_row(row->values);
        stats_merge(&sample_class, tree->root->last_child->values, row->values);
    }
}

TEST(any_selection_is_a_valid_class_whose_remaining_rules_merge_as_before)
{
    for (int round = 0; round < 500; round++) {
        const char *names[SAMPLE_COUNTERS_COUNT + 1] = {"TOTAL"};
        struct text_list filter = {names, 1};
        struct stats_tree tree = {0};
        struct stats_tree filtered = {0};
        uint64_t sum[SAMPLE_COUNTERS_COUNT] = {0};
        uint64_t odds = 2 + random_below(16);

        for (uint32_t i = 0; i < sample_class.count; i++)
            if (random_below(odds))
                names[filter.count++] = sample_class.counters[i].name;
        make_rows(&tree);
        REQUIRE(stats_filter(&tree, &filter, &filtered) == UCS_OK);

        const struct stats_entry *wanted = filtered.root->last_child;
        const struct stats_class *cls = wanted->cls;

        REQUIRE(stats_class_is_valid(cls));
        stats_merge(cls, sum, filtered.root->first_child->values);
        stats_merge(cls, sum, filtered.root->first_child->next->values);

        for (uint32_t i = 0; i < cls->count; i++) {
            CHECK_NUMBER(wanted->values[i], stats_entry_value(tree.root->last_child, cls, i));
            if (cls->counters[i].merge != STATS_FOLLOWS)
                CHECK_NUMBER(sum[i], wanted->values[i]);
            if (cls->counters[i].merge == STATS_ARG_MIN && cls->counters[i].span)
                CHECK_TEXT(cls->counters[cls->counters[i].link].name, "FASTEST_RANK");
        }
        stats_tree_free(&filtered);
        stats_tree_free(&tree);
    }
}
