#include "transport/decode.h"

#include "test/stats/sample.h"
#include "transport/encode.h"

#include <stdio.h>
#include <stdlib.h>

static const enum encoding readable[] = {ENCODING_BINARY, ENCODING_JSON, ENCODING_UCX};

enum { LEAST, SIGNED, SPREAD, WAITED };

static const struct stats_counter own_counters[] = {
    [LEAST] = {.name = "least", .help = "", .merge = STATS_MIN},
    [SIGNED] = {.name = "signed", .help = "", .unit = STATS_NUMBER},
    [SPREAD] = {.name = "spread", .help = "", .unit = STATS_REAL, .merge = STATS_FOLLOWS},
    [WAITED] = {.name = "waited", .help = "", .unit = STATS_DURATION},
};

/* It shares its name with another class. */
static const struct stats_class own_class = {
    .name = "sample", .help = "", .counters = own_counters, .count = 4, .flags = STATS_FOREIGN};

static struct stats_entry *add_own(struct stats_tree *tree, const char *name, double spread)
{
    struct stats_entry *entry = stats_tree_add(tree, tree->root, &own_class, name);

    REQUIRE(entry);
    memcpy(&entry->values[SPREAD], &spread, sizeof spread);
    return entry;
}

static void varied_tree(struct stats_tree *tree, unsigned paths)
{
    random_tree(tree, paths);
    for (unsigned i = 0; i < paths % 5; i++) {
        char name[8] = {0};

        for (size_t at = random_below(sizeof name); at-- > 0;)
            name[at] = (char)(1 + random_below(255));

        struct stats_entry *entry = add_own(tree, name, (double)random_below(1 << 20) / 1024);

        entry->values[LEAST] = random_below(3);
        entry->values[SIGNED] = random_next();
    }
    STATS_EACH_BELOW (entry, tree->root)
        entry->freed = random_below(2);
}

static struct buffer encoded(const struct stats_tree *tree, enum encoding encoding)
{
    struct buffer bytes = {0};

    REQUIRE(dump_encode(tree, &(struct dump_form){.encoding = encoding}, &bytes));
    return bytes;
}

/* From a block of just that size, so that a sanitizer sees any read past it. */
static ucs_status_t decode(const char *bytes, size_t size, struct stats_tree *tree)
{
    char *block = malloc(size ? size : 1);
    const char *cause;

    REQUIRE(block);

    struct cursor in = cursor_over(memcpy(block, bytes, size), size);
    ucs_status_t status = dump_decode(&in, tree, &cause);

    CU_ASSERT(status == UCS_OK || (cause && *cause));
    free(block);
    return status;
}

static struct stats_tree read_back(const struct stats_tree *tree, enum encoding encoding)
{
    struct buffer bytes = encoded(tree, encoding);
    struct stats_tree copy = {0};

    REQUIRE(decode(bytes.bytes, bytes.size, &copy) == UCS_OK);
    buffer_free(&bytes);
    return copy;
}

static bool same_subtree(const struct stats_entry *a, const struct stats_entry *b)
{
    if (!a || !b)
        return a == b;
    return same_entry(a, b) && a->freed == b->freed && a->cls->flags == b->cls->flags &&
           same_subtree(a->first_child, b->first_child) && same_subtree(a->next, b->next);
}

TEST(binary_and_json_read_back_the_same)
{
    for (unsigned round = 0; round < 400; round++) {
        struct stats_tree tree = {0};

        varied_tree(&tree, round / 2);

        struct stats_tree copy = read_back(&tree, round % 2 ? ENCODING_JSON : ENCODING_BINARY);

        CHECK_NUMBER(copy.unix_ns, tree.unix_ns);
        CU_ASSERT(same_subtree(copy.root, tree.root));
        stats_tree_free(&copy);
        stats_tree_free(&tree);
    }
}

TEST(ucx_dump_reads_back_with_the_shape_and_the_values_shown)
{
    for (unsigned paths = 0; paths < 200; paths++) {
        struct stats_tree tree = {0};

        varied_tree(&tree, paths);

        struct stats_tree copy = read_back(&tree, ENCODING_UCX);
        const struct stats_entry *twin = copy.root;

        REQUIRE(copy.entries == tree.entries);
        STATS_EACH_BELOW (entry, tree.root) {
            twin = stats_entry_after(twin, copy.root);
            CHECK_TEXT(twin->cls->name, entry->cls->name);
            CU_ASSERT(!twin->next == !entry->next && !twin->first_child == !entry->first_child);
            for (uint32_t i = 0; i < entry->cls->count; i++)
                CHECK_NUMBER(stats_entry_value(twin, entry->cls, i),
                             stats_shown(&entry->cls->counters[i], entry->values[i]));
        }
        stats_tree_free(&copy);
        stats_tree_free(&tree);
    }
}

TEST(text_gives_each_unit_its_form)
{
    struct stats_tree tree = {0};

    random_tree(&tree, 0);

    uint64_t *values = add_own(&tree, "-\n", -1250)->values;

    values[LEAST] = 8;
    values[SIGNED] = (uint64_t)INT64_MIN;
    values[WAITED] = 2000000030;

    struct buffer text = encoded(&tree, ENCODING_TEXT);

    CHECK_TEXT(buffer_text(&text), "host:1:\n  sample-\\x0a:\n    least: 7\n"
                                   "    signed: -9223372036854775808\n"
                                   "    spread: -1.25e3\n    waited: 2.000000030\n\n");
    buffer_free(&text);
    stats_tree_free(&tree);
}

TEST(numbers_at_each_power_of_ten_are_printed_whole)
{
    struct stats_tree tree = {0};
    uint64_t power = 1;

    REQUIRE(stats_tree_add(&tree, NULL, &sample_class, ""));
    for (int digits = 0; digits < 20; digits++, power *= 10) {
        char wanted[96];

        tree.root->values[TOTAL] = power - 1;
        tree.root->values[HIGHEST] = power;
        snprintf(wanted, sizeof wanted, "TOTAL: %lu\n  HIGHEST: %lu\n", power - 1, power);

        struct buffer text = encoded(&tree, ENCODING_TEXT);

        CU_ASSERT_PTR_NOT_NULL(strstr(buffer_text(&text), wanted));
        buffer_free(&text);
    }
    stats_tree_free(&tree);
}

TEST(every_cut_is_reported_as_one)
{
    struct stats_tree tree = {0};

    varied_tree(&tree, 4);
    for (size_t i = 0; i < COUNT_OF(readable); i++) {
        struct buffer bytes = encoded(&tree, readable[i]);

        for (size_t size = 0; size < bytes.size - (readable[i] == ENCODING_JSON); size++) {
            struct stats_tree copy = {0};

            CHECK_NUMBER(decode(bytes.bytes, size, &copy), UCS_ERR_MESSAGE_TRUNCATED);
            stats_tree_free(&copy);
        }
        buffer_free(&bytes);
    }
    stats_tree_free(&tree);
}

TEST(changed_byte_never_passes_in_our_binary_and_harms_no_reader)
{
    for (unsigned round = 0; round < 3000; round++) {
        enum encoding encoding = readable[round % COUNT_OF(readable)];
        struct stats_tree tree = {0};
        struct stats_tree copy = {0};

        varied_tree(&tree, 9);

        struct buffer bytes = encoded(&tree, encoding);
        size_t at = random_below(bytes.size);

        bytes.bytes[at] = (char)(bytes.bytes[at] + 1 + random_below(255));
        if (decode(bytes.bytes, bytes.size, &copy) == UCS_OK) {
            CU_ASSERT(encoding != ENCODING_BINARY);
            CU_ASSERT(dump_encode(&copy, &(struct dump_form){.grouping = GROUPING_AGG}, &bytes));
        }
        buffer_free(&bytes);
        stats_tree_free(&copy);
        stats_tree_free(&tree);
    }
}

TEST(tree_deeper_than_the_limit_is_refused)
{
    struct stats_tree tree = {0};
    struct stats_entry *entry = NULL;

    for (unsigned depth = 1; depth <= STATS_DEEPEST + 1; depth++) {
        entry = stats_tree_add(&tree, entry, &folder_class, "");

        for (size_t i = 0; depth >= STATS_DEEPEST && i < COUNT_OF(readable); i++) {
            struct buffer bytes = encoded(&tree, readable[i]);
            struct stats_tree copy = {0};

            CHECK_NUMBER(decode(bytes.bytes, bytes.size, &copy),
                         depth > STATS_DEEPEST ? UCS_ERR_EXCEEDS_LIMIT : UCS_OK);
            stats_tree_free(&copy);
            buffer_free(&bytes);
        }
    }
    stats_tree_free(&tree);
}

static ucs_status_t decode_json(const char *name, const char *counters, struct stats_tree *tree)
{
    char text[512];

    snprintf(text, sizeof text,
             "{\"time\":1,\"classes\":[{\"name\":\"c\",\"counters\":[{\"name\":\"n\",\"unit\":"
             "\"id\",\"merge\":\"max\"}]}],"
             "\"root\":{\"class\":\"c\",\"name\":\"%s\",\"freed\":false,\"counters\":{%s},"
             "\"children\":[]}}",
             name, counters);
    return decode(text, strlen(text), tree);
}

TEST(json_keeps_escaped_bytes_apart_from_what_looks_like_them)
{
    struct stats_tree tree = {0};

    REQUIRE(decode_json("\\udc80\\udcFF \\\\udc80 \\ud83d\\udc80\\udc81 99999999999999999999",
                        "\"n\":18446744073709551615", &tree) == UCS_OK);
    CHECK_TEXT(tree.root->name, "\x80\xff \\udc80 \xf0\x9f\x92\x80\x81 99999999999999999999");
    CHECK_NUMBER(tree.root->values[0], UINT64_MAX);
    stats_tree_free(&tree);
}

TEST(json_keeps_every_value_of_a_class_that_repeats_a_name)
{
    static const char *const keys[] = {"n", "n~2", "n~2~2", "n~3"};
    static const struct stats_counter counters[] = {{.name = "n", .help = ""},
                                                    {.name = "n~2", .help = ""},
                                                    {.name = "n", .help = ""},
                                                    {.name = "n", .help = "", .unit = STATS_REAL}};
    static const struct stats_class cls = {
        .name = "c", .help = "", .counters = counters, .count = COUNT_OF(counters)};
    uint64_t row[] = {1, 2, 3, 0};
    struct stats_tree tree = {0};

    memcpy(&row[3], &(double){0.5}, sizeof(double));
    REQUIRE(stats_tree_add_row(&tree, NULL, &cls, "", row));

    struct stats_tree copy = read_back(&tree, ENCODING_JSON);

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        CHECK_TEXT(copy.root->cls->counters[i].name, keys[i]);
        CHECK_NUMBER(copy.root->values[i], row[i]);
    }
    stats_tree_free(&copy);
    stats_tree_free(&tree);
}

TEST(json_row_that_is_not_its_classs_is_refused)
{
    static const char *const rows[] = {"\"n\":18446744073709551616",
                                       "\"n\":100000000000000000000",
                                       "\"n\":1.5",
                                       "\"n\":\"1\"",
                                       "\"m\":1",
                                       "\"n\":1,\"m\":1",
                                       ""};

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct stats_tree tree = {0};

        CHECK_NUMBER(decode_json("", rows[i], &tree), UCS_ERR_INVALID_PARAM);
        stats_tree_free(&tree);
    }
}

TEST(long_names_that_differ_anywhere_stay_distinct_for_ucx)
{
    struct stats_tree tree = {0};

    random_tree(&tree, 0);
    for (size_t at = 0; at < 300; at++) {
        char name[301] = {0};

        memset(name, 'a', sizeof name - 1);
        name[at] = 'b';
        add_own(&tree, name, 0);
    }

    struct stats_tree copy = read_back(&tree, ENCODING_UCX);

    STATS_EACH_CHILD (entry, copy.root) {
        CHECK_NUMBER(strlen(entry->name), UCX_LONGEST_NODE_NAME);
        CU_ASSERT(stats_tree_find_or_add(&copy, copy.root, entry->cls, entry->name) == entry);
    }
    stats_tree_free(&copy);
    stats_tree_free(&tree);
}

TEST(classes_past_ucxs_limit_are_counted_there_and_kept_in_our_binary)
{
    static struct stats_class classes[300];
    static char names[COUNT_OF(classes)][8];
    struct stats_tree tree = {0};

    random_tree(&tree, 0);
    for (unsigned i = 0; i < COUNT_OF(classes); i++) {
        snprintf(names[i], sizeof names[i], "c%u", i);
        classes[i] = (struct stats_class){.name = names[i], .help = ""};
        REQUIRE(stats_tree_add(&tree, tree.root, &classes[i], ""));
        REQUIRE(stats_tree_add(&tree, tree.root, &classes[i], ""));
        tree.root->last_child->freed = i % 2;

        struct stats_tree copy = read_back(&tree, ENCODING_UCX);
        const struct stats_entry *last = copy.root->last_child;

        if (i + 2 <= UCX_MOST_CLASSES) {
            CHECK_NUMBER(copy.entries, tree.entries);
        } else {
            CHECK_TEXT(last->cls->name, "left_out");
            CHECK_NUMBER(last->values[0], i + 2 - (UCX_MOST_CLASSES - 1));
            CHECK_NUMBER(last->values[1], tree.entries - (copy.entries - 1));
        }
        stats_tree_free(&copy);
    }

    struct stats_tree whole = read_back(&tree, ENCODING_BINARY);

    CU_ASSERT(same_subtree(whole.root, tree.root));
    stats_tree_free(&whole);
    stats_tree_free(&tree);
}
