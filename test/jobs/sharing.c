#include "joblog/jobs/sharing.h"
#include "joblog/darshan/record.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "test/unit.h"

#include <string.h>

struct job {
    struct stats_tree tree;
    struct sharer sharers[4];
    size_t count;
};

static struct stats_entry *add(struct job *job, struct stats_entry *parent,
                               const struct stats_class *cls, const char *name)
{
    struct stats_entry *entry = stats_tree_add(&job->tree, parent, cls, name);

    REQUIRE(entry);
    return entry;
}

/* A new sharer that wrote this much to the one file. */
static uint64_t *add_writer(struct job *job, int64_t rank, uint32_t team, uint64_t bytes)
{
    struct stats_entry *root =
        job->tree.root ? job->tree.root : add(job, NULL, &stats_root_class, "");
    struct stats_entry *process = add(job, root, &stats_root_class, "host:1");
    uint64_t *row = add(job, add(job, process, &mount_class, "/"), &posix_class, "/data")->values;

    job->sharers[job->count++] = (struct sharer){process, rank, team};
    row[POSIX_BYTES_WRITTEN] = bytes;
    return row;
}

TEST(file_that_a_rank_did_not_use_stays_apart)
{
    struct job job = {0};
    const uint64_t *first = add_writer(&job, 0, 0, 10);
    const uint64_t *second = add_writer(&job, 1, 0, 20);

    add_writer(&job, 2, 0, 0);
    REQUIRE(sharing_reduce(job.sharers, job.count, 3));
    CHECK_NUMBER(first[POSIX_BYTES_WRITTEN], 10);
    CHECK_NUMBER(second[POSIX_BYTES_WRITTEN], 20);
    CHECK_NUMBER(first[POSIX_SHARED_RANKS] + second[POSIX_SHARED_RANKS], 0);
    stats_tree_free(&job.tree);
}

TEST(shared_row_takes_in_its_own_team_only)
{
    struct job job = {0};
    uint64_t *shared = add_writer(&job, RANK_SHARED, 0, 100);
    const uint64_t *mate = add_writer(&job, 1, 0, 5);
    const uint64_t *stranger = add_writer(&job, 2, 1, 7);

    shared[POSIX_SHARED_RANKS] = 2;
    REQUIRE(sharing_reduce(job.sharers, job.count, 4));
    CHECK_NUMBER(shared[POSIX_BYTES_WRITTEN], 105);
    CHECK_NUMBER(shared[POSIX_SHARED_RANKS], 2);
    CHECK_NUMBER(mate[POSIX_BYTES_WRITTEN], 0);
    CHECK_NUMBER(stranger[POSIX_BYTES_WRITTEN], 7);
    stats_tree_free(&job.tree);
}

TEST(shared_rows_of_two_teams_become_one_even_if_a_rank_is_missing)
{
    struct job job = {0};
    uint64_t *first = add_writer(&job, RANK_SHARED, 0, 100);
    uint64_t *second = add_writer(&job, RANK_SHARED, 1, 30);

    first[POSIX_SHARED_RANKS] = 2;
    second[POSIX_SHARED_RANKS] = 3;
    REQUIRE(sharing_reduce(job.sharers, job.count, 6));
    CHECK_NUMBER(first[POSIX_BYTES_WRITTEN], 0);
    CHECK_NUMBER(second[POSIX_BYTES_WRITTEN], 130);
    CHECK_NUMBER(second[POSIX_SHARED_RANKS], 5);
    stats_tree_free(&job.tree);
}
