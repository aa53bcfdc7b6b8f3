#include "base/cursor.h"

#include "base/buffer.h"
#include "test/unit.h"

TEST(numbers_are_read_in_either_byte_order)
{
    static const uint8_t bytes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    struct cursor in = cursor_over(bytes, sizeof bytes);

    in.swapped = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    CHECK_NUMBER(cursor_u8(&in), 0x01);
    CHECK_NUMBER(cursor_u16(&in), 0x0203);
    CHECK_NUMBER(cursor_u32(&in), 0x04050607);
    CHECK_NUMBER(cursor_u64(&in), 0x08090a0b0c0d0e0f);
    CU_ASSERT(in.left == 0 && !in.overrun);

    in = cursor_over(bytes, sizeof bytes);
    in.swapped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    CHECK_NUMBER(cursor_u16(&in), 0x0201);
    CHECK_NUMBER(cursor_u32(&in), 0x06050403);
    CHECK_NUMBER(cursor_u64(&in), 0x0e0d0c0b0a090807);
}

TEST(overrun_gives_zeros_for_good)
{
    struct cursor in = cursor_over("abc", 3);

    CHECK_NUMBER(cursor_u32(&in), 0);
    CHECK_NUMBER(cursor_u8(&in), 0);
    CU_ASSERT_TRUE(in.overrun);
}

TEST(huge_length_does_not_wrap_around)
{
    struct cursor in = cursor_over("abc", 3);

    CU_ASSERT_PTR_NULL(cursor_take(&in, UINT64_MAX));
    CU_ASSERT_TRUE(in.overrun);
}

TEST(varint_has_its_lowest_bits_first)
{
    struct cursor in = cursor_over("\x7f\xac\x02", 3);

    CHECK_NUMBER(cursor_varint(&in), 127);
    CHECK_NUMBER(cursor_varint(&in), 300);
}

TEST(varint_reads_back_only_when_whole)
{
    struct buffer out = {0};

    for (int round = 0; round < 10000; round++) {
        uint64_t value = random_next() >> random_below(64);

        out.size = 0;
        buffer_add_varint(&out, value);

        struct cursor whole = cursor_over(out.bytes, out.size);
        CHECK_NUMBER(cursor_varint(&whole), value);
        CU_ASSERT(whole.left == 0 && !whole.overrun);

        struct cursor cut = cursor_over(out.bytes, random_below(out.size));
        cursor_varint(&cut);
        CU_ASSERT_TRUE(cut.overrun);
    }
    buffer_free(&out);
}

TEST(endless_varint_is_an_overrun)
{
    uint8_t bytes[32];
    struct cursor in = cursor_over(memset(bytes, 0xff, sizeof bytes), sizeof bytes);

    CHECK_NUMBER(cursor_varint(&in), 0);
    CU_ASSERT_TRUE(in.overrun);
}
