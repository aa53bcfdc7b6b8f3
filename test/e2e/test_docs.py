"""The manual is true of the programs: its commands run, its examples compile, its links lead
somewhere, and its generated tables are current."""
import functools
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import manual
from counting import LINKED
from manual import MANUAL
from product import BUILD, PACKAGES, REPOSITORY, Iotree, run
from ranks import ANYWHERE, logs_in

SERIAL_APP = 'int main(void) { put(create("output"), 4096); }'

MPI_APP = """
#include <mpi.h>

int main(int count, char **arguments)
{
    MPI_File file;

    MPI_Init(&count, &arguments);
    MPI_File_open(MPI_COMM_WORLD, "output", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_all(file, "data", 4, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
"""

# What the fragments of own-counters.md and phases.md take for granted.
AROUND_C = """
#include <iotree/iotree.h>

void read_batch(void) { CHECK(access(".", R_OK) == 0); }
void write_checkpoint(void) { put(create("checkpoint"), 100); }

int main(void)
{
    const char *name = "blocks";
    uint64_t size = 4096;
    int steps = 3;

%s
}
"""

AROUND_FORTRAN = "program example\n%send program\n"

# Each walk-through's edit must remove nearly all the calls of this row of `diff`.
MENDED = {"tutorial-ml.md": "directories", "tutorial-mpi.md": "MPI-IO"}

# A block with one of these would change the machine or reach beyond it.
NEVER_RUN = re.compile(r"\b(sudo|apt|apt-get|curl|udp:|iotree collect|iotree recover)")


def on_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def script_of(page):
    return "".join(manual.commands(block) for block in manual.blocks(page) if block.runs)


def examples(language, page):
    return [block.text for block in manual.blocks(REPOSITORY / "docs" / page)
            if block.language == language]


@functools.cache
def help_of(*command):
    return Iotree()(*command, "--help").stdout


def all_commands():
    return re.findall(r"^  ([a-z]+) ", help_of(), re.MULTILINE)


@pytest.fixture(scope="module")
def serial_app(compile_c):
    return compile_c(SERIAL_APP)


@pytest.fixture
def reader(work):
    """The environment of somebody who has installed iotree."""
    prefix, spools = work.parent / "prefix", work.parent / "spools"
    prefix.mkdir()
    spools.mkdir()
    for folder in [BUILD / "bin", BUILD / "lib", REPOSITORY / "include"]:
        (prefix / folder.name).symlink_to(folder)

    # The pages' python3 is the one that has the tests' packages.
    (prefix / "python3").symlink_to(sys.executable)

    return ANYWHERE | {"PREFIX": prefix, "PATH": f"{prefix}/bin:{prefix}:{os.environ['PATH']}",
                       "IOTREE_SPOOL_DIR": spools, "TMPDIR": spools}


def provide_app(script, serial_app):
    if "mpirun" not in script:
        shutil.copy(serial_app, "app")
    elif shutil.which("mpicc") and shutil.which("mpirun"):
        run("mpicc", "-x", "c", "-", "-o", "app", input=MPI_APP)
    else:
        pytest.skip("no MPI is installed")


def provide_logs(script, log):
    """Copies of one log, so that no comparison depends on how long a run took."""
    for name in ["job.darshan", "baseline.darshan", "new.darshan", "independent/*.darshan",
                 "collective/*.darshan"]:
        if name in script and not re.search(f"(-o|--log-name) {re.escape(name)}", script):
            Path(name).parent.mkdir(exist_ok=True)
            shutil.copy(log, name.replace("*", "job"))
    if "iotree jobs logs" in script:
        Path("logs").mkdir()
        shutil.copy(log, "logs")


def follow(page, reader, serial_app, profile):
    """Runs the page's commands in the current folder, as its reader would."""
    script = script_of(page)
    assert not NEVER_RUN.search(script), "mark that block with <!-- not run: WHY -->"
    if "import h5py" in script:
        pytest.importorskip("h5py")

    provide_logs(script, profile(serial_app, env=reader).log)
    provide_app(script, serial_app)
    Path("table").write_text("1\n2\n3\n")
    shutil.copy(REPOSITORY / "LICENSE", ".")
    shutil.copytree(REPOSITORY / "contrib/examples", "contrib/examples")

    done = run("bash", "-e", "-o", "pipefail", "-c", script, env=reader)

    # A bad setting is only a warning, so each of those must be one that the page shows.
    complaints = re.findall(r"^iotree: (?!the log is |the index gained ).*$", done.stderr, re.M)
    assert [line for line in complaints if line not in page.read_text()] == []


@on_pages([page for page in MANUAL if script_of(page) and page.name not in MENDED])
def test_the_commands_of_a_page_run_in_their_order(page, reader, serial_app, profile):
    follow(page, reader, serial_app, profile)


@on_pages([REPOSITORY / "docs" / name for name in MENDED])
def test_a_walk_through_mends_the_line_that_it_shows(page, reader, serial_app, profile, iotree):
    follow(page, reader, serial_app, profile)

    shown = re.search(r"at: .*/([\w.]+:\d+)\)", page.read_text())[1]
    assert f"/{shown}\n" in iotree("show", "--by", "site", "before.darshan").stdout

    difference = json.loads(iotree("diff", "--json", "before.darshan", "after.darshan").stdout)
    layer, = [layer for layer in difference["layers"] if layer["name"] == MENDED[page.name]]
    assert layer["a"]["calls"] > 10 * layer["b"]["calls"]


@on_pages(MANUAL)
def test_commands_and_flags_are_in_the_help(page):
    for command, flags in manual.iotree_calls(page):
        assert command in all_commands()
        known = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", help_of(command)) + ["--help"]
        assert [flag for flag in flags if flag not in known] == [], f"iotree {command}"


def test_every_command_and_flag_is_in_the_manual():
    text = "".join(page.read_text() for page in MANUAL)

    for command in all_commands():
        assert f"iotree {command}" in text
        flags = re.findall(r"^  (?:-\w, )?(--[a-z-]+)", help_of(command), re.MULTILINE)
        assert flags and [flag for flag in flags if flag not in text] == []


def phase_counts(iotree):
    summary = json.loads(iotree("summary", "--json", "job.darshan").stdout)
    return {phase["name"]: phase["count"] for phase in summary["phases"]}


def test_the_c_examples_count_and_mark_phases_and_an_epoch(compile_c, iotree):
    fragments = "".join(examples("c", "own-counters.md") + examples("c", "phases.md"))
    program = compile_c(AROUND_C % fragments.replace(" ...\n", "\n"), "-Werror", *LINKED)

    done = iotree("run", "--quiet", "--log-name", "job.darshan", "--dest", "stdout", "--", program)

    assert re.search(r"cache-blocks.*:\n +hits: 1\n +largest: 4096\n", done.stdout)
    assert phase_counts(iotree) == {"load": 3}
    assert logs_in(".")[1]["checkpoint"]["POSIX_BYTES_WRITTEN"] == 100


def test_the_fortran_example_marks_a_phase(iotree):
    if not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")

    Path("example.f90").write_text(AROUND_FORTRAN % "".join(examples("fortran", "phases.md")))
    run("gfortran", REPOSITORY / "include/iotree/iotree.f90", "example.f90", *LINKED)
    iotree("run", "--quiet", "--log-name", "job.darshan", "--", "./a.out")

    assert phase_counts(iotree) == {"checkpoint": 1}


def test_the_python_examples_mark_count_and_read(iotree):
    pytest.importorskip("pandas")
    marking, reading, counting, _ = examples("python", "python.md")
    python = [sys.executable, "-B", "-c"]
    Path("table").write_text("1\n2\n3\n")

    iotree("run", "--log-name", "job.darshan", "--", *python, marking + counting,
           env={"PYTHONPATH": PACKAGES})
    text = run(*python, reading, env={"PYTHONPATH": PACKAGES}).stdout

    assert re.search(r" load .* 6 +0$", text, re.M)
    assert re.search(r" checkpoint .* 0 +6$", text, re.M)


def test_the_readers_example_adds_up_a_log(compile_c, iotree, serial_app):
    iotree("run", "--log-name", "job.darshan", "--", serial_app)
    program = compile_c(*examples("c", "reader.md"), "-Werror", *LINKED, "-liotree-reader")

    assert run(program).stdout == "4096 bytes\n"


@on_pages([*MANUAL, REPOSITORY / "CONTRIBUTING.md"])
def test_links_lead_somewhere(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in manual.anchors(target))

    assert [link for link in manual.links(page) if not leads_somewhere(link)] == []


def test_the_readme_lists_every_page():
    readme, *pages = MANUAL
    assert {f"docs/{page.name}" for page in pages} <= set(manual.links(readme))


def test_the_page_of_counters_is_current(iotree):
    tables = iotree("config", "--counters", "--markdown").stdout
    text = (REPOSITORY / "docs/counters.md").read_text()
    assert text[text.index("\n## ") + 1:] == tables


def test_the_list_of_counters_has_all_that_a_dump_has(iotree):
    iotree("run", "--quiet", "--dest", "file:dump:json", "--", "sort", "-o", "sorted",
           REPOSITORY / "LICENSE")
    listed = {tuple(line.split()[:3]) for line in iotree("config", "--counters").stdout.split("\n")}
    dumped = {(counter["name"], counter["unit"], counter["merge"])
              for cls in json.loads(Path("dump").read_text())["classes"]
              for counter in cls["counters"]}

    assert ("STDIO_BYTES_WRITTEN", "bytes", "sum") in dumped
    assert dumped <= listed
