#include "base/hash.h"

#include "test/unit.h"

#include <stdio.h>

TEST(hash_depends_on_every_byte_and_on_no_other)
{
    for (size_t size = 1; size <= 40; size++) {
        char name[41] = {0};
        uint64_t hash = hash_bytes(0, name, size);

        CU_ASSERT(hash != hash_bytes(1, name, size) && hash != hash_bytes(0, name, size - 1));
        for (size_t i = 0; i <= size; i++) {
            name[i] = 'x';
            CHECK_NUMBER(hash_bytes(0, name, size) == hash, i == size);
            name[i] = 0;
        }
    }
}

/* Process ids and birth times, or job ids and user ids, rise side by side. */
TEST(neighbouring_pairs_have_different_hashes)
{
    enum { SIDE = 32 };
    uint64_t hashes[SIDE * SIDE];
    unsigned clashes = 0;

    for (unsigned i = 0; i < SIDE * SIDE; i++) {
        hashes[i] = hash_pair(6760 + i / SIDE, 1300280 + i % SIDE);
        for (unsigned earlier = 0; earlier < i; earlier++)
            clashes += hashes[earlier] == hashes[i];
    }
    CHECK_NUMBER(clashes, 0);
}

TEST(numbered_files_spread_over_a_table)
{
    enum { SLOTS = 1024, AVERAGE = 100 };
    unsigned filled[SLOTS] = {0};

    for (int i = 0; i < SLOTS * AVERAGE; i++) {
        char name[64];
        int length = snprintf(name, sizeof name, "/data/train/sample-%07d.jpg", i);

        filled[hash_bytes(0, name, (size_t)length) % SLOTS]++;
    }
    for (int slot = 0; slot < SLOTS; slot++)
        CU_ASSERT(filled[slot] > AVERAGE / 2 && filled[slot] < AVERAGE * 2);
}
