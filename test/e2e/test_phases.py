"""Phases: steps of a program that add up by name in the job's one log."""
import json
import random
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from counting import LINKED, PRELOADED, dumps
from product import REPOSITORY, run
from ranks import Log, Mpi, on_both
from summaries import HELD, HELPERS, held, listed, summary

MARKS = """
#include <iotree/iotree.h>

#define BEGIN(name) CHECK(iotree_phase_begin(name) == IOTREE_OK)
#define END() CHECK(iotree_phase_end() == IOTREE_OK)
#define IN(name, ...) do { BEGIN(name); __VA_ARGS__; END(); } while (0)
"""

# Its words are steps: +NAME begins, - ends, and a number writes so many bytes to one of 3 files.
PLAYER = MARKS + """
int main(int count, char **words)
{
    int files[] = {create("a"), create("b")};
    FILE *stream = open_stream("c", "w");
    int marks = !getenv("UNMARKED");

    for (int i = 1; i < count; i++) {
        int bytes = atoi(words[i]);

        if (*words[i] == '+')
            CHECK(!marks || iotree_phase_begin(words[i] + 1) == IOTREE_OK);
        else if (*words[i] == '-')
            CHECK(!marks || iotree_phase_end() == IOTREE_OK);
        else if (bytes % 3 < 2)
            CHECK(write(files[bytes % 3], buf, bytes) == bytes);
        else
            while (bytes--)
                putc_unlocked('x', stream);
    }
}
"""

THREADS = MARKS + """
static void *follow(void *name)
{
    write_file(name, 5);
    return NULL;
}

static void *mark(void *name)
{
    int fd = open("common", O_WRONLY | O_APPEND);

    CHECK(iotree_phase_end() == IOTREE_ERR_INVALID);
    for (int i = 0; i < 2000; i++) {
        IN(name, CHECK(write(fd, buf, 1) == 1));
        IN("all", CHECK(write(fd, buf, 2) == 2));
    }
    return NULL;
}

int main(void)
{
    char *names[] = {"w", "x", "y", "z"};
    pthread_t threads[4];

    write_file("common", 0);
    for (int round = 0; round < 2; round++) {
        BEGIN("main");
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, round ? follow : mark, names[i]);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
        END();
    }
}
"""

CHILDREN = MARKS + r"""
#include <spawn.h>

int main(void)
{
    char *words[] = {"sh", "-c", "printf 1234 > spawned; env > /dev/stderr", NULL};
    int go[2];
    pid_t child;

    CHECK(pipe(go) == 0);
    BEGIN(":HOME:\n1 x");
    BEGIN("load");
    if ((child = fork()) == 0) {
        CHECK(read(go[0], buf, 1) == 1);
        write_file("forked", 20);
        IN("decode", write_file("decoded", 300));
        END();
        write_file("outside", 4000);
        _exit(0);
    }
    END();
    IN("step", CHECK(write(go[1], buf, 1) == 1); reap(child));

    IN("spawn", CHECK(posix_spawnp(&child, "sh", NULL, NULL, words, environ) == 0); reap(child));
    IN("system", CHECK(system("printf 12345 | cat > piped") == 0));
    END();
    CHECK(system("printf 123456 > after") == 0);
}
"""

LIMITS = MARKS + """
static void descend(int level)
{
    char name[16];

    sprintf(name, "level%d", level);
    CHECK(iotree_phase_begin(name) == (level <= 32 ? IOTREE_OK : IOTREE_ERR_LIMIT));
    level < 40 ? descend(level + 1) : write_file("deep", 9);
    END();
}

int main(void)
{
    int fd = create("data");
    char name[400] = "";

    errno = EDOM;
    CHECK(iotree_phase_end() == IOTREE_ERR_INVALID);
    descend(1);
    BEGIN("outer");
    CHECK(iotree_phase_begin(NULL) == IOTREE_ERR_INVALID);
    CHECK(iotree_phase_begin("") == IOTREE_ERR_INVALID);
    END();
    END();
    IN(memset(name, 'n', sizeof name - 1), (void)0);

    for (int i = 35; i <= 3000; i++) {
        sprintf(name, "name%d", i);
        CHECK(iotree_phase_begin(name) == (i <= 1000 ? IOTREE_OK : IOTREE_ERR_LIMIT));
        CHECK(write(fd, buf, 1) == 1);
        END();
    }
    IN("name35", CHECK(write(fd, buf, 10) == 10));
    END();
    CHECK(iotree_phase_end() == IOTREE_ERR_INVALID && errno == EDOM);
}
"""

# The word says who waits for the lock.
WAITING = MARKS + HELPERS + """
int main(int count, char **words)
{
    int is_own = strcmp(words[1], "itself") == 0;
    int go[2];

    CHECK(pipe(go) == 0);
    IN("start", if (!is_own && fork() == 0) _exit(read(go[0], buf, 1) != 1 || await_lock(NULL)));
    IN("sleep", usleep(300000));
    BEGIN("epoch");
    IN("load", is_own ? (void)await_lock(NULL) : (void)(write(go[1], buf, 1) + wait(NULL)));
    END();
}
"""

WASTEFUL = MARKS + """
static void save(const char *name, int calls, int bytes)
{
    int fd = create(name);

    while (calls--)
        CHECK(write(fd, buf, bytes) == bytes);
    close(fd);
}

int main(int count, char **words)
{
    IN("log", save("log.part", atoi(words[1]), 1));
    IN("checkpoint", save("model", 4, 4096));
    CHECK(rename("log.part", "log") == 0);
    if (count > 2)
        IN(words[2], (void)0);
}
"""

FORTRAN = """
subroutine without_module()
  call iotree_phase_begin('external  ')
  open(10, file='data', access='stream')
  write(10) 'abc'
  close(10)
  call iotree_phase_end()
end subroutine

program steps
  use iotree
  integer :: status

  call iotree_phase_begin('module  ', status)
  if (status /= 0) error stop
  call without_module()
  call iotree_phase_end()
  call iotree_phase_end(status)
  if (status == 0) error stop
end program
"""


def phases_of(log):
    return {phase["name"]: phase for phase in summary(log)["phases"]}


def written(log):
    """{name: (count, bytes written)}"""
    return {name: (phase["count"], phase["bytes_written"])
            for name, phase in phases_of(log).items()}


@pytest.fixture(scope="module")
def player(compile_c):
    return compile_c(PLAYER, *LINKED)


def random_steps(seed):
    """The player's words, and what each phase must then have."""
    chance = random.Random(seed)
    words, nest, counts, sizes = [], [], Counter(), Counter()
    for _ in range(600):
        if (kind := chance.random()) < 0.25 and len(nest) < 4:
            nest.append(chance.choice("pqrs"))
            words.append(f"+{nest[-1]}")
            counts[nest[-1]] += 1
        elif kind < 0.55 and nest:
            nest.pop()
            words.append("-")
        else:
            words.append(size := chance.randint(1, 12))
            sizes.update(dict.fromkeys(nest, size))
    return words, {name: (counts[name], sizes[name]) for name in counts}


@pytest.mark.parametrize("seed", range(4))
def test_phases_have_exact_bytes_and_leave_the_jobs_counters_as_they_were(profile, player, seed):
    words, wanted = random_steps(seed)
    marked, plain = profile(player, *words), profile(player, *words, env={"UNMARKED": 1})

    def whole_numbers(job):
        return {(name, counter): value for name, counters in Log(job.log).counters.items()
                for counter, value in counters.items() if not re.search("_F_|_TIME", counter)}

    assert written(marked) == wanted
    assert whole_numbers(marked) == whole_numbers(plain) and plain["a"]["POSIX_CONSEC_WRITES"] > 9
    assert summary(marked)["total"]["bytes_written"] == summary(plain)["total"]["bytes_written"]
    assert summary(plain)["phases"] == []


def test_an_untraced_job_has_no_slices_even_of_an_open_phase(iotree, profile, player):
    assert "has no trace" in iotree("parse", "--trace-events", profile(player, "+open", 3).log,
                                    status=None).stderr


def test_a_dump_has_each_phase_with_its_bytes_and_whether_it_is_open(player):
    run(player, "+outer", 3, "+inner", 10, 5, "-", "+inner", "-",
        env=PRELOADED | {"IOTREE_STATS_DEST": "file:dump:json"})
    (phases,) = [child for child in dumps("dump")[0]["children"] if child["class"] == "phases"]
    (outer,) = phases["children"]
    (inner,) = outer["children"]

    assert [[phase["name"], *map(phase["counters"].get,
                                 ("PHASE_COUNT", "PHASE_OPEN", "PHASE_BYTES_WRITTEN"))]
            for phase in (outer, inner)] == [["outer", 1, 1, 18], ["inner", 2, 0, 15]]
    assert outer["counters"]["PHASE_TIME"] > inner["counters"]["PHASE_TIME"] > 0


def test_threads_have_their_own_phases_or_else_the_main_threads(profile, compile_c):
    job = profile(compile_c(THREADS, *LINKED))
    phases = phases_of(job)

    assert written(job) == {"main": (2, 20), "all": (8000, 16000),
                            **dict.fromkeys("wxyz", (2000, 2000))}
    assert 0 < phases["all"]["time"] < phases["main"]["time"] < summary(job)["run_time"]


def test_children_stay_in_the_phase_that_started_them(profile, compile_c):
    job = profile(compile_c(CHILDREN, *LINKED), env={"HOME": "/home"})

    assert written(job) == {":HOME:\n1 x": (1, 4329), "load": (1, 320), "decode": (1, 300),
                            "step": (1, 0), "spawn": (1, 4), "system": (1, 5)}
    assert phases_of(job)["decode"]["within"] == "load"
    assert "HOME=/home\n" in job.done.stderr and "spawn" not in job.done.stderr


def test_misuse_and_limits_give_a_status_and_lose_no_count(iotree, profile, compile_c):
    job = profile(compile_c(LIMITS, *LINKED))
    phases = written(job)

    assert len(phases) == 1000 and "n" * 255 in phases
    assert phases["outer"] == (1, 2976) and job["data"]["POSIX_BYTES_WRITTEN"] == 2976
    assert (phases["name35"], phases["name1000"]) == ((2, 11), (1, 1))
    assert phases["level1"] == phases["level32"] == (1, 9)
    assert len(iotree("summary", job.log).stdout.splitlines()) <= 24


def test_unprofiled_they_do_nothing(player):
    run(player, "-", "+a", 3)
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b", "c"]


def test_a_phase_that_a_kill_cuts_short_lasts_until_then(profile, compile_c):
    program = compile_c(MARKS + """
        int main(void)
        {
            BEGIN("doomed");
            write_file("data", 8);
            usleep(200000);
            raise(SIGKILL);
        }""", "-include", "signal.h", *LINKED)
    job = profile(program, status=-signal.SIGKILL)

    assert written(job) == {"doomed": (1, 8)}
    assert 0.19 < phases_of(job)["doomed"]["time"] <= summary(job)["run_time"]


def test_epochs_and_phases_cut_across_each_other(iotree, compile_c):
    program = compile_c(MARKS + """
        int main(void)
        {
            int fd = create("data");

            for (int i = 1; i <= 3; i++) {
                IN("odd", CHECK(write(fd, buf, 1) == 1); iotree_epoch_begin("turn"));
                IN("even", CHECK(write(fd, buf, 10 * i) == 10 * i));
            }
        }""", *LINKED)
    iotree("run", "--log-name", "job.darshan", "--", program)

    assert written("job.darshan") == {"odd": (3, 3), "even": (3, 60)}
    assert [summary(f"job_epoch{i}_1.darshan")["total"]["bytes_written"] for i in (1, 2, 3)] == [
        11, 21, 30]


@pytest.mark.parametrize("who, before", [("itself", ()), ("worker", ()),
                                         ("worker", ("sh", "-c", '"$0" "$1"; true'))])
def test_the_stall_is_in_the_phase_that_waited(compile_c, who, before):
    document = held(*before, compile_c(WAITING, *LINKED), who)
    phases = {phase["name"]: phase for phase in document["phases"]}

    for name in "epoch", "load":
        assert HELD / 2 < phases[name]["stall_time"] <= min(phases[name]["time"],
                                                            document["stall_time"])
        assert phases[name]["waited_files"][0]["path"] == f"{Path.cwd()}/lock"
    for name in "start", "sleep":
        assert phases[name]["stall_time"] < HELD / 10 and not phases[name]["findings"]
    assert bool(phases["load"]["findings"]) == (who == "itself") and not document["notes"]


def test_each_phase_has_its_files_and_findings_on_every_screen(iotree, profile, compile_c, work):
    program = compile_c(WASTEFUL, "-g", *LINKED)
    slow, fast = profile(program, 200000, "\x1b[2J"), profile(program, 10)
    phases = phases_of(slow)
    finding = phases["log"]["findings"][0]

    assert (finding["rule"], finding["sites"][0]["function"]) == ("small-writes", "save")
    assert finding["seconds"] <= phases["log"]["time"] and not phases["checkpoint"]["findings"]
    assert [(file["path"], file["writes"]) for name in ("log", "checkpoint")
            for file in phases[name]["busiest_files"]] == [(f"{work}/log", 200000),
                                                           (f"{work}/model", 4)]
    assert listed(slow.log, "phase") == summary(slow)["phases"]

    for command in ["summary"], ["summary", "--full"], ["show", "--by", "phase"]:
        text = iotree(*command, slow.log).stdout
        assert re.search(r"^log +1 .* 195 KiB +small-writes", text, re.MULTILINE), text
        assert "\\x1b[2J" in text and "\x1b" not in text
    assert "In the phase log:" in iotree("summary", "--full", slow.log).stdout
    assert "POSIX_BYTES_WRITTEN:216384" in iotree("show", "--format", "summary", "--filter",
                                                  "POSIX_BYTES_WRITTEN", slow.log).stdout

    changes = json.loads(iotree("diff", "--json", slow.log, fast.log).stdout)["phases"]
    assert changes[0]["name"] == "log" and changes[0]["change"] < 0
    assert [change["name"] for change in changes if not change["b"]] == ["\x1b[2J"]
    assert re.search(r"^ *-.* 195 KiB +10 B +log$", iotree("diff", slow.log, fast.log).stdout,
                     re.MULTILINE)


def test_merged_logs_add_up_their_phases(iotree, profile, player):
    logs = [profile(player, "+step", size, "-").log for size in (3, 30)]
    iotree("merge", "--output", "both.darshan", *logs)

    assert written("both.darshan") == {"step": (2, 33)}


@on_both
@pytest.mark.parametrize("is_outside", [False, True])
def test_ranks_add_up_also_across_mpi_finalize(library, is_outside):
    mpi = Mpi(library)
    program = mpi.build("phases.c")
    log = mpi.log_from_outside(2, program) if is_outside else mpi.log_of(2, program).path
    phases = phases_of(log)

    assert written(log) == {"run": (2, 2010), "step": (20, 2000), "save": (1, 7), "clean": (2, 3)}
    assert phases["step"]["time"] < phases["run"]["time"] <= summary(log)["run_time"]


def test_fortran_has_phases_with_and_without_the_module(profile):
    Path("steps.f90").write_text(FORTRAN)
    run("gfortran", REPOSITORY / "include/iotree/iotree.f90", "steps.f90", "-o", "steps", *LINKED)

    assert written(profile("./steps")) == {"module": (1, 3), "external": (1, 3)}
