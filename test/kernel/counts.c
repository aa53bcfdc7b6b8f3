#include "io_probes/kernel/counts.h"

#include "test/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 1500, TRIES = 20 };

TEST(the_text_of_io_gives_four_counts)
{
    uint64_t row[LEDGER_COUNTERS_COUNT] = {0};

    REQUIRE(kernel_parse_io("rchar: 1\nwchar: 20\nsyscr: 7\nsyscw: 8\nread_bytes: 300\n"
                            "write_bytes: 18446744073709551615\ncancelled_write_bytes: 9\n",
                            row));
    CHECK_NUMBER(row[LEDGER_READ], 1);
    CHECK_NUMBER(row[LEDGER_WRITTEN], 20);
    CHECK_NUMBER(row[LEDGER_STORAGE_READ], 300);
    CHECK_NUMBER(row[LEDGER_STORAGE_WRITTEN], UINT64_MAX);
    CHECK_NUMBER(row[LEDGER_HAS_BYTES], 1);
}

TEST(a_refused_text_gives_no_bytes)
{
    uint64_t row[LEDGER_COUNTERS_COUNT] = {0};

    CHECK_NUMBER(kernel_parse_io("", row), false);
    CHECK_NUMBER(row[LEDGER_HAS_BYTES], 0);
}

/* Scattered pages make more stretches than one scan has room for. */
TEST(both_ways_of_counting_find_the_pages_that_were_touched)
{
    size_t page = (size_t)getpagesize();
    int pagemap = open("/proc/self/pagemap", O_RDONLY);
    unsigned seed = 16;

    REQUIRE(pagemap >= 0);
    for (int try = 0; try < TRIES; try++) {
        char *bytes =
            mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        uint64_t start = (uintptr_t)bytes;
        uint64_t touched = 0;

        REQUIRE(bytes != MAP_FAILED);
        madvise(bytes, PAGES * page, MADV_NOHUGEPAGE);
        for (size_t i = 0; i < PAGES; i++) {
            if (rand_r(&seed) % (TRIES - 1) < try) {
                bytes[i * page] = 1;
                touched += page;
            }
        }

        CHECK_NUMBER(kernel_present_bytes(pagemap, start, start + PAGES * page), touched);
        CHECK_NUMBER(kernel_present_bytes_by_reading(pagemap, start, start + PAGES * page),
                     touched);
        munmap(bytes, PAGES * page);
    }
    close(pagemap);
}

TEST(a_long_range_ends_a_margin_past_its_file)
{
    const uint64_t terabyte = UINT64_C(1) << 40;

    CHECK_NUMBER(kernel_end_within_file("/proc/self/exe", 0, terabyte) < 1 << 30, true);
    CHECK_NUMBER(kernel_end_within_file("/no such file", 0, terabyte), terabyte);
}
