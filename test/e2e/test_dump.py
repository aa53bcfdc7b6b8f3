"""Where dumps go, and what they hold."""
from pathlib import Path

import pytest

from counting import COUNTED, LINKED, PRELOADED, dumps, pid_of, values
from product import run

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


def test_several_destinations_get_the_same_dump(profile, iotree, writer):
    job = profile(writer, env={"IOTREE_STATS_DEST": "stdout,stderr,./t,./j:json,./b:bin,./u:ucx"})

    assert WRITTEN in job.done.stdout
    assert job.done.stdout == job.done.stderr == Path("t").read_text()
    assert iotree("show", "j").stdout == iotree("show", "b").stdout == job.done.stdout
    assert WRITTEN in iotree("show", "u").stdout


def test_filter_and_format_shape_the_dump(profile, writer):
    job = profile(writer, env={"IOTREE_STATS_DEST": "stdout", "IOTREE_STATS_FORMAT": "summary",
                               "IOTREE_STATS_FILTER": "posix.POSIX_BYTES_*,!*READ"})
    assert job.done.stdout.endswith(":posix:{POSIX_BYTES_WRITTEN:123450} \n")


def test_each_run_starts_its_file_afresh(writer):
    Path("dump").write_text("stale\n")
    run(writer, env=PRELOADED | {"IOTREE_STATS_DEST": "file:dump:json"})
    assert len(dumps("dump")) == 1


@pytest.fixture(scope="module")
def family(compile_c):
    """A parent that counts 1, a forked child that counts 20, and one that dumps 300 and then
    becomes a program that counts 4000."""
    return compile_c(COUNTED + """
        int main(int argc, char **argv)
        {
            iotree_node_t *node = counted("cache", "", argc > 1 ? 4000 : 1);

            for (int hits = 20; argc == 1 && hits <= 300; hits += 280) {
                pid_t child = fork();

                if (child == 0 && iotree_add(node, 0, hits) == IOTREE_OK && hits == 20)
                    exit(0);
                if (child == 0 && iotree_dump() == IOTREE_OK)
                    execl(argv[0], argv[0], "again", NULL);
                CHECK(reap(child) == 0);
            }
        }""", *LINKED)


def hits_by_file(work):
    files = {path.name: dumps(path) for path in work.iterdir() if path.suffix != ".darshan"}
    for name, roots in files.items():
        assert all(name in ("dump", f"dump.{pid_of(root)}") for root in roots)
    return {name: [values(root)["cache"] for root in roots] for name, roots in files.items()}


@pytest.mark.parametrize("env", [{}, PRELOADED])
def test_children_dump_into_files_of_their_own(family, work, env):
    run(family, env=env | {"IOTREE_STATS_DEST": "file:dump:json"})

    hits = hits_by_file(work)
    assert hits["dump"] == [1] and sorted(each[-1] for each in hits.values()) == [1, 20, 4000]


@pytest.mark.parametrize("name", ["dump", "dump.%p"])
def test_process_of_a_job_keeps_its_dumps_across_exec(profile, family, work, name):
    profile(family, env={"IOTREE_STATS_DEST": f"file:{name}:json"})
    assert sorted(hits_by_file(work).values()) == [[1], [20], [300, 4000]]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("arguments", [[], ["reuse"]])
def test_lost_stream_falls_back_to_the_log_folder(compile_c, work, stream, arguments):
    program = compile_c(COUNTED + """
        int main(int argc, char **argv)
        {
            counted("cache", "", 5);
            CHECK(close(1) == 0 && close(2) == 0);
            if (argc > 1)
                CHECK(create("one") == 1 && create("two") == 2);
        }""", *LINKED)
    Path("logs").mkdir()
    run(program, *arguments, env={"IOTREE_STATS_DEST": f"{stream}:json,/dev/full",
                                  "IOTREE_LOG_DIR": "logs"})

    (stand_in,) = Path("logs").glob(f"iotree-program-*.{stream}")
    assert values(dumps(stand_in)[0]) == {"cache": 5}
    assert not any(path.read_text() for path in work.iterdir() if path.is_file())


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_exit_dump_comes_after_the_programs_buffered_output(compile_c, stream):
    program = compile_c(COUNTED + 'int main(void) { counted("cache", "", 5); puts("mine"); }',
                        *LINKED)
    both = run("sh", "-c", f"IOTREE_STATS_DEST={stream} {program} 2>&1").stdout

    assert both.startswith("mine\n") and "hits: 5" in both


def test_failed_dump_gives_a_status_and_one_line(compile_c):
    program = compile_c(COUNTED + """
        int main(void)
        {
            counted("cache", "", 5);
            errno = EDOM;
            CHECK(iotree_dump() == IOTREE_ERR_IO && errno == EDOM);
        }""", *LINKED)
    done = run(program, env={"IOTREE_STATS_DEST": "/dev/full,file:dump:json"})

    assert done.stderr == "iotree: can't dump to /dev/full: No space left on device\n"
    assert len(dumps("dump")) == 2
