"""The text dump of a process's tree at its exit."""
from pathlib import Path

import pytest

WRITTEN = "POSIX_BYTES_WRITTEN: 123450"
WRITE = ["dd", "if=/dev/zero", "of=out", "bs=12345", "count=10", "status=none"]


@pytest.fixture(scope="module")
def writer(compile_c):
    """Writes 123450 bytes in another folder, and ends with _exit if it has an argument."""
    return compile_c("""
        int main(int argc, char **argv)
        {
            CHECK(mkdir("folder", 0755) == 0 && chdir("folder") == 0);
            int fd = create("out");

            for (int i = 0; i < 10; i++)
                put(fd, 12345);
            if (argc > 1)
                _exit(0);
        }""")


def section(dump, title):
    """The lines under a title, which are indented more than it is."""
    lines = dump.splitlines()
    (start,) = [number for number, line in enumerate(lines) if line.strip() == f"{title}:"]
    deeper = lines[start].removesuffix(f"{title}:") + " "

    body = []
    for line in lines[start + 1:]:
        if not line.startswith(deeper):
            break
        body.append(line.strip())
    return body


@pytest.mark.parametrize("arguments", [[], ["_exit"]])
def test_dump_goes_to_stderr(profile, writer, work, arguments):
    job = profile(writer, *arguments, env={"IOTREE_STATS_DEST": "stderr"})

    counters = section(job.done.stderr, f"posix {work}/folder/out")
    assert WRITTEN in counters and "POSIX_WRITES: 10" in counters
    assert job.done.stdout == "" and job["folder/out"]["POSIX_BYTES_WRITTEN"] == 123450


def test_dump_goes_to_a_file_that_is_not_itself_counted(profile, work):
    job = profile(*WRITE, env={"IOTREE_STATS_DEST": "file:dump"})

    assert WRITTEN in section(Path("dump").read_text(), f"posix {work}/out")
    assert job.done.stderr == "" and list(job.counters) == ["out"]


def test_dump_file_is_named_from_where_the_program_started(profile, writer):
    profile(writer, env={"IOTREE_STATS_DEST": "file:dump"})
    assert WRITTEN in Path("dump").read_text()


@pytest.mark.parametrize("destination", ["nowhere", "file:missing/dump"])
def test_unusable_destination_costs_one_line_and_not_the_run(profile, writer, destination):
    job = profile(writer, env={"IOTREE_STATS_DEST": destination})

    (line,) = job.done.stderr.splitlines()
    assert line.startswith("iotree: ") and destination.removeprefix("file:") in line
    assert job["folder/out"]["POSIX_BYTES_WRITTEN"] == 123450
