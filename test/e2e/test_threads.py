"""Many threads on many files, and threads that have descriptors or a working directory apart."""
import pytest

from summaries import summary

LOADER = r"""
enum { THREADS = 32, FILES = 4000, VISITS = 2000 };
static pthread_barrier_t together;

static int open_sample(int number, int flags)
{
    char name[32];

    sprintf(name, "%d/%d", number % 200, number);
    return open(name, flags, 0600);
}

static void *work(void *number)
{
    unsigned seed = (unsigned)(long)number;
    char bytes[4];

    pthread_barrier_wait(&together);
    for (int i = 0; i < VISITS; i++) {
        int fd = open_sample(rand_r(&seed) % FILES, O_RDONLY);

        CHECK(read(fd, bytes, 4) == 4 && read(fd, bytes, 4) == 4 && close(fd) == 0);
        CHECK(access("absent", F_OK) != 0);
    }
    pthread_barrier_wait(&together);
    return NULL;
}

int main(void)
{
    pthread_t team[THREADS];
    char name[32];

    for (int i = 0; i < FILES; i++) {
        sprintf(name, "%d", i % 200);
        mkdir(name, 0700);

        int fd = open_sample(i, O_WRONLY | O_CREAT);

        CHECK(write(fd, "12345678", 8) == 8 && close(fd) == 0);
    }

    pthread_barrier_init(&together, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        pthread_create(&team[i], NULL, work, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(team[i], NULL);
}
"""


def total(job, counter):
    return sum(row.value for row in job.rows if row.counter == counter)


def test_a_thread_pool_needs_no_room_for_each_pair_of_thread_and_file(profile, compile_c):
    job = profile(compile_c(LOADER), env={"IOTREE_MEMORY_LIMIT": "8M"})
    document = summary(job)

    assert (document["missed_calls"], document["folded_calls"]) == (0, 0)
    assert len(job.counters) == 4000
    assert total(job, "POSIX_READS") == 2 * 32 * 2000
    assert total(job, "POSIX_CONSEC_READS") == 32 * 2000


@pytest.mark.parametrize("limit", ["1", "64K", "1M", "2600K"])
def test_a_thread_pools_totals_are_exact_at_any_limit(profile, compile_c, limit):
    job = profile(compile_c(LOADER), env={"IOTREE_MEMORY_LIMIT": limit})
    document = summary(job)

    assert document["missed_calls"] == 0
    assert total(job, "POSIX_BYTES_READ") == 8 * 32 * 2000
    assert total(job, "POSIX_BYTES_WRITTEN") == 8 * 4000
    assert total(job, "POSIX_OPENS") == 4000 + 32 * 2000
    assert any("IOTREE_MEMORY_LIMIT" in note for note in document["notes"])


APART = r"""
#include <sched.h>

static int fd;
static char stack[1 << 18];

static int replace_descriptor(void *unused)
{
    close(fd);
    CHECK(create("theirs") == fd);
    put(fd, 1);
    return 0;
}

static int move(void *unused)
{
    CHECK(chdir("sub") == 0);
    write_file("data", 1);
    return 0;
}

static void cloned(int (*body)(void *), int flags)
{
    CHECK(reap(clone(body, stack + sizeof stack, flags | SIGCHLD, NULL)) == 0);
}

static void *apart(void *unused)
{
    IN_THREAD;
    return NULL;
}

int main(void)
{
    pthread_t thread;

    (void)replace_descriptor, (void)move, (void)cloned;
    mkdir("sub", 0700);
    fd = create("mine");
    put(fd, 10);
    write_file("data", 10);

    pthread_create(&thread, NULL, apart, NULL);
    pthread_join(thread, NULL);

    put(fd, 100);
    write_file("data", 100);
}
"""

OWN_TABLE = {"mine": 110, "theirs": 1, "data": 110}
OWN_FOLDER = {"mine": 110, "sub/data": 1, "data": 110}


def written(job):
    return {name: counters["POSIX_BYTES_WRITTEN"] for name, counters in job.counters.items()
            if counters["POSIX_BYTES_WRITTEN"]}


@pytest.mark.parametrize("way, expected", [
    ("unshare(CLONE_FILES); replace_descriptor(0)", OWN_TABLE),
    ("syscall(SYS_unshare, CLONE_FILES); replace_descriptor(0)", OWN_TABLE),
    ("close_range(99, 99, CLOSE_RANGE_UNSHARE); replace_descriptor(0)", OWN_TABLE),
    ("cloned(replace_descriptor, CLONE_VM)", OWN_TABLE),
    ("cloned(replace_descriptor, CLONE_FILES)", {"mine": 10, "theirs": 101, "data": 110}),
    ("unshare(CLONE_FS); move(0)", OWN_FOLDER),
    ("cloned(move, CLONE_VM)", OWN_FOLDER),
    ("cloned(move, CLONE_FS)", {"mine": 110, "sub/data": 101, "data": 10}),
])
def test_calls_count_in_the_file_that_their_own_thread_means(profile, compile_c, way, expected):
    assert written(profile(compile_c(APART, f"-DIN_THREAD={way}"))) == expected


def test_names_follow_a_directory_that_another_process_renames(profile, compile_c):
    job = profile(compile_c(r"""
        int main(void)
        {
            CHECK(mkdir("old", 0700) == 0 && chdir("old") == 0);

            int folder = open(".", O_RDONLY);

            write_file("data", 1);
            put(openat(folder, "data", O_WRONLY), 10);
            CHECK(system("mv ../old ../new") == 0);
            write_file("data", 100);
            put(openat(folder, "data", O_WRONLY), 1000);
        }"""))

    assert written(job) == {"old/data": 11, "new/data": 1100}
