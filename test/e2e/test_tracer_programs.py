"""Under `iotree run --syscalls`, the bytes of programs that bypass glibc equal strace's."""
import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from kernel import bytes_moved, counted, strace
from product import run
from tools import need
from tracer import assert_nothing_is_missing

RESTIC = "restic --quiet --no-cache --repo repository"

# A process can have only one tracer, so strace has a run of its own. Each script has a second part
# that is measured, and then moves the same bytes every time.
SCRIPTS = {
    "busybox": ("true", """
        busybox cp -r input copy && busybox tar -cf all.tar input && busybox gzip -k all.tar &&
        busybox sort input/numbers >sorted && busybox sha256sum input/* >sums"""),
    "rclone": ("true", "rclone --config /dev/null copy input copy && "
                       "rclone --config /dev/null check --quiet --download input copy"),
    "restic": (f"{RESTIC} init && {RESTIC} backup input",
               f"{RESTIC} --no-lock restore latest --target back && "
               f"{RESTIC} --no-lock backup --dry-run --force input"),
}


def by_lasting_name(moved):
    """Later releases of rclone write to a name with a random part, and then rename the file."""
    sums = Counter()
    for name, size in moved.items():
        sums[re.sub(r"\.\w+\.partial$", "", name)] += size
    return sums


@pytest.mark.parametrize("name", SCRIPTS)
def test_bytes_by_file_equal_straces(traced, work, name):
    need(name, "strace")
    prepare, script = SCRIPTS[name]
    variables = {"RESTIC_PASSWORD": "a test's", "HOME": work.parent}
    chance = random.Random(1)
    traces, before = work.parent / "traces", work.parent / "before"

    os.mkdir("input")
    Path("input/numbers").write_text("".join(f"{n}\n" for n in chance.sample(range(10 ** 6), 5000)))
    for number, size in enumerate([0, 1, 4096, 70000, 3 << 20, 9 << 20]):
        Path(f"input/{number}").write_bytes(chance.randbytes(size))
    run("sh", "-c", prepare, env=variables)
    shutil.copytree(work, before)

    traces.mkdir()
    run(*strace(traces), "sh", "-c", script, env=variables)
    read, written = map(by_lasting_name, bytes_moved(traces, work))

    for entry in work.iterdir():
        (shutil.rmtree if entry.is_dir() else os.unlink)(entry)
    shutil.copytree(before, work, dirs_exist_ok=True)
    job = traced("sh", "-c", script, env=variables)

    assert min(sum(read.values()), sum(written.values())) > 12 << 20
    assert by_lasting_name(counted(job, "BYTES_READ")) == read
    assert by_lasting_name(counted(job, "BYTES_WRITTEN")) == written
    assert_nothing_is_missing(job)
