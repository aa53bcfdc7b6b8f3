#include "test/api/counting.h"

/* It comes first: nothing turns statistics off again. */
TEST(while_off_nodes_are_null_and_classes_wait_for_later)
{
    iotree_class_t *cls;
    iotree_node_t *node;

    REQUIRE(!iotree_is_enabled());
    CHECK_NUMBER(iotree_class_register(&cls, "early", NULL, counters, COUNTERS), IOTREE_OK);
    CHECK_NUMBER(iotree_node_create(&node, cls, IOTREE_ROOT, "-off"), IOTREE_OK);
    REQUIRE(node == NULL);
    CHECK_NUMBER(iotree_add(node, HITS, 1), IOTREE_OK);
    CHECK_NUMBER(iotree_set(node, HITS, 1), IOTREE_OK);
    CHECK_NUMBER(iotree_node_free(node), IOTREE_OK);
    CHECK_NUMBER(iotree_dump(), IOTREE_OK);
    CHECK_NUMBER(iotree_aggregate(NULL, 0), 0);
    CHECK_NUMBER(census_of("early", NULL).nodes, 0);

    CHECK_NUMBER(iotree_enable(), IOTREE_OK);
    iotree_add(node_under(node, cls, "-on"), HITS, 2);
    CHECK_NUMBER(total_of("early", "hits"), 2);
}

TEST(equal_class_gives_the_same_handle_and_another_is_refused)
{
    iotree_class_t *cls = class_named("twice");

    CU_ASSERT_PTR_EQUAL(class_named("twice"), cls);
    CHECK_NUMBER(iotree_class_register(&cls, "twice", NULL, counters, 1), IOTREE_ERR_EXISTS);
    CU_ASSERT_PTR_NULL(cls);
}

TEST(bad_declarations_give_a_status)
{
    static const iotree_counter_t bad[][2] = {
        {{"a", IOTREE_COUNT, IOTREE_SUM, NULL}, {"a", IOTREE_COUNT, IOTREE_SUM, NULL}},
        {{"a", IOTREE_COUNT, IOTREE_SUM, NULL}, {NULL, IOTREE_COUNT, IOTREE_SUM, NULL}},
        {{"a", IOTREE_COUNT, IOTREE_SUM, NULL}, {"b c", IOTREE_COUNT, IOTREE_SUM, NULL}},
        {{"a", IOTREE_COUNT, IOTREE_SUM, NULL}, {"b", IOTREE_LEVEL, IOTREE_MAX, NULL}},
        {{"a", IOTREE_COUNT, IOTREE_SUM, NULL}, {"b", IOTREE_OPAQUE, IOTREE_SUM, NULL}},
        {{"a", IOTREE_COUNT, IOTREE_SUM, NULL}, {"b", IOTREE_COUNT, IOTREE_COMPOUND, NULL}},
    };
    iotree_class_t *cls;

    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        CHECK_NUMBER(iotree_class_register(&cls, "bad", NULL, bad[i], 2), IOTREE_ERR_INVALID);

    CHECK_NUMBER(iotree_class_register(NULL, "bad", NULL, counters, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_class_register(&cls, NULL, NULL, counters, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_class_register(&cls, "a.b", NULL, counters, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_class_register(&cls, "bad", NULL, NULL, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(iotree_class_register(&cls, "bad", NULL, counters, 65537), IOTREE_ERR_LIMIT);
}

TEST(class_without_counters_can_hold_other_nodes)
{
    iotree_class_t *leaf = class_named("leaf");
    iotree_class_t *group;

    REQUIRE(iotree_class_register(&group, "group", NULL, NULL, 0) == IOTREE_OK);

    iotree_node_t *parent = node_under(IOTREE_ROOT, group, "");

    node_under(parent, leaf, "");
    CHECK_NUMBER(iotree_add(parent, 0, 1), IOTREE_ERR_INVALID);
    CHECK_NUMBER(census_of("leaf", NULL).depth, 2);
}

TEST(offsets_stay_as_classes_are_added_and_hold_only_sums)
{
    iotree_add(node_under(IOTREE_ROOT, class_named("stable"), ""), SPENT, 7);

    size_t offset = offset_of("stable", "spent");
    const iotree_total_t *total = iotree_aggregate_index(offset);
    uint64_t one[2] = {0, 99};

    class_named("later");
    CU_ASSERT_PTR_EQUAL(iotree_aggregate_index(offset), total);
    CHECK_NUMBER(total->counter.unit, IOTREE_NANOSECONDS);
    CHECK_NUMBER(iotree_aggregate_of_thread(offset), 7);
    CHECK_NUMBER(offset_of("stable", "largest"), SIZE_MAX);
    CHECK_NUMBER(iotree_aggregate(one, 1), offset + 4);
    CHECK_NUMBER(one[1], 99);
}

enum { WIDE = 300, LONG_NAME = 200 };

static char wide_names[WIDE][LONG_NAME + 1];

static int check_wide(const iotree_entry_t *entry, void *seen)
{
    if (strcmp(entry->class_name, wide_names[0]) != 0)
        return 0;

    for (size_t i = 0; i < entry->count; i++, ++*(size_t *)seen) {
        CHECK_TEXT(entry->counters[i].name, wide_names[i]);
        CHECK_NUMBER(entry->values[i], 2 * i);
    }
    return 1;
}

TEST(class_may_have_many_counters_and_long_names)
{
    iotree_counter_t wide[WIDE];
    iotree_class_t *cls;
    size_t seen = 0;

    for (unsigned i = 0; i < WIDE; i++) {
        snprintf(wide_names[i], sizeof wide_names[i], "%0*u", LONG_NAME, i);
        wide[i] = (iotree_counter_t){wide_names[i], IOTREE_COUNT, IOTREE_SUM, NULL};
    }
    REQUIRE(iotree_enable() == IOTREE_OK);
    REQUIRE(iotree_class_register(&cls, wide_names[0], NULL, wide, WIDE) == IOTREE_OK);

    iotree_node_t *node = node_under(IOTREE_ROOT, cls, "");

    for (unsigned i = 0; i < 2 * WIDE; i++)
        iotree_add(node, i % WIDE, i % WIDE);

    CHECK_NUMBER(iotree_walk(check_wide, &seen), IOTREE_OK);
    CHECK_NUMBER(seen, WIDE);
    CHECK_NUMBER(total_of(wide_names[0], wide_names[WIDE - 1]), 2 * (WIDE - 1));
}
