"""Whatever is short, the program runs on, and one line says what was lost or where the data is."""
import os
from pathlib import Path

import pytest

from jobs import LOGS, SPARE, SPOOLS, WRITTEN, in_namespaces, only_log, private_folders
from product import Iotree, run
from ranks import Log
from summaries import listed

__all__ = ["private_folders"]

SCRIPT = "printf hi >out; cat out; /bin/true; exit 3"
LAUNCHERS = {"run": [Iotree.path, "run", "--quiet"],
             "preloaded": ["env", f"LD_PRELOAD={Iotree.preload}"]}

# Runs its arguments as a kernel before 3.17 would.
OLD_KERNEL = """
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <stddef.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
    #define REFUSE(value, error) BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1), \\
                                 BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | error)
    int main(int argc, char **argv)
    {
        enum { WIPEONFORK = 18, POPULATE_WRITE = 23 };
        struct sock_filter rules[] = {
            LOAD(nr), REFUSE(SYS_statx, ENOSYS), REFUSE(SYS_close_range, ENOSYS),
            REFUSE(SYS_pidfd_open, ENOSYS), REFUSE(SYS_pidfd_getfd, ENOSYS),
            REFUSE(SYS_getrandom, ENOSYS), REFUSE(SYS_clone3, ENOSYS),
            REFUSE(SYS_faccessat2, ENOSYS), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_madvise, 0, 5),
            LOAD(args[2]), REFUSE(WIPEONFORK, EINVAL), REFUSE(POPULATE_WRITE, EINVAL),
            BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
        struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

        CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
        return execvp(argv[1], argv + 1);
    }
"""

MANY_FILES = """
    int main(void)
    {
        for (int i = 0; i < 3000; i++) {
            char name[16];

            sprintf(name, "f%d", i);
            int fd = open(name, O_WRONLY | O_CREAT, 0600);
            CHECK(write(fd, "x", 1) == 1 && close(fd) == 0);
        }
    }
"""


@pytest.fixture(params=LAUNCHERS)
def launcher(request):
    return LAUNCHERS[request.param]


@pytest.fixture(scope="module")
def old_kernel(compile_c):
    return compile_c(OLD_KERNEL)


@pytest.fixture(scope="module")
def reader(compile_c):
    return compile_c("""int main(void) {
        char text[2];
        int fd = open("in", O_RDONLY);
        return read(fd, text, 2) != 2 || close(fd) || write(1, text, 2) != 2;
    }""")


def complaints(*command, script=SCRIPT, **options):
    """The lines on stderr, from a script that has otherwise run as it would without us."""
    done = run(*command, "sh", "-c", script, status=3, **options)
    assert done.stdout == "hi"
    return done.stderr.splitlines()


def small(folder, size):
    return in_namespaces(f"mount -t tmpfs -o size={size} none {folder}")


def limited(option, value):
    return ["prlimit", f"--{option}={value}"]


def assert_all_counted():
    counters = Log(only_log())["out"]
    assert counters[WRITTEN] == counters["POSIX_BYTES_READ"] == 2


def test_missing_spool_folder_gives_way_to_the_temporary_one(launcher):
    SPOOLS.rmdir()
    (line,) = complaints(*launcher)
    assert "No such file" in line and line.endswith(f"kept in {SPARE.resolve()}")
    assert_all_counted()


def test_full_spool_folder_gives_way_too(launcher):
    (line,) = complaints(*small(SPOOLS, "4k"), *launcher)
    assert "No space left" in line and line.endswith(f"kept in {SPARE.resolve()}")
    assert_all_counted()


def test_job_that_was_killed_there_is_recovered(iotree):
    SPOOLS.rmdir()
    run(*LAUNCHERS["preloaded"], "sh", "-c", "printf hi >out; cat out; kill -9 $$", status=-9)
    iotree("recover")
    assert_all_counted()


def test_programs_that_find_no_room_are_named_once_and_in_the_log(iotree, launcher):
    fill = f"(exec 2>&-; cat /dev/zero >{SPOOLS}/filler)"
    (line,) = complaints(*small(SPOOLS, "1m"), *launcher, script=f"{fill}; {SCRIPT}")

    assert "missing from the log are" in line and "(No space left on device)" in line
    assert Log(only_log())["out"][WRITTEN] == 2
    assert "cat (No space left on device)" in iotree("summary", only_log()).stdout


@pytest.mark.parametrize("is_old", [False, True])
def test_spool_that_cannot_grow_folds_files_and_keeps_totals(iotree, compile_c, old_kernel, is_old):
    done = run(*small(SPOOLS, "256k"), *[old_kernel] * is_old, iotree, "run", compile_c(MANY_FILES))

    assert "<folded>" in done.stderr
    assert sum(row.value for row in Log(only_log()).rows if row.counter == WRITTEN) == 3000


def test_full_log_folder_keeps_the_counters(iotree, launcher):
    fill = f"(exec 2>&-; cat /dev/zero >{LOGS}/filler)"
    (line,) = complaints(*small(LOGS, "4k"), *launcher, script=f"{fill}; {SCRIPT}")

    assert "No space left" in line and "iotree recover" in line
    iotree("recover")
    assert_all_counted()


def test_log_folder_that_goes_keeps_the_counters(iotree, launcher):
    (line,) = complaints(*launcher, script=f"rmdir {LOGS}; {SCRIPT}")

    assert "No such file" in line and "iotree recover" in line
    LOGS.mkdir()
    iotree("recover")
    assert_all_counted()


def test_without_any_file_size_there_is_no_log(launcher):
    (line,) = complaints(*limited("fsize", 0), *launcher, script="/bin/printf hi; exit 3")
    assert "File too large" in line and "no log" in line
    assert os.listdir(LOGS) == [] and list(SPOOLS.glob("*/*")) == []


def test_file_size_below_a_spools_is_named(launcher):
    (line,) = complaints(*limited("fsize", 16384), *launcher,
                         script=f"sleep 0.2; {SCRIPT}")
    assert "missing from the log" in line and "sh (File too large)" in line


@pytest.mark.parametrize("limit", [("fsize", 1 << 16), ("as", 24 << 20), ("nofile", 12)], ids=str)
def test_tight_limit_costs_nothing(launcher, limit):
    """Each folder that the shell searches takes room, so the developer's PATH mustn't decide."""
    assert complaints(*limited(*limit), *launcher, script=f"sleep 0.2; {SCRIPT}",
                      env={"PATH": "/usr/bin:/bin"}) == []
    assert_all_counted()


@pytest.mark.parametrize("limit", [("nofile", count) for count in range(4, 9)] +
                         [("as", mib << 20) for mib in (6, 8, 12)], ids=str)
def test_tighter_limit_gives_a_whole_log_or_a_line_says_why(iotree, reader, launcher, limit):
    """By chance a call is slow enough to get a site, whose name may find no memory."""
    Path("in").write_text("hi")
    done = run(*limited(*limit), *launcher, reader)
    lines = done.stderr.splitlines()
    if limit[0] == "as":
        lines = [line for line in lines if "only addresses" not in line]

    assert done.stdout == "hi" and len(lines) <= 1
    if lines and "recover" in lines[0]:
        iotree("recover")
    if not lines or "recover" in lines[0]:
        assert Log(only_log())["in"]["POSIX_BYTES_READ"] == 2
    else:
        assert "no log" in lines[0]


def test_proc_is_not_needed(launcher):
    assert complaints(*in_namespaces("mount -t tmpfs none /proc"), *launcher) == []
    assert_all_counted()


def test_without_proc_a_call_site_in_a_library_has_its_name(launcher, compile_c):
    library = compile_c("""void save(int fd) {
        for (int i = 0; i < 100000; i++)
            CHECK(write(fd, "x", 1) == 1);
    }""", "-fPIC", "-shared")
    program = compile_c('void save(int); int main(void) { save(create("out")); }', "-xnone",
                        library)

    assert run(*in_namespaces("mount -t tmpfs none /proc"), *launcher, program).stderr == ""
    assert listed(only_log(), "site")[0]["function"] == "save"


def test_old_kernel_counts_the_same(old_kernel, launcher):
    dumps = {"IOTREE_STATS_DEST": "file:dump-%p", "IOTREE_STATS_TRIGGER": "exit,timer:10ms"}

    assert complaints(old_kernel, *launcher, script=f"(echo >child); {SCRIPT}", env=dumps) == []
    assert_all_counted()
    assert Log(only_log())["child"][WRITTEN] == 1


def test_old_kernel_leaves_no_pipe_open_behind_the_program(iotree, old_kernel):
    """The program goes on only when the reader has seen the pipe's end."""
    os.mkfifo("seen")
    job = f"{old_kernel} {iotree} run sh -c 'exec 7>&-; read line <seen' 7>&1 >/dev/null"
    run("sh", "-c", f"exec {job} | (cat; echo >seen)")


def test_doctor_warns_of_a_missing_proc(iotree):
    done = run(*in_namespaces("mount -t tmpfs none /proc"), iotree, "doctor")
    assert "warn  /proc      it is missing" in done.stdout
