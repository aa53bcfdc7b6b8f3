#include "base/buffer.h"

#include "test/unit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(empty_buffer_is_empty_text)
{
    struct buffer buffer = {0};

    buffer_add(&buffer, NULL, 0);
    CHECK_TEXT(buffer_text(&buffer), "");
    CU_ASSERT_FALSE(buffer.failed);
    buffer_free(&buffer);
}

TEST(contents_survive_growth)
{
    static char model[1 << 20];
    struct buffer buffer = {0};

    for (size_t i = 0; i < sizeof model; i++)
        model[i] = (char)random_next();

    while (buffer.size < sizeof model) {
        size_t piece = 1 + random_below(random_below(8) ? 100 : 200000);
        size_t left = sizeof model - buffer.size;

        buffer_add(&buffer, model + buffer.size, piece < left ? piece : left);
        REQUIRE(!buffer.failed);
    }
    CU_ASSERT(memcmp(buffer.bytes, model, sizeof model) == 0);
    buffer_free(&buffer);
}

static void check_number_against_printf(struct buffer *buffer, uint64_t value)
{
    int width = (int)random_below(21);
    char want[80];

    snprintf(want, sizeof want, "%" PRIu64 " %" PRId64 " %0*" PRIu64, value, (int64_t)value, width,
             value);

    buffer->size = 0;
    buffer_add_unsigned(buffer, value);
    buffer_add_char(buffer, ' ');
    buffer_add_signed(buffer, (int64_t)value);
    buffer_add_char(buffer, ' ');
    buffer_add_padded(buffer, value, (unsigned)width);
    CHECK_TEXT(buffer_text(buffer), want);
}

TEST(numbers_read_as_printf_writes_them)
{
    struct buffer buffer = {0};
    uint64_t power = 1;

    for (int digits = 1; digits <= 20; digits++, power *= 10) {
        check_number_against_printf(&buffer, power - 1);
        check_number_against_printf(&buffer, power);
    }
    check_number_against_printf(&buffer, UINT64_MAX);
    check_number_against_printf(&buffer, (uint64_t)INT64_MIN);

    for (int i = 0; i < 10000; i++)
        check_number_against_printf(&buffer, random_next() >> random_below(64));
    buffer_free(&buffer);
}

TEST(failure_to_grow_is_remembered)
{
    struct buffer buffer = {0};

    buffer_add_text(&buffer, "kept");
    CU_ASSERT_PTR_NULL(buffer_reserve(&buffer, SIZE_MAX / 4));
    buffer_add_text(&buffer, "later");

    CU_ASSERT_TRUE(buffer.failed);
    CHECK_TEXT(buffer_text(&buffer), "");
    buffer_free(&buffer);
    CU_ASSERT_FALSE(buffer.failed);
}

TEST(whole_file_is_added_after_the_contents)
{
    enum { SIZE = 300000 };
    struct buffer buffer = {0};
    int fd = memfd_create("file", 0);
    char path[32];

    REQUIRE(pwrite(fd, "end", 3, SIZE - 3) == 3);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    buffer_add_char(&buffer, '>');
    CHECK_NUMBER(buffer_add_file(&buffer, path), 0);
    REQUIRE(buffer.size == 1 + SIZE);
    CHECK_TEXT(buffer_text(&buffer), ">");
    CHECK_TEXT(buffer_text(&buffer) + 1 + SIZE - 3, "end");

    close(fd);
    buffer_free(&buffer);
}

TEST(unreadable_file_gives_its_error)
{
    struct buffer buffer = {0};

    CHECK_NUMBER(buffer_add_file(&buffer, "/proc/self/missing"), ENOENT);
    CHECK_NUMBER(buffer_add_file(&buffer, "/"), EISDIR);
    CHECK_NUMBER(buffer.size, 0);
    buffer_free(&buffer);
}
