"""What `iotree parse` shows of the trailer: own counters, the last columns of --csv, and phases."""
import csv
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from counting import COUNTED, LINKED
from made_logs import MadeLog, posix
from ranks import Mpi

TRACE = ["--quiet", "--trace"]

OWN = COUNTED + r"""
int main(void)
{
    static const iotree_counter_t counters[] = {{"level", IOTREE_LEVEL, IOTREE_SUM, ""},
                                                {"wait", IOTREE_NANOSECONDS, IOTREE_SUM, ""},
                                                {"least", IOTREE_BYTES, IOTREE_MIN, ""}};
    iotree_class_t *cls;
    iotree_node_t *node;

    CHECK(iotree_class_register(&cls, "mount", NULL, counters, 3) == IOTREE_OK);
    CHECK(iotree_node_create(&node, cls, counted("cache", "-a", 7), "-b\tc") == IOTREE_OK);
    iotree_add(node, 0, (uint64_t)-2);
    iotree_add(node, 1, 1500000000);
    iotree_min(node, 2, 5);
    write_file("data", 3);
}
"""

# Takes the number of steps. With a second argument it does no I/O.
STEPS = r"""
#include <iotree/iotree.h>

int main(int argc, char **argv)
{
    iotree_phase_begin("a \"run\"");
    for (int i = atoi(argv[1]); i > 0; i--) {
        iotree_phase_begin("step");
        if (argc == 2)
            write_file("data", 3);
        iotree_phase_end();
    }
    if (argc == 2)
        CHECK(truncate("data", 1) == 0 && rename("data", "kept") == 0);
    iotree_phase_end();
}
"""

# Each of the two threads ends its phase in the middle of the other's next.
CROSSING = r"""
#include <iotree/iotree.h>

static pthread_barrier_t turn;

static void *cross(void *name)
{
    if (*(char *)name == 'b')
        pthread_barrier_wait(&turn);
    iotree_phase_begin(name);
    pthread_barrier_wait(&turn);
    iotree_phase_begin("inner");
    iotree_phase_end();
    pthread_barrier_wait(&turn);
    iotree_phase_end();
    if (*(char *)name == 'a')
        pthread_barrier_wait(&turn);
    return NULL;
}

int main(void)
{
    pthread_t other;

    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&other, NULL, cross, "b");
    cross("a");
    pthread_join(other, NULL);
}
"""


@pytest.fixture(scope="module")
def steps(compile_c):
    return compile_c(STEPS, *LINKED)


def comments(iotree, log, key):
    return [line.split("\t")[1:] for line in iotree("parse", log).stdout.split("\n")
            if line.startswith(f"# {key}:\t")]


def table(iotree, log, **options):
    return list(csv.DictReader(iotree("parse", "--csv", log, **options).stdout.splitlines()))


def test_own_counters_follow_the_rows_as_comments(profile, compile_c, iotree):
    job = profile(compile_c(OWN, *LINKED))
    lines = comments(iotree, job.log, "own")
    inner = r"cache-a / mount-b\x09c"

    assert [line[:-1] for line in lines] == [
        ["0", "hits", "7", "cache-a"], ["0", "level", "-2", inner],
        ["0", "wait", "1.500000000", inner], ["0", "least", "5", inner]]
    assert lines[0][-1].endswith(":" + job.header["jobid"])
    assert {row.module for row in job.rows} <= {"POSIX", "HEATMAP"}


def test_csv_ends_with_the_trailers_counters_and_the_process(profile, iotree, work):
    job = profile("sh", "-c", "echo $$ >a; sh -c 'echo $$ >b; exec mv b \"c,d\"'; true")
    rows = {Path(row["file_name"]).name: row for row in table(iotree, job.log)}
    names = list(rows["a"])
    extras = names[names.index("POSIX_F_VARIANCE_RANK_BYTES") + 1:-2]
    counts = [line for line in comments(iotree, job.log, "extra") if "TIME" not in line[1]
              and Path(line[3]).name in rows]

    assert names[-2:] == ["pid", "command"] and "POSIX_MAPPED_BYTES_TOUCHED" in extras
    assert counts and all(rows[Path(name).name][counter] == value
                          for _, counter, value, name in counts)
    assert rows["a"]["pid"] == Path("a").read_text().strip()
    assert (rows["b"]["pid"], rows["b"]["command"]) == (Path("c,d").read_text().strip(), "mv b c,d")
    assert 0 < max(float(row["POSIX_RENAME_TIMESTAMP"]) for row in rows.values()) < 3600


def test_a_command_is_no_formula_in_csv(profile, iotree):
    job = profile("bash", "-c", "exec -a '=1+1' sh -c 'echo >a' '\"\n'")
    assert {row["command"] for row in table(iotree, job.log)} == {r"""'=1+1 -c echo >a "\x0a"""}


def test_csv_leaves_empty_what_the_log_does_not_tell(iotree):
    (row,) = table(iotree, MadeLog().add("POSIX", 4, posix(7, 0, read=5)).save())
    assert (row["POSIX_MAPPED_BYTES_TOUCHED"], row["pid"], row["command"]) == ("", "", "")


def test_a_shared_record_has_its_counters_but_no_process_in_csv(iotree, work):
    mpi = Mpi("mpich")
    log = mpi.log_of(2, mpi.build("afterwards.c")).path
    rows = {Path(row["file_name"]).name: row for row in table(iotree, log)}

    assert (rows["shared"]["POSIX_SHARED_RANKS"], rows["shared"]["pid"]) == ("2", "")
    assert "" != rows["own.0"]["pid"] != rows["own.1"]["pid"]


def test_rows_and_slices_come_before_a_damaged_trailer_is_reported(profile, steps, iotree):
    log = profile(steps, 1, flags=TRACE).log
    whole = table(iotree, log)
    data = bytearray(log.read_bytes())
    data[-30] ^= 0xff
    log.write_bytes(data)

    assert [(row["record_id"], row["pid"]) for row in table(iotree, log, status=1)] == [
        (row["record_id"], "") for row in whole]
    assert '"write"' in iotree("parse", "--trace-events", log, status=1).stdout


def test_what_a_phase_repeats_is_printed_once(profile, steps, iotree):
    lines = comments(iotree, profile(steps, 2).log, "extra")
    assert set(Counter((counter, name) for _, counter, _, name in lines).values()) == {1}


def slices(iotree, log):
    """How often each path of phases is drawn, all events, and stderr. Those of a thread nest."""
    done = iotree("parse", "--trace-events", log)
    events = json.loads(done.stdout)["traceEvents"]
    paths, around = Counter(), defaultdict(list)

    for event in events:
        if event.get("cat") == "phase":
            start, stack = round(event["ts"] * 1000), around[event["tid"]]
            end = start + round(event["dur"] * 1000)
            while stack and stack[-1][1] <= start and stack[-1][1] < end:
                stack.pop()
            assert not stack or end <= stack[-1][1]
            stack.append((event["name"], end))
            paths["/".join(name for name, _ in stack)] += 1
    return paths, events, done.stderr


def test_phases_are_nested_slices_around_their_calls(profile, steps, iotree):
    paths, events, warnings = slices(iotree, profile(steps, 3, flags=TRACE).log)
    around, calls = ([event for event in events if event["name"] == name]
                     for name in ("step", "write"))

    assert (paths, warnings) == ({'a "run"': 1, 'a "run"/step': 3}, "")
    assert len(calls) == 3 and {event["pid"] for event in events} == {1}
    for step, call in zip(around, calls):
        assert step["ts"] <= call["ts"] <= step["ts"] + step["dur"]


def test_phases_are_drawn_without_any_call(profile, steps, iotree):
    paths, events, _ = slices(iotree, profile(steps, 2, "idle", flags=TRACE).log)

    assert paths == {'a "run"': 1, 'a "run"/step': 2}
    assert re.fullmatch(r"process .+:\d+", events[0]["args"]["name"])


def test_phases_of_threads_that_cross_get_tracks_of_their_own(profile, compile_c, iotree):
    paths, _, warnings = slices(iotree, profile(compile_c(CROSSING, *LINKED), flags=TRACE).log)
    assert (paths, warnings) == ({"a": 1, "a/inner": 1, "b": 1, "b/inner": 1}, "")


def test_missing_slices_are_said(profile, steps, iotree):
    log = profile(steps, 5000, "idle", flags=[*TRACE, "--trace-limit", "64K"]).log
    paths, _, warnings = slices(iotree, log)

    assert 0 < paths["step"] < 5000 and "slices are missing from 2 phases:" in warnings


def test_an_untraced_log_has_no_slices(profile, steps, iotree):
    done = iotree("parse", "--trace-events", profile(steps, 2).log, status=1)
    assert done.stdout == "" and "has no trace" in done.stderr
