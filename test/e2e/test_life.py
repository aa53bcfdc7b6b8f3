"""Programs with unusual lives and neighbours run undisturbed, and what can't be seen is named."""
import json
import os
import shutil
import tempfile
from pathlib import Path
from resource import RLIMIT_MEMLOCK, getrlimit

import pytest

from product import BUILD, Parsed, run
from tools import need

WRITES = 'int main(void) { write_file("out", 100); }'

# Starts its arguments in the way that the first one names.
STARTER = r"""
#include <spawn.h>

int main(int argc, char **argv)
{
    pid_t child = 0;

    if (strcmp(argv[1], "system") == 0)
        return system(argv[2]) != 0;
    if (strcmp(argv[1], "spawn") == 0)
        return posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) || reap(child);

    if (strcmp(argv[1], "vfork") == 0)
        child = vfork();
    else if (strcmp(argv[1], "fork") == 0)
        child = fork();
    if (child == 0)
        _exit(execvp(argv[2], argv + 2) != 0);
    return reap(child);
}
"""

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


@pytest.fixture(scope="module")
def starter(compile_c):
    return compile_c(STARTER, name="starter")


@pytest.fixture(scope="module")
def writer(compile_c):
    return compile_c(WRITES)


@pytest.fixture(scope="module")
def static(compile_c):
    return compile_c('int main(void) { puts(environ[0] ? "some" : "none"); }', "-static",
                     name="alone")


@pytest.fixture
def blind_spots(iotree):
    """{kind: (times, programs)} of a profile. The summary's text must name them too."""

    def of(job):
        spots = json.loads(iotree("summary", "--json", job.log).stdout)["blind_spots"]
        notes = [line for line in iotree("summary", job.log).stdout.split("\n") if "Note:" in line]
        for spot in spots.values():
            assert all(any(name in note for note in notes) for name in spot["programs"])
        return {kind: (spot["times"], spot["programs"])
                for kind, spot in spots.items() if spot["times"]}

    return of


def need_library(name):
    path = run("gcc", f"-print-file-name={name}").stdout.strip()
    return path if "/" in path else pytest.skip(f"{name} is not installed")


def test_an_empty_environment_stays_empty(profile):
    assert profile("env", "-i", "env").done.stdout == ""
    assert profile("env", "-i", "A=b", "LD_PRELOAD=", "env").done.stdout == "A=b\nLD_PRELOAD=\n"


def test_settings_reach_a_child_without_environment(profile, writer, work):
    job = profile("env", "-i", writer, flags=("--quiet", "--stats-dest", "stdout"))

    assert job["out"]["POSIX_BYTES_WRITTEN"] == 100
    assert str(work / "out") in job.done.stdout


def test_a_child_can_opt_out(profile, writer):
    assert profile("env", "-i", "IOTREE_DISABLE=yes", writer).counters == {}


@pytest.mark.parametrize("way", ["exec", "fork", "vfork", "spawn", "system"])
def test_a_static_child_is_named(profile, blind_spots, starter, static, way):
    job = profile(starter, way, "alone", env={"PATH": f"/nowhere:{static.parent}"})

    assert blind_spots(job) == {"unprobed": (1, ["alone (statically linked)"])}


def test_a_static_child_gets_nothing_put_back(profile, static):
    assert profile("env", "-i", static).done.stdout == "none\n"


def test_a_script_is_judged_by_its_interpreter(profile, blind_spots, starter, static, work):
    (work / "script").write_text(f"#! {static} word\n")
    (work / "script").chmod(0o755)

    assert blind_spots(profile(starter, "spawn", "./script")) == {
        "unprobed": (1, ["script (statically linked)"])}


@pytest.mark.parametrize("way", ["exec", "vfork", "spawn"])
def test_a_start_that_fails_is_no_blind_spot(profile, blind_spots, starter, static, work, way):
    shutil.copy(static, "busy")
    with open("busy", "ab"):
        assert blind_spots(profile(starter, way, "./busy", status=1)) == {}


def test_another_architecture_gets_no_preload(profile, blind_spots, work):
    """No machine runs this file, so execvp hands it to the shell, which can tell what it got."""
    header = b"\x7fELF\x01\x01\x01 2>/dev/null\n"
    (work / "foreign").write_bytes(header + b'echo "[$LD_PRELOAD]"\n' + b"#" * 64)
    (work / "foreign").chmod(0o755)
    job = profile("env", "./foreign", env={"LD_PRELOAD": "libm.so.6"})

    assert job.done.stdout == "[libm.so.6]\n"
    assert blind_spots(job) == {"unprobed": (1, ["foreign (built for another architecture)"])}


@as_root
def test_a_setuid_child_is_named(profile, blind_spots, starter):
    shutil.copy("/usr/bin/id", "other")
    os.chown("other", 65534, 0)
    os.chmod("other", 0o4755)
    job = profile(starter, "vfork", "./other", "-u")

    if job.done.stdout != "65534\n":
        pytest.skip("setuid has no effect here")
    assert blind_spots(job) == {"unprobed": (1, ["other (setuid)"])}


@as_root
@pytest.mark.parametrize("change", ["setuid(65534)", 'chroot(".")'])
def test_a_change_of_user_or_root_is_noted_in_the_log_alone(profile, blind_spots, compile_c,
                                                            change):
    job = profile(compile_c(r"""
        int main(void)
        {
            int fd = create("inherited");
            pid_t child = chmod(".", 0777) ? -1 : fork();

            if (child)
                return reap(child);

            CHECK(%s == 0);
            write_file("out", 100);
            if ((child = fork()) == 0)
                _exit(write(fd, buf, 1) != 1);
            return reap(child);
        }""" % change, name="changer"))

    assert job.done.stderr == ""
    assert sum(row.value for row in job.rows if row.counter == "POSIX_BYTES_WRITTEN") == 100
    assert blind_spots(job)["cut_off"] == (1, ["changer"])


@as_root
@pytest.mark.parametrize("start", ['execl("/bin/true", "true", NULL)', 'system("/bin/true")'])
def test_a_user_who_cannot_read_the_library_gets_no_error(iotree, compile_c, start):
    program = compile_c("int main(void) { return setuid(65534) || %s; }" % start)

    with tempfile.TemporaryDirectory() as private:
        for file in iotree.path, iotree.preload, BUILD / "lib/iotree/signal-witness":
            folder = Path(private) / file.parent.relative_to(BUILD)
            folder.mkdir()
            shutil.copy(file, folder)
        assert run(f"{private}/bin/iotree", "run", "--quiet", program).stderr == ""


def test_a_small_program_can_still_lock_its_memory(profile, compile_c):
    program = compile_c(r"""
        #include <sys/mman.h>

        int main(void)
        {
            int fd = create("out");

            CHECK(getuid() != 0 || setuid(65534) == 0);
            if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
                return 77;
            put(fd, 100);
        }""")
    if run(program, status=None).returncode == 77 or getrlimit(RLIMIT_MEMLOCK)[0] < 8 << 20:
        pytest.skip("RLIMIT_MEMLOCK is too low, or there is none")

    assert profile(program)["out"]["POSIX_BYTES_WRITTEN"] == 100


def test_a_nameless_file_is_not_blamed_on_memory(iotree, profile, blind_spots, compile_c):
    job = profile(compile_c(r"""
        int main(void)
        {
            char name[201] = "";

            memset(name, 'x', 200);
            for (int i = 0; i < 25; i++)
                CHECK(mkdir(name, 0755) == 0 && chdir(name) == 0);
            write_file("out", 100);
        }""", name="digger"))

    assert blind_spots(job)["nameless"][1] == ["digger"]
    assert "IOTREE_MEMORY_LIMIT" not in iotree("summary", job.log).stdout


@pytest.mark.parametrize("name", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
@pytest.mark.parametrize("case", ["life-fork-threads", "life-short-threads"])
def test_another_allocator_changes_nothing(profile, compile_c, name, case):
    Path("busy").write_text("x")
    source = Path(__file__).parents[1] / "truth/cases" / f"{case}.c"
    program = compile_c(f'#include "{source}"')
    jobs = [profile(program, env=env) for env in ({}, {"LD_PRELOAD": need_library(name)})]

    assert jobs[1].done.stderr == ""
    assert jobs[0].counters and jobs[0].counters.keys() == jobs[1].counters.keys()


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_runs_and_is_counted(profile, compile_c, sanitizer):
    program = compile_c(WRITES, f"-fsanitize={sanitizer}")
    if run(program, status=None).returncode:
        pytest.skip("that sanitizer doesn't work here")
    job = profile(program)

    assert job.done.stderr == ""
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 100


@pytest.mark.parametrize("linking", ["-shared-libgcc", "-static-libasan"])
def test_a_sanitizer_may_make_its_log_folder_as_it_starts(profile, compile_c, work, linking):
    program = compile_c(WRITES, "-fsanitize=address", linking)
    job = profile(program, env={"ASAN_OPTIONS": f"log_path={work}/reports/asan"})

    assert job["out"]["POSIX_BYTES_WRITTEN"] == 100


def test_the_sanitizer_still_finds_faults_in_wrapped_calls(profile, compile_c):
    program = compile_c('int main(void) { return write(create("out"), malloc(4), unknown(9)); }',
                        "-fsanitize=address", "-w")

    assert "heap-buffer-overflow" in profile(program, status=1).done.stderr


@pytest.mark.parametrize("tool", [["gdb", "-nx", "-batch", "-return-child-result", "-ex", "run"],
                                  ["valgrind", "-q", "--error-exitcode=9"]], ids=lambda t: t[0])
def test_a_program_under_a_debugger_is_counted(profile, writer, tool):
    need(tool[0])
    assert profile(*tool, writer, env={"DEBUGINFOD_URLS": ""})["out"]["POSIX_BYTES_WRITTEN"] == 100


def test_an_inner_run_has_its_own_log_even_without_environment(iotree, profile, writer, work):
    (work / "inner").mkdir()
    outer = profile("env", "-i", iotree, "run", "--quiet", "--log-dir", "inner", writer)
    (log,) = (work / "inner").iterdir()

    assert Parsed(iotree("parse", log).stdout).files(work)["out"]["POSIX_WRITES"] == 1
    assert "out" not in outer.counters and outer.done.stderr == ""
