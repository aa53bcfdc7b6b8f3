"""A job's document, and a long wait for the tests of what the kernel and the observer tell."""
import fcntl
import json
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from product import PATIENCE, Iotree, wait_until
from ranks import Log

MIB = 1 << 20

# For how long a job is kept waiting. A machine under load makes that longer and never shorter, so
# tests ask for at least half of it. One call is a finding only from a second of sampled stall on,
# so it must be well above that.
HELD = 1.5

# `await_lock` is a file call that blocks until `holding` lets it go on.
HELPERS = r"""
#include <sys/file.h>
#include <time.h>

static volatile int is_over;

static inline void *await_lock(void *unused)
{
    CHECK(flock(open("lock", O_RDONLY), LOCK_SH) == 0);
    is_over = 1;
    return unused;
}

static inline void *compute(void *unused)
{
    while (!is_over)
        continue;
    return unused;
}
"""


def summary(log):
    return json.loads(Iotree()("summary", "--json", getattr(log, "log", log)).stdout)


def listed(log, what):
    """The items of `iotree show --by`."""
    text = Iotree()("show", "--by", what, "--format", "json", log).stdout
    return [json.loads(line) for line in text.splitlines()]


def counters(job, name):
    """With those of the trailer."""
    return Log(job.log).counters.get(name, {})


def blind_spots(job):
    return {kind for kind, spot in summary(job)["blind_spots"].items() if spot["times"]}


def gives_all_clear(document):
    return bool(re.search("isn't the problem|no wasteful", document["verdict"]))


def is_awaited(path):
    return re.search(rf"-> FLOCK.*:{Path(path).stat().st_ino} ", Path("/proc/locks").read_text())


@contextmanager
def holding(*command, longer=1, **options):
    """Starts a command with the file `lock` held, and gives its Popen once it waits for that. The
    lock is let go `longer` times HELD after the block, and the command must then succeed."""
    with open("lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with subprocess.Popen(list(map(str, command)), **options) as started:
            try:
                wait_until(lambda: started.poll() is not None or is_awaited("lock"))
                yield started
                time.sleep(longer * HELD)
            finally:
                lock.close()
            assert started.wait(PATIENCE) == 0


def held(*command, before=(), flags=(), **options):
    """The document of a job that was kept waiting for `lock`."""
    with holding(*before, Iotree.path, "run", "--quiet", "--log-name", "held.darshan", *flags, "--",
                 *command, **options):
        pass
    return summary("held.darshan")
