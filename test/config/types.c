#include "base/clock.h"
#include "config/quantity.h"
#include "config/settings.h"
#include "test/config/values.h"

static uint64_t number(const struct setting_type *type, const char *text)
{
    uint64_t value = 0;

    PARSE(*type, text, value);
    return value;
}

TEST(sizes_are_read_as_people_type_them)
{
    CHECK_NUMBER(number(&bytes_type, "4096"), 4096);
    CHECK_NUMBER(number(&bytes_type, "256M"), 256 << 20);
    CHECK_NUMBER(number(&bytes_type, " 64kb "), 64 << 10);
    CHECK_NUMBER(number(&bytes_type, "1.5 GiB"), 3 << 29);
    CHECK_NUMBER(number(&bytes_type, ".25t"), INT64_C(1) << 38);
    CHECK_NUMBER(number(&bytes_type, "9223372036854775807"), INT64_MAX);
    CHECK_NUMBER(number(&count_type, "16k"), 16384);
}

static const char *parse_interval(const char *text, void *field, struct arena *memory)
{
    (void)memory;
    return quantity_interval(span_of(text), field);
}

static const struct setting_type interval_type = {.parse = parse_interval};

TEST(intervals_are_read_as_people_type_them)
{
    CHECK_NUMBER(number(&interval_type, "2"), 2 * NS_PER_SECOND);
    CHECK_NUMBER(number(&interval_type, "1sec"), NS_PER_SECOND);
    CHECK_NUMBER(number(&interval_type, "1.5S"), 1500000000);
    CHECK_NUMBER(number(&interval_type, "500 ms"), 500000000);
    CHECK_NUMBER(number(&interval_type, "100msec"), 100000000);
    CHECK_NUMBER(number(&interval_type, "7us"), 7000);
    CHECK_NUMBER(number(&interval_type, "7ns"), 7);
    CHECK_NUMBER(number(&interval_type, "1m"), 60 * NS_PER_SECOND);
    CHECK_NUMBER(number(&interval_type, "1min"), 60 * NS_PER_SECOND);
    CHECK_NUMBER(number(&interval_type, "2 Minutes"), 120 * NS_PER_SECOND);
    CHECK_NUMBER(number(&interval_type, "0.1h"), 360 * NS_PER_SECOND);
    CHECK_NUMBER(number(&interval_type, "1.0000000019999999999999999"), NS_PER_SECOND + 1);
}

TEST(zero_overflow_and_nonsense_are_refused)
{
    static const char *const nonsense[] = {"",      ".",   "M",    "-1", "1,5",
                                           "1.2.3", "1e3", "0x10", "1 2"};

    for (size_t i = 0; i < COUNT_OF(nonsense); i++) {
        check_refused(&bytes_type, nonsense[i], "expected a size");
        check_refused(&count_type, nonsense[i], "expected a whole number");
        check_refused(&interval_type, nonsense[i], "expected an interval");
    }
    check_refused(&bytes_type, "262.144", "expected a size");
    check_refused(&count_type, "16.384", "expected a whole number");
    check_refused(&bytes_type, "0M", "above zero");
    check_refused(&interval_type, "0.1ns", "above zero");
    check_refused(&bytes_type, "8388608T", "too large");
    check_refused(&bytes_type, "18446744073709551617", "too large");
    check_refused(&interval_type, "9223372036.9", "too large");
}

TEST(switches_and_formats_take_any_case)
{
    static const char *const pairs[][2] = {{"No", "YES"}, {"off", "On"}, {"FALSE", "true"}};
    enum grouping grouping;
    bool on;

    for (size_t i = 0; i < 2 * COUNT_OF(pairs); i++) {
        PARSE(switch_type, pairs[i / 2][i % 2], on);
        CHECK_NUMBER(on, i % 2);
    }
    check_refused(&switch_type, "maybe", "yes or no");

    PARSE(grouping_type, "AGG", grouping);
    CHECK_NUMBER(grouping, GROUPING_AGG);
    check_refused(&grouping_type, "json", "end the destination with :json");
}

TEST(list_items_are_trimmed_and_otherwise_kept)
{
    struct text_list list;

    PARSE(globs_type, " posix.Bytes_* ,, '!*_TIME',a\\,b,", list);
    REQUIRE(list.count == 3);
    CHECK_TEXT(list.items[0], "posix.Bytes_*");
    CHECK_TEXT(list.items[1], "!*_TIME");
    CHECK_TEXT(list.items[2], "a\\,b");

    PARSE(path_globs_type, "/data//, /", list);
    REQUIRE(list.count == 2);
    CHECK_TEXT(list.items[0], "/data");
    CHECK_TEXT(list.items[1], "/");
}

TEST(modules_are_chosen_or_left_out)
{
    unsigned modules;

    PARSE(modules_type, "POSIX, MPI-IO", modules);
    CHECK_NUMBER(modules, 1U << LAYER_POSIX | 1U << LAYER_MPIIO);
    PARSE(modules_type, "!stdio,^hdf5", modules);
    CHECK_NUMBER(modules, ALL_MODULES & ~(1U << LAYER_STDIO | 1U << LAYER_H5F | 1U << LAYER_H5D));
    PARSE(modules_type, "!heatmap,all", modules);
    CHECK_NUMBER(modules, ALL_MODULES & ~(1U << MODULE_HEATMAP));
    check_refused(&modules_type, "posix,netcdf", "pnetcdf");
}
