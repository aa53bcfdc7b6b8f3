#include "joblog/darshan/record.h"
#include "stats/schema/hdf5.h"
#include "test/unit.h"

enum { ROOM = 256 };

TEST(every_modules_records_survive_decoding_and_encoding)
{
    /* What a record takes when each of its words, and so each count, is 2. */
    static const size_t sizes[MODULE_IDS] = {0,   704, 560, 80,  912, 152, 1120, 112, 192,
                                             248, 232, 232, 104, 0,   0,   80,   584, 696};
    uint64_t words[ROOM];

    for (size_t i = 0; i < ROOM; i++)
        words[i] = 2;

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        struct cursor in = cursor_over(words, sizeof words);
        struct buffer out = {0};
        struct record record;

        if (!modules[id].newest)
            continue;

        record_decode(&in, &modules[id], &record);
        record_encode(&record, &out);
        CHECK_NUMBER(sizeof words - in.left, sizes[id]);
        REQUIRE(out.size == sizes[id]);
        CU_ASSERT(memcmp(out.bytes, words, out.size) == 0);
        buffer_free(&out);
    }
}

TEST(a_file_id_is_stored_before_the_counters)
{
    const uint64_t row[H5D_COUNTERS_COUNT] = {[H5D_OPENS] = 3, [H5D_FILE_REC_ID] = 55};
    struct record record = {.module = &modules[LAYER_H5D]};
    struct buffer out = {0};

    record_from_row(&record, row, 0);
    record_encode(&record, &out);
    REQUIRE(!out.failed);
    CHECK_NUMBER(((const uint64_t *)out.bytes)[2], 55);
    CHECK_NUMBER(((const uint64_t *)out.bytes)[3], 3);
    buffer_free(&out);
}
