#include "base/compiler.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "stats/schema/stdio.h"
#include "test/unit.h"

#include <string.h>

static const struct stats_class *const classes[] = {&posix_class, &stdio_class, &process_class,
                                                    &mount_class};

TEST(counters_have_help_and_names_of_their_own)
{
    for (size_t c = 0; c < COUNT_OF(classes); c++) {
        CU_ASSERT(stats_class_is_valid(classes[c]));
        for (uint32_t i = 0; i < classes[c]->count; i++) {
            CHECK_NUMBER(stats_class_find(classes[c], classes[c]->counters[i].name), i);
            CU_ASSERT(strlen(classes[c]->counters[i].help) > 0);
        }
    }
}

TEST(live_cells_fill_each_part_without_overlap)
{
    for (size_t c = 0; c < COUNT_OF(classes); c++) {
        uint32_t used[STATS_PARTS] = {0};

        for (uint32_t i = 0; i < classes[c]->count; i++) {
            const struct stats_counter *counter = &classes[c]->counters[i];

            if (counter->part == STATS_DERIVED)
                continue;
            CHECK_NUMBER(counter->cell, used[counter->part]);
            used[counter->part] += counter->merge == STATS_TOP4 ? STATS_TOP4_CELLS : 1;
        }
        for (int part = 0; part < STATS_PARTS; part++)
            CHECK_NUMBER(classes[c]->part_cells[part], used[part]);
    }
}

/* The first of each run of counters, by its index in Darshan's records; doubles follow integers. */
TEST(posix_counters_are_in_darshans_order)
{
    enum { INTEGERS = 69 };

    CHECK_NUMBER(POSIX_READS, 3);
    CHECK_NUMBER(POSIX_RENAMED_FROM, 12);
    CHECK_NUMBER(POSIX_BYTES_READ, 14);
    CHECK_NUMBER(POSIX_RW_SWITCHES, 22);
    CHECK_NUMBER(POSIX_SIZE_READ_0_100, 29);
    CHECK_NUMBER(POSIX_STRIDE1_STRIDE, 49);
    CHECK_NUMBER(POSIX_ACCESS1_ACCESS, 57);
    CHECK_NUMBER(POSIX_FASTEST_RANK, 65);
    CHECK_NUMBER(POSIX_F_OPEN_START_TIMESTAMP, INTEGERS);
    CHECK_NUMBER(POSIX_F_READ_TIME, INTEGERS + 8);
    CHECK_NUMBER(POSIX_F_VARIANCE_RANK_BYTES, INTEGERS + 16);
}

TEST(stdio_counters_are_in_darshans_order)
{
    enum { INTEGERS = 14 };

    CHECK_NUMBER(STDIO_BYTES_WRITTEN, 6);
    CHECK_NUMBER(STDIO_MAX_BYTE_READ, 8);
    CHECK_NUMBER(STDIO_FASTEST_RANK, 10);
    CHECK_NUMBER(STDIO_F_META_TIME, INTEGERS);
    CHECK_NUMBER(STDIO_F_CLOSE_START_TIMESTAMP, INTEGERS + 4);
    CHECK_NUMBER(STDIO_F_VARIANCE_RANK_BYTES, INTEGERS + 14);
}

TEST(size_bins_include_their_upper_edge)
{
    static const uint64_t edges[] = {100,     1024,     10240,     102400,    1048576,
                                     4194304, 10485760, 104857600, 1073741824};

    CHECK_NUMBER(size_bin(0), 0);
    for (size_t bin = 0; bin < COUNT_OF(edges); bin++) {
        CHECK_NUMBER(size_bin(edges[bin]), bin);
        CHECK_NUMBER(size_bin(edges[bin] + 1), bin + 1);
    }
    CHECK_NUMBER(size_bin(UINT64_MAX), SIZE_BINS - 1);
}

TEST(slowest_call_keeps_its_size)
{
    uint64_t row[POSIX_COUNTERS_COUNT] = {[POSIX_F_MAX_READ_TIME] = 5,
                                          [POSIX_MAX_READ_TIME_SIZE] = 100,
                                          [POSIX_F_MAX_WRITE_TIME] = 9,
                                          [POSIX_MAX_WRITE_TIME_SIZE] = 200};
    const uint64_t other[POSIX_COUNTERS_COUNT] = {[POSIX_F_MAX_READ_TIME] = 6,
                                                  [POSIX_MAX_READ_TIME_SIZE] = 1,
                                                  [POSIX_F_MAX_WRITE_TIME] = 8,
                                                  [POSIX_MAX_WRITE_TIME_SIZE] = 300};

    stats_merge(&posix_class, row, other);
    CHECK_NUMBER(row[POSIX_MAX_READ_TIME_SIZE], 1);
    CHECK_NUMBER(row[POSIX_MAX_WRITE_TIME_SIZE], 200);
}
