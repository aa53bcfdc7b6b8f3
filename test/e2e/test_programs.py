"""Real programs give the same results when profiled, and their bytes agree with the kernel's."""
import os
import random
import shutil
from pathlib import Path

import pytest

from kernel import bytes_moved, counted, strace
from product import Profile, run

FIO = ("fio --name=job --filename=data --size=2m --bs=16k --rw=randwrite --iodepth=4 "
       "--verify=pattern --verify_pattern=%o --verify_state_save=0 --output=/dev/null --ioengine=")

SCRIPTS = {
    "cp": "cp -r input copy",
    "tar": "tar -cf all.tar --sort=name --mtime=@0 input && mkdir out && tar -xvf all.tar -C out",
    "sort": "sort -S 200k -T . input/numbers -o sorted && sort -n <input/numbers >by-value",
    "sqlite3": """
        sqlite3 db 'create table t(n)' '.import input/numbers t' 'create index i on t(n)' \
            'pragma journal_mode=wal' 'delete from t where n % 3 = 0' 'select count(*) from t'""",
    "git": """
        git init -q -b main input && cd input && git add . && git commit -qm first &&
        echo 1 >>numbers && git commit -qam second && git gc -q && git checkout -q HEAD~ &&
        git log --stat main""",
    "make": "make -s -j2 -C input && input/program",
    "fio-psync": FIO + "psync",
    "fio-libaio": FIO + "libaio",
    "fio-posixaio": FIO + "posixaio",
}

INPUTS = {
    "Makefile": "program: main.o answer.o\n\t$(CC) -o $@ $^\n",
    "main.c": '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d", answer()); }\n',
    "answer.c": "int answer(void) { return 42; }\n",
    "numbers": "".join(f"{n}\n" for n in random.Random(1).sample(range(10 ** 6), 50000)),
}

ENVIRONMENT = {
    "LC_ALL": "C", "MAKEFLAGS": "", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": 1,
    **{f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER") for field, value in
       [("NAME", "Ada"), ("EMAIL", "ada@example.org"), ("DATE", "2000-01-01T00:00:00Z")]},
}


def outcome(work, *command):
    """Runs the command on fresh inputs, and gives what it printed and the files that it left."""
    for entry in work.iterdir():
        (shutil.rmtree if entry.is_dir() else os.unlink)(entry)
    Path("input").mkdir()
    for name, text in INPUTS.items():
        Path("input", name).write_text(text)

    done = run(*command, env=ENVIRONMENT | {"HOME": work, "TMPDIR": work})

    # Git's index holds inode numbers and times.
    files = {path: hash(path.read_bytes()) for path in work.rglob("*")
             if path.is_file() and path.name != "index"}
    return done, (done.stdout, done.stderr, files)


@pytest.mark.parametrize("name", SCRIPTS)
def test_program_is_undisturbed_and_its_bytes_agree_with_strace(iotree, work, name):
    command = ["sh", "-c", SCRIPTS[name]]
    logs, traces = work.parent / "logs", work.parent / "traces"
    logs.mkdir()
    traces.mkdir()

    # Traced and profiled in one run, since temporary files have other names each time.
    _, bare = outcome(work, *command)
    done, profiled = outcome(work, *strace(traces), iotree, "run", "--quiet", "--log-dir", logs,
                             "--", *command)
    assert profiled == bare

    (log,) = logs.iterdir()
    job = Profile(done, log, work)
    read, written = bytes_moved(traces, work)
    assert read and written
    assert counted(job, "BYTES_WRITTEN") == written

    # A stream that is read from start to end takes what the kernel gave. One that seeks drops
    # what it read ahead, or takes it twice, so only the calls on descriptors bound it.
    ours = counted(job, "BYTES_READ")
    for file, counters in job.counters.items():
        if counters["STDIO_SEEKS"]:
            assert counters["POSIX_BYTES_READ"] <= read.pop(file, 0)
            del ours[file]
    assert ours == read
