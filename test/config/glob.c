#include "config/glob.h"

#include "base/compiler.h"
#include "test/unit.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 300000, ROOM = 128 };

static char any_of(const char *letters)
{
    return letters[random_below(strlen(letters))];
}

static char *add_set_member(char *end)
{
    if (random_below(4))
        *end++ = any_of("abc/*?\xe9");
    else
        end += sprintf(end, "\\%c", any_of("a]-\\!"));
    return end;
}

static char *add_set(char *end)
{
    static const char *const openings[] = {"[", "[", "[", "[!", "[^", "[]", "[!]", "[-"};

    end = stpcpy(end, openings[random_below(COUNT_OF(openings))]);
    for (uint64_t members = 1 + random_below(2); members > 0; members--) {
        end = add_set_member(end);
        if (random_below(3) == 0)
            end = add_set_member(stpcpy(end, "-"));
    }
    return stpcpy(end, random_below(8) ? "]" : "-]");
}

/* Well-formed ones only: C libraries differ on the rest. */
static void random_pattern(char *end)
{
    for (uint64_t items = random_below(6); items > 0; items--) {
        uint64_t choice = random_below(8);

        if (choice == 0)
            end = add_set(end);
        else if (choice == 1)
            end += sprintf(end, "\\%c", any_of("a*?[\\"));
        else
            *end++ = any_of("aab/***?]-");
    }
    *end = '\0';
}

static void random_text(char *end)
{
    for (uint64_t length = random_below(7); length > 0; length--)
        *end++ = any_of(random_below(3) ? "aab/" : "c*?[]-\\!\xe9");
    *end = '\0';
}

static void require_agreement(bool got, bool want, const char *pattern, const char *text)
{
    if (got != want)
        fprintf(stderr, "\"%s\" on \"%s\" gives %d\n", pattern, text, got);
    REQUIRE(got == want);
}

TEST(matches_agree_with_fnmatch)
{
    unsigned matches = 0;

    for (int round = 0; round < ROUNDS; round++) {
        char pattern[ROOM];
        char text[ROOM];

        random_pattern(pattern);
        random_text(text);

        bool want = fnmatch(pattern, text, 0) == 0;

        require_agreement(glob_matches(pattern, text), want, pattern, text);
        matches += want;
    }
    CU_ASSERT(matches > ROUNDS / 20);
}

TEST(covering_agrees_with_fnmatch_on_leading_directories)
{
    for (int round = 0; round < ROUNDS; round++) {
        char pattern[ROOM];
        char path[ROOM];

        random_pattern(pattern);
        random_text(path);
        if (*pattern && pattern[strlen(pattern) - 1] != '/')
            require_agreement(glob_covers_path(pattern, path),
                              fnmatch(pattern, path, FNM_LEADING_DIR) == 0, pattern, path);
    }
}

TEST(unfinished_set_or_escape_stands_for_itself)
{
    static const char *const patterns[] = {"[", "[a", "[]", "[!", "[!]", "[a-", "[a\\", "a\\"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        CU_ASSERT_TRUE(glob_matches(patterns[i], patterns[i]));
        CU_ASSERT_FALSE(glob_matches(patterns[i], "a"));
    }
}

TEST(directory_covers_what_is_below_it_and_no_namesake)
{
    CU_ASSERT_TRUE(glob_covers_path("/", "/data/in"));
    CU_ASSERT_TRUE(glob_covers_path("/data", "/data/in"));
    CU_ASSERT_FALSE(glob_covers_path("/data", "/database"));
}

TEST(directory_may_end_with_a_slash)
{
    CU_ASSERT_TRUE(glob_covers_path("/data/", "/data/in"));
    CU_ASSERT_TRUE(glob_covers_path("/data/", "/data"));
    CU_ASSERT_TRUE(glob_covers_path("*/cache/", "/home/cache/in"));
    CU_ASSERT_FALSE(glob_covers_path("/data/", "/database"));
    CU_ASSERT_FALSE(glob_matches("/data/", "/data"));
}

TEST(empty_pattern_covers_no_path)
{
    CU_ASSERT_FALSE(glob_covers_path("", "/data"));
}

TEST(many_stars_do_not_hang)
{
    char text[4096] = "";

    memset(text, 'a', sizeof text - 1);
    CU_ASSERT_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", text));
}
