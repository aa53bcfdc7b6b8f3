"""Programs that do odd things get the same results with the probes as without."""
import platform
from pathlib import Path

import pytest

from counting import PRELOADED
from jobs import SPOOLS, WRITTEN, in_namespaces, job_folders, only_log, private_folders
from product import Iotree, run, wait_until
from ranks import Log
from summaries import summary
from tools import need

__all__ = ["private_folders"]

RUN = [Iotree.path, "run", "--quiet", "--"]
FORMS = pytest.mark.parametrize("prefix", [RUN, ["env", f"LD_PRELOAD={Iotree.preload}"]],
                                ids=["run", "preloaded"])

BAD_POINTERS = r"""
#include <aio.h>
#include <dirent.h>
#include <linux/aio_abi.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#define TRY(call) \
    (errno = 0, result = (long)(call), dprintf(1, "%s %d %d\n", #call, result < 0, errno))

static void try_all(void *bad)
{
    static char *words[] = {"true", NULL};
    const struct timespec omitted[] = {{0, UTIME_OMIT}, {0, UTIME_OMIT}};
    int fd = create("data"), ends[2];
    struct iocb vector = {.aio_lio_opcode = IOCB_CMD_PWRITEV, .aio_fildes = fd,
                          .aio_buf = (long)bad, .aio_nbytes = 9};
    char *bad_list[] = {bad, NULL};
    aio_context_t context = 0;
    struct stat status;
    long result;
    pid_t child;

    put(fd, 100);
    CHECK(pipe(ends) == 0);
    syscall(SYS_io_setup, 4, &context);

    TRY(open(bad, O_RDONLY)), TRY(openat(-5, bad, O_TMPFILE)), TRY(creat(bad, 0600));
    TRY(fopen(bad, "r")), TRY(fopen(bad, "?")), TRY(freopen(bad, "r", fopen("data", "r")));
    TRY(stat(bad, &status)), TRY(stat("data", bad)), TRY(fstat(fd, bad));
    TRY(fstatat(fd, bad, &status, -1)), TRY(statx(fd, bad, -1, 0, bad));
    TRY(pread(fd, bad, 50, 0)), TRY(write(fd, bad, 50)), TRY(readv(fd, bad, 9));
    TRY(writev(fd, bad, 0)), TRY(pwritev2(fd, bad, 9, 0, 0));
    TRY(sendfile(ends[1], fd, bad, 1)), TRY(copy_file_range(fd, bad, fd, bad, 0, 0));
    TRY(splice(fd, bad, ends[1], NULL, 0, 0)), TRY(splice(fd, bad, ends[1], NULL, 1, 0));
    TRY(rename(bad, "x")), TRY(rename("absent", bad)), TRY(renameat2(fd, bad, fd, bad, -1));
    TRY(link("absent", bad)), TRY(symlink("", bad)), TRY(linkat(-5, "x", fd, bad, 0));
    TRY(access(bad, -1)), TRY(mkdir(bad, 0)), TRY(unlinkat(fd, bad, -1)), TRY(chdir(bad));
    TRY(truncate(bad, -1)), TRY(readlink(bad, buf, 0)), TRY(mknod(bad, S_IFDIR, 0));
    TRY(utimensat(AT_FDCWD, bad, omitted, 0)), TRY(setxattr(bad, "", buf, 0, -1));
    TRY(fcntl(fd, F_SETLK, bad)), TRY(getdents64(open(".", O_RDONLY), bad, 999));
    TRY(pipe(bad)), TRY(socketpair(AF_UNIX, SOCK_STREAM, 0, bad)), TRY(aio_fsync(-1, bad));
    TRY(execve(bad, words, environ)), TRY(execve("/bin/true", bad, environ));
    TRY(execve("/bin/true", words, bad)), TRY(execve("/bin/true", words, bad_list));
    TRY(fexecve(open("/bin/true", O_RDONLY), bad_list, environ));
    TRY(-posix_spawn(&child, "/bin/true", NULL, NULL, words, bad_list));
    TRY(syscall(SYS_execve, "/bin/true", words, bad)), TRY(syscall(SYS_clone3, bad, 88));
    TRY(syscall(SYS_openat2, fd, "x", bad, 24)), TRY(syscall(SYS_statx, fd, bad, 0, 0, bad));
    TRY(syscall(SYS_io_submit, context, 9, bad)), TRY(syscall(SYS_io_submit, context, 1, bad_list));
    TRY(syscall(SYS_io_submit, context, 1, &(struct iocb *){&vector}));
}

int main(void)
{
    char *pages = mmap(NULL, 1 << 17, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    try_all((void *)1);
    try_all(pages);

    /* It starts well, and runs off the end of its page. */
    CHECK(mprotect(pages, 1 << 16, PROT_READ | PROT_WRITE) == 0);
    try_all(memset(pages + (1 << 16) - 3, 'x', 3));
}
"""


def test_bad_pointers_get_the_kernels_errors(compile_c):
    program = compile_c(BAD_POINTERS, "-w")
    bare = run(program).stdout

    assert run(*RUN, program).stdout == bare and bare.count(" 1 14\n") > 60


@FORMS
@pytest.mark.parametrize("call", ["prctl(", "syscall(SYS_prctl,"])
def test_io_goes_on_and_is_timed_without_the_cycle_counter(compile_c, prefix, call):
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 can forbid it everywhere")
    run(*prefix, compile_c("""
        #include <sys/prctl.h>

        int main(void)
        {
            write_file("before", 1);
            CHECK(%s PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
            usleep(200000);
            if (fork() == 0)
                write_file("child", 2);
            else
                wait(NULL), fputs("abc", open_stream("stream", "w")), write_file("after", 4);
        }""" % call))

    log = Log(only_log())
    opened = {name: log[name]["POSIX_F_OPEN_START_TIMESTAMP"] for name in ("before", "after")}
    assert (log["child"][WRITTEN], log["after"][WRITTEN]) == (2, 4)
    assert log["stream"]["STDIO_BYTES_WRITTEN"] == 3
    assert opened["before"] + 0.19 < opened["after"] < float(log.header["run time"]) + 0.01


def test_strict_seccomp_ends_the_counting_and_not_the_program(compile_c):
    program = compile_c("""
        #include <linux/seccomp.h>
        #include <sys/prctl.h>

        int main(void)
        {
            int fd = create("data");

            put(fd, 1);
            if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
                return 77;
            put(fd, 10);
            put(1, 1);
            syscall(SYS_exit, 0);
        }""")
    if run(program, status=None).returncode == 77:
        pytest.skip("there is a seccomp filter already")

    run(*RUN, program)
    assert Path("data").stat().st_size == 11 and Log(only_log())["data"][WRITTEN] == 1
    assert any("strict seccomp" in note for note in summary(only_log())["notes"])


PRELOAD_LAST = ["sh", "-c", f'LD_PRELOAD=$LD_PRELOAD:{Iotree.preload} exec "$@"', "sh"]


@pytest.mark.parametrize("outside, inside", [
    ([], RUN), (RUN, []), ([], PRELOAD_LAST), (["env", f"LD_PRELOAD={Iotree.preload}"], [])])
@pytest.mark.parametrize("clock", ["-15d", "2001-01-01 00:00:00", "+0 x1000"])
def test_a_faked_clock_is_the_programs_alone(outside, inside, clock):
    Path("mark").touch()
    run(*outside, need("faketime"), "-f", clock, *inside, "sh", "-c",
        "dd if=/dev/zero of=data count=9 status=none; date >date")

    log = Log(only_log())
    start = int(log.header["start_time"])
    assert log["data"][WRITTEN] == 9 * 512 and job_folders() == []
    assert Path("mark").stat().st_mtime - 1 <= start + float(log.header["run time"])
    assert start + float(log.header["run time"]) <= only_log().stat().st_mtime + 1
    assert clock[0] != "2" or "2001" in Path("date").read_text()


REUSES_STDERR = r"""
int main(int count, char **words)
{
    close(2);
    CHECK(create("data") == 2);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();

        if (child == 0 && count > 1)
            execl("/bin/true", "true", NULL);
        if (child == 0)
            write_file("other", 1), exit(0);
        reap(child);
    }
    return write(2, "DATA", 4) != 4;
}
"""


@pytest.mark.parametrize("words", [[], ["exec"]])
def test_run_says_each_warning_once_and_none_reaches_descriptor_two(compile_c, iotree, words):
    done = iotree("run", "--quiet", "--dest", "file:absent/%e", "--", "env", "IOTREE_EXLUDE=x",
                  compile_c(REUSES_STDERR), *words)

    assert Path("data").read_text() == "DATA"
    assert done.stderr.count("did you mean IOTREE_EXCLUDE") == 1
    assert done.stderr.count("absent/program:") == 1


def test_preloaded_process_warns_only_on_the_stderr_that_it_started_with(compile_c):
    done = run(compile_c(REUSES_STDERR), env=PRELOADED | {"IOTREE_STATS_DEST": "file:absent/%p"})
    assert Path("data").read_text() == "DATA" and done.stderr.count("can't dump") == 1


def test_child_that_finds_the_spool_folder_read_only_is_named(iotree):
    folder = SPOOLS.resolve()
    container = in_namespaces(f"mount --bind -o ro {folder} {folder}")
    done = run(*RUN, *container, "dd", "if=/dev/zero", "of=data", "count=1", "status=none")

    assert done.stderr == "" and Path("data").stat().st_size == 512
    assert any("dd (the spool folder is read-only)" in note
               for note in summary(only_log())["notes"])


@FORMS
@pytest.mark.parametrize("ending", [
    "at_quick_exit(last); quick_exit(0)",
    'fputs("abcde", fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on}))',
    "last(); syscall(SYS_exit_group, 0)",
])
def test_the_last_things_that_a_process_does_are_counted(compile_c, prefix, ending):
    run(*prefix, compile_c("""
        void last(void) { write_file("last", 5); }
        ssize_t pass_on(void *unused, const char *bytes, size_t size) { last(); return size; }
        int main(void) { write_file("first", 1); %s; }""" % ending))

    log = Log(only_log())
    assert (log["first"][WRITTEN], log["last"][WRITTEN]) == (1, 5)


@FORMS
def test_first_process_that_ends_through_daemon_gets_its_log(compile_c, prefix, work):
    run(*prefix, compile_c(r"""
        int main(int count, char **words)
        {
            write_file("first", 1);
            CHECK(daemon(0, 0) == 0);
            while (access(words[1], F_OK) != 0)
                usleep(1000);

            int is_right = getsid(0) == getpid() && !strcmp(getcwd(buf, 9), "/") &&
                           read(0, buf, 1) == 0;

            write_file(words[2], is_right);
        }"""), work / "go", work / "done")
    Path("go").touch()

    assert Log(only_log())["first"][WRITTEN] == 1
    assert summary(only_log())["processes"]["running"] == 1
    wait_until(lambda: Path("done").exists() and Path("done").stat().st_size == 1)
