#include "test/stats/live.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static char directory[PATH_MAX];
static char path[PATH_MAX + 16];

static void choose_path(void)
{
    const char *parent = getenv("TMPDIR");

    drop_tree();
    snprintf(directory, sizeof directory, "%s/iotree-test-XXXXXX", parent ? parent : P_tmpdir);
    REQUIRE(mkdtemp(directory));
    snprintf(path, sizeof path, "%s/spool", directory);
}

static void remove_path(void)
{
    unlink(path);
    CHECK_NUMBER(rmdir(directory), 0);
}

/* Gives the number of bytes that it took. */
static size_t fill_spool(void)
{
    size_t size = 0;

    while (spool_allocate(64))
        size += 64;
    return size;
}

TEST(spool_grows_with_zeroed_memory)
{
    fresh_tree(ROOMY_SPOOL);
    CHECK_NUMBER(spool_header()->reserved, SMALLEST_SPOOL / 2);

    for (int i = 0; i < 200; i++) {
        size_t size = 2 + random_below(100000);
        char *block = spool_allocate(size);

        REQUIRE(block);
        CU_ASSERT(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
        memset(block, 0xff, size);
    }
    CU_ASSERT_FALSE(spool.crowded);
    CU_ASSERT(spool_header()->reserved < spool.used + (2 << 20));
}

TEST(crowded_spool_still_has_room_for_nodes_that_exist)
{
    fresh_tree(SMALLEST_SPOOL);

    struct stats_node *node = add_node(&parted_kind, "file");

    while (!spool.crowded)
        add_node(&parted_kind, "more");
    CU_ASSERT_TRUE(count(node, WRITES_AT, 1));
}

TEST(full_spool_counts_missed_calls_and_is_crowded)
{
    struct stats_node *nodes[100];
    unsigned counted = 0;

    fresh_tree(SMALLEST_SPOOL);
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = add_node(&parted_kind, "file");
    count(nodes[0], OPENS_AT, 1);
    CU_ASSERT_FALSE(spool.crowded);

    fill_spool();
    CU_ASSERT_TRUE(spool.crowded);
    CU_ASSERT_PTR_NULL(stats_node_add(NULL, &parted_kind, stats_root(), "late", 4, NULL));

    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        counted += count(nodes[i], WRITES_AT, 1);
    CU_ASSERT_TRUE(count(nodes[0], OPENS_AT, 1));
    look();

    CU_ASSERT(counted < COUNT_OF(nodes));
    CHECK_NUMBER(seen_missed_calls(), COUNT_OF(nodes) - counted);
    CHECK_NUMBER(seen_row("file")[OPENS], 2);
}

TEST(request_beyond_the_limit_leaves_the_spool_as_it_was)
{
    fresh_tree(ROOMY_SPOOL);
    CU_ASSERT_PTR_NULL(spool_allocate(SIZE_MAX));
    CU_ASSERT_FALSE(spool.crowded);
    CHECK_NUMBER(spool_header()->reserved, SMALLEST_SPOOL / 2);
}

TEST(spool_file_is_new_and_private_whatever_the_umask)
{
    struct stat status;

    choose_path();

    mode_t mask = umask(0777);

    CHECK_NUMBER(open_tree(path, ROOMY_SPOOL), 0);
    umask(mask);
    REQUIRE(stat(path, &status) == 0);
    CHECK_NUMBER(status.st_mode & 0777, 0600);

    drop_tree();
    CHECK_NUMBER(open_tree(path, ROOMY_SPOOL), EEXIST);
    remove_path();
}

static void fill_under_a_size_limit(void)
{
    child_limit(RLIMIT_FSIZE, 200000);
    EXPECT(open_tree(path, ROOMY_SPOOL) == 0);

    size_t size = fill_spool();

    EXPECT(size > 100000 && size <= 200000);
}

static void open_under_a_tiny_size_limit(void)
{
    child_limit(RLIMIT_FSIZE, 1000);
    EXPECT(open_tree(path, ROOMY_SPOOL) == EFBIG);
    EXPECT(open_tree(NULL, ROOMY_SPOOL) == 0);
}

static void fill_after_the_size_limit_fell(void)
{
    EXPECT(open_tree(path, 1 << 20) == 0);
    child_limit(RLIMIT_FSIZE, 1000);
    fill_spool();
}

TEST(file_size_limit_gives_no_signal)
{
    choose_path();
    CHECK_IN_CHILD(open_under_a_tiny_size_limit);
    CHECK_IN_CHILD(fill_under_a_size_limit);
    unlink(path);
    CHECK_IN_CHILD(fill_after_the_size_limit_fell);
    remove_path();
}

static int news[2];

static void tell_parent(void)
{
    EXPECT(write(news[1], "", 1) == 1);
}

static pid_t start_owner(void (*body)(void))
{
    char byte;

    choose_path();
    REQUIRE(pipe(news) == 0);

    pid_t owner = child_start(body);

    close(news[1]);
    REQUIRE(read(news[0], &byte, 1) == 1);
    close(news[0]);
    return owner;
}

/* Each round counts one open, and the early ones add a node. */
static void count_until_killed(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    EXPECT(open_tree(path, ROOMY_SPOOL) == 0);

    struct stats_node *node = add_node(&parted_kind, "file");

    tell_parent();
    for (uint64_t round = 0;; round++) {
        count(node, OPENS_AT, 1);
        if (round < 20000)
            count(add_node(&parted_kind, "more"), WRITES_AT, 1);
    }
}

TEST(spool_file_is_read_while_written_and_after_its_owner_was_killed)
{
    pid_t owner = start_owner(count_until_killed);
    struct spool_view view;
    uint64_t opens = 0;

    REQUIRE(spool_view_open(&view, AT_FDCWD, path) == UCS_OK);
    CU_ASSERT_TRUE(view.alive);
    while (opens <= 20000) {
        REQUIRE(look_at(&view) == UCS_OK && seen_row("file")[OPENS] >= opens);
        opens = seen_row("file")[OPENS];
    }
    spool_view_close(&view);

    kill(owner, SIGKILL);
    CHECK_NUMBER(child_wait(owner), -SIGKILL);

    REQUIRE(spool_view_open(&view, AT_FDCWD, path) == UCS_OK);
    CU_ASSERT_FALSE(view.alive);
    CHECK_NUMBER(look_at(&view), UCS_OK);
    CU_ASSERT(seen_row("file")[OPENS] >= opens);
    CHECK_NUMBER(seen.entries, 20001);
    spool_view_close(&view);
    remove_path();
}

static bool owner_is_alive(void)
{
    struct spool_view view;

    REQUIRE(spool_view_open(&view, AT_FDCWD, path) == UCS_OK);

    bool alive = view.alive;

    spool_view_close(&view);
    return alive;
}

static void wait_to_be_killed(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
        pause();
}

TEST(forked_child_does_not_keep_its_parent_alive)
{
    choose_path();
    REQUIRE(open_tree(path, ROOMY_SPOOL) == 0);

    pid_t child = child_start(wait_to_be_killed);

    CU_ASSERT_TRUE(owner_is_alive());
    drop_tree();
    CU_ASSERT_FALSE(owner_is_alive());

    kill(child, SIGKILL);
    child_wait(child);
    remove_path();
}

static ucs_status_t view_of(const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    struct spool_view view;

    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);

    ucs_status_t status = spool_view_open(&view, AT_FDCWD, path);

    spool_view_close(&view);
    return status;
}

TEST(view_says_why_a_file_is_no_spool)
{
    struct spool_header header = {0};
    struct spool_view view;

    choose_path();
    CHECK_NUMBER(spool_view_open(&view, AT_FDCWD, path), UCS_ERR_IO_ERROR);
    CHECK_NUMBER(spool_view_open(&view, AT_FDCWD, directory), UCS_ERR_IO_ERROR);
    CHECK_NUMBER(view_of(&header, 0), UCS_ERR_NO_ELEM);
    CHECK_NUMBER(view_of(&header, sizeof header), UCS_ERR_NO_ELEM);

    header.magic = SPOOL_MAGIC;
    CHECK_NUMBER(view_of(&header, sizeof header - 1), UCS_ERR_UNSUPPORTED);
    header.magic++;
    CHECK_NUMBER(view_of(&header, sizeof header), UCS_ERR_UNSUPPORTED);
    remove_path();
}
