#include "joblog/darshan/trailer.h"
#include "joblog/write/trailer_writer.h"
#include "stats/codec.h"
#include "test/joblog/sample_job.h"

static void read_first_tree(struct sample_job *job, struct stats_tree *tree)
{
    struct log_reader log;

    sample_open(job, &log);
    REQUIRE(log_start_trailer(&log) && log_next_tree(&log, tree));
    log_close(&log);
}

TEST(every_process_is_kept_with_its_rank_across_several_trees)
{
    enum { PROCESSES = 9000 };
    struct sample_job job;
    struct log_reader log;
    struct stats_tree tree = {0};
    int64_t seen = 0;
    unsigned trees = 0;

    sample_begin(&job);
    for (uint64_t pid = 0; pid < PROCESSES; pid++) {
        sample_process(&job, pid, "cc");
        if (pid % 2)
            sample_file(&job, &posix_class, "/src/a.c");
    }

    sample_open(&job, &log);
    REQUIRE(log_start_trailer(&log));
    for (; log_next_tree(&log, &tree); trees++) {
        STATS_EACH_CHILD (process, tree.root) {
            CHECK_NUMBER(stats_entry_value(process->first_child, &process_class, PROCESS_ID), seen);
            CHECK_NUMBER(trailer_process_rank(process), seen % 2 ? seen / 2 : -1);
            seen++;
        }
    }

    CHECK_TEXT(log.problem, "");
    CHECK_NUMBER(seen, PROCESSES);
    CU_ASSERT(trees > 1 && trees < 10);
    log_close(&log);
}

TEST(of_files_it_keeps_only_extra_counters_that_are_not_zero)
{
    struct sample_job job;
    struct stats_tree tree = {0};

    sample_begin(&job);
    sample_process(&job, 1, "app");
    sample_file(&job, &posix_class, "/data/exact");
    sample_file(&job, &posix_class, "/data/varied")[POSIX_TOP4_APPROXIMATE] = 1;
    job.mount->values[MOUNT_BLOCK_SIZE] = 4096;
    read_first_tree(&job, &tree);

    const struct stats_entry *mount = stats_entry_child(tree.root->first_child, &mount_class);
    REQUIRE(mount);

    const struct stats_entry *file = stats_entry_child(mount, &posix_class);
    REQUIRE(file);

    CHECK_NUMBER(mount->values[MOUNT_BLOCK_SIZE], 4096);
    CHECK_TEXT(file->name, "/data/varied");
    CHECK_NUMBER(stats_entry_value(file, &posix_class, POSIX_TOP4_APPROXIMATE), 1);
    CHECK_NUMBER(stats_entry_value(file, &posix_class, POSIX_OPENS), 0);
    CU_ASSERT_PTR_NULL(file->next);
    stats_tree_free(&tree);
}

TEST(a_programs_own_classes_outlive_their_process)
{
    static const struct stats_counter counter = {.name = "HITS", .help = "found in the cache"};
    char name[] = "cache";
    struct stats_class own = {.name = name, .help = "", .counters = &counter, .count = 1};
    struct sample_job job;
    struct stats_tree tree = {0};

    sample_begin(&job);
    sample_process(&job, 1, "app");
    sample_add(&job, sample_add(&job, job.process.root, &own, "-outer"), &own, "-inner")
        ->values[0] = 42;
    sample_end_process(&job);
    name[0] = '?';
    read_first_tree(&job, &tree);

    const struct stats_entry *inner = tree.root->first_child->last_child->first_child;
    REQUIRE(inner);

    CHECK_TEXT(inner->cls->name, "cache");
    CHECK_TEXT(inner->name, "-inner");
    CHECK_NUMBER(inner->values[0], 42);
    stats_tree_free(&tree);
}

/* clang-format off */
#define GROWN_COUNTERS(X) \
    X(GROWN_OLD_SIZE,    MAIN,    BYTES,    FOLLOWS,                     NONE, "") \
    X(GROWN_OLD_CALLS,   MAIN,    COUNT,    SUM,                         NONE, "") \
    X(GROWN_OLD_SLOWEST, MAIN,    DURATION, ARG_MAX(GROWN_OLD_SIZE, 1),  NONE, "") \
    X(GROWN_SLOWEST,     MAIN,    DURATION, ARG_MAX(GROWN_SIZE, 1),      NONE, "") \
    X(GROWN_SIZE,        MAIN,    BYTES,    FOLLOWS,                     NONE, "")
/* clang-format on */

STATS_DECLARE(grown_class, GROWN_COUNTERS);
STATS_DEFINE(grown_class, GROWN_COUNTERS, "grown", 0, "");

TEST(a_compound_counter_after_the_columns_keeps_the_trailer_readable)
{
    struct stats_tree tree = {0};
    struct stats_tree decoded = {0};
    struct buffer bytes = {0};
    const struct stats_class *extras =
        trailer_class_after(&grown_class, GROWN_OLD_SLOWEST, &tree.memory);

    REQUIRE(extras && stats_tree_add(&tree, NULL, extras, ""));
    memcpy(tree.root->values, (uint64_t[]){1, 2, 3}, 3 * sizeof(uint64_t));
    stats_encode(&tree, &bytes);

    struct cursor in = cursor_over(bytes.bytes, bytes.size);

    REQUIRE(stats_decode(&in, &decoded) == UCS_OK);
    stats_merge(decoded.root->cls, decoded.root->values, (uint64_t[]){0, 20, 30});
    CHECK_NUMBER(stats_entry_value(decoded.root, &grown_class, GROWN_OLD_SLOWEST), 1);
    CHECK_NUMBER(stats_entry_value(decoded.root, &grown_class, GROWN_SIZE), 30);

    buffer_free(&bytes);
    stats_tree_free(&decoded);
    stats_tree_free(&tree);
}
