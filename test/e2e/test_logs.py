"""`iotree parse`, `summary` and `show` on our logs, and Darshan's tools on the same logs."""
import json
import os
import re
import sys
from pathlib import Path

import pytest

from product import REPOSITORY, Parsed, run
from summaries import summary

READERS = ["parse", "summary", "show"]
STORED_LOG = REPOSITORY / "test/fixtures/demo-0.1.0.darshan"

# Each name, and how it is printed.
HOSTILE_NAMES = {
    b"tab\there": r"tab\x09here",
    b"line\nbreak": r"line\x0abreak",
    b"\x1b[2Jescape": r"\x1b[2Jescape",
    b"latin-\xe9": r"latin-\xe9",
    "\u202ereversed".encode(): r"\xe2\x80\xaereversed",
    "na\u00efve \u6587".encode(): "na\u00efve \u6587",
    b'"quoted" %s \\': '"quoted" %s \\',
}

TWO_PROCESSES = r"""
#include <sys/stat.h>
#include <sys/wait.h>

static void fill(const char *path, int blocks)
{
    static char block[4096];
    int fd = open(path, O_WRONLY | O_CREAT, 0644);

    while (blocks--)
        CHECK(write(fd, block, sizeof block) == sizeof block);
    close(fd);
}

int main(void)
{
    CHECK(mkdir("out", 0755) == 0 && mkdir("out/deep", 0755) == 0);
    if (fork() == 0) {
        fill("out/deep/small.dat", 1);
        _exit(0);
    }
    wait(NULL);
    fill("out/big.dat", 384);

    FILE *notes = fopen("notes.txt", "w");
    CHECK(fputs("0123456789", notes) >= 0 && fclose(notes) == 0);
    return 0;
}
"""


@pytest.fixture
def job(profile, compile_c):
    return profile(compile_c(TWO_PROCESSES, name="writer"))


@pytest.fixture
def hostile_job(profile):
    names = [os.fsdecode(name) for name in HOSTILE_NAMES]
    return profile("tee", "--", *names, input="data\n", env={"SLURM_JOB_ID": "7.a=b\nc"})


def rows_of(text):
    return [line for line in text.split("\n") if line and not line.startswith("#")]


def shown(iotree, *arguments):
    """{name, with its indentation: bytes written} for the lines of `iotree show`."""
    lines = iotree("show", *arguments).stdout.splitlines()[1:]
    return {line[47:]: line[17:26].strip() for line in lines if not line.startswith("Note:")}


def test_parse_prints_every_counter_of_every_record(job, work):
    big = [row for row in job.rows if row.name == f"{work}/out/big.dat"]
    notes = [row for row in job.rows if row.name == f"{work}/notes.txt"]

    assert (len(big), len(notes)) == (86, 29)
    assert job["out/big.dat"]["POSIX_BYTES_WRITTEN"] == 384 * 4096
    assert job["notes.txt"]["STDIO_BYTES_WRITTEN"] == 10
    assert job.header["nprocs"] == "2"
    assert str(work).startswith(big[0].mount)


def test_parse_takes_darshan_parsers_flags(iotree, job):
    plain = iotree("parse", job.log).stdout
    assert iotree("parse", "--base", "--show-incomplete", job.log).stdout == plain


def test_parse_tells_which_top4_counts_are_approximate(iotree, profile, work):
    script = "import os\nfd = os.open('f', os.O_WRONLY | os.O_CREAT)\n" \
             "for size in range(1, 200): os.write(fd, bytes(size))"
    text = iotree("parse", profile(sys.executable, "-c", script).log).stdout
    assert f"# extra:\t0\tPOSIX_TOP4_APPROXIMATE\t1\t{work}/f\n" in text


def test_summary_fits_a_screen_in_human_units(iotree, job):
    text = iotree("summary", job.log).stdout
    lines = text.splitlines()

    assert len(lines) <= 24 and max(map(len, lines)) <= 100
    assert "in 2 processes" in text
    assert re.search(r"^POSIX +2 +2 +0 +0 B +- +385 +1\.50 MiB ", text, re.M)
    assert re.search(r"^The busiest process \(writer.* spent .* in I/O, .*% of the run", text, re.M)
    assert re.search(r"1\.50 MiB .*/out/big\.dat$", text, re.M)
    assert "Note:" not in text


def test_summary_json_has_exact_numbers(job, work):
    document = summary(job.log)
    directories = {entry["path"]: entry for entry in document["busiest_directories"]}

    assert document["layers"]["posix"]["bytes_written"] == 385 * 4096
    assert document["layers"]["stdio"]["bytes_written"] == 10
    assert document["processes"]["total"] == document["processes"]["succeeded"] == 2
    assert directories[f"{work}/out"]["bytes_written"] == 384 * 4096
    assert 0 < document["busiest_process"]["io_share"] <= 1


def test_summary_goes_on_after_a_bad_log(iotree):
    done = iotree("summary", "--json", STORED_LOG, "absent", STORED_LOG, status=1)

    assert [json.loads(line)["log"] for line in done.stdout.splitlines()] == [str(STORED_LOG)] * 2
    assert done.stderr == "iotree: absent: No such file or directory\n"


@pytest.mark.parametrize("script, status, line", [
    ("exit 3", 3, r"1 process exited with an error \(\w+, pid \d+, status 3\)"),
    ("kill -KILL $$", None, r"1 process died of a signal \(\w+, pid \d+, SIGKILL\)"),
])
def test_summary_tells_how_a_process_ended_badly(iotree, profile, script, status, line):
    log = profile("sh", "-c", script, status=status).log
    assert re.search(line, iotree("summary", log).stdout)


def test_summary_says_that_a_command_was_not_probed(iotree, profile, compile_c):
    log = profile(compile_c("int main(void) { return 0; }", "-static")).log

    assert "Note: the command could not be probed" in iotree("summary", log).stdout
    assert "static" in summary(log)["unprobed"]


def test_system_prefixes_have_a_line_of_their_own(iotree, profile):
    job = profile("cat", "/etc/passwd")
    system = summary(job.log)["layers"]["system"]

    assert system["bytes_read"] >= os.path.getsize("/etc/passwd")
    assert not [row for row in job.rows if row.name.startswith("/etc")]
    assert re.search(r"^system ", iotree("summary", job.log).stdout, re.M)
    assert "  /etc" in shown(iotree, job.log)


def test_show_adds_files_up_into_directories_largest_first(iotree, job, work):
    assert list(shown(iotree, "--filter", work, job.log).items()) == [
        (f"{work}/", "1.50 MiB"),
        ("  out/", "1.50 MiB"),
        ("    big.dat", "1.50 MiB"),
        ("    deep/", "4.00 KiB"),
        ("      small.dat", "4.00 KiB"),
        ("  notes.txt", "10 B"),
    ]


def test_show_stops_at_a_depth(iotree, job, work):
    assert list(shown(iotree, "--depth", 1, "--filter", work, job.log)) == [
        f"{work}/", "  out/", "  notes.txt"]


def test_show_counts_listings_and_failures_among_a_directorys_calls(iotree, profile, work):
    Path("top/sub").mkdir(parents=True)
    script = "import os\n" \
             "for name in 'top/a', 'top/sub/b': os.close(os.open(name, os.O_CREAT))\n" \
             "for _ in range(50): os.listdir('top/sub')\n" \
             "for _ in range(100): os.path.exists('top/sub/absent')\n" \
             "for _ in range(7): os.path.exists('top/absent')"
    lines = iotree("show", profile(sys.executable, "-c", script).log).stdout.splitlines()
    calls = {line[47:].strip(): line[27:35].strip() for line in lines}

    assert [calls[name] for name in (f"{work}/top/", "a", "sub/", "b")] == ["159", "1", "151", "1"]


def test_show_totals_only_what_the_filter_matches(iotree, job, work):
    assert shown(iotree, "--filter", "small.*,*.txt", job.log) == {
        f"{work}/": "4.01 KiB", "  out/deep/": "4.00 KiB", "    small.dat": "4.00 KiB",
        "  notes.txt": "10 B"}
    assert iotree("show", "--filter", "none", job.log).stdout == "No file matches the filter.\n"


def test_hostile_names_stay_text(iotree, hostile_job, work):
    assert set(hostile_job.counters) == set(HOSTILE_NAMES.values())
    assert summary(hostile_job.log)["scheduler_job_id"] == r"7.a=b\x0ac"
    assert {name.strip() for name in shown(iotree, hostile_job.log)} > set(HOSTILE_NAMES.values())

    for command in READERS:
        text = iotree(command, hostile_job.log).stdout
        assert text.replace("\n", "").replace("\t", "").isprintable()


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_tables_print_names_beyond_ascii_in_any_locale(iotree, work, locale):
    name = "na\u00efve \u6587"
    logs = work / f"logs {name}"
    logs.mkdir()
    for _ in range(2):
        iotree("run", "--quiet", "--log-dir", logs, "--", "touch", work / name)
    a, b = logs.iterdir()

    for command in ["summary", a], ["summary", "--full", a], ["diff", a, b], ["summary", logs]:
        assert name in iotree(*command, env={"LC_ALL": locale}).stdout


def test_a_log_of_the_first_release_opens_whole(iotree):
    document = summary(STORED_LOG)
    files = Parsed(iotree("parse", STORED_LOG).stdout).files("/tmp/demo")

    assert files["data/zeros"]["POSIX_BYTES_WRITTEN"] == 65536
    assert files["sum.txt"]["STDIO_BYTES_WRITTEN"] == 45
    assert document["processes"]["total"] == document["processes"]["succeeded"] == 3
    assert document["layers"]["system"]["bytes_read"] > 0
    assert shown(iotree, "--filter", "zeros", STORED_LOG)["/tmp/demo/data/"] == "64.0 KiB"


@pytest.mark.parametrize("command", READERS)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(iotree, command):
    whole = STORED_LOG.read_bytes()
    Path("text").write_text("some ordinary text file\n")
    Path("half").write_bytes(whole[:1400])
    Path("most").write_bytes(whole[:-1])
    os.mkfifo("pipe")

    for name, cause in [("text", "not a Darshan log"), ("half", "truncated copy?"),
                        ("most", "truncated copy?"), ("pipe", "not a regular file"),
                        (".", "is a directory")]:
        (line,) = iotree(command, name, status=1).stderr.splitlines()
        assert line.startswith(f"iotree: {name}: ") and cause in line


def test_parse_prints_the_rows_before_it_reports_a_damaged_trailer(iotree):
    Path("most").write_bytes(STORED_LOG.read_bytes()[:-1])
    wanted = rows_of(iotree("parse", STORED_LOG).stdout)

    assert rows_of(iotree("parse", "most", status=1).stdout) == wanted


@pytest.mark.parametrize("command", READERS)
def test_a_full_disk_is_a_failure(iotree, command):
    with open("/dev/full", "w") as full:
        assert "can't write" in iotree(command, STORED_LOG, stdout=full, status=1).stderr


@pytest.mark.parametrize("arguments", [
    ["parse"], ["parse", "a", "b"], ["summary"], ["summary", "--xml", "a"], ["show"],
    ["show", "--depth", "-1", "a"], ["show", "a", "--filter"]])
def test_misuse_points_to_the_help(iotree, arguments):
    assert f"iotree {arguments[0]} --help" in iotree(*arguments, status=2).stderr
    assert iotree(arguments[0], "--help").stdout.startswith(f"Usage: iotree {arguments[0]}")


def test_darshan_parser_prints_what_we_print(iotree, job, hostile_job, profile, darshan):
    for log in job.log, hostile_job.log, profile("true").log, STORED_LOG:
        stock = run(darshan / "bin/darshan-parser", log)
        ours = iotree("parse", log).stdout

        assert stock.stderr == ""
        assert rows_of(ours) == rows_of(stock.stdout)
        assert ours.split("\n\n")[:3] == stock.stdout.split("\n\n")[:3]


def test_pydarshan_makes_its_summary(job, hostile_job, pydarshan):
    for log in job.log, hostile_job.log:
        run(sys.executable, "-m", "darshan", "summary", log, "--output", "report.html",
            env=pydarshan | {"MPLBACKEND": "Agg"})
        assert "Per-Module Statistics" in Path("report.html").read_text()
        os.remove("report.html")
