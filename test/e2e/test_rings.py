"""io_uring: its requests count as their POSIX twins, and what can't be followed is named."""
import ctypes
import os
from pathlib import Path

import pytest

from product import REPOSITORY, run
from summaries import blind_spots, counters, gives_all_clear, summary

IO_URING_SETUP = 425

LIBURING = r"""
#include <liburing.h>

static struct io_uring ring;

#define NEXT io_uring_get_sqe(&ring)

static inline struct io_uring_sqe *last(void)
{
    return &ring.sq.sqes[(ring.sq.sqe_tail - 1) & *ring.sq.kring_mask];
}

/* Gives the last result. */
static inline int finish(int count)
{
    struct io_uring_cqe *done;
    int result = 0;

    CHECK(io_uring_submit(&ring) == count);
    for (int i = 0; i < count; i++) {
        CHECK(io_uring_wait_cqe(&ring, &done) == 0);
        result = done->res;
        io_uring_cqe_seen(&ring, done);
    }
    return result;
}
"""

# Its first word says how it enters the ring. A second is a ring that it was given.
RAW = r"""
#include <dlfcn.h>
#include <linux/io_uring.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
    struct io_uring_params told = {0};
    long (*call)(long, ...) = syscall;
    int ring = argc > 2 ? atoi(argv[2]) : (int)syscall(SYS_io_uring_setup, 8, &told);
    int in = open("in", O_RDONLY);

    if (strcmp(argv[1], "never") == 0)
        return 0;
    if (strcmp(argv[1], "unseen") == 0)
        call = dlsym(dlopen("libc.so.6", RTLD_NOW), "syscall");

    char *queues = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *requests =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);

    if (argc > 2)
        return close(ring);

    /* The array leads to the submissions backwards. */
    CHECK(syscall(SYS_io_uring_register, ring, IORING_REGISTER_FILES, &in, 1) == 0);
    for (unsigned i = 0; i < 30; i++) {
        requests[7 - i % 8] = (struct io_uring_sqe){
            .opcode = IORING_OP_READ, .flags = i % 2 * IOSQE_FIXED_FILE, .fd = i % 2 ? 0 : in,
            .addr = (unsigned long)buf, .len = 100 + i, .off = i * 200, .user_data = i};
        ((unsigned *)(queues + told.sq_off.array))[i % 8] = 7 - i % 8;
        *(volatile unsigned *)(queues + told.sq_off.tail) = i + 1;
        CHECK(call(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1);
        *(volatile unsigned *)(queues + told.cq_off.head) = i + 1;
    }
    return munmap(queues, 4096) || munmap(requests, 4096) || close(ring);
}
"""


@pytest.fixture(autouse=True)
def open_ring():
    """Skips the test if the kernel refuses rings."""
    Path("in").write_bytes(bytes(10000))
    ring = ctypes.CDLL(None).syscall(IO_URING_SETUP, 4, ctypes.create_string_buffer(120))
    if ring < 0:
        pytest.skip("io_uring is not allowed here")
    yield ring
    os.close(ring)


@pytest.fixture(scope="module")
def with_liburing(compile_c):
    if "/" not in run("gcc", "-print-file-name=liburing.so").stdout:
        pytest.skip("liburing is not installed")

    def build(body, flags="0", *options):
        return compile_c(f"""{LIBURING}
            int main(void)
            {{
                int in __attribute__((unused)) = open("in", O_RDONLY);

                CHECK(io_uring_queue_init(8, &ring, {flags}) == 0);
                {body}
            }}""", *options, "-luring")

    return build


@pytest.fixture(scope="module")
def raw(compile_c):
    return compile_c(RAW, "-ldl", name="ringer")


def expect(job, name, **wanted):
    found = counters(job, name)
    assert {counter: found[f"POSIX_{counter}"] for counter in wanted} == wanted


def test_our_idea_of_the_interface_is_that_of_the_headers(with_liburing):
    pairs = {
        ("ring_submission", "io_uring_sqe"): "operation:opcode flags fd offset:off address:addr "
        "length:len options:open_flags user_data file_index",
        ("ring_completion", "io_uring_cqe"): "user_data result:res flags",
        ("ring_parameters", "io_uring_params"): "cq_entries flags sq.head:sq_off.head "
        "sq.tail:sq_off.tail sq.array:sq_off.array cq.tail:cq_off.tail cq.completions:cq_off.cqes",
        ("liburing", "io_uring"): "sq.tail:sq.ktail sq.mask:sq.kring_mask sq.submissions:sq.sqes "
        "sq.flushed:sq.sqe_head sq.prepared:sq.sqe_tail cq.head:cq.khead "
        "cq.entries:cq.kring_entries cq.completions:cq.cqes flags fd:ring_fd",
    }
    checks = [f"CHECK(offsetof(struct {ours}, {field.split(':')[0]}) == "
              f"offsetof(struct {theirs}, {field.split(':')[-1]}));"
              for (ours, theirs), fields in pairs.items() for field in fields.split()]
    names = "OP_READ OP_WRITE OP_READV OP_WRITEV OP_READ_FIXED OP_WRITE_FIXED OP_FSYNC OP_ACCEPT " \
            "OP_NOP OP_TIMEOUT OP_LINK_TIMEOUT " \
            "OP_SYNC_FILE_RANGE OP_FALLOCATE OP_OPENAT OP_OPENAT2 OP_CLOSE OP_FILES_UPDATE " \
            "OP_STATX OP_SPLICE OP_RENAMEAT OP_UNLINKAT OP_MKDIRAT OP_SOCKET SETUP_SQPOLL " \
            "SETUP_SQE128 SETUP_CQE32 OFF_CQ_RING OFF_SQES CQE_F_MORE ENTER_REGISTERED_RING " \
            "REGISTER_FILES UNREGISTER_FILES REGISTER_FILES_UPDATE REGISTER_FILES2 " \
            "REGISTER_FILES_UPDATE2 REGISTER_FILES_SKIP FSYNC_DATASYNC"
    checks += [f"CHECK((long)RING_{name} == (long)IORING_{name});" for name in names.split()]

    run(with_liburing("\n".join(checks), "0", "-include", REPOSITORY / "io_probes/ring/abi.h"))


@pytest.mark.parametrize("flags", ["0", "IORING_SETUP_SQE128 | IORING_SETUP_CQE32"])
def test_reads_writes_vectors_and_syncs(profile, with_liburing, flags):
    job = profile(with_liburing("""
        int out = create("out");
        struct iovec parts[] = {{buf, 100}, {buf + 100, 200}};

        CHECK(io_uring_register_buffers(&ring, &(struct iovec){buf, 4096}, 1) == 0);
        for (int i = 0; i < 40; i++) {
            io_uring_prep_write(NEXT, out, buf, 1000, i * 2000);
            io_uring_prep_writev(NEXT, out, parts, 2, i * 2000 + 1000);
            io_uring_prep_write_fixed(NEXT, out, buf, 50, i * 2000 + 1300, 0);
            io_uring_prep_nop(NEXT);
            finish(4);
        }
        io_uring_prep_fsync(NEXT, out, 0);
        io_uring_prep_fsync(NEXT, out, IORING_FSYNC_DATASYNC);
        finish(2);
        for (int i = 0; i < 4; i++) {
            io_uring_prep_read(NEXT, in, buf, 4096, -1);
            finish(1);
        }
        io_uring_queue_exit(&ring);""", flags))

    expect(job, "out", WRITES=120, BYTES_WRITTEN=54000, MAX_BYTE_WRITTEN=79349, FSYNCS=1, FDSYNCS=1,
           RING_REQUESTS=120, RING_DEPTH_SUM=360, RING_MAX_DEPTH=3)
    expect(job, "in", READS=4, BYTES_READ=10000, CONSEC_READS=3, RING_MAX_DEPTH=1)
    assert summary(job)["rings"] == {"requests": 124, "mean_depth": pytest.approx(364 / 124)}
    assert not blind_spots(job)


def test_opens_closes_and_names(profile, with_liburing):
    job = profile(with_liburing("""
        struct statx status;
        char name[] = "out";

        io_uring_prep_openat(NEXT, AT_FDCWD, name, O_WRONLY | O_CREAT, 0640);
        CHECK(io_uring_submit(&ring) == 1);
        name[0] = 'X';

        struct io_uring_cqe *done;

        CHECK(io_uring_wait_cqe(&ring, &done) == 0);
        int out = done->res;
        io_uring_cqe_seen(&ring, done);

        put(out, 100);
        io_uring_prep_close(NEXT, out);
        CHECK(finish(1) == 0);
        io_uring_prep_openat(NEXT, AT_FDCWD, "none", O_RDONLY, 0);
        CHECK(finish(1) == -ENOENT);
        io_uring_prep_statx(NEXT, AT_FDCWD, "out", 0, STATX_SIZE, &status);
        CHECK(finish(1) == 0);
        io_uring_prep_unlinkat(NEXT, AT_FDCWD, "in", 0);
        CHECK(finish(1) == 0);"""))
    document = summary(job)

    expect(job, "out", OPENS=1, MODE=0o640, BYTES_WRITTEN=100)
    assert {kind: cost["calls"] for kind, cost in document["metadata"].items()} == {
        "open": 3, "close": 1, "stat": 1, "unlink": 1}
    assert [failure["what"] for failure in document["failures"]] == ["open ENOENT"]
    assert set(job.counters) == {"in", "out"} and not blind_spots(job)


def test_fixed_files_are_those_that_the_slots_hold(profile, with_liburing):
    job = profile(with_liburing("""
        int fds[] = {in, -1, -1};
        int other = create("other");

        CHECK(io_uring_register_files(&ring, fds, 3) == 0 && close(in) == 0);
        CHECK(io_uring_register_files_update(&ring, 1, &other, 1) == 1 && close(other) == 0);
        io_uring_prep_read(NEXT, 0, buf, 700, 0);
        last()->flags |= IOSQE_FIXED_FILE;
        io_uring_prep_write(NEXT, 1, buf, 30, 0);
        last()->flags |= IOSQE_FIXED_FILE;
        finish(2);

        io_uring_prep_openat_direct(NEXT, AT_FDCWD, "direct", O_WRONLY | O_CREAT, 0600, 2);
        last()->flags |= IOSQE_IO_LINK;
        io_uring_prep_write(NEXT, 2, buf, 5, 0);
        last()->flags |= IOSQE_FIXED_FILE | IOSQE_IO_LINK;
        io_uring_prep_close_direct(NEXT, 2);
        CHECK(finish(3) == 0);"""))

    expect(job, "in", BYTES_READ=700)
    expect(job, "other", BYTES_WRITTEN=30)
    expect(job, "direct", OPENS=1, BYTES_WRITTEN=5)
    assert summary(job)["metadata"]["close"]["calls"] == 3 and not blind_spots(job)


def test_a_pipes_result_is_not_a_files(profile, with_liburing):
    job = profile(with_liburing("""
        int ends[2];

        CHECK(pipe(ends) == 0);
        io_uring_prep_read(NEXT, ends[0], buf, 10, 0);
        CHECK(io_uring_submit(&ring) == 1);
        io_uring_prep_read(NEXT, in, buf, 500, 0);
        CHECK(finish(1) == 500);"""))

    expect(job, "in", READS=1, BYTES_READ=500)
    assert not blind_spots(job)


def test_a_result_that_was_taken_without_a_call_is_counted_at_exit(profile, with_liburing):
    job = profile(with_liburing("""
        io_uring_prep_read(NEXT, in, buf, 500, 0);
        last()->flags |= IOSQE_ASYNC;
        CHECK(io_uring_submit(&ring) == 1);
        while (!io_uring_cq_ready(&ring))
            usleep(100);
        io_uring_cq_advance(&ring, 1);"""))

    expect(job, "in", READS=1, BYTES_READ=500)
    assert not blind_spots(job)


def test_one_thread_may_submit_and_another_wait(profile, compile_c, with_liburing):
    job = profile(compile_c(LIBURING + r"""
        #include <semaphore.h>

        static sem_t room;

        static void *await_all(void *unused)
        {
            struct io_uring_cqe *done;

            for (int i = 0; i < 5000; i++, sem_post(&room)) {
                CHECK(io_uring_wait_cqe(&ring, &done) == 0);
                io_uring_cqe_seen(&ring, done);
            }
            return unused;
        }

        int main(void)
        {
            int in = open("in", O_RDONLY);
            pthread_t waiter;

            CHECK(io_uring_queue_init(8, &ring, 0) == 0 && sem_init(&room, 0, 8) == 0);
            pthread_create(&waiter, NULL, await_all, NULL);
            for (int i = 0; i < 5000; i++) {
                sem_wait(&room);
                io_uring_prep_read(NEXT, in, buf, 10, i);
                CHECK(io_uring_submit(&ring) == 1);
            }
            return pthread_join(waiter, NULL);
        }""", "-luring"))

    expect(job, "in", READS=5000, BYTES_READ=50000)
    assert not blind_spots(job)


def test_a_ring_driven_by_syscall_is_followed(profile, raw):
    job = profile(raw, "seen")

    expect(job, "in", READS=30, BYTES_READ=sum(range(100, 130)), MAX_BYTE_READ=5928)
    assert not blind_spots(job)


def test_a_ring_that_is_never_used_hides_nothing(profile, raw):
    assert not blind_spots(profile(raw, "never"))


def test_a_ring_that_is_entered_unseen_is_named(profile, raw):
    document = summary(profile(raw, "unseen"))

    assert document["blind_spots"]["io_uring"]["programs"] == ["ringer"]
    assert "ringer" in document["notes"][0] and not gives_all_clear(document)


@pytest.mark.parametrize("use", ["never", "mapped"])
def test_a_ring_that_was_made_unseen_is_named(profile, raw, open_ring, use):
    assert blind_spots(profile(raw, use, open_ring, pass_fds=[open_ring])) == {"io_uring"}


@pytest.mark.parametrize("flags, body", [
    pytest.param("IORING_SETUP_SQPOLL",
                 "io_uring_prep_read(NEXT, in, buf, 10, 0); finish(1);", id="polled"),
    pytest.param("0", "io_uring_prep_read(NEXT, in, buf, 10, 0); last()->flags |= "
                 "IOSQE_CQE_SKIP_SUCCESS; io_uring_submit(&ring);", id="no result"),
    pytest.param("0", "int ends[2]; CHECK(pipe(ends) == 0); "
                 "io_uring_prep_splice(NEXT, in, 0, ends[1], -1, 10, 0); finish(1);", id="splice"),
    pytest.param("0", 'io_uring_prep_read(NEXT, in, buf, 4096, 9000); write_file("short", 10); '
                 'io_uring_prep_read(NEXT, open("short", O_RDONLY), buf, 4096, 0); finish(2);',
                 id="short results with the same user data"),
])
def test_what_cannot_be_followed_is_named(profile, with_liburing, flags, body):
    assert blind_spots(profile(with_liburing(body, flags))) == {"io_uring"}
