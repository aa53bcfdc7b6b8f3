#include "stats/schema/hdf5.h"
#include "test/stats/live.h"

STATS_DEFINE(h5d_class, H5D_COUNTERS, "h5d", STATS_NAMED_BY_TEXT, "has a table of tuples");

static struct stats_kind kind = {.cls = &h5d_class};
static struct stats_node *dataset;

static void start(void)
{
    fresh_tree(ROOMY_SPOOL);
    dataset = add_node(&kind, "dataset");
}

/* They differ only in their last word. */
static void see(uint64_t last, unsigned times)
{
    const uint64_t tuple[STATS_TUPLE_WORDS] = {800, [STATS_TUPLE_WORDS - 1] = last};
    struct stats_update update = begin_update(dataset);

    while (times-- > 0)
        stats_top4_tuple(&update, H5D_ACCESS1_ACCESS_AT, tuple);
    end_update(&update);
}

static void check_place(const uint64_t *row, unsigned place, uint64_t last, uint64_t times)
{
    CHECK_NUMBER(row[H5D_ACCESS1_ACCESS + place * STATS_TUPLE_WORDS], 800);
    CHECK_NUMBER(row[H5D_ACCESS1_STRIDE_D5 + place * STATS_TUPLE_WORDS], last);
    CHECK_NUMBER(row[H5D_ACCESS1_COUNT + place], times);
}

static void see_own_and_common(unsigned thread)
{
    for (unsigned i = 0; i < 5; i++)
        see(100 + 10 * thread + i, 3);
    see(7, 2);
}

TEST(threads_join_their_tuples_before_four_are_chosen)
{
    start();
    run_threads(3, see_own_and_common);
    look();

    check_place(seen_row("dataset"), 0, 7, 6);
    check_place(seen_row("dataset"), 1, 124, 3);
    check_place(seen_row("dataset"), 3, 122, 3);
    CHECK_NUMBER(seen_row("dataset")[H5D_TOP4_APPROXIMATE], 0);
}

TEST(a_late_dominant_tuple_stays_in_fixed_memory)
{
    start();
    for (unsigned i = 1; i <= 100; i++)
        see(i, 3);

    uint64_t reserved = spool_header()->reserved;

    for (unsigned i = 0; i < 20000; i++) {
        see(4096, 1);
        see(5000 + i, 1);
    }
    look();

    check_place(seen_row("dataset"), 0, 4096, 20000);
    CHECK_NUMBER(seen_row("dataset")[H5D_TOP4_APPROXIMATE], 1);
    CHECK_NUMBER(spool_header()->reserved, reserved);
}

static void row_of_three(uint64_t *row, unsigned first)
{
    start();
    for (unsigned last = first; last < first + 3; last++)
        see(last, last);
    look();
    memcpy(row, seen_row("dataset"), H5D_COUNTERS_COUNT * sizeof *row);
}

TEST(rows_merge_by_whole_tuples_and_say_when_one_is_lost)
{
    uint64_t rows[3][H5D_COUNTERS_COUNT];

    for (unsigned i = 0; i < 3; i++)
        row_of_three(rows[i], i + 1);

    stats_merge(&h5d_class, rows[0], rows[1]);
    check_place(rows[0], 0, 3, 6);
    check_place(rows[0], 1, 4, 4);
    check_place(rows[0], 2, 2, 4);
    check_place(rows[0], 3, 1, 1);
    CHECK_NUMBER(rows[0][H5D_TOP4_APPROXIMATE], 0);

    stats_merge(&h5d_class, rows[0], rows[2]);
    check_place(rows[0], 0, 3, 9);
    check_place(rows[0], 2, 5, 5);
    CHECK_NUMBER(rows[0][H5D_TOP4_APPROXIMATE], 1);
}
