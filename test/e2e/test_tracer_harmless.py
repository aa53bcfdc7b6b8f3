"""A program under `iotree run --syscalls` keeps its signals, job control and status."""
import os
import platform
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from jobs import has_ended, in_namespaces
from product import PATIENCE, REPOSITORY, SYSCALLS, run, wait_until
from summaries import summary
from tools import need
from users import copy_build

NOBODY = 65534


@contextmanager
def started(iotree, script, **options):
    """A static shell in a group of its own, with its id, once it has printed that."""
    command = [iotree, "run", *SYSCALLS, need("busybox"), "sh", "-c", f"echo $$; {script}"]
    with subprocess.Popen(command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          preexec_fn=os.setpgrp, **options) as job:
        try:
            yield job, int(job.stdout.readline())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)


def tracer_of(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("TracerPid:")[2].split()[0])


@pytest.mark.parametrize("ending, status", [
    ("return 7", 7), ("abort()", -signal.SIGABRT), ("raise(SIGTRAP)", -signal.SIGTRAP),
    ("*(volatile int *)8 = 0", -signal.SIGSEGV), ("raise(SIGKILL)", -signal.SIGKILL)])
def test_it_ends_as_without(traced, compile_c, ending, status):
    program = compile_c(f'int main(void) {{ write_file("out", 3); {ending}; }}', "-static", "-w")

    assert traced(program, status=status)["out"]["POSIX_BYTES_WRITTEN"] == 3


def test_descriptors_variables_and_masks_are_as_without(traced, profile):
    script = "ls /proc/self/fd; env | grep -v ^IOTREE_; grep -E '^Sig(Blk|Ign)' /proc/self/status"

    assert traced("sh", "-c", script).done.stdout == profile("sh", "-c", script).done.stdout


def test_errors_and_bad_pointers_are_the_kernels(traced, compile_c):
    job = traced(compile_c("""
        #include <sys/uio.h>

        #define FAILS(call, error) CHECK((call) == -1 && errno == error)

        int main(void)
        {
            int fd = create("data");

            memset(buf, 'a', sizeof buf - 1);
            FAILS(open((char *)8, O_RDONLY), EFAULT);
            FAILS(open(buf, O_RDONLY), ENAMETOOLONG);
            FAILS(syscall(SYS_renameat2, AT_FDCWD, NULL, AT_FDCWD, NULL, 0), EFAULT);
            FAILS(writev(fd, (void *)8, 3), EFAULT);
            FAILS(writev(fd, (void *)buf, -1), EINVAL);
            FAILS(syscall(SYS_io_submit, 0, 1000000, 8), EINVAL);
            FAILS(read(-5, buf, 1), EBADF);
            FAILS(read(1 << 30, buf, 1), EBADF);
            put(fd, 4);
        }""", "-static", "-w"))

    assert (job["data"]["POSIX_WRITES"], job["data"]["POSIX_BYTES_WRITTEN"]) == (1, 4)


@pytest.mark.parametrize("flags, result", [("SA_RESTART", 1), ("0", -1)])
def test_a_signal_interrupts_or_restarts_a_call_as_without(traced, compile_c, flags, result):
    job = traced(compile_c(f"""
        #include <sys/time.h>

        static int ends[2];

        static void feed(int number) {{ put(ends[1], {result} > 0); }}

        int main(void)
        {{
            struct sigaction action = {{.sa_handler = feed, .sa_flags = {flags}}};

            CHECK(pipe(ends) == 0);
            sigaction(SIGALRM, &action, NULL);
            setitimer(ITIMER_REAL, &(struct itimerval){{{{0, 50000}}, {{0, 50000}}}}, NULL);
            CHECK(read(ends[0], buf, 1) == {result} && ({result} > 0 || errno == EINTR));
        }}""", "-static"))

    assert summary(job)["notes"] == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only there can the call be made again")
def test_ignored_signals_neither_end_a_wait_nor_keep_it_from_ending(traced, compile_c):
    job = traced(compile_c("""
        #include <sys/epoll.h>

        int main(void)
        {
            pid_t parent = getpid(), child = fork();
            struct epoll_event event;
            sigset_t none = {0};

            while (child == 0 && kill(parent, SIGWINCH) == 0)
                usleep(10000);
            if (child == 0)
                return 0;

            CHECK(epoll_wait(epoll_create1(0), &event, 1, 200) == 0);
            kill(child, SIGTERM);
            CHECK(sigtimedwait(&none, NULL, &(struct timespec){0, 200000000}) == -1);
            CHECK(errno == EAGAIN);
        }""", "-static"))

    assert job.done.stderr == ""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(iotree, send):
    script = "trap 'echo one' USR1; trap 'echo two' USR2; echo ready; while :; do read -r; done"
    with started(iotree, script) as (job, _):
        assert job.stdout.readline() == "ready\n"
        for _ in range(3):
            send(job.pid, signal.SIGUSR1)
            assert job.stdout.readline() == "one\n"
            job.send_signal(signal.SIGUSR2)
            assert job.stdout.readline() == "two\n"


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP])
def test_the_job_stops_and_continues(iotree, number):
    with started(iotree, "while :; do echo >>busy; done") as (job, program):
        def is_stopped():
            return "State:\tt" in Path(f"/proc/{program}/status").read_text()

        for _ in range(3):
            os.killpg(job.pid, number)
            assert os.WIFSTOPPED(os.waitpid(job.pid, os.WUNTRACED)[1])
            wait_until(is_stopped)

            size = Path("busy").stat().st_size if Path("busy").exists() else 0
            os.killpg(job.pid, signal.SIGCONT)
            wait_until(lambda: Path("busy").exists() and Path("busy").stat().st_size > size + 10)


def test_a_parent_sees_its_child_stop_and_continue(traced, compile_c):
    job = traced(compile_c("""
        int main(void)
        {
            int ends[2], status;

            CHECK(pipe(ends) == 0);

            pid_t child = fork();

            if (child == 0)
                return raise(SIGSTOP), write_file("woken", 1), get(ends[0], 1), 3;

            CHECK(waitpid(child, &status, WUNTRACED) == child && WSTOPSIG(status) == SIGSTOP);
            CHECK(usleep(100000) == 0 && access("woken", F_OK) != 0 && kill(child, SIGCONT) == 0);
            CHECK(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
            put(ends[1], 1);
            CHECK(reap(child) == 3);
        }""", "-static"))

    assert job["woken"]["POSIX_WRITES"] == 1


def test_a_daemon_goes_on_after_the_job_and_the_tracer_ends_with_it(iotree):
    os.mkfifo("go")
    script = "(read -r <go; cat /proc/self/status >status; echo done >out) </dev/null >/dev/null &"
    with started(iotree, f"read -r; {script}") as (job, program):
        tracer = tracer_of(program)
        assert job.communicate("\n", timeout=PATIENCE)[0] == "" and job.returncode == 0

        Path("go").write_text("\n")
        wait_until(lambda: has_ended(tracer))

    assert Path("out").read_text() == "done\n"


def test_a_killed_tracer_takes_the_job_with_it_and_leaves_a_log(iotree, work):
    script = "echo 123 >out; echo ready; read -r"
    with started(iotree, script, stderr=subprocess.PIPE) as (job, program):
        assert job.stdout.readline() == "ready\n"
        os.kill(tracer_of(program), signal.SIGKILL)

        assert job.wait(PATIENCE) == -signal.SIGKILL
        assert "the tracer was killed" in job.stderr.read()

    assert f"POSIX_BYTES_WRITTEN\t4\t{work}/out" in iotree("parse", *work.glob("*.darshan")).stdout


def test_a_sanitized_program_ends_well(traced, compile_c):
    program = compile_c('int main(void) { write_file("out", 3); }', "-fsanitize=address")

    assert traced(program)["out"]["POSIX_BYTES_WRITTEN"] == 3


def test_a_child_that_asks_not_to_be_traced_can_use_files(traced, compile_c):
    job = traced(compile_c("""
        #include <sched.h>

        int main(void)
        {
            pid_t child = syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0);

            return child ? reap(child) : (write_file("out", 3), 0);
        }""", "-static"))

    assert job["out"]["POSIX_BYTES_WRITTEN"] == 3


def test_a_debugger_in_the_job_is_warned_of(traced):
    job = traced(need("strace"), "true", status=None)

    assert "strace uses ptrace" in job.done.stderr


def test_a_job_that_serves_a_file_system_itself_does_not_hang(traced, compile_c):
    need("fusermount3", "busybox")
    flags = run("pkg-config", "--cflags", "--libs", "fuse3").stdout.split()
    writer = compile_c("""
        int main(void)
        {
            CHECK(mkdir("mount/d", 0700) == 0);
            put(open("mount/d/out", O_WRONLY | O_CREAT | O_APPEND, 0600), 9);
        }""", "-static")
    run("gcc", "-D_GNU_SOURCE", "-o", "../server", REPOSITORY / "test/bench/programs/slowfs.c",
        *flags)
    for folder in "mount", "../data":
        os.mkdir(folder)

    # Without the probes, each of the server's calls is stopped.
    job = traced(*in_namespaces("true"), "sh", "-c", f"""
        busybox env -u LD_PRELOAD ../server ../data mount 0 1000 & server=$!
        until grep -q ' {os.getcwd()}/mount fuse' /proc/mounts; do kill -0 $server || exit 77; done
        {writer}; kill $server; wait""", status=None)
    if job.done.returncode == 77:
        pytest.skip("FUSE can't be mounted here")

    assert job["mount/d/out"]["POSIX_BYTES_WRITTEN"] == 9


# Refusals.

def assert_refused(done, cause):
    assert done.stderr.startswith("iotree: can't use --syscalls: ") and cause in done.stderr
    assert os.listdir() == []


@pytest.mark.parametrize("follows", [[], ["-f"]])
def test_a_debugger_is_told_of_before_the_program_starts(iotree, follows):
    assert_refused(run(need("strace"), *follows, "-o", os.devnull, iotree, "run", "--syscalls",
                       "touch", "ran", status=1), "a debugger")


@pytest.mark.parametrize("call", ["ptrace", "seccomp"])
def test_a_refusal_is_told_of_before_the_program_starts(iotree, compile_c, call):
    forbidding = compile_c(f"""
        #include <seccomp.h>

        int main(int argc, char **argv)
        {{
            scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

            CHECK(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SYS_{call}, 0) == 0);
            CHECK(seccomp_load(filter) == 0);
            execv(argv[1], argv + 1);
        }}""", "-lseccomp")

    assert_refused(run(forbidding, iotree, "run", "--syscalls", "touch", "ran", status=1), call)


# Without privileges.

@pytest.fixture
def unprivileged():
    """unprivileged(program) runs a copy of it under the tracer as nobody, if we are root. It gives
    the CompletedProcess and the log."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        copy_build(top)
        user = dict(user=NOBODY, group=NOBODY, extra_groups=[]) if os.geteuid() == 0 else {}

        def start(program, mode=0o755):
            Path(shutil.copy(program, top / "program")).chmod(mode)
            done = run(top / "bin/iotree", "run", *SYSCALLS, "--spool-dir", top,
                       "--log-name", "log", "./program", cwd=top, **user)
            return done, summary(top / "log")

        yield start


def test_it_needs_no_privileges(unprivileged, compile_c):
    done, document = unprivileged(compile_c('int main(void) { write_file("out", 3); }', "-static"))

    assert (done.stderr, document["notes"], document["total"]["bytes_written"]) == ("", [], 3)


@pytest.mark.parametrize("linking", ["-static", "-pie"])
def test_a_program_that_hides_itself_runs_and_is_named(unprivileged, compile_c, linking):
    _, document = unprivileged(compile_c("""
        #include <sys/prctl.h>

        int main(void)
        {
            write_file("before", 3);
            prctl(PR_SET_DUMPABLE, 0);
            perror("a call of libc's own");
            write_file("after", 40);
        }""", linking))

    assert document["total"]["bytes_written"] == (3 if linking == "-static" else 43)
    assert document["blind_spots"]["unprobed"]["programs"] == ["program (hidden from the tracer)"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a program of another user's")
def test_a_setuid_program_is_said_to_have_run_without_privileges(unprivileged, compile_c):
    done, _ = unprivileged(compile_c('int main(void) { printf("%d", geteuid()); }'), mode=0o4755)

    assert done.stdout == str(NOBODY) and "program is setuid" in done.stderr
