"""The Score-P plugin, in scorep_host.c and in a real Score-P."""
import os

import pytest

from product import Iotree, run
from ranks import Mpi
from regions import (Metric, build_for_host, build_for_scorep, read_cube, read_host_trace,
                     read_otf2, settings)

PROBES = {"LD_PRELOAD": Iotree.preload}
TRAFFIC = "*_BYTES_*,*_OPENS,POSIX_STATS"
TRAFFIC_NAMES = ["POSIX_BYTES_READ", "POSIX_BYTES_WRITTEN", "STDIO_BYTES_WRITTEN",
                 "STDIO_BYTES_READ", "POSIX_OPENS", "STDIO_OPENS", "POSIX_STATS"]

# All threads write to one file while `wait_for_writers` and each other's regions are open.
FILES = r"""
static pthread_barrier_t all_here;
static int fd;

void save(void) { write_file("data", 12345); }
void load(void) { get(create("data"), 2345); }
void print(void) { fprintf(open_stream("text", "w"), "%0100d", 1); }
void tick(void) {}
void idle(int ticks) { while (ticks--) tick(); }

void *together(void *size)
{
    pthread_barrier_wait(&all_here);
    for (int i = 0; i < 100; i++)
        put(fd, (long)size);
    pthread_barrier_wait(&all_here);
    return NULL;
}

void *alone(void *size) { put(fd, (long)size); return NULL; }

void wait_for_writers(void)
{
    pthread_t threads[4];

    pthread_barrier_init(&all_here, NULL, 4);
    for (long i = 0; i < 4; i++)
        CHECK(!pthread_create(&threads[i], NULL, together, (void *)(i + 1)));
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    for (long i = 0; i < 3; i++)
        CHECK(!pthread_create(threads, NULL, alone, (void *)7) && !pthread_join(*threads, NULL));
}

int main(int count, char **arguments)
{
    save();
    load();
    print();
    fd = create("common");
    wait_for_writers();
    CHECK(chdir("/") == 0);
    idle(count > 1 ? atoi(arguments[1]) : 1);
}
"""

MAIN_THREAD = {"POSIX_OPENS": 3, "POSIX_BYTES_WRITTEN": 12345, "POSIX_BYTES_READ": 2345,
               "STDIO_OPENS": 1, "STDIO_BYTES_WRITTEN": 100}

# The class `cache` is registered in main, by a thread that ends before the main thread counts.
LATE_CLASS = r"""
#include <iotree/iotree.h>

static iotree_node_t *node;

void hit(int times) { iotree_add(node, 0, times); }
void drain(void) { iotree_add(node, 1, -5); }

void *set_up(void *unused)
{
    iotree_counter_t counters[] = {{"hits"}, {"queue", IOTREE_LEVEL}};
    iotree_class_t *cls;

    CHECK(iotree_class_register(&cls, "cache", NULL, counters, 2) == IOTREE_OK);
    CHECK(iotree_node_create(&node, cls, IOTREE_ROOT, "-0") == IOTREE_OK);
    hit(1000);
    return (void *)syscall(SYS_gettid);
}

void run_to_its_end(void)
{
    pthread_t thread;
    void *id;

    CHECK(!pthread_create(&thread, NULL, set_up, NULL) && !pthread_join(thread, &id));
    while (syscall(SYS_tgkill, getpid(), (long)id, 0) == 0)
        sched_yield();
}

int main(void)
{
    run_to_its_end();
    hit(3);
    run_to_its_end();
    drain();
}
"""

EARLY_CLASSES = r"""
#include <iotree/iotree.h>

__attribute__((constructor(101))) static void declare(void)
{
    static char names[300][8];
    iotree_counter_t many[300] = {0};
    iotree_class_t *cls;

    for (int i = 0; i < 300; i++) {
        sprintf(names[i], "c%d", i);
        many[i].name = names[i];
    }
    CHECK(iotree_enable() == IOTREE_OK);
    CHECK(!iotree_class_register(&cls, "wide", NULL, many, 300));
    CHECK(!iotree_class_register(&cls, "a", NULL, &(iotree_counter_t){"b_c", .help = "one"}, 1));
    CHECK(!iotree_class_register(&cls, "a_b", NULL, &(iotree_counter_t){"c", IOTREE_BYTES}, 1));
}

int main(void) {}
"""

RANKS = r"""
#include <mpi.h>

void before(void) { write_file("early", 11); }

void checkpoint(void)
{
    static char bytes[2000];
    MPI_File file;
    int rank;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * 1000, bytes, (rank + 1) * 1000, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

void after(void) { write_file("late", 13); }

int main(void)
{
    before();
    MPI_Init(NULL, NULL);
    checkpoint();
    MPI_Finalize();
    after();
}
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Their folders have a name that is a glob, which must not be taken for one."""
    return {source: build_for_host(tmp_path_factory.mktemp("host[1]"), source)
            for source in (FILES, LATE_CLASS, EARLY_CLASSES)}


@pytest.fixture
def hosted(programs, work):
    """hosted(source, tokens, **variables) gives the Trace, and the lines of stderr."""

    def measure(source, tokens, directory="experiment", **variables):
        done = run(programs[source], env=settings(tokens, **variables))
        return read_host_trace(work / directory), done.stderr.splitlines()

    return measure


def check_regions_of_files(regions):
    assert regions["save"] == [{"POSIX_OPENS": 1, "POSIX_BYTES_WRITTEN": 12345}]
    assert regions["load"] == [{"POSIX_OPENS": 1, "POSIX_BYTES_READ": 2345}]
    assert regions["print"] == [{"STDIO_OPENS": 1, "STDIO_BYTES_WRITTEN": 100}]
    assert sorted(visit["POSIX_BYTES_WRITTEN"] for visit in regions["together"]) == [
        100, 200, 300, 400]
    assert regions["alone"] == [{"POSIX_BYTES_WRITTEN": 7}] * 3
    assert regions["wait_for_writers"] == regions["idle"] == [{}]
    assert regions["main"] == [MAIN_THREAD]


def check_threads_start_from_zero(trace):
    first = {event.location: event.values for event in reversed(trace.events)}
    assert len(first) == 8
    assert not any(value for values in first.values() for value in values.values())


def check_regions_of_late_class(regions):
    assert sorted(visit["cache_hits"] for visit in regions["hit"]) == [3, 1000, 1000]
    assert regions["set_up"] == [{"cache_hits": 1000}] * 2
    assert regions["main"] == [{"cache_hits": 3, "cache_queue": -5}]


def test_each_region_shows_its_own_threads_io_and_the_log_has_everything(programs, profile, work):
    job = profile(programs[FILES], env=settings(TRAFFIC))
    trace = read_host_trace(work / "experiment")

    check_regions_of_files(trace)
    check_threads_start_from_zero(trace)
    assert trace["program"] == [MAIN_THREAD]
    assert job.done.stderr == ""
    assert job["experiment/trace"]["STDIO_BYTES_WRITTEN"] == os.path.getsize("experiment/trace")


@pytest.mark.parametrize("given, directory", [
    ("", "scorep-measurement-tmp"), ("{work}/absolute", "absolute"),
    ("./link/../link//run/", "real/run"), ("run[1]\\x", "run[1]\\x"),
    ("*", "*"), ("da?a", "da?a"), ("dat", "dat")])
def test_only_the_experiment_directory_is_left_out(hosted, work, given, directory):
    (work / "real").mkdir()
    (work / "link").symlink_to("real")
    trace, _ = hosted(FILES, TRAFFIC, directory, **PROBES,
                      SCOREP_EXPERIMENT_DIRECTORY=given.format(work=work))
    check_regions_of_files(trace)


def test_an_experiment_directory_among_folded_files_is_left_out_once_included(hosted, work):
    trace, _ = hosted(FILES, TRAFFIC, **PROBES, IOTREE_EXCLUDE=work,
                      IOTREE_INCLUDE=f"{work}/experiment")
    check_regions_of_files(trace)


def test_a_thread_that_takes_over_ids_carries_their_values_on(hosted):
    trace, _ = hosted(LATE_CLASS, "cache.hits", SCOREP_PTHREAD_EXPERIMENTAL_REUSE="true")
    assert [event.values["cache_hits"] for event in trace.events if event.region == "set_up"] == [
        0, 1000, 1000, 2000]


def test_metrics_have_units_and_help(hosted):
    trace, _ = hosted(FILES, "POSIX_WRITES,POSIX_BYTES_READ,POSIX_F_WRITE_TIME", **PROBES)
    assert trace.metrics == {"POSIX_WRITES": Metric("#", 0, "write calls that succeeded"),
                             "POSIX_BYTES_READ": Metric("bytes", 0, "bytes read"),
                             "POSIX_F_WRITE_TIME": Metric("s", -9, "time in writes and syncs")}
    assert set(trace["save"][0]) == {"POSIX_WRITES", "POSIX_F_WRITE_TIME"}


@pytest.mark.parametrize("tokens, names", [
    ("STDIO_OPENS,posix.*X_BYTES_*", "STDIO_OPENS POSIX_BYTES_READ POSIX_BYTES_WRITTEN"),
    ("POSIX_READS,POSIX_READ?,posix.POSIX_READS,POSIX_READS", "POSIX_READS"),
    ("POSIX_BYTES_*,!*_READ", "POSIX_BYTES_WRITTEN"),
    ("POSIX_BYTES_*,^posix.*,POSIX_BYTES_READ", "POSIX_BYTES_READ"),
    (" POSIX_READS ,, POSIX_SEEKS", "POSIX_READS POSIX_SEEKS"),
    ("POSIX_READS,later.one,!later.one", "POSIX_READS"),
    ("", "")])
def test_tokens_choose_each_metric_once(hosted, tokens, names):
    trace, messages = hosted(FILES, tokens, **PROBES)
    assert (list(trace.metrics), messages) == (names.split(), [])


def test_negations_alone_start_from_every_counter(hosted):
    trace, _ = hosted(EARLY_CLASSES, "!wide.*:!b_c", SCOREP_METRIC_PLUGINS_SEP=":")
    assert trace.metrics == {"a_b_c": Metric("bytes", 0, "")}


def test_counters_that_would_share_a_name_stay_apart(hosted):
    trace, _ = hosted(EARLY_CLASSES, "a*.*")
    assert trace.metrics == {"a_b_c": Metric("#", 0, "one"), "a_b.c": Metric("bytes", 0, "")}


def test_tokens_that_match_nothing_are_named_and_the_rest_are_recorded(hosted):
    trace, (message,) = hosted(FILES, "NO\033*,POSIX_WRITES,posix.no,POSIX_MAX_BYTE_READ", **PROBES)
    assert "matches 'NO\\x1b*', 'posix.no', 'POSIX_MAX_BYTE_READ';" in message
    assert trace["save"] == [{"POSIX_WRITES": 1}]


@pytest.mark.parametrize("tokens, left_out", [
    ("wide.*", True), ("wide.*,!c25[5-9],!c2[6-9]?", False)])
def test_no_more_than_255_metrics_are_offered(hosted, tokens, left_out):
    trace, messages = hosted(EARLY_CLASSES, tokens, **PROBES)
    assert list(trace.metrics) == [f"wide_c{i}" for i in range(255)]
    assert ["255 metrics, so those after wide_c254" in line for line in messages] == (
        [True] * left_out)


@pytest.mark.parametrize("probes", [PROBES, {}], ids=["probes", "library"])
def test_a_class_is_bound_when_it_appears(hosted, probes):
    trace, messages = hosted(LATE_CLASS, "cache.hits,cache.queue,cache.misses", **probes)
    check_regions_of_late_class(trace)
    assert messages[-1].endswith("was ever registered for 'cache.misses'")


def test_missing_probes_take_one_line(hosted):
    trace, (message,) = hosted(FILES, TRAFFIC)
    assert "'POSIX_STATS'; I/O counters need `iotree run` or LD_PRELOAD" in message
    assert trace.metrics == {}


def test_the_program_runs_when_iotree_is_disabled(hosted):
    trace, (message,) = hosted(FILES, TRAFFIC, IOTREE_DISABLE="yes", **PROBES)
    assert "IOTREE_DISABLE" in message
    assert trace["main"] == [{}]


def test_scorep_shows_exact_bytes_around_its_own_flushes(scorep, profile, work):
    program = build_for_scorep(scorep, work, FILES)
    job = profile(program, 110000,
                  env=settings(TRAFFIC, SCOREP_TOTAL_MEMORY="9M", SCOREP_EXPERIMENT_DIRECTORY=""))
    (results,) = work.glob("scorep-*")
    trace, cube = read_otf2(scorep, results), read_cube(scorep, results, TRAFFIC_NAMES)

    # OTF2 holds 4 MiB back, and the main thread's buffer is at most 2: the rest left in `idle`.
    assert job["scorep-measurement-tmp/traces/0.evt"]["STDIO_BYTES_WRITTEN"] > 6 << 20
    check_regions_of_files(trace)
    check_threads_start_from_zero(trace)
    check_regions_of_files(cube)
    assert cube["program"][0] == MAIN_THREAD
    assert cube["TRACE BUFFER FLUSH"] and not any(cube["TRACE BUFFER FLUSH"])
    assert trace.metrics["POSIX_BYTES_READ"] == Metric("bytes", 0, "bytes read")
    assert all("Trace buffer flush" in line or "SCOREP_TOTAL_MEMORY" in line
               for line in job.done.stderr.splitlines())


def test_scorep_reads_a_librarys_symbols_unseen(scorep, work):
    (work / "library").mkdir()
    library = build_for_scorep(scorep, work / "library",
                               'void save(void) { write_file("data", 5); }', "-shared", "-fPIC")
    program = build_for_scorep(scorep, work, "void save(void); int main(void) { save(); }", library)
    run(program, env=settings(TRAFFIC, **PROBES))

    assert read_otf2(scorep, work / "experiment")["main"] == [
        {"POSIX_OPENS": 1, "POSIX_BYTES_WRITTEN": 5}]


def test_scorep_shows_a_class_that_is_registered_late(scorep, work):
    run(build_for_scorep(scorep, work, LATE_CLASS), env=settings("cache.hits,cache.queue"))

    check_regions_of_late_class(read_otf2(scorep, work / "experiment"))
    check_regions_of_late_class(
        read_cube(scorep, work / "experiment", ["cache_hits", "cache_queue"]))


@pytest.mark.parametrize("tracing, profiling", [("yes", "no"), ("no", "yes"), ("yes", "yes")])
def test_scorep_shows_each_ranks_io_before_during_and_after_mpi(scorep, work, tracing, profiling):
    mpi, results = Mpi("openmpi"), work / "experiment"
    names = ["MPIIO_BYTES_WRITTEN", "POSIX_BYTES_WRITTEN", "STDIO_BYTES_READ"]
    mpi.profile(2, build_for_scorep(scorep, work, RANKS, compiler="mpicc.openmpi"),
                env=settings(",".join(names), SCOREP_ENABLE_TRACING=tracing,
                             SCOREP_ENABLE_PROFILING=profiling))
    views = []
    if tracing == "yes":
        views.append(read_otf2(scorep, results))
        starts = {event.location: event.values for event in reversed(views[0].events)}
        assert list(starts.values()) == [dict.fromkeys(names, 0)] * 2
    if profiling == "yes":
        views.append(read_cube(scorep, results, names))
        assert views[-1]["program"] == views[-1]["main"]

    for regions in views:
        assert regions["before"] == [{"POSIX_BYTES_WRITTEN": 11}] * 2
        for region, name in zip(["checkpoint", "MPI_File_write_at"], names):
            assert sorted(visit[name] for visit in regions[region]) == [1000, 2000]
        assert regions["after"] == [{"POSIX_BYTES_WRITTEN": 13}] * 2
