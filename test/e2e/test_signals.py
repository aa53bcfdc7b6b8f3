"""A program under `iotree run` keeps its signals and its terminal."""
import fcntl
import os
import select
import signal
import subprocess
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from product import PATIENCE, run, wait_until
from tools import need

SIGNALS = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGTERM]
MARK = signal.SIGUSR2

# Says "ready", and then the number of each signal that it gets, until its input ends.
LISTENER = """
static void report(int number) { dprintf(1, "%d\\n", number); }

int main(void)
{
    struct sigaction action = {.sa_handler = report, .sa_flags = SA_RESTART};

    sigfillset(&action.sa_mask);
    for (int number = SIGHUP; number <= SIGTERM; number++)
        sigaction(number, &action, NULL);
    dprintf(1, "ready\\n");
    return read(0, buf, 1);
}
"""


@pytest.fixture(scope="module")
def listener(compile_c):
    return compile_c(LISTENER)


@contextmanager
def started(iotree, *command, terminal=None, session=True):
    """`iotree run` in a session or a group of its own, which is ended if the test fails."""

    def prepare():
        for number in [*SIGNALS, MARK, signal.SIGTSTP]:
            signal.signal(number, signal.SIG_DFL)
        if not session:
            os.setpgid(0, 0)
        if terminal:
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    with subprocess.Popen([iotree, "run", "--quiet", "--", *command], bufsize=0,
                          stdin=terminal or subprocess.PIPE, stdout=subprocess.PIPE,
                          start_new_session=session, preexec_fn=prepare) as job:
        try:
            yield job
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)
            raise


@pytest.fixture
def pty():
    """The keyboard's end, and the terminal's."""
    ends = os.openpty()
    yield ends
    for end in ends:
        os.close(end)


def next_line(job):
    assert select.select([job.stdout], [], [], PATIENCE)[0], "the program said nothing"
    return job.stdout.readline().decode().strip()


def assert_got_once(job, number):
    """A second copy would have come through `run` before the marks that are sent after it."""
    assert next_line(job) == str(int(number))
    for _ in range(2):
        job.send_signal(MARK)
        assert next_line(job) == str(int(MARK))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_signal_reaches_the_program_once(iotree, listener, send, number):
    with started(iotree, listener) as job:
        assert next_line(job) == "ready"
        for _ in range(3):
            send(job.pid, number)
            assert_got_once(job, number)
        assert job.communicate(timeout=PATIENCE)[0] == b"" and job.returncode == 0


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_terminated_job_still_gets_its_log(iotree, work, send):
    with started(iotree, "sh", "-c", "echo hi >out; echo ready; read line") as job:
        assert next_line(job) == "ready"
        send(job.pid, signal.SIGTERM)
        assert job.wait(PATIENCE) == -signal.SIGTERM

    (log,) = work.glob("*.darshan")
    assert f"POSIX_BYTES_WRITTEN\t3\t{work}/out" in iotree("parse", log).stdout


def test_ctrl_c_reaches_the_program_once(iotree, listener, pty):
    keyboard, terminal = pty
    with started(iotree, listener, terminal=terminal) as job:
        assert next_line(job) == "ready"
        os.write(keyboard, b"\x03")
        assert_got_once(job, signal.SIGINT)

        os.write(keyboard, b"\x04")
        assert job.wait(PATIENCE) == 0


def test_group_signal_follows_a_program_that_left_the_group(iotree, listener):
    with started(iotree, "setsid", listener) as job:
        assert next_line(job) == "ready"
        os.killpg(job.pid, signal.SIGTERM)
        assert_got_once(job, signal.SIGTERM)


def wait_until_stopped(pid):
    deadline = time.monotonic() + PATIENCE
    while "State:\tT" not in Path(f"/proc/{pid}/status").read_text():
        assert time.monotonic() < deadline
        time.sleep(0.01)


# One round for a stop sent to `run` alone: while it is waking up, a second would stop only `run`.
@pytest.mark.parametrize("resume", [os.kill, os.killpg])
@pytest.mark.parametrize("suspend, rounds", [(os.kill, 1), (os.killpg, 5)])
def test_job_stops_and_continues_with_its_program(iotree, suspend, rounds, resume):
    # Not in a session of its own: the kernel doesn't stop a group that has no shell to resume it.
    with started(iotree, "sh", "-c", "echo $$; exec cat", session=False) as job:
        program = int(next_line(job))
        for _ in range(rounds):
            suspend(job.pid, signal.SIGTSTP)
            wait_until_stopped(job.pid)
            wait_until_stopped(program)

            resume(job.pid, signal.SIGCONT)
            job.stdin.write(b"awake\n")
            assert next_line(job) == "awake"


def test_program_that_is_stopped_alone_can_be_continued_alone(iotree):
    with started(iotree, "sh", "-c", "echo $$; kill -STOP $$", session=False) as job:
        program = int(next_line(job))
        wait_until_stopped(program)
        os.kill(program, signal.SIGCONT)
        assert job.wait(PATIENCE) == 0


def test_program_that_stops_itself_stops_the_job(iotree):
    with started(iotree, "sh", "-c", "kill -STOP $$; echo resumed", session=False) as job:
        _, status = os.waitpid(job.pid, os.WUNTRACED)
        assert os.WIFSTOPPED(status) and os.WSTOPSIG(status) == signal.SIGSTOP
        os.killpg(job.pid, signal.SIGCONT)
        assert next_line(job) == "resumed" and job.wait(PATIENCE) == 0


@pytest.mark.parametrize("number, status", [(signal.SIGCONT, 0), (signal.SIGKILL, -9)])
def test_stopped_job_follows_what_is_done_to_its_program_alone(iotree, number, status):
    with started(iotree, "sh", "-c", "echo $$; kill -STOP $$", session=False) as job:
        program = int(next_line(job))
        wait_until_stopped(job.pid)
        os.kill(program, number)
        assert job.wait(PATIENCE) == status


def children_of(job):
    """The witness, and the program."""
    return map(int, Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split())


@pytest.mark.parametrize("finder", [["pidof", "iotree"], ["pgrep", "iotree"],
                                    ["pgrep", "-f", "iotree run"]])
def test_only_run_itself_goes_by_its_name(iotree, listener, finder):
    need(finder[0])
    with started(iotree, listener) as job:
        assert next_line(job) == "ready"
        witness, _ = children_of(job)
        wait_until(lambda: Path(f"/proc/{witness}/comm").read_text() == "signal-witness\n")
        found = set(map(int, run(*finder).stdout.split()))
        assert found & {job.pid, *children_of(job)} == {job.pid}


def test_signal_to_each_process_in_turn_arrives_once(iotree, listener):
    with started(iotree, listener) as job:
        assert next_line(job) == "ready"
        witness, program = children_of(job)

        os.kill(witness, signal.SIGUSR1)
        os.kill(program, signal.SIGUSR1)
        os.kill(job.pid, signal.SIGUSR1)
        assert_got_once(job, signal.SIGUSR1)

        began = time.monotonic()
        for pid in job.pid, witness, program:
            os.kill(pid, signal.SIGTERM)
        if time.monotonic() - began > 0.09:
            pytest.skip("the machine held up the sender for longer than `run` waits")
        assert_got_once(job, signal.SIGTERM)


def test_signal_to_run_and_its_witness_reaches_a_sleeping_program(iotree):
    with started(iotree, "sh", "-c", "echo ready; exec sleep 1000") as job:
        assert next_line(job) == "ready"
        witness, _ = children_of(job)

        def has_ended():
            for pid in witness, job.pid:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
            time.sleep(0.3)
            return job.poll() is not None

        wait_until(has_ended)
        assert job.returncode == -signal.SIGTERM


def test_program_reads_the_real_terminal_in_the_foreground(iotree, pty):
    keyboard, terminal = pty
    script = 'tty; read line </dev/tty; echo "got $line"'
    with started(iotree, "sh", "-c", script, terminal=terminal) as job:
        assert next_line(job) == os.ttyname(terminal)
        os.write(keyboard, b"typed\n")
        assert next_line(job) == "got typed"
        assert job.wait(PATIENCE) == 0


@pytest.mark.parametrize("ignored, blocked", [
    ([], []),
    ([signal.SIGHUP, signal.SIGINT, signal.SIGPIPE], [signal.SIGUSR1, signal.SIGTERM]),
    ([signal.SIGCHLD], []),
    ([], [signal.SIGCHLD]),
])
def test_ignored_and_blocked_signals_are_inherited_unchanged(profile, ignored, blocked):
    def prepare():
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)

    command = ["grep", "-E", "^Sig(Blk|Ign|Cgt)", "/proc/self/status"]
    bare = run(*command, preexec_fn=prepare).stdout
    assert profile(*command, preexec_fn=prepare).done.stdout == bare
