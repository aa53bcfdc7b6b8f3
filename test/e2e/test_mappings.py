"""The bytes that a program touches through its mappings. The kernel maps some pages around each
fault, so where a count is to be exact, a mapping is touched whole or not at all."""
import signal
import subprocess
from pathlib import Path

import pytest

from product import PATIENCE, Iotree, run, wait_until
from ranks import Log
from summaries import MIB, blind_spots, counters, summary

TOUCHED = "POSIX_MAPPED_BYTES_TOUCHED"

START = r"""
#include <sys/mman.h>

enum { MIB = 1 << 20 };

static inline char *map(size_t size, int protection, int flags)
{
    char *bytes = mmap(NULL, size, protection, flags, open("data", O_RDWR), 0);

    CHECK(bytes != MAP_FAILED);
    return bytes;
}

static inline char *touch(char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4096)
        (void)((volatile char *)bytes)[at];
    return bytes;
}

#define TOUCHED(size) touch(map(size, PROT_READ, MAP_SHARED), size)
"""


@pytest.fixture(autouse=True)
def data():
    Path("data").write_bytes(bytes(8 * MIB))


@pytest.fixture
def build(compile_c):
    return lambda body, *flags: compile_c(f"{START} int main(void) {{ {body} }}", *flags)


@pytest.mark.parametrize("body, mebibytes", [
    pytest.param("map(8 * MIB, PROT_READ, MAP_SHARED);", 0, id="untouched"),
    pytest.param("TOUCHED(8 * MIB);", 8, id="left mapped"),
    pytest.param("TOUCHED(8 * MIB); _exit(0);", 8, id="_exit"),
    pytest.param("munmap(TOUCHED(8 * MIB), 8 * MIB); TOUCHED(2 * MIB);", 10, id="twice"),
    pytest.param("munmap(TOUCHED(8 * MIB) + 2 * MIB, 3 * MIB);", 8, id="a hole"),
    pytest.param("CHECK(munmap(TOUCHED(8 * MIB) + 1, MIB) != 0);", 8, id="a failed munmap"),
    pytest.param("syscall(SYS_munmap, TOUCHED(8 * MIB), 8 * MIB);", 8, id="syscall"),
    pytest.param("mmap(TOUCHED(8 * MIB), 8 * MIB, PROT_READ, "
                 "MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);", 8, id="replaced"),
    pytest.param("touch(mremap(TOUCHED(2 * MIB), 2 * MIB, 8 * MIB, MREMAP_MAYMOVE), 8 * MIB);",
                 8, id="grown"),
    pytest.param("mremap(TOUCHED(8 * MIB), 8 * MIB, MIB, 0);", 8, id="shrunk"),
    pytest.param("char *first = TOUCHED(4 * MIB); CHECK(mremap(TOUCHED(4 * MIB), 4 * MIB, 4 * MIB, "
                 "MREMAP_MAYMOVE | MREMAP_FIXED, first) == first);", 8, id="moved onto another"),
    pytest.param("CHECK(mremap(TOUCHED(8 * MIB), 8 * MIB, 1UL << 60, 0) == MAP_FAILED);", 8,
                 id="a failed mremap"),
    pytest.param("madvise(TOUCHED(8 * MIB), 8 * MIB, MADV_DONTNEED);", 8, id="dropped"),
    pytest.param('TOUCHED(8 * MIB); execlp("true", "true", NULL);', 8, id="exec"),
    pytest.param('TOUCHED(8 * MIB); execl("none", "none", NULL);', 8, id="a failed exec"),
    pytest.param("char *bytes = map(8 * MIB, PROT_READ, MAP_SHARED); if (fork() == 0) { "
                 "touch(bytes, 8 * MIB); exit(0); } wait(NULL);", 8, id="a forked child"),
    pytest.param("TOUCHED(8 * MIB); if (fork() == 0) _exit(0); wait(NULL);", 8, id="an idle child"),
    pytest.param("memset(map(8 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE), 1, 8 * MIB); "
                 "if (fork() == 0) _exit(0); wait(NULL);", 8, id="inherited pages"),
    pytest.param("touch(map(1UL << 40, PROT_READ, MAP_SHARED), 8 * MIB);", 8, id="a terabyte"),
    pytest.param("for (int i = 0; i < 2048; i++) TOUCHED(4096), close(3);", 8, id="many"),
])
def test_touched_bytes_are_exact(profile, build, body, mebibytes):
    job = profile(build(body))
    document = summary(job)

    assert counters(job, "data")[TOUCHED] == mebibytes * MIB == document["total"]["bytes_mapped"]
    assert document["notes"] == [] and counters(job, "data")["POSIX_BYTES_READ"] == 0


def test_threads_may_map_and_unmap_at_once(profile, compile_c):
    job = profile(compile_c(START + r"""
        static void *work(void *unused)
        {
            int fd = open("data", O_RDONLY);

            for (int i = 0; i < 500; i++) {
                munmap(touch(mmap(NULL, 65536, PROT_READ, MAP_SHARED, fd, 0), 65536), 65536);
                munmap(mmap(NULL, 65536, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 65536);
            }
            return unused;
        }

        int main(void)
        {
            pthread_t threads[4];

            for (int i = 0; i < 4; i++)
                pthread_create(&threads[i], NULL, work, NULL);
            for (int i = 0; i < 4; i++)
                pthread_join(threads[i], NULL);
        }"""))

    assert counters(job, "data")[TOUCHED] == 4 * 500 * 65536 and not blind_spots(job)


def test_the_summary_names_the_file(iotree, profile, build, work):
    text = iotree("summary", profile(build("TOUCHED(8 * MIB);")).log).stdout
    assert "Mappings touched 8.00 MiB of " in text and f"{work.name}/data.\n" in text


def test_code_is_start_up(profile, build):
    Path("data").rename("libdata.so.1")
    Path("data").write_bytes(bytes(MIB))
    job = profile(build("""
        touch(mmap(NULL, MIB, PROT_READ, MAP_PRIVATE, open("libdata.so.1", O_RDONLY), 0), MIB);
        touch(map(MIB, PROT_READ | PROT_EXEC, MAP_PRIVATE), MIB);"""))

    assert summary(job)["total"]["bytes_mapped"] == 0 and summary(job)["notes"] == []


def test_shared_memory_is_no_data(profile, build):
    job = profile(build("""
        int fd = open("/dev/shm", O_RDWR | O_TMPFILE, 0600);

        CHECK(ftruncate(fd, MIB) == 0);
        touch(mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), MIB);"""))

    assert summary(job)["total"]["bytes_mapped"] == 0


def test_a_mapping_that_went_unseen_is_named(profile, build):
    job = profile(build("""
        char *bytes = TOUCHED(MIB);
        int (*unmap)(void *, size_t) = dlsym(dlopen("libc.so.6", RTLD_NOW), "munmap");

        CHECK(unmap(bytes, MIB) == 0);
        CHECK(mmap(bytes, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == bytes);""",
                        "-include", "dlfcn.h", "-ldl"))

    assert blind_spots(job) == {"mappings"}


def test_a_killed_program_without_an_observer_says_what_is_missing(profile, build):
    job = profile(build("TOUCHED(8 * MIB); raise(SIGKILL);"), flags=["--quiet", "--observe=no"],
                  status=-signal.SIGKILL)
    (note,) = summary(job)["notes"]

    assert counters(job, "data")[TOUCHED] == 0 and "1 process had files mapped" in note


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["probed", "static"])
def test_a_killed_program_has_the_bytes_that_the_observer_saw(build, work, flags):
    Path("../spools").mkdir()
    program = build("TOUCHED(8 * MIB); pause();", *flags)

    # The observer stores a path when it has counted pages of it.
    def was_seen():
        for spool in Path("../spools").glob("*/*/observed"):
            with open(spool, "rb") as file:
                stored = file.read(1 << 16)
            return f"{work}/data".encode() in stored and (8 * MIB).to_bytes(8, "little") in stored

    with subprocess.Popen([Iotree.path, "run", "--quiet", "--spool-dir=../spools",
                           "--log-name=job.darshan", "--", program]) as job:
        wait_until(was_seen)
        run("pkill", "-KILL", "-P", job.pid, "-x", program.name)
        assert job.wait(PATIENCE) == -signal.SIGKILL

    assert Log(Path("job.darshan"))["data"][TOUCHED] == 8 * MIB
