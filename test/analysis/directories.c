#include "joblog/analysis/directories.h"
#include "test/unit.h"

#include <stdio.h>

static struct stats_tree new_tree(void)
{
    struct stats_tree tree = {0};

    REQUIRE(stats_tree_add(&tree, NULL, &traffic_class, ""));
    return tree;
}

static struct stats_entry *add_file(struct stats_tree *tree, const char *path, uint64_t ns)
{
    struct stats_entry *entry = directories_find_or_add(tree, path);

    REQUIRE(entry);
    entry->values[TRAFFIC_FILES] = 1;
    entry->values[TRAFFIC_IO_TIME] += ns;
    return entry;
}

static void check_path(const struct stats_entry *entry, const struct stats_entry *above,
                       const char *want)
{
    struct buffer path = {0};

    directories_add_path(&path, entry, above);
    CHECK_TEXT(buffer_text(&path), want);
    buffer_free(&path);
}

TEST(a_path_comes_back_from_its_entry)
{
    const char *paths[] = {"/", "/a", "/a/b/c", "<STDOUT>", "relative/x"};
    struct stats_tree tree = new_tree();

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        check_path(add_file(&tree, paths[i], 0), NULL, paths[i]);

    check_path(add_file(&tree, "//a//b/", 0), NULL, "/a/b");
    check_path(add_file(&tree, "/a/b/c", 0), add_file(&tree, "/a", 0), "b/c");
    stats_tree_free(&tree);
}

TEST(a_very_deep_path_stays_whole_in_a_tree_of_bounded_depth)
{
    static char path[4001];
    struct stats_tree tree = new_tree();
    unsigned depth = 0;

    for (size_t i = 0; i + 1 < sizeof path; i++)
        path[i] = "/d"[i % 2];

    const struct stats_entry *file = add_file(&tree, path, 0);

    for (const struct stats_entry *entry = file; entry; entry = entry->parent)
        depth++;
    CU_ASSERT(depth <= STATS_DEEPEST);
    check_path(file, NULL, path);
    stats_tree_free(&tree);
}

TEST(a_directory_totals_everything_under_it_but_ranks_by_its_own_files)
{
    struct stats_tree tree = new_tree();
    struct busiest files;
    struct busiest directories;
    const struct stats_entry *run = add_file(&tree, "/run", 1);

    add_file(&tree, "/run/log", 10);
    add_file(&tree, "/run/out/a", 100);
    add_file(&tree, "/run/out/b", 200);
    directories_roll_up(tree.root);
    directories_rank(tree.root, &(struct id_table){0}, &files, &directories);

    CHECK_NUMBER(run->values[TRAFFIC_IO_TIME], 311);
    CHECK_NUMBER(run->values[TRAFFIC_FILES], 4);
    CHECK_NUMBER(files.count, 3);
    REQUIRE(directories.count == 2);
    check_path(directories.paths[0].entry, NULL, "/run/out");
    CHECK_NUMBER(directories.paths[0].traffic[TRAFFIC_IO_TIME], 300);
    CHECK_NUMBER(directories.paths[1].traffic[TRAFFIC_IO_TIME], 11);
    stats_tree_free(&tree);
}

TEST(the_busiest_files_are_found_in_any_order)
{
    enum { FILES = 1009 }; /* a prime, so that any stride visits them all */
    struct stats_tree tree = new_tree();
    struct busiest files;
    struct busiest directories;
    uint64_t stride = 1 + random_below(FILES - 1);

    for (uint64_t i = 0; i < FILES; i++) {
        char path[32];

        snprintf(path, sizeof path, "/d%u/f%u", (unsigned)random_below(20), (unsigned)i);
        add_file(&tree, path, i * stride % FILES);
    }
    directories_roll_up(tree.root);
    directories_rank(tree.root, &(struct id_table){0}, &files, &directories);

    REQUIRE(files.count == BUSIEST_ROOM);
    for (size_t i = 0; i < BUSIEST_ROOM; i++)
        CHECK_NUMBER(files.paths[i].traffic[TRAFFIC_IO_TIME], FILES - 1 - i);
    stats_tree_free(&tree);
}
