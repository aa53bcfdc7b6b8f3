"""Under `iotree run`, a program starts, talks and ends as it would without it."""
import os
import select
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from product import PATIENCE, run

NOBODY = 65534


@pytest.mark.parametrize("status", [0, 1, 2, 126, 127, 143, 255])
def test_exit_status_is_the_programs(profile, status):
    job = profile("sh", "-c", f"echo hi >out; exit {status}", status=status)
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 3


@pytest.mark.parametrize("name", ["HUP", "INT", "PIPE", "TERM", "KILL", "SEGV"])
def test_death_by_signal_is_death_by_that_signal(profile, name):
    job = profile("sh", "-c", f"ulimit -c 0; echo hi >out; kill -{name} $$",
                  status=-signal.Signals[f"SIG{name}"],
                  preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL)
                                      for number in (signal.SIGHUP, signal.SIGINT)])
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 3


def test_standard_streams_are_the_programs(profile):
    done = profile("sh", "-c", "cat; echo oops >&2", input="line\n" * 50000).done
    assert (done.stdout, done.stderr) == ("line\n" * 50000, "oops\n")


def test_closed_standard_streams_stay_closed(profile):
    script = "for fd in 0 1 2; do [ -e /proc/$$/fd/$fd ] && exit 1; done; exit 0"
    assert profile("sh", "-c", script, preexec_fn=lambda: os.closerange(0, 3)).log.exists()


def test_stream_that_the_program_closes_is_closed_for_its_reader(iotree):
    with subprocess.Popen([iotree, "run", "--quiet", "sh", "-c", "exec >&-; read line"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        assert select.select([job.stdout], [], [], PATIENCE)[0] and job.stdout.read() == b""


def test_arguments_arrive_untouched(profile):
    arguments = ["", "two words", "--quiet", "--", "*", "\udcff"]
    assert profile("printf", "[%s]", *arguments).done.stdout == "[" + "][".join(arguments) + "]"


def test_environment_gains_only_our_own_variables(profile):
    bare = set(run("env", "-0").stdout.split("\0"))
    profiled = set(profile("env", "-0").done.stdout.split("\0"))
    assert {entry for entry in bare ^ profiled
            if not entry.startswith(("IOTREE_", "LD_PRELOAD="))} == set()


def test_users_own_preload_is_kept(profile, compile_c):
    library = compile_c("uid_t geteuid(void) { return 4242; }", "-shared", "-fPIC", name="own.so")
    job = profile("sh", "-c", "id -u >out", env={"LD_PRELOAD": library})
    assert Path("out").read_text() == "4242\n"
    assert job["out"]["STDIO_BYTES_WRITTEN"] == 5


def test_run_inside_run_gives_each_its_own_log(iotree, profile, work):
    outer = profile(iotree, "run", "--quiet", "--log-dir", ".",
                    "sh", "-c", 'echo hi >out; echo "$LD_PRELOAD"')
    assert (outer.done.stdout, outer.done.stderr) == (f"{iotree.preload}\n", "")
    assert "out" not in outer.counters

    (log,) = work.glob("*.darshan")
    assert f"POSIX_BYTES_WRITTEN\t3\t{work}/out" in iotree("parse", log).stdout


def test_program_sees_the_same_descriptors(profile):
    with open("passed", "w") as passed:
        # No pipeline: the shell holds a pipe's ends for a moment, while `ls` may be looking.
        command = ["sh", "-c", "echo hi >out; ls /proc/$$/fd; ls /proc/self/fd"]
        options = {"pass_fds": [passed.fileno()]}
        assert profile(*command, **options).done.stdout == run(*command, **options).stdout


def test_program_has_no_thread_of_ours(profile):
    assert "Threads:\t1\n" in profile("cat", "/proc/self/status").done.stdout


def test_script_without_an_interpreter_line_runs(profile):
    Path("script").write_text("echo hi >out\n")
    Path("script").chmod(0o755)
    assert profile("./script")["out"]["POSIX_BYTES_WRITTEN"] == 3


@pytest.mark.parametrize("command, status", [
    ("no-such-program", 127), ("./missing", 127), ("./plain", 126), ("./folder", 126),
    ("./orphan", 127)])
def test_command_that_cannot_start_is_reported_and_leaves_no_log(iotree, work, command, status):
    Path("plain").write_text("#!/bin/sh\n")
    Path("orphan").write_text("#!/no/such/interpreter\n")
    Path("orphan").chmod(0o755)
    Path("folder").mkdir()

    done = iotree("run", "--", command, status=status)
    assert done.stderr.startswith("iotree: ") and command in done.stderr
    assert sorted(os.listdir(work)) == ["folder", "orphan", "plain"]


# Not even root can write to these.
@pytest.mark.parametrize("folder", ["plain", "plain/logs", "/proc"])
def test_unwritable_log_folder_is_an_error_before_the_program_starts(iotree, folder):
    Path("plain").touch()

    done = iotree("run", "--log-dir", folder, "--", "touch", "started", status=1)
    assert done.stderr.startswith("iotree: ") and folder in done.stderr
    assert not Path("started").exists()


@pytest.mark.parametrize("arguments", [[], ["--"], ["--log-dir"], ["--no-such-flag", "--", "true"]])
def test_usage_error_is_status_2(iotree, arguments):
    done = iotree("run", *arguments, status=2)
    assert done.stderr and not done.stdout


def test_help_names_the_flags(iotree):
    text = iotree("run", "--help").stdout
    assert "--log-dir" in text and "--quiet" in text


@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_static_program_or_interpreter_runs_with_a_message(iotree, compile_c, linking):
    program = compile_c('int main(void) { puts("ran"); return 3; }', linking)
    Path("script").write_text(f"#! {program} -x\n")
    Path("script").chmod(0o755)

    for command in program, "./script":
        done = iotree("run", "--quiet", "--", command, status=3)
        assert done.stdout == "ran\n"
        assert "statically linked" in done.stderr


@pytest.fixture
def setuid_command(work):
    """A harmless command that changes the user: the system's mount, or root's own copy of it."""
    program = Path("/usr/bin/mount")
    if os.geteuid() == 0:
        program = Path(shutil.copy(program, work))
        os.chown(program, NOBODY, NOBODY)
        program.chmod(0o4755)

    if not program.stat().st_mode & stat.S_ISUID or os.statvfs(program).f_flag & os.ST_NOSUID:
        pytest.skip("no program is setuid here")
    return [program, "--version"]


def test_program_of_another_user_runs_with_a_message(iotree, setuid_command):
    done = iotree("run", "--quiet", "--", *setuid_command)
    assert done.stdout == run(*setuid_command).stdout
    assert "setuid" in done.stderr
