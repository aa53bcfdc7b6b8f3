"""Many files, many processes and long runs."""
import os
import shutil
import struct
from pathlib import Path

import pytest

from counting import PRELOADED
from jobs import (LOGS, WRITTEN, bytes_by_rank, has_ended, in_namespaces, job_folders,
                  only_log, private_folders)
from product import run, wait_until
from ranks import Log, Mpi

__all__ = ["private_folders"]

WEEK_NS = 7 * 86400 * 10**9

# Where a spool's header has its first reading of the clocks, and a manifest its start.
ORIGIN, ORIGIN_AT = struct.Struct("3Q"), 40
START, START_AT = struct.Struct("Q"), 24

FILES = """
    int main(int argc, char **argv)
    {
        for (int i = 0; i < atoi(argv[1]); i++) {
            char name[16];

            sprintf(name, "f%d", i);
            int fd = open(name, O_WRONLY | O_CREAT, 0600);
            CHECK(write(fd, "xyz", 3) == 3 && close(fd) == 0);
        }
    }
"""

# Prints the room that its spool takes, after many rounds of work.
ENDLESS = """
    #include <glob.h>
    static void *use_file(void *round)
    {
        static char block[4 << 20];
        int fd = open("holes", O_RDONLY);
        FILE *stream = fopen("text", "a");

        CHECK(pread(fd, block, sizeof block, (long)round % 997) == sizeof block);
        CHECK(close(dup(fd)) == 0 && close(fd) == 0 && fputs("x", stream) > 0);
        return (void *)(long)fclose(stream);
    }

    static void work(long rounds)
    {
        char pattern[4096];
        struct stat status;
        pthread_t thread;
        glob_t spools;

        for (long i = 0; i < rounds; i++)
            CHECK(!pthread_create(&thread, NULL, use_file, (void *)i) && !pthread_join(thread, 0));

        sprintf(pattern, "%s/*.spool", getenv("IOTREE_JOB"));
        CHECK(glob(pattern, 0, NULL, &spools) == 0 && stat(spools.gl_pathv[0], &status) == 0);
        printf("%ld\\n", (long)status.st_blocks);
    }

    int main(void)
    {
        work(1100);
    }
"""


def children(count):
    """Shell: each child writes a byte. Then it waits until most of their spools are packed."""
    return (f"for i in $(seq {count}); do (echo >>out); done; "
            'until set -- "$IOTREE_JOB"/*; [ $# -lt 70 ]; do sleep 0.05; done')


def total_written(log):
    return sum(row.value for row in log.rows if row.counter == WRITTEN)


def test_past_the_memory_limit_totals_are_exact_and_the_folding_is_told(iotree, compile_c):
    done = iotree("run", "--memory-limit", "1MiB", compile_c(FILES), 6000)
    log = Log(only_log())
    (folded,) = (row.value for row in log.rows
                 if row.name.endswith("/<folded>") and row.counter == "POSIX_OPENS")
    kept = len([name for name in log.counters if name.startswith("f")])

    assert total_written(log) == 18000 and kept + folded == 6000 and kept > 1000
    assert f"of {folded} calls were counted together" in done.stderr.replace(",", "")


def test_ended_processes_take_little_room_and_keep_their_ranks(iotree):
    done = iotree("run", "sh", "-c", children(600) + '; du -sk "$IOTREE_JOB/pack"')

    assert int(done.stdout.split()[0]) < 600 * 3
    assert list(bytes_by_rank(Log(only_log()), "out").values()) == [1] * 600


def test_pack_outlasts_a_kill_even_in_the_middle_of_an_entry(iotree):
    keep = '(echo >>out); cp "$IOTREE_JOB"/*.spool .'
    done = iotree("run", "sh", "-c", f"echo $$; {keep}; {children(200)}; kill -9 $PPID $$",
                  status=-9)
    wait_until(lambda: has_ended(int(done.stdout)))
    (folder,) = job_folders()

    # As if a spool's file had not been removed yet, and the next entry were cut short.
    for spool in Path().glob("*.spool"):
        if not (folder / spool).exists():
            shutil.copy(spool, folder)
    with open(folder / "pack", "r+b") as pack:
        start = pack.read(100)
        pack.seek(0, os.SEEK_END)
        pack.write(start)

    assert iotree("recover").stderr == ""
    assert list(bytes_by_rank(Log(only_log()), "out").values()) == [1] * 201


@pytest.mark.parametrize("is_inside", [False, True])
def test_rank_takes_in_its_packed_children_once(iotree, is_inside):
    program = Mpi("mpich").build("afterwards.c")
    ranks, profiler = ["mpirun.mpich", "-n", 2], [iotree, "run", "--quiet"]
    run(*(ranks + profiler if is_inside else profiler + ranks), "sh", "-c",
        f"{children(100)}; exec {program} late")

    iotree("merge", "-o", "whole", *LOGS.glob("*.darshan"))
    assert bytes_by_rank(Log("whole"), "out") == {-1: 200}


def test_top_shows_processes_that_were_packed_before_it_started(iotree):
    top = f"env -u LD_PRELOAD {iotree} top --once --interval 100ms"
    shown = iotree("run", "sh", "-c", f"{children(200)}; {top}").stdout
    assert " 200 B" in shown


def test_pid_that_is_reused_after_a_kill_is_another_process(iotree):
    again = "sleep 0.02; echo 99 >/proc/sys/kernel/ns_last_pid"
    script = (f"{again}; sh -c 'echo $$; echo >>out; kill -9 $$'; "
              f"{again}; sh -c 'echo $$; echo >>out; exec sh -c \"echo >>out\"'")
    if not Path("/proc/sys/kernel/ns_last_pid").exists():
        pytest.skip("this kernel can't be told the next pid")

    done = run(*in_namespaces("true", "--pid", "--fork", "--mount-proc"), iotree, "run",
               "sh", "-c", script)
    assert done.stdout == "100\n100\n"
    assert list(bytes_by_rank(Log(only_log()), "out").values()) == [1, 2]


def test_spool_stops_growing_and_counts_pass_32_bits(iotree, compile_c):
    Path("holes").touch()
    os.truncate("holes", 5 << 20)
    blocks = int(iotree("run", compile_c(ENDLESS)).stdout)

    # Heatmaps grow for a while, up to a fixed size. A shard for each round would take a megabyte.
    assert 512 * blocks < 400 << 10
    assert Log(only_log())["holes"]["POSIX_BYTES_READ"] == 4400 << 20


def change(path, layout, offset, function):
    with open(path, "r+b") as file:
        values = layout.unpack(os.pread(file.fileno(), layout.size, offset))
        os.pwrite(file.fileno(), layout.pack(*function(*values)), offset)


@pytest.mark.parametrize("uptime_ns", [WEEK_NS * 50, 1], ids=["longer", "shorter"])
def test_times_are_the_same_after_a_reboot_and_a_week_into_a_job(iotree, uptime_ns):
    run("sh", "-c", "echo >out; sleep 0.1; echo >>out; kill -9 $$", env=PRELOADED, status=-9)
    (folder,) = job_folders()
    shutil.copytree(folder, "copy", copy_function=lambda *paths: run("cp", "-p", *paths))
    iotree("recover")
    before = Log(only_log())["out"]
    only_log().unlink()

    run("cp", "-a", "copy", folder)
    change(folder / "manifest", START, START_AT, lambda start: [start - WEEK_NS])
    for spool in folder.glob("*.spool"):
        change(spool, ORIGIN, ORIGIN_AT, lambda ticks, steady, unix: (ticks, uptime_ns, unix))
    iotree("recover")
    after = Log(only_log())["out"]

    for name in "POSIX_F_WRITE_START_TIMESTAMP", "POSIX_F_WRITE_END_TIMESTAMP":
        assert after[name] - WEEK_NS / 1e9 == pytest.approx(before[name], rel=0.01, abs=1e-5)
