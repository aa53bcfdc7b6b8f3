#include "test/api/counting.h"

RUN_WITH("IOTREE_STATS_FREED_LIMIT", "8")

enum { CLASSES = 3, SLOTS = 40, STEPS = 20000, STEPS_BETWEEN_CHECKS = 50 };

static const char *const class_names[CLASSES] = {"red", "green", "blue"};

/* What the tree should hold, kept with plain arithmetic. */
static struct slot {
    iotree_node_t *node;
    size_t cls;
    uint64_t values[COUNTERS];
} slots[SLOTS];

static uint64_t expected[CLASSES][COUNTERS];

static void create(struct slot *slot)
{
    iotree_node_t *parent = random_below(2) ? slots[random_below(SLOTS)].node : IOTREE_ROOT;

    *slot = (struct slot){.cls = random_below(CLASSES)};
    REQUIRE(iotree_node_create(&slot->node, class_named(class_names[slot->cls]), parent, "-%*d",
                               (int)random_below(100), 0) == IOTREE_OK);
}

static void step(void)
{
    static const unsigned sums[] = {HITS, LEVEL, SPENT};
    struct slot *slot = &slots[random_below(SLOTS)];
    unsigned counter = sums[random_below(3)];
    uint64_t value = random_next() >> random_below(64);
    uint64_t choice = random_below(4);

    if (!slot->node) {
        create(slot);
    } else if (choice == 0) {
        REQUIRE(iotree_node_free(slot->node) == IOTREE_OK);
        slot->node = NULL;
    } else {
        uint64_t change = choice == 1 ? value - slot->values[counter] : value;

        REQUIRE((choice == 1 ? iotree_set : iotree_add)(slot->node, counter, value) == IOTREE_OK);
        slot->values[counter] += change;
        expected[slot->cls][counter] += change;
    }
}

static void check_totals(void)
{
    for (size_t cls = 0; cls < CLASSES; cls++) {
        struct census walked = census_of(class_names[cls], NULL);
        size_t live = 0;

        for (size_t i = 0; i < SLOTS; i++)
            live += slots[i].node && slots[i].cls == cls;
        REQUIRE(walked.nodes - walked.freed == live);

        for (size_t i = 0; i < COUNTERS; i++) {
            REQUIRE(walked.sums[i] == expected[cls][i]);
            if (counters[i].merge == IOTREE_SUM)
                REQUIRE(total_of(class_names[cls], counters[i].name) == walked.sums[i]);
        }
    }
}

TEST(aggregate_equals_a_walk_whatever_is_done_to_the_tree)
{
    for (size_t cls = 0; cls < CLASSES; cls++)
        class_named(class_names[cls]);

    for (int i = 1; i <= STEPS; i++) {
        step();
        if (i % STEPS_BETWEEN_CHECKS == 0)
            check_totals();
    }
    CU_ASSERT(census_of("red", "-<freed>").nodes > 0);
}
