"""`iotree run --syscalls` counts each call once, whoever makes it. The truth cases run under it
too, and as static programs."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from jobs import SPOOLS, in_namespaces, private_folders  # noqa: F401
from product import BUILD, SYSCALLS, run
from ranks import Log
from summaries import MIB, blind_spots, counters, summary
from tools import need
from tracer import INLINE, assert_nothing_is_missing

BOTH_LINKINGS = pytest.mark.parametrize("linking", ["-static", "-pie"])


def posix(job, name, *wanted):
    return [job[name][f"POSIX_{counter}"] for counter in wanted]


# With the probes in the same program.

def test_libc_and_inline_calls_on_one_descriptor_share_its_position(traced, compile_c):
    job = traced(compile_c(INLINE + """
        int main(void)
        {
            int fd = create("data");

            for (int i = 0; i < 50; i++) {
                CHECK(INLINE(write, fd, buf, 1000) == 1000);
                put(fd, 100);
            }
        }"""))

    assert posix(job, "data", "OPENS", "WRITES", "BYTES_WRITTEN", "MAX_BYTE_WRITTEN") == [
        1, 100, 55000, 54999]
    assert_nothing_is_missing(job)


def test_a_number_that_one_side_closes_is_not_mistaken_by_the_other(traced, compile_c):
    job = traced(compile_c(INLINE + """
        int main(void)
        {
            int fd = create("a"), ends[2];

            put(fd, 1);
            CHECK(INLINE(close, fd) == 0);
            CHECK(INLINE(openat, AT_FDCWD, "b", O_RDWR | O_CREAT, 0600) == fd);
            put(fd, 20);
            CHECK(INLINE(write, fd, buf, 20) == 20 && close(fd) == 0 && create("c") == fd);
            CHECK(INLINE(write, fd, buf, 300) == 300);
            CHECK(INLINE(dup3, create("d"), fd, 0) == fd);
            put(fd, 4000);
            CHECK(INLINE(write, fd, buf, 4000) == 4000 && close(fd) == 0 && pipe(ends) == 0);
            CHECK(dup(fd) > 0 && dup2(ends[1], fd) == fd && INLINE(write, fd, buf, 5) == 5);
        }"""))

    assert [job[name]["POSIX_BYTES_WRITTEN"] for name in "abcd"] == [1, 40, 300, 8000]


def test_an_inline_close_range_is_not_lost_on_the_probes(traced, compile_c):
    job = traced(compile_c(INLINE + """
        int main(void)
        {
            int fd = create("a");

            put(fd, 1);
            CHECK(INLINE(close_range, fd, ~0U, 0) == 0);
            CHECK(INLINE(openat, AT_FDCWD, "b", O_RDWR | O_CREAT, 0600) == fd);
            put(fd, 20);
        }"""))

    assert [job[name]["POSIX_BYTES_WRITTEN"] for name in "ab"] == [1, 20]


def test_a_handlers_inline_calls_count_while_it_interrupts_libcs(traced, compile_c):
    job = traced(compile_c(INLINE + """
        #include <sys/time.h>

        static int log_fd;
        static volatile int ticks;

        static void tick(int number) { ticks += INLINE(write, log_fd, buf, 1); }

        int main(void)
        {
            int fd = create("data"), calls = 0;

            log_fd = create("ticks");
            signal(SIGALRM, tick);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
            for (; ticks < 200; calls++)
                CHECK(pwrite(fd, buf, 10, 0) == 10);
            signal(SIGALRM, SIG_IGN);
            printf("%d %d", calls, ticks);
        }"""))

    assert [job["data"]["POSIX_WRITES"], job["ticks"]["POSIX_WRITES"]] == [
        int(word) for word in job.done.stdout.split()]


def test_calls_that_the_probes_count_are_not_stopped(traced, compile_c):
    libc = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")[:2]))
    if libc >= (2, 41):
        pytest.skip("this glibc clears the register that holds the pass")

    job = traced(compile_c("""
        int main(void)
        {
            struct stat status;

            for (int i = 0; i < 5000; i++) {
                int fd = create("data");

                put(fd, 10);
                CHECK(pread(fd, buf, 10, 0) == 10 && lseek(fd, 0, SEEK_SET) == 0);
                CHECK(syscall(SYS_read, fd, buf, 10) == 10);
                CHECK(fstat(fd, &status) == 0 && stat("data", &status) == 0 && close(fd) == 0);
            }
        }"""))

    assert posix(job, "data", "OPENS", "WRITES", "READS", "STATS") == [5000, 5000, 10000, 10000]
    assert summary(job)["tracer"]["calls"] < 100


def test_what_libc_and_the_loader_do_for_themselves_counts(traced, compile_c, work):
    os.mkdir("tree")
    for name in "abc":
        Path("tree", name).touch()
    library = compile_c("int answer = 42;", "-shared", "-fPIC")
    Path("plugin.so").write_bytes(library.read_bytes())

    with open("errors", "w") as errors:
        job = traced(compile_c("""
            #include <dlfcn.h>
            #include <glob.h>
            #include <spawn.h>

            int main(void)
            {
                posix_spawn_file_actions_t actions;
                char *words[] = {"true", NULL};
                glob_t found;
                pid_t child;

                CHECK(dlopen("./plugin.so", RTLD_NOW));
                CHECK(glob("tree/*", 0, NULL, &found) == 0 && found.gl_pathc == 3);
                posix_spawn_file_actions_init(&actions);
                posix_spawn_file_actions_addopen(&actions, 1, "made", O_WRONLY | O_CREAT, 0600);
                CHECK(posix_spawnp(&child, *words, &actions, NULL, words, environ) == 0);
                fputs("12345", stderr);
                errno = ENOENT;
                perror("x");
                return reap(child);
            }""", "-ldl"), stderr=errors)

    said = Path("errors").stat().st_size
    assert [job["errors"][f"{way}_BYTES_WRITTEN"] for way in ("STDIO", "POSIX")] == [5, said - 5]
    assert job["plugin.so"]["POSIX_OPENS"] == 1 and job["plugin.so"]["POSIX_BYTES_READ"] > 0
    assert job["made"]["POSIX_OPENS"] == 1
    assert [folder["listed_entries"] for folder in summary(job)["metadata_directories"]
            if folder["path"] == f"{work}/tree"] == [5]


@pytest.mark.parametrize("ending", ["return 0", 'error(0, 0, "bye")', "if (fork()) _exit(0)"])
def test_a_buffer_that_libc_empties_by_itself_counts_once(profile, compile_c, ending):
    program = compile_c(f"""
        #include <error.h>

        int main(void)
        {{
            CHECK(fgetc(open_stream("in", "r")) == 'x');
            CHECK(freopen("out", "w", stdout) && fwrite(buf, 1, 10000, stdout) == 10000);
            {ending};
        }}""")
    Path("in").write_text("x" * 9000)
    job = profile("sh", "-c", f"{program} | cat", flags=SYSCALLS)

    assert (job["out"]["STDIO_BYTES_WRITTEN"], job["in"]["STDIO_BYTES_READ"]) == (10000, 1)
    assert not any(job[name][f"POSIX_{counter}"] for name in ("in", "out")
                   for counter in ("WRITES", "READS", "SEEKS"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_a_child_whose_probes_have_no_spool_is_left_to_the_tracer(traced, compile_c):
    job = traced(compile_c("""
        int main(void)
        {
            FILE *stream = open_stream("out", "w");

            CHECK(fputs("12", stream) >= 0 && fflush(stream) == 0 && setuid(65534) == 0);

            pid_t child = fork();

            return child ? reap(child) : fputs("345", stream) < 0;
        }"""))

    assert (job["out"]["STDIO_BYTES_WRITTEN"], job["out"]["POSIX_BYTES_WRITTEN"]) == (2, 3)


def test_our_own_files_are_not_the_jobs(traced):
    assert not [row.name for row in traced("sh", "-c", "ls | cat").rows
                if row.name.startswith((f"{BUILD}/", str(SPOOLS.resolve())))]


# Threads, children and programs.

def test_threads_forks_and_execs_are_followed_across_linkings(traced, compile_c):
    source = """
        static void *work(void *words)
        {
            for (int i = 0; i < 100; i++)
                put(1, 1);
            return NULL;
        }

        static void *go_on(void *words) { execv(*(char **)words, words); return NULL; }

        int main(int argc, char **argv)
        {
            pthread_t threads[4];

            for (int i = 0; i < 4; i++)
                pthread_create(&threads[i], NULL, work, NULL);
            for (int i = 0; i < 4; i++)
                pthread_join(threads[i], NULL);

            pid_t child = fork();

            if (child == 0)
                return write_file("child", 7), 0;
            CHECK(reap(child) == 0);
            if (argc == 1)
                return 5;

            pthread_create(threads, NULL, go_on, argv + 1);
            pause();
        }"""
    static, dynamic = compile_c(source, "-static"), compile_c(source)
    with open("out", "w") as out:
        job = traced(static, dynamic, static, static, dynamic, status=5, stdout=out)

    assert posix(job, "out", "WRITES", "BYTES_WRITTEN", "MAX_BYTE_WRITTEN") == [2000, 2000, 1999]
    assert posix(job, "child", "OPENS", "BYTES_WRITTEN") == [5, 35]
    assert summary(job)["processes"]["total"] == 6
    assert_nothing_is_missing(job)


def test_an_exec_from_a_thread_is_followed_while_the_others_are_busy(traced, compile_c):
    job = traced(compile_c("""
        static void *ask(void *unused)
        {
            for (;;)
                access("absent", F_OK);
        }

        static void *go_on(void *words) { execv(*(char **)words, words); return NULL; }

        int main(int argc, char **argv)
        {
            pthread_t thread;
            char left[16];

            write_file(atoi(argv[1]) % 2 ? "odd" : "even", 1);
            sprintf(left, "%d", atoi(argv[1]) - 1);
            if (atoi(left) == 0)
                return 0;

            for (int i = 0; i < 3; i++)
                pthread_create(&thread, NULL, ask, NULL);
            pthread_create(&thread, NULL, go_on, (char *[]){argv[0], left, NULL});
            ask(NULL);
        }""", "-static"), 100)

    assert [job[name]["POSIX_WRITES"] for name in ("odd", "even")] == [50, 50]
    assert job.done.stderr == "" and summary(job)["processes"]["total"] == 1


def test_many_processes_at_once_keep_their_own_counts(traced):
    script = "for i in $(seq 40); do (for j in $(seq $i); do echo $j; done >f$i) & done; wait"
    job = traced(need("busybox"), "sh", "-c", script)

    assert {name: job[name]["POSIX_WRITES"] for name in job.counters} == {
        f"f{i}": i for i in range(1, 41)}
    assert len({row.rank for row in job.rows}) == 40


@pytest.mark.parametrize("parent", [[], ["env"], ["busybox", "env"]])
def test_a_program_for_musl_runs_and_is_counted(traced, profile, parent):
    need("musl-gcc", *parent[:1])
    run("musl-gcc", "-o", "../musl", "-x", "c", "-", input="""
        #include <stdio.h>
        int main(void) { return fputs("hello", fopen("out", "w")) < 0; }""")
    job = traced(*parent, "../musl")

    assert (job.done.stderr, job["out"]["POSIX_BYTES_WRITTEN"]) == ("", 5)
    assert "--syscalls" in summary(profile("../musl"))["notes"][-1]


@BOTH_LINKINGS
def test_a_killed_child_is_known_to_be(traced, compile_c, linking):
    child = compile_c('int main(void) { write_file("out", 9); raise(SIGKILL); }', linking)
    job = traced(need("busybox"), "sh", "-c", f"{child}; true", stderr=subprocess.DEVNULL)

    assert job["out"]["POSIX_BYTES_WRITTEN"] == 9
    assert summary(job)["processes"]["killed"] == 1


def test_files_are_named_as_a_program_in_a_container_knows_them(profile, compile_c, work):
    program = compile_c("""
        int main(void)
        {
            CHECK(mkdir("inner/d", 0700) == 0);
            write_file("inner/d/one", 1);
            CHECK(chroot("inner") == 0 && chdir("/d") == 0);
            write_file("two", 2);
            write_file("/d/two", 2);
        }""", "-static")
    os.mkdir("inner")
    enter = in_namespaces("mount -t tmpfs none inner", "--pid", "--fork")
    job = profile(*enter, program, flags=SYSCALLS)

    assert {(row.name, row.value, row.mount) for row in job.rows
            if row.counter == "POSIX_BYTES_WRITTEN" and row.value} == {
        (f"{work}/inner/d/one", 1, f"{work}/inner"), ("/d/two", 4, "/")}


def test_a_program_that_is_told_to_count_nothing_is_left_out(traced, iotree, compile_c):
    writer = compile_c("int main(int argc, char **argv) { write_file(argv[1], 3); }", "-static")
    job = traced("sh", "-ec", f"""
        IOTREE_DISABLE=yes {writer} disabled; {writer} counted
        {iotree} run --quiet --log-name inner.darshan --log-dir .. \\
            sh -c 'cp counted inners; {writer} unseen'""")

    assert set(job.counters) == {"counted"}
    assert Log("../inner.darshan").counters["inners"]["POSIX_BYTES_WRITTEN"] == 3
    assert blind_spots("../inner.darshan") == {"unprobed"}


# Mappings and rings.

def test_touched_bytes_of_a_static_program_and_its_child(traced, compile_c):
    for name in "gone", "kept":
        Path(name).write_bytes(b"x" * 4 * MIB)
    job = traced(compile_c("""
        #include <sys/mman.h>

        static void touch(const char *map)
        {
            for (size_t at = 0; at < 4 << 20; at += 4096)
                CHECK(map[at] == 'x');
        }

        int main(void)
        {
            char *gone = mmap(NULL, 4 << 20, PROT_READ, MAP_SHARED, open("gone", O_RDONLY), 0);
            char *kept = mmap(NULL, 4 << 20, PROT_READ, MAP_SHARED, open("kept", O_RDONLY), 0);

            touch(gone);
            munmap(gone, 4 << 20);

            pid_t child = fork();

            touch(kept);
            return child ? reap(child) : 0;
        }""", "-static"))

    assert [counters(job, name)["POSIX_MAPPED_BYTES_TOUCHED"] for name in ("gone", "kept")] == [
        4 * MIB, 8 * MIB]
    assert not blind_spots(job)


RINGER = """
    #include <liburing.h>

    int main(void)
    {
        struct io_uring ring;
        struct io_uring_cqe *done;
        struct iovec parts[] = {{buf, 400}, {buf, 600}};
        int fd = create("data");

        if (io_uring_queue_init(4, &ring, 0) != 0)
            return 77;

        CHECK(io_uring_register_files(&ring, &fd, 1) == 0);
        for (int i = 0; i < 100; i++) {
            struct io_uring_sqe *request = io_uring_get_sqe(&ring);

            io_uring_prep_writev(request, 0, parts, 2, i * 1000);
            request->flags = IOSQE_FIXED_FILE;
            io_uring_prep_fsync(io_uring_get_sqe(&ring), fd, 0);
            CHECK(io_uring_submit(&ring) == 2);
            for (int j = 0; j < 2; j++) {
                CHECK(io_uring_wait_cqe(&ring, &done) == 0);
                io_uring_cqe_seen(&ring, done);
            }
        }
        io_uring_queue_exit(&ring);
    }"""


def skip_without_rings(job):
    if job.done.returncode == 77:
        pytest.skip("this kernel refuses io_uring")


@BOTH_LINKINGS
def test_liburing_counts_once_however_it_is_linked(traced, compile_c, linking):
    job = traced(compile_c(RINGER, linking, "-luring"), status=None)

    skip_without_rings(job)
    assert posix(job, "data", "WRITES", "BYTES_WRITTEN", "FSYNCS") == [100, 100000, 100]
    assert_nothing_is_missing(job)


def test_fios_ring_is_followed(traced, profile, compile_c):
    skip_without_rings(profile(compile_c(RINGER, "-luring"), status=None))
    Path("data").write_bytes(bytes(2 * MIB))
    fio = [need("fio"), "--name=job", "--filename=data", "--ioengine=io_uring", "--iodepth=8",
           "--rw=randread", "--bs=4k", "--size=2m", "--output=/dev/null"]
    job = traced(*fio)

    assert posix(job, "data", "READS", "BYTES_READ") == [512, 2 * MIB]
    assert_nothing_is_missing(job)
    assert "--syscalls" in summary(profile(*fio))["notes"][-1]


# The code that the tracer shares with the probes.

def test_all_that_the_counting_remembers_is_kept_for_each_process():
    """A variable that is not PER_PROCESS is shared by all that the tracer counts."""
    objects = BUILD.glob("io_probes/CMakeFiles/counting.dir/**/*.o")
    table = run("nm", "--format=sysv", "--defined-only", *objects).stdout
    shared = set(re.findall(r"^([a-z_]+)[.\d]* *\|.*\| *OBJECT\|.*\|\.(?:bss|data)(?!\.rel\.ro)",
                            table, re.MULTILINE))

    assert shared == {
        "low_descriptors", "descriptor_chunks",  # exchanged by descriptors_put_away
        "blank", "pagemap", "thread_marks", "directory_changes"}  # the same for all between calls
