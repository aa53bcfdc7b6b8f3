"""The libraries for AArch64, preloaded into programs under qemu-user.

The emulator makes a fork of vfork, so parent and child don't share a stack here. It can't start
another AArch64 program, so no case calls exec.
"""
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from counting import dumps
from product import PATIENCE_FOR_A_BUILD, REPOSITORY, Iotree, run

COMPILER = "aarch64-linux-gnu-gcc"
TRUTH = REPOSITORY / "test/truth"
CASES = ["life-vfork-io", "life-threads", "posix-aio", "posix-directories", "posix-errno",
         "posix-open-forms", "posix-raw-open", "posix-read-write", "posix-stat-forms",
         "posix-vectors", "stdio-basic", "stdio-fork", "stdio-putc", "stdio-scanf", "stdio-wide"]

pytestmark = pytest.mark.skipif(not (shutil.which(COMPILER) and shutil.which("qemu-aarch64")),
                                reason="`contrib/install-packages cross` installs what this needs")


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    build = tmp_path_factory.mktemp("aarch64")
    run("cmake", "-S", REPOSITORY, "-B", build, "--preset", "aarch64", "-DIOTREE_LIBC_ONLY=ON",
        "-DIOTREE_WERROR=ON")
    run("cmake", "--build", build, "--parallel", os.cpu_count(), timeout=PATIENCE_FOR_A_BUILD)
    return build / "lib/libiotree-preload.so"


@pytest.fixture
def libc():
    library = run(COMPILER, "-print-file-name=libc.so.6").stdout.strip()
    return Path(library).resolve().parent


@pytest.fixture
def arm_machine(libc, work):
    """The emulator, with a root in which the kernel's clock is the processor's counter."""
    root = work.parent / "root"
    clock = root / "sys/devices/system/clocksource/clocksource0"
    clock.mkdir(parents=True)
    (clock / "current_clocksource").write_text("arch_sys_counter\n")
    (root / "lib").symlink_to(libc)
    return ["qemu-aarch64", "-L", root]


def build(source, *flags):
    run(COMPILER, "-O2", "-Wall", "-D_GNU_SOURCE", f"-I{REPOSITORY}", "-include",
        TRUTH / "cases/truth.h", "-o", "program", "-x", "c", "-", *flags, input=source)
    return "./program"


def under_our_iotree(probes, libc):
    """What follows `iotree run --`. This machine's probes stay out of the emulator's own I/O."""
    return ["env", "IOTREE_DISABLE=yes", "qemu-aarch64", "-L", str(libc.parent),
            "-E", "IOTREE_DISABLE=no", "-E", f"LD_PRELOAD={probes}"]


def test_counts_are_exact(probes, libc, work):
    (work / "gcc").symlink_to(shutil.which(COMPILER))
    prefix = [Iotree(), "run --quiet --log-dir {logs} --", *under_our_iotree(probes, libc)]

    done = run(sys.executable, "-B", TRUTH / "check", "--run", " ".join(map(str, prefix)),
               "--parser", f"{Iotree()} parse", *CASES, status=None,
               env={"PATH": f"{work}:{os.environ['PATH']}"})
    assert done.stdout.endswith(f"\n{len(CASES)} passed, 0 failed\n"), done.stdout


@pytest.mark.parametrize("page_size", [16 << 10, 64 << 10])
def test_the_spool_grows_with_large_pages(probes, libc, profile, page_size):
    program = build(r"""
        int main(void)
        {
            printf("%ld", sysconf(_SC_PAGESIZE));
            for (int i = 0; i < 2000; i++) {
                char name[16];

                sprintf(name, "%d", i);
                write_file(name, 7);
            }
        }""")
    job = profile(*under_our_iotree(probes, libc), "-p", page_size, "-strace", program)

    # The emulator takes any address, where a kernel would refuse one inside a page.
    places = re.findall(r"\b(?:mprotect|madvise|munmap|mremap|mmap)\((0x\w+|\d+),", job.done.stderr)
    assert len(places) > 10 and [place for place in places if int(place, 0) % page_size] == []

    assert job.done.stdout == str(page_size)
    assert [job[str(i)]["POSIX_BYTES_WRITTEN"] for i in range(2000)] == [7] * 2000


def test_vfork_returns_twice_with_the_callers_registers(probes, libc, profile):
    program = build(r"""
        #include <dlfcn.h>

        #define EACH(X) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28)
        #define FILL(n) register long x##n __asm__("x" #n) = n; __asm__ volatile("" : "+r"(x##n));
        #define TEST(n) __asm__ volatile("" : "+r"(x##n)); kept &= x##n == n;

        int main(void)
        {
            Dl_info found;
            int fd = create("data");

            CHECK(dladdr(dlsym(RTLD_DEFAULT, "vfork"), &found));
            CHECK(strstr(found.dli_fname, "libiotree-preload"));
            for (int i = 0; i < 3; i++) {
                errno = EDOM;
                EACH(FILL)
                pid_t child = vfork();
                int kept = 1;
                EACH(TEST)

                kept &= errno == EDOM;
                if (child == 0)
                    _exit(kept ? 42 : 1);
                CHECK(kept && reap(child) == 42);
                put(fd, 10);
            }
        }""")
    job = profile(*under_our_iotree(probes, libc), program)
    assert job["data"]["POSIX_BYTES_WRITTEN"] == 30


def test_a_slow_counter_gives_ticks_as_short_as_those_of_x86(arm_machine):
    program = build(r"""
        #include "base/clock.h"

        int main(void)
        {
            uint64_t frequency;

            __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
            clock_choose();
            CHECK(clock_counts_cycles);

            struct clock_reading first = clock_read(true);
            usleep(200000);
            struct clock_reading last = clock_read(true);

            printf("%lu %f", frequency,
                   1e9 * (last.ticks - first.ticks) / (last.steady_ns - first.steady_ns));
        }""", *[REPOSITORY / f"base/{name}.c" for name in ("clock", "file", "symbols")],
                    "-ffunction-sections", "-Wl,--gc-sections")
    frequency, ticks_a_second = map(float, run(*arm_machine, program).stdout.split())

    assert frequency < 2**31 < ticks_a_second < 2**32


def nodes(node):
    yield node
    for child in node.get("children", []):
        yield from nodes(child)


def test_times_from_the_counter_agree_with_the_kernels_clock(probes, arm_machine):
    program = build(r"""
        #include <time.h>

        static void pause_and_tell_the_time(void)
        {
            struct timespec now;

            usleep(50000);
            clock_gettime(CLOCK_REALTIME, &now);
            printf("%ld%09ld\n", now.tv_sec, now.tv_nsec);
            usleep(50000);
        }

        int main(void)
        {
            pause_and_tell_the_time();
            write_file("data", 10);
            pause_and_tell_the_time();
        }""")

    # No log is written, for want of an `iotree` beside the probes: the dump is made in the process.
    done = run(*arm_machine, "-E", f"LD_PRELOAD={probes}", program,
               env={"IOTREE_STATS_DEST": "file:dump:json", "IOTREE_SPOOL_DIR": Path.cwd()})
    before, after = map(int, done.stdout.split())
    (data,) = [node["counters"] for node in nodes(dumps("dump")[0])
               if node.get("counters", {}).get("POSIX_BYTES_WRITTEN") == 10]

    start, end = data["POSIX_F_WRITE_START_TIMESTAMP"], data["POSIX_F_WRITE_END_TIMESTAMP"]
    assert before < start < end < after
    assert data["POSIX_F_WRITE_TIME"] == pytest.approx(end - start, abs=2)


def test_stacks_are_unwound(probes, libc, profile):
    program = build("""
        __attribute__((noinline)) void save(int fd)
        {
            for (int i = 0; i < 50000; i++)
                CHECK(write(fd, "x", 1) == 1);
        }

        int main(void)
        {
            save(create("data"));
            return 0;
        }""", "-g", "-mbranch-protection=standard")
    log = profile(*under_our_iotree(probes, libc), program).log

    assert re.search(r"main \(.*\);save \(.*\);\[write\]",
                     Iotree()("show", "--format", "folded", log).stdout)
