"""Metadata calls by directory and kind, failures by errno, and latencies, against known counts."""
import sys
from collections import Counter
from pathlib import Path

import pytest

from counting import dumps
from product import run
from ranks import Mpi
from summaries import summary

PREAMBLE = r"""
#include <dirent.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <utime.h>

/* A call that succeeds leaves errno alone, and one that fails gives its own. */
#define OK(call) (errno = EDOM, CHECK(call), CHECK(errno == EDOM))
#define FAILS(call, error) (errno = 0, CHECK(call), CHECK(errno == error))
"""

EVERY_KIND = PREAMBLE + r"""
int main(void)
{
    struct stat status;
    struct statvfs volume;
    struct dirent **names;
    struct flock lock = {.l_type = F_RDLCK};
    int fd, top = open(".", O_RDONLY), entries = 0;
    DIR *stream;

    OK((fd = creat("d/f", 0644)) >= 0);
    OK(write(fd, buf, 10) == 10);
    OK(fsync(fd) == 0 && fdatasync(fd) == 0 && sync_file_range(fd, 0, 0, 0) == 0);
    OK(ftruncate(fd, 5) == 0 && truncate("d/f", 4) == 0);
    CHECK(posix_fallocate(fd, 0, 4096) == 0);
    OK(flock(fd, LOCK_EX) == 0 && lockf(fd, F_LOCK, 0) == 0);
    FAILS(fcntl(fd, F_SETLK, &lock) < 0, EBADF);
    OK(fchmod(fd, 0600) == 0 && chmod("d/f", 0644) == 0 && utime("d/f", NULL) == 0);
    OK(fstat(fd, &status) == 0 && stat("d/f", &status) == 0 && statvfs("d/f", &volume) == 0);
    FAILS(read(fd, buf, 1) < 0, EBADF);
    OK(close(fd) == 0);

    OK(access("d/f", R_OK) == 0 && faccessat(top, "d/f", R_OK, 0) == 0);
    OK(mkdir("d/sub", 0755) == 0 && mkfifoat(top, "d/pipe", 0644) == 0);
    FAILS(mkdir("d/sub", 0755) < 0, EEXIST);
    OK(stat("d/sub", &status) == 0);
    OK(symlink("f", "d/soft") == 0 && link("d/f", "d/hard") == 0);
    OK(readlink("d/soft", buf, 10) == 1);
    FAILS(readlink("d/f", buf, 10) < 0, EINVAL);
    OK(rename("d/hard", "d/moved") == 0);

    OK(stream = opendir("d"));
    for (errno = EDOM; readdir(stream); entries++)
        ;
    CHECK(errno == EDOM && entries == 7);
    OK(closedir(stream) == 0);
    CHECK(scandir("d", &names, NULL, NULL) == 7);
    OK(stream = fdopendir(openat(top, "d", O_RDONLY)));
    OK(readdir(stream) && closedir(stream) == 0);

    OK(unlink("d/moved") == 0 && rmdir("d/sub") == 0 && unlinkat(top, "d/soft", 0) == 0);
    for (int i = 0; i < 1000; i++) {
        sprintf(buf, "d/absent-%d", i);
        FAILS(stat(buf, &status) < 0, ENOENT);
        FAILS(i % 2 ? open(buf, O_RDONLY) < 0 : !fopen(buf, "r"), ENOENT);
    }
}
"""

CALLS = {"open": 1001, "close": 1, "stat": 1004, "access": 2, "listing": 3, "mkdir": 3, "unlink": 3,
         "rename": 1, "truncate": 2, "fallocate": 1, "readlink": 2, "lock": 3, "sync": 3, "link": 2,
         "attribute": 3}
FAILURES = {"stat ENOENT": 1000, "open ENOENT": 1000, "mkdir EEXIST": 1, "readlink EINVAL": 1,
            "lock EBADF": 1, "read EBADF": 1}

BAD_NAMES = PREAMBLE + r"""
#define SHOW(call) (errno = 0, result = (long)(call), printf(#call " %ld %d\n", result, errno))

int main(void)
{
    char *pages = mmap(NULL, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *volatile names[] = {NULL, (char *)8, pages, pages + 2 * 4096 - 9, ""};
    DIR *volatile no_stream = NULL;
    struct stat status;
    long result;

    memset(pages, 'x', 2 * 4096);
    CHECK(mprotect(pages + 2 * 4096, 4096, PROT_NONE) == 0);
    for (int i = 0; i < 5; i++) {
        char *name = names[i];

        SHOW(access(name, R_OK));
        SHOW(access(name, 99));
        SHOW(readlink(name, buf, unknown(0)));
        SHOW(unlinkat(AT_FDCWD, name, -1));
        SHOW(truncate(name, -1));
        SHOW(mknod(name, S_IFMT, 0));
        SHOW(mkdir(name, 0755));
        SHOW(link("absent", name));
        SHOW(symlink("", name));
        SHOW(renameat2(AT_FDCWD, name, AT_FDCWD, name, -1));
        SHOW(stat(name, &status));
        SHOW(open(name, O_RDONLY | O_TMPFILE, 0));
    }
    SHOW(closedir(no_stream));
    SHOW(fdopendir(-1));
    SHOW(ftruncate(-1, 0));
    SHOW(flock(1 << 30, LOCK_EX));
}
"""

UNEVEN_RANKS = PREAMBLE + r"""
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < (rank == 1 ? 500 : 0); i++)
        CHECK(closedir(opendir("d")) == 0);
    for (int i = 0; i <= rank; i++)
        FAILS(access("d/absent", R_OK) < 0, ENOENT);
    MPI_Finalize();
}
"""


@pytest.fixture(autouse=True)
def folder(work):
    (work / "d").mkdir()
    return str(work / "d")


def counts_in(document, folder):
    (directory,) = [each for each in document["metadata_directories"] if each["path"] == folder]
    return ({kind: cost["calls"] for kind, cost in directory["kinds"].items()},
            {each["what"]: each["calls"] for each in document["failures"]
             if each["directory"] == folder},
            directory["listed_entries"])


def nodes(node):
    yield node
    for child in node["children"]:
        yield from nodes(child)


def test_every_kind_is_counted_in_the_trailer_and_in_dumps(profile, compile_c, folder):
    job = profile(compile_c(EVERY_KIND), env={"IOTREE_STATS_DEST": "file:../dump:json"})
    document = summary(job.log)

    assert counts_in(document, folder) == (CALLS, FAILURES, 15)
    assert not any("absent" in row.name for row in job.rows)

    (root,) = dumps("../dump")
    (directory,) = [node for node in nodes(root)
                    if (node["class"], node["name"]) == ("directory", folder)]
    assert {kind: directory["counters"][f"DIRECTORY_{kind.upper()}_CALLS"]
            for kind in CALLS} == CALLS
    assert {node["name"]: node["counters"]["FAILURE_CALLS"]
            for node in directory["children"]} == FAILURES
    assert len(list(nodes(root))) < 100


def test_latencies_have_every_call_once(profile, compile_c):
    document = summary(profile(compile_c(EVERY_KIND)).log)
    calls = Counter()

    for latency in document["latencies"]:
        assert 0 < latency["median"] <= latency["p99"] <= latency["max"]
        calls[latency["kind"]] += latency["calls"] * (latency["mount"] != "system")

    assert calls["write"] == 1
    for kind in CALLS.keys() - {"listing"}:
        assert calls[kind] == document["metadata"][kind]["calls"], kind


def test_totals_count_each_calls_time_once(profile, compile_c):
    document = summary(profile(compile_c(EVERY_KIND)).log)
    posix = document["layers"]["posix"]
    by_kind = sum(cost["time"] for cost in document["metadata"].values())

    assert document["io_time"] == pytest.approx(document["busiest_process"]["io_time"])
    assert by_kind * 0.999 <= document["io_time"] <= (by_kind + posix["write_time"]) * 1.001


def test_bad_names_fail_as_they_do_unprofiled(profile, compile_c):
    program = compile_c(BAD_NAMES, "-w")
    assert profile(program).done.stdout == run(program).stdout


def test_missing_directories_are_not_each_given_a_node(profile, folder):
    script = "import os\nfor i in range(3000): os.path.exists(f'd/no-{i}/x')"
    job = profile(sys.executable, "-c", script, env={"IOTREE_STATS_DEST": "file:../dump:json"})
    (root,) = dumps("../dump")

    assert summary(job.log)["metadata"]["stat"]["calls"] >= 3000
    assert sum(node["class"] == "directory" for node in nodes(root)) < 300


def test_ranks_are_added_up_and_the_slowest_sets_the_io_time(work, folder):
    mpi = Mpi("openmpi")
    source = work.parent / "uneven.c"
    source.write_text(UNEVEN_RANKS)
    truth = Path(__file__).parents[1] / "truth/cases/truth.h"
    document = summary(mpi.log_of(3, mpi.build(source, "-include", truth)).path)

    assert counts_in(document, folder)[:2] == ({"listing": 500, "access": 6}, {"access ENOENT": 6})
    assert [each["calls"] for each in document["latencies"]
            if each["kind"] == "access" and each["mount"] != "system"] == [6]
    assert document["io_time"] >= document["metadata"]["listing"]["time"] * 0.999
    assert document["busiest_process"]["io_time"] >= document["metadata"]["listing"]["time"] * 0.999
