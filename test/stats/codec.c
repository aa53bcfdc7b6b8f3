#include "stats/codec.h"

#include "test/stats/sample.h"

#include <stdlib.h>

/* Decodes from a block of just that size, so that a sanitizer sees any read past it. */
static ucs_status_t decode(const char *bytes, size_t size, struct stats_tree *tree)
{
    char *block = malloc(size ? size : 1);

    REQUIRE(block);

    struct cursor in = cursor_over(memcpy(block, bytes, size), size);
    ucs_status_t status = stats_decode(&in, tree);

    free(block);
    return status;
}

static struct buffer encode_random_tree(unsigned paths)
{
    struct stats_tree tree = {0};
    struct buffer bytes = {0};

    random_tree(&tree, paths);
    stats_encode(&tree, &bytes);
    stats_tree_free(&tree);
    return bytes;
}

static bool same_subtree(const struct stats_entry *a, const struct stats_entry *b)
{
    if (!a || !b)
        return a == b;
    return same_entry(a, b) && same_subtree(a->first_child, b->first_child) &&
           same_subtree(a->next, b->next);
}

TEST(tree_reads_back_the_same_and_leaves_what_follows)
{
    for (unsigned paths = 0; paths < 200; paths++) {
        struct stats_tree tree = {0};
        struct stats_tree copy = {0};
        struct buffer bytes = {0};

        random_tree(&tree, paths);
        stats_encode(&tree, &bytes);
        buffer_add_text(&bytes, "next");

        struct cursor in = cursor_over(bytes.bytes, bytes.size);
        REQUIRE(stats_decode(&in, &copy) == UCS_OK);
        CHECK_NUMBER(in.left, 4);
        CHECK_NUMBER(copy.unix_ns, tree.unix_ns);
        CU_ASSERT(same_subtree(copy.root, tree.root));

        buffer_free(&bytes);
        stats_tree_free(&copy);
        stats_tree_free(&tree);
    }
}

TEST(class_keeps_its_help_and_flags)
{
    struct buffer bytes = {0};
    struct arena memory = {0};
    struct stats_class *cls;

    stats_encode_class(&sample_class, &bytes);

    struct cursor in = cursor_over(bytes.bytes, bytes.size);
    REQUIRE(stats_decode_class(&in, &memory, &cls) == UCS_OK);
    REQUIRE(stats_class_equal(cls, &sample_class));
    CHECK_NUMBER(cls->flags, STATS_NAMED_BY_TEXT);
    CHECK_TEXT(cls->help, "every rule");
    CHECK_TEXT(cls->counters[TOTAL].help, "a sum");

    arena_free(&memory);
    buffer_free(&bytes);
}

TEST(every_truncation_is_an_error)
{
    struct buffer bytes = encode_random_tree(40);

    for (size_t size = 0; size < bytes.size; size++) {
        struct stats_tree tree = {0};

        CHECK_NUMBER(decode(bytes.bytes, size, &tree), UCS_ERR_MESSAGE_TRUNCATED);
        stats_tree_free(&tree);
    }
    buffer_free(&bytes);
}

TEST(corrupt_bytes_are_refused_or_give_a_tree_that_can_be_merged)
{
    struct buffer bytes = encode_random_tree(20);

    for (int round = 0; round < 5000; round++) {
        struct stats_tree tree = {0};
        struct stats_tree sum = {0};
        size_t at = random_below(bytes.size);
        char kept = bytes.bytes[at];

        bytes.bytes[at] = (char)random_next();
        ucs_status_t status = decode(bytes.bytes, bytes.size, &tree);
        bytes.bytes[at] = kept;

        if (status == UCS_OK) {
            random_tree(&sum, 0);
            CHECK_NUMBER(stats_tree_merge(&sum, sum.root, tree.root), UCS_OK);
        } else {
            CU_ASSERT(status == UCS_ERR_MESSAGE_TRUNCATED || status == UCS_ERR_INVALID_PARAM);
        }
        stats_tree_free(&sum);
        stats_tree_free(&tree);
    }
    buffer_free(&bytes);
}

TEST(class_that_reaches_outside_its_row_is_corrupt)
{
    static const struct stats_counter faults[] = {
        {.name = "unit", .help = "", .unit = STATS_UNITS},
        {.name = "rule", .help = "", .merge = STATS_MERGES},
        {.name = "table", .help = "", .merge = STATS_TOP4},
        {.name = "link", .help = "", .merge = STATS_ARG_MAX, .link = 1},
        {.name = "span", .help = "", .merge = STATS_ARG_MAX, .span = 2},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct stats_class faulty = {.name = "", .help = "", .counters = &faults[i], .count = 1};
        struct buffer bytes = {0};
        struct arena memory = {0};
        struct stats_class *cls;

        stats_encode_class(&faulty, &bytes);

        struct cursor in = cursor_over(bytes.bytes, bytes.size);
        CHECK_NUMBER(stats_decode_class(&in, &memory, &cls), UCS_ERR_INVALID_PARAM);
        arena_free(&memory);
        buffer_free(&bytes);
    }
}

static ucs_status_t decode_chain(unsigned depth)
{
    struct stats_tree tree = {0};
    struct stats_entry *entry = NULL;
    struct buffer bytes = {0};

    while (depth-- > 0)
        entry = stats_tree_add(&tree, entry, &folder_class, "link");
    stats_encode(&tree, &bytes);
    stats_tree_free(&tree);

    ucs_status_t status = decode(bytes.bytes, bytes.size, &tree);

    stats_tree_free(&tree);
    buffer_free(&bytes);
    return status;
}

TEST(tree_deeper_than_the_limit_is_refused)
{
    CHECK_NUMBER(decode_chain(STATS_DEEPEST), UCS_OK);
    CHECK_NUMBER(decode_chain(STATS_DEEPEST + 1), UCS_ERR_EXCEEDS_LIMIT);
}
