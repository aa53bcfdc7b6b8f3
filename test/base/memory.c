#include "base/arena.h"
#include "base/compiler.h"
#include "base/pages.h"
#include "test/unit.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES_SIZE = 64 << 10 };

static bool is_filled(const char *bytes, size_t size, char with)
{
    return bytes[0] == with && memcmp(bytes, bytes + 1, size - 1) == 0;
}

TEST(resized_pages_keep_their_bytes_even_if_it_fails)
{
    char *pages = pages_resize(NULL, 0, PAGES_SIZE);

    REQUIRE(pages);
    memset(pages, 'x', PAGES_SIZE);
    CU_ASSERT_PTR_NULL(pages_map(SIZE_MAX / 2));
    CU_ASSERT_PTR_NULL(pages_resize(pages, PAGES_SIZE, SIZE_MAX / 2));

    pages = pages_resize(pages, PAGES_SIZE, 2 * PAGES_SIZE);
    REQUIRE(pages);
    CU_ASSERT(is_filled(pages, PAGES_SIZE, 'x') && is_filled(pages + PAGES_SIZE, PAGES_SIZE, 0));
    pages_unmap(pages, 2 * PAGES_SIZE);
}

TEST(reserving_pages_without_storage_raises_no_sigbus)
{
    FILE *file = tmpfile();

    REQUIRE(file && ftruncate(fileno(file), PAGES_SIZE) == 0);

    char *pages = mmap(NULL, 2 * PAGES_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);

    REQUIRE(pages != MAP_FAILED);
    CU_ASSERT_TRUE(pages_reserve(pages, PAGES_SIZE));
    CU_ASSERT_FALSE(pages_reserve(pages + PAGES_SIZE, PAGES_SIZE));
    munmap(pages, 2 * PAGES_SIZE);
    fclose(file);
}

TEST(arena_gives_zeroed_aligned_blocks_that_do_not_overlap)
{
    struct arena arena = {0};
    char *blocks[200];
    size_t sizes[COUNT_OF(blocks)];

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        sizes[i] = i == 100 ? (9 << 20) + 1 : 1 + random_below(1 << random_below(18));
        blocks[i] = arena_allocate(&arena, sizes[i]);
        REQUIRE(blocks[i] && (uintptr_t)blocks[i] % 8 == 0 && is_filled(blocks[i], sizes[i], 0));
        memset(blocks[i], (int)i, sizes[i]);
    }

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CU_ASSERT(is_filled(blocks[i], sizes[i], (char)i));
    arena_free(&arena);
}

TEST(arena_serves_again_after_a_refusal_or_being_freed)
{
    struct arena arena = {0};

    CU_ASSERT_PTR_NULL(arena_allocate(&arena, SIZE_MAX));
    CHECK_TEXT(arena_copy_text(&arena, "files", 4), "file");
    arena_free(&arena);
    CHECK_TEXT(arena_copy_text(&arena, "files", 0), "");
    arena_free(&arena);
}
