"""Many threads on many files, and threads that have descriptors or a working directory apart."""
import json

import pytest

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


def summary_of(iotree, job):
    return json.loads(iotree("summary", "--json", job.log).stdout)


def total(job, counter):
    return sum(row.value for row in job.rows if row.counter == counter)


def test_a_thread_pool_needs_no_room_for_each_pair_of_thread_and_file(profile, compile_c, iotree):
    job = profile(compile_c(LOADER), env={"IOTREE_MEMORY_LIMIT": "8M"})
    summary = summary_of(iotree, job)

    assert (summary["missed_calls"], summary["folded_calls"]) == (0, 0)
    assert len(job.counters) == 4000
    assert total(job, "POSIX_READS") == 2 * 32 * 2000
    assert total(job, "POSIX_CONSEC_READS") == 32 * 2000


@pytest.mark.parametrize("limit", ["1", "64K", "1M", "2600K"])
def test_a_thread_pools_totals_are_exact_at_any_limit(profile, compile_c, iotree, limit):
    job = profile(compile_c(LOADER), env={"IOTREE_MEMORY_LIMIT": limit})
    summary = summary_of(iotree, job)

    assert summary["missed_calls"] == 0
    assert total(job, "POSIX_BYTES_READ") == 8 * 32 * 2000
    assert total(job, "POSIX_BYTES_WRITTEN") == 8 * 4000
    assert total(job, "POSIX_OPENS") == 4000 + 32 * 2000
    assert any("IOTREE_MEMORY_LIMIT" in note for note in summary["notes"])
