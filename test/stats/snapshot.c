#include "test/stats/live.h"

#include <sys/mman.h>

#define TIMED_COUNTERS(X)                                  \
    X(BEGAN, MAIN, TIME, MIN_NONZERO, NONE, "a moment")    \
    X(NEVER, MAIN, TIME, MAX, NONE, "one that never came") \
    X(LASTED, MAIN, DURATION, SUM, NONE, "a span")         \
    X(MOVED, MAIN, BYTES, SUM, NONE, "no time at all")

STATS_DECLARE(timed_class, TIMED_COUNTERS);
STATS_DEFINE(timed_class, TIMED_COUNTERS, "timed", STATS_IN_TICKS, "times in ticks");

static struct stats_kind timed_kind = {.cls = &timed_class};

static struct stats_node *add_below(struct stats_node *parent, const char *name)
{
    return stats_node_add(NULL, &parted_kind, parent, name, strlen(name), NULL);
}

static void check_names(const char *want)
{
    char names[64] = "";
    size_t length = 0;

    STATS_EACH_BELOW (entry, seen.root)
        if (length + 1 < sizeof names)
            names[length++] = entry->name[0];
    CHECK_TEXT(names, want);
}

static ucs_status_t look_at_self(void)
{
    struct spool_view view = spool_view_of_self();

    return look_at(&view);
}

TEST(children_come_in_the_order_they_were_made)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_node *first = add_node(&parted_kind, "a");

    add_below(add_node(&sample_kind, "d"), "e");
    add_below(first, "b");
    add_below(first, "c");
    look();

    CHECK_TEXT(seen.root->name, "host:1");
    check_names("abcde");
    CU_ASSERT_TRUE(stats_class_equal(seen.root->first_child->cls, &parted_class));
    CU_ASSERT_TRUE(stats_class_equal(seen.root->last_child->cls, &sample_class));
}

TEST(ticks_become_nanoseconds)
{
    fresh_tree(ROOMY_SPOOL);

    /* As if the ticks so far had gone by in half as many nanoseconds. */
    uint64_t now = clock_steady_ns();
    uint64_t span = now / 4;
    uint64_t start = clock_unix_ns() - span;

    spool_header()->origin = (struct clock_reading){now - 2 * span, now - span, start};

    struct stats_update update = begin_update(add_node(&timed_kind, "file"));

    stats_set(&update, BEGAN_AT, now - 2 * span + 20);
    stats_add(&update, LASTED_AT, 8);
    stats_add(&update, MOVED_AT, 8);
    end_update(&update);
    look();

    CHECK_NUMBER(seen_row("file")[BEGAN], start + 10);
    CHECK_NUMBER(seen_row("file")[NEVER], 0);
    CHECK_NUMBER(seen_row("file")[LASTED], 4);
    CHECK_NUMBER(seen_row("file")[MOVED], 8);
}

TEST(top4_leaves_out_a_count_whose_value_was_not_seen_yet)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_update update = begin_update(add_node(&sample_kind, "file"));

    /* What a reader gets if the first sighting falls between its two loads. */
    ((struct top4_cells *)stats_cell(&update, SIZE1_AT))->counts[0] = 1;
    end_update(&update);
    look();

    CHECK_NUMBER(seen_row("file")[COUNT1], 0);
}

TEST(loop_of_nodes_repeats_none_and_spares_their_counts)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_node *oldest = add_node(&parted_kind, "a");
    struct stats_node *newest = add_node(&parted_kind, "b");

    count(newest, OPENS_AT, 7);
    oldest->next = spool_ref_of(newest);
    oldest->first_child = spool_header()->root;

    CHECK_NUMBER(look_at_self(), UCS_ERR_INVALID_PARAM);
    check_names("ab");
    CHECK_NUMBER(seen_row("b")[OPENS], 7);
}

TEST(loop_of_shards_counts_each_once)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_update update = begin_update(add_node(&sample_kind, "file"));

    stats_add(&update, TOTAL_AT, 7);
    stats_top4(&update, SIZE1_AT, 512);
    update.shard->next = spool_ref_of(update.shard);
    end_update(&update);

    CHECK_NUMBER(look_at_self(), UCS_ERR_INVALID_PARAM);
    CHECK_NUMBER(seen_row("file")[TOTAL], 7);
    CHECK_NUMBER(seen_row("file")[COUNT1], 1);
}

TEST(tree_that_is_too_deep_is_cut_off)
{
    fresh_tree(ROOMY_SPOOL);

    struct stats_node *node = stats_root();

    for (int depth = 1; depth < STATS_DEEPEST; depth++)
        node = add_below(node, "a");
    CHECK_NUMBER(look_at_self(), UCS_OK);

    add_below(node, "a");
    CHECK_NUMBER(look_at_self(), UCS_ERR_INVALID_PARAM);
    CHECK_NUMBER(seen.entries, STATS_DEEPEST - 1);
}

static struct stats_node *nodes[12];

static void use_every_node(unsigned thread)
{
    for (size_t i = 0; i < COUNT_OF(nodes); i += 2) {
        struct stats_update update = begin_update(nodes[i]);

        for (uint64_t size = 1; size <= i; size++)
            stats_top4(&update, SIZE1_AT, size + thread);
        end_update(&update);
        count(nodes[i + 1], thread ? WRITES_AT : FAILURES_AT, 1);
    }
}

static void grow_sample_spool(void)
{
    fresh_tree(ROOMY_SPOOL);
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = stats_node_add(NULL, i % 2 ? &parted_kind : &sample_kind,
                                  i < 3 ? stats_root() : nodes[random_below(i)], "file", 4, NULL);
    count(add_node(&timed_kind, "timed"), LASTED_AT, 1);
    run_threads(2, use_every_node);
}

/* Random bits rarely make a reference, so most damage is made to look like one. */
static void damage(uint32_t *words, size_t length)
{
    size_t at = random_below(length);

    for (int tries = 0; tries < 4 && !words[at]; tries++)
        at = random_below(length);

    switch (random_below(5)) {
    case 0:
        words[at] = (uint32_t)random_next();
        break;
    case 1:
        words[at] ^= UINT32_C(1) << random_below(32);
        break;
    case 2:
        words[at] = (uint32_t)random_below(length / 2 + 4);
        break;
    case 3:
        words[at] = spool_ref_of(nodes[random_below(COUNT_OF(nodes))]);
        break;
    default:
        words[at] = words[random_below(length)];
    }
}

TEST(random_damage_never_crashes_or_hangs_a_snapshot)
{
    unsigned refused = 0;

    grow_sample_spool();

    /* Each copy ends where a page without access begins. */
    char *pages = pages_map(2 * SMALLEST_SPOOL);
    char *end = pages + SMALLEST_SPOOL;

    REQUIRE(pages && spool.used <= SMALLEST_SPOOL && mprotect(end, SMALLEST_SPOOL, PROT_NONE) == 0);

    for (int round = 0; round < 10000; round++) {
        size_t words = spool.used / SPOOL_WORD;
        size_t cut = round % 8 ? 0 : random_below(words - sizeof(struct spool_header) / SPOOL_WORD);
        size_t size = (words - cut) * SPOOL_WORD;
        void *copy = memcpy(end - size, spool.base, size);

        for (uint64_t hits = 1 + random_below(20); hits > 0; hits--)
            damage(copy, size / sizeof(uint32_t));

        refused += look_at(&(struct spool_view){.base = copy, .size = size}) != UCS_OK;
        REQUIRE(seen.entries <= 4 * COUNT_OF(nodes));
    }

    CU_ASSERT(refused > 1000 && refused < 10000);
    pages_unmap(pages, 2 * SMALLEST_SPOOL);
}
