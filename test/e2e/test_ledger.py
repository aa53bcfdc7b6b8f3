"""The books balance: what the kernel counted is in a record, is known to be no file's, or is named
as unexplained."""
import os
import sys
from pathlib import Path

import pytest

from product import Iotree, run
from ranks import Mpi, on_both
from summaries import MIB, gives_all_clear, summary
from tools import need

# It writes 20 MB, and with an argument by libc's own function, which no probe sees.
WRITER = r"""
#include <dlfcn.h>

int main(int argc, char **argv)
{
    ssize_t (*put_bytes)(int, const void *, size_t) = write;
    int fd = create("out");

#ifndef STATIC
    if (argc > 1)
        put_bytes = dlsym(dlopen("libc.so.6", RTLD_NOW), "write");
#endif
    for (int i = 0; i < 20000; i++)
        CHECK(put_bytes(fd, buf, 1000) == 1000);
}
"""

# Copies its input to its output, by the functions that its argument names.
FILTER = r"""
#include <locale.h>
#include <wchar.h>

#define IS(word) (strcmp(argv[1], word) == 0)

int main(int argc, char **argv)
{
    char line[100];
    wchar_t wide[100];
    ssize_t size;

    for (int c; IS("inlined") && (c = getc_unlocked(stdin)) != EOF;)
        putc_unlocked(c, stdout);
    while (IS("lines") && fgets(line, sizeof line, stdin))
        fputs(line, stdout), fflush(stdout);
    while (IS("formats") && scanf("%99s", line) == 1)
        printf("%s\n", line);
    while (IS("items") && (size = fread(buf, 1, 5000, stdin)) > 0)
        fwrite(buf, 1, size, stdout);
    while (IS("wide") && fgetws(wide, 100, stdin))
        fputws(wide, stdout);
    while (IS("vectors") && (size = readv(0, &(struct iovec){buf, 5000}, 1)) > 0)
        CHECK(writev(1, &(struct iovec){buf, size}, 1) == size);
    while (IS("splice") && splice(0, NULL, 1, NULL, 1 << 16, 0) > 0)
        continue;
}
"""


@pytest.fixture(scope="module")
def writer(compile_c):
    return compile_c(WRITER, "-ldl", name="writer")


@pytest.fixture(scope="module")
def static_writer(compile_c):
    return compile_c(WRITER, "-static", "-DSTATIC", name="static-writer")


@pytest.fixture(scope="module")
def copier(compile_c):
    return compile_c(FILTER, "-include", "sys/uio.h")


def unexplained(job):
    kernel = summary(job)["kernel"]
    return kernel["unexplained_read"], kernel["unexplained_written"]


def about(size):
    return pytest.approx(size, rel=0.01)


def test_the_kernel_agrees_with_the_probes(profile, writer):
    document = summary(profile(writer))
    (process,) = document["ledgers"]

    assert document["kernel"]["written"] == process["written"] == 20_000_000
    assert document["kernel"]["unexplained_written"] == 0 and document["notes"] == []
    assert document["kernel"]["system_time"] + document["kernel"]["user_time"] > 0


@pytest.mark.parametrize("flags", [[], ["--observe=no"]])
def test_calls_that_go_round_the_probes_are_unexplained(profile, writer, flags):
    document = summary(profile(writer, "unseen", flags=["--quiet", *flags]))

    assert document["kernel"]["unexplained_written"] == 20_000_000
    assert document["unexplained_programs"] == ["writer"] and "writer" in document["notes"][0]
    assert not gives_all_clear(document)


@pytest.mark.parametrize("script", [
    "exec {}", "{}; true", "({}; true); true", "sh -c '{}; true'; true", "{} & wait",
    "{}; head -c 30000000 /dev/zero | cat >/dev/null"])
def test_a_static_program_is_unexplained_once_however_deep_it_is(profile, static_writer, script):
    job = profile("sh", "-c", script.format(static_writer))
    assert unexplained(job) == (0, about(20e6)) and not gives_all_clear(summary(job))


def test_a_static_command_is_unexplained_to_the_byte(profile, static_writer):
    assert unexplained(profile(static_writer)) == (0, 20_000_000)


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("script", [
    "{0}; {0}; true", "({0}; ({0}; true); true); true", "x=$({0} | cat); {0} & wait"])
def test_children_are_not_counted_again_in_their_parents(profile, writer, shell, script):
    job = profile(need(shell), "-c", script.format(writer))
    assert unexplained(job) == (0, 0) and summary(job)["kernel"]["written"] == about(40e6)


def test_a_probed_child_of_a_static_program_is_explained(profile, compile_c, writer):
    between = compile_c("int main(int argc, char **argv) { return system(argv[1]); }", "-static")
    assert unexplained(profile("sh", "-c", f"{between} {writer}; true")) == (0, 0)


def test_a_killed_child_is_explained(profile, writer):
    assert unexplained(profile("sh", "-c", f"sh -c '{writer}; kill -KILL $$'; true")) == (0, 0)


@pytest.mark.parametrize("way",
                         ["inlined", "lines", "formats", "items", "wide", "vectors", "splice"])
def test_pipes_raise_no_alarm(profile, copier, way):
    job = profile("sh", "-c", f"seq 500000 | {copier} {way} | wc -c")
    kernel = summary(job)["kernel"]

    assert job.done.stdout == "3388895\n" and unexplained(job) == (0, 0)
    assert kernel["other_written"] == about(2 * 3388895)


def test_sockets_raise_no_alarm(profile):
    assert unexplained(profile(sys.executable, "-c", """if True:
        import os, socket
        ours, theirs = socket.socketpair()
        for _ in range(5000):
            os.read(theirs.fileno(), os.write(ours.fileno(), bytes(4000)))""")) == (0, 0)


def test_what_a_stream_reads_ahead_raises_no_alarm(profile, compile_c):
    Path("in").write_bytes(bytes(MIB))
    job = profile(compile_c("""
        int main(void)
        {
            FILE *in = fopen("in", "r");

            for (long i = 0; i < 2000; i++)
                CHECK(fseek(in, i * 77777 % 1000000, SEEK_SET) == 0 && fgetc(in) == 0);
            for (long i = 0; i < 2000; i++)
                CHECK((in = fopen("in", "r")) && fgetc(in) == 0 && fclose(in) == 0);
        }"""))

    assert unexplained(job) == (0, 0) and summary(job)["kernel"]["other_read"] > 10 * MIB


def test_our_own_bytes_raise_no_alarm(profile, compile_c):
    program = compile_c("""
        #include <spawn.h>

        int main(void)
        {
            char *words[] = {"true", NULL};
            char name[16];
            pid_t child;

            for (int i = 0; i < 300; i++) {
                sprintf(name, "file-%d", i);
                write_file(name, 1);
                CHECK(posix_spawnp(&child, "true", NULL, NULL, words, environ) == 0);
                CHECK(reap(child) == 0);
            }
        }""")
    job = profile("sh", "-c", f"{program}; true", env={"IOTREE_STATS_DEST": "file:/dev/null"})

    assert unexplained(job) == (0, 0)


def test_bytes_that_the_kernel_leaves_out_hide_no_others(profile, compile_c):
    Path("in").write_bytes(bytes(4 * MIB))
    job = profile(compile_c("""
        #include <dlfcn.h>

        int main(void)
        {
            __typeof__(&read) get_bytes = dlsym(dlopen("libc.so.6", RTLD_NOW), "read");
            int in = open("in", O_RDONLY);
            int ends[2];

            CHECK(pipe(ends) == 0);
            while (splice(in, NULL, ends[1], NULL, 4096, 0) > 0)
                CHECK(get_bytes(ends[0], buf, 4096) == 4096);
        }""", "-ldl"))

    assert unexplained(job) == (about(4 * MIB), 0)


def test_the_page_cache_is_told_from_storage(iotree, profile):
    with open("in", "wb") as file:
        file.write(os.urandom(16 * MIB))
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    cold, warm = (profile("dd", "if=in", "of=/dev/null", "bs=1M") for _ in range(2))

    if run("stat", "-fc", "%T", ".").stdout.strip() not in ("ext2/ext3", "xfs", "btrfs"):
        pytest.skip("this folder is not on a disk")
    assert summary(cold)["kernel"]["storage_read"] >= 16 * MIB
    assert summary(cold)["kernel"]["cached_read"] < MIB
    assert summary(warm)["kernel"]["cached_read"] > 15 * MIB
    assert "MiB from the page cache" in iotree("summary", warm.log).stdout


def test_time_in_the_kernel_that_no_call_explains_forbids_an_all_clear(profile, compile_c):
    Path("in").touch()
    document = summary(profile(compile_c("""
        #include <dlfcn.h>
        #include <sys/resource.h>

        int main(void)
        {
            int (*ask)(const char *, int) = dlsym(dlopen("libc.so.6", RTLD_NOW), "access");
            struct rusage used = {0};
            char name[4000] = "";

            for (int i = 0; i < 1900; i++)
                strcat(name, "./");
            close(open("in", O_RDONLY));
            while (used.ru_stime.tv_sec < 1 && ask(name, F_OK) == 0)
                getrusage(RUSAGE_SELF, &used);
        }""", "-ldl")))

    assert document["kernel"]["unexplained_time"] > 0.9 and not gives_all_clear(document)


def test_a_program_that_is_only_preloaded_takes_its_own_ledger(writer):
    run(writer, "unseen", env={"LD_PRELOAD": Iotree.preload, "IOTREE_LOG_NAME": "job.darshan"})
    document = summary("job.darshan")

    assert document["kernel"]["unexplained_written"] == 20_000_000
    assert (document["observed"], document["waits"]) == ("no", None)
    assert "No observer" in document["lacks"][0]


def test_a_filter_is_not_tripped_at_exit(profile, compile_c):
    profile(compile_c("""
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>

        int main(void)
        {
            struct sock_filter rules[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

            CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
            CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
        }"""))


@on_both
@pytest.mark.parametrize("is_inside", [True, False], ids=["inside", "outside"])
def test_ranks_and_their_children_are_in_the_joint_log(library, is_inside, writer, static_writer):
    mpi = Mpi(library)
    Path("rank.c").write_text("""
        #include <mpi.h>
        #include <stdlib.h>

        int main(int argc, char **argv)
        {
            MPI_Init(NULL, NULL);
            return system(argv[1]) || system(argv[2]) || MPI_Finalize();
        }""")
    command = [mpi.build(Path("rank.c").resolve()), writer, static_writer]
    log = mpi.log_of(2, *command).path if is_inside else mpi.log_from_outside(2, *command)

    assert summary(log)["kernel"]["unexplained_written"] == about(40e6)
    assert summary(log)["kernel"]["unexplained_read"] == 0


def test_a_merged_log_has_the_ledgers_of_both(iotree, profile, writer):
    iotree("merge", "-o", "both.darshan", profile(writer).log, profile(writer, "unseen").log)
    kernel = summary("both.darshan")["kernel"]

    assert (kernel["written"], kernel["unexplained_written"]) == (40_000_000, 20_000_000)


POOL = """if True:
    import multiprocessing
    with multiprocessing.Pool(2, open, ["/dev/null"]) as pool:
        pool.map(open("out", "w").name.count, "ab")
        pool.map_async(__import__("time").sleep, [99, 99])"""


def test_workers_that_their_pool_ended_did_not_die(iotree, profile):
    job = profile(sys.executable, "-c", POOL)
    processes = summary(job)["processes"]

    assert processes["unseen"] == 0 and processes["killed"] == processes["dismissed"]
    assert "died" not in iotree("summary", job.log).stdout


@pytest.mark.parametrize("call", [
    "wait(NULL)", "waitpid(child, NULL, 0)", "wait4(child, &(int){0}, 0, NULL)",
    "waitid(P_PID, child, &(siginfo_t){0}, WEXITED)"])
def test_a_child_that_crashed_is_known_by_its_signal(iotree, profile, compile_c, call):
    job = profile(compile_c(f"""
        int main(void)
        {{
            pid_t child = fork();

            if (child == 0)
                write_file("out", 1), raise(SIGUSR1);
            CHECK({call} >= 0);
        }}"""))
    processes = summary(job)["processes"]

    assert (processes["killed"], processes["dismissed"], processes["unseen"]) == (1, 0, 0)
    assert "1 process died of a signal" in iotree("summary", job.log).stdout
    assert "SIGUSR1" in iotree("summary", job.log).stdout
