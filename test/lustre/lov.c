#include "io_probes/lustre/lov.h"
#include "test/unit.h"

#include <stdlib.h>

/* As lustre_user.h lays them out. */
struct __attribute__((packed)) object {
    uint64_t id[2];
    uint32_t generation;
    uint32_t target;
};

struct __attribute__((packed)) plain {
    uint32_t magic;
    uint32_t pattern;
    uint64_t id[2];
    uint32_t stripe_size;
    uint16_t stripe_count;
    uint16_t generation;
};

struct __attribute__((packed)) entry {
    uint32_t id;
    uint32_t flags;
    uint64_t start;
    uint64_t end;
    uint32_t offset;
    uint32_t size;
    uint64_t reserved[2];
};

struct __attribute__((packed)) composite {
    uint32_t magic;
    uint32_t size;
    uint32_t generation;
    uint16_t flags;
    uint16_t entry_count;
    uint64_t reserved[2];
};

enum { RAID0 = 1, ON_MDT = 0x100, OVERSTRIPED = 0x201, STALE = 1, INIT = 0x10, MIB = 1 << 20 };

static struct buffer value;
static struct buffer components;
static struct buffer targets;

/* Its targets are `first` and those that follow. */
static void add_plain(uint32_t pattern, const char *pool, uint16_t count, uint32_t first)
{
    const struct plain head = {pool ? 0x0bd30bd0 : 0x0bd10bd0, pattern, {7, 7}, MIB, count, 7};
    char pool_name[16] = "";

    buffer_add(&value, &head, sizeof head);
    if (pool) {
        memcpy(pool_name, pool, strlen(pool) + 1);
        buffer_add(&value, pool_name, sizeof pool_name);
    }
    for (uint32_t i = 0; i < count; i++)
        buffer_add(&value, &(struct object){{9, 9}, 9, first + i}, sizeof(struct object));
}

static void begin_composite(uint16_t count)
{
    value.size = 0;
    buffer_add(&value, &(struct composite){0x0bd60bd0, .entry_count = count},
               sizeof(struct composite));
    while (count--)
        buffer_add(&value, &(struct entry){0}, sizeof(struct entry));
}

static void add_entry(unsigned index, struct entry entry, uint32_t pattern, const char *pool,
                      uint16_t count, uint32_t first)
{
    entry.offset = (uint32_t)value.size;
    add_plain(pattern, pool, count, first);
    entry.size = (uint32_t)value.size - entry.offset;
    memcpy(value.bytes + sizeof(struct composite) + index * sizeof entry, &entry, sizeof entry);
}

static void build_progressive(void)
{
    begin_composite(4);
    add_entry(0, (struct entry){0x10001, INIT, .end = MIB}, ON_MDT, NULL, 0, 0);
    add_entry(1, (struct entry){0x10002, INIT, MIB, .end = 9 * MIB}, RAID0, "flash", 2, 4);
    add_entry(2, (struct entry){0x10003, 0, 9 * MIB, .end = UINT64_MAX}, RAID0, NULL, 0, 0);
    add_entry(3, (struct entry){0x20001, INIT | STALE, .end = UINT64_MAX}, OVERSTRIPED, NULL, 3,
              20);
}

/* From a copy of just that size, so that a sanitizer sees any read past it. */
static bool decode(size_t size)
{
    char *copy = malloc(size + !size);

    REQUIRE(copy);
    components.size = targets.size = 0;

    bool is_sound = lov_decode(memcpy(copy, value.bytes, size), size, &components, &targets);

    free(copy);
    return is_sound;
}

static void check_component(size_t index, const char *name, size_t first_target,
                            const int64_t want[LUSTRE_COMP_COUNTERS_COUNT])
{
    struct buffer text = {0};

    REQUIRE(components.size > index * sizeof(struct lustre_component));

    const struct lustre_component *got = (const struct lustre_component *)components.bytes + index;

    for (size_t i = 0; i < LUSTRE_COMP_COUNTERS_COUNT; i++)
        CHECK_NUMBER(got->counters[i], want[i]);
    lustre_name_component(&text, index + 1, got, (const int64_t *)targets.bytes + first_target);
    CHECK_TEXT(buffer_text(&text), name);
    buffer_free(&text);
}

TEST(plain_layout_is_one_component_to_the_end_of_the_file)
{
    value.size = 0;
    add_plain(RAID0, NULL, 3, 5);
    REQUIRE(value.size == 32 + 3 * 24 && decode(value.size));
    check_component(0, "1::5,6,7", 0, (int64_t[]){MIB, 3, LUSTRE_PATTERN_RAID0, 0, 0, -1, 0});

    value.size = 0;
    add_plain(RAID0, "fifteen-letters", 1, 70000);
    REQUIRE(decode(value.size));
    check_component(0, "1:fifteen-letters:70000", 0, (int64_t[]){MIB, 1, 0, 0, 0, -1, 0});
}

TEST(composite_layout_gives_the_components_that_have_storage)
{
    build_progressive();
    REQUIRE(decode(value.size));
    CHECK_NUMBER(components.size, 3 * sizeof(struct lustre_component));
    check_component(0, "1::", 0, (int64_t[]){MIB, 0, 2, INIT, 0, MIB, 1});
    check_component(1, "2:flash:4,5", 0, (int64_t[]){MIB, 2, 0, INIT, MIB, 9 * MIB, 1});
    check_component(2, "3::20,21,22", 2, (int64_t[]){MIB, 3, 4, INIT | STALE, 0, -1, 2});
}

TEST(widest_layout_has_all_its_targets)
{
    value.size = 0;
    add_plain(OVERSTRIPED, NULL, 2000, 0);
    REQUIRE(value.size <= LOV_LARGEST && decode(value.size));
    REQUIRE(targets.size == 2000 * sizeof(int64_t));
    CHECK_NUMBER(((const int64_t *)targets.bytes)[1999], 1999);
}

TEST(default_layout_of_a_directory_is_refused)
{
    for (uint16_t count = 0; count < 2; count++) {
        value.size = 0;
        add_plain(RAID0, NULL, count, 0);
        CU_ASSERT_FALSE(decode(sizeof(struct plain)));
    }
}

TEST(every_cut_layout_is_refused)
{
    build_progressive();
    for (size_t size = 0; size < value.size; size++)
        CU_ASSERT_FALSE(decode(size));
}

TEST(damaged_layout_is_refused_or_has_the_targets_that_it_claims)
{
    for (int round = 0; round < 5000; round++) {
        int64_t claimed = 0;

        build_progressive();
        for (int i = 0; i < 3; i++)
            value.bytes[random_below(value.size)] = (char)random_next();
        if (!decode(value.size))
            continue;

        const struct lustre_component *list = (const void *)components.bytes;

        for (size_t i = 0; i < components.size / sizeof *list; i++)
            claimed += list[i].counters[LUSTRE_COMP_STRIPE_COUNT];
        CHECK_NUMBER(targets.size / sizeof(int64_t), claimed);
    }
}
