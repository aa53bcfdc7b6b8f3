"""Programs with counters of their own: building them, loading them, and their place in a log."""
import json
import re
import sys
from pathlib import Path

import pytest

from counting import COUNTED, HEADERS, LINKED, PRELOADED, dumps, values
from product import BUILD, REPOSITORY, run

EXAMPLE = REPOSITORY / "contrib/examples/word-count.c"
STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
LANGUAGES = {"c99": ["gcc", "-std=c99"], "c++": ["g++", "-std=c++11", "-x", "c++"]}
TO_JSON = {"IOTREE_STATS_DEST": "file:dump:json"}


def build_example(language, *flags):
    Path("poem").write_text("a rose is\nthorny\n")
    run(*LANGUAGES[language], *STRICT, EXAMPLE, "-o", "word-count", *flags)
    return ["./word-count", "poem"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_example_dumps_its_freed_node_at_exit(language):
    done = run(*build_example(language, *LINKED), env={"IOTREE_STATS_DEST": "stderr"})

    assert done.stdout == "4 poem\n"
    assert done.stderr.splitlines()[1:6] == [
        "  text-poem:", "    words: 4", "    letters: 13", "    longest: 6", "    shortest: 1"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_compiled_out_needs_no_library_and_leaves_no_call(language):
    done = run(*build_example(language, *HEADERS, "-DIOTREE_COMPILE_OUT"), env=TO_JSON)

    assert done.stdout == "4 poem\n" and not Path("dump").exists()
    assert "iotree" not in run("nm", "word-count").stdout


@pytest.mark.parametrize("env", [{}, TO_JSON | {"IOTREE_DISABLE": "yes"}])
def test_statistics_that_are_off_leave_no_trace(work, env):
    done = run(*build_example("c99", *LINKED), env=env)

    assert (done.stdout, done.stderr) == ("4 poem\n", "")
    assert sorted(path.name for path in work.iterdir()) == ["poem", "word-count"]


def test_linked_and_preloaded_make_one_tree_that_reaches_the_log(profile, iotree, work):
    job = profile(*build_example("c99", *LINKED), env=TO_JSON)

    (root,) = dumps("dump")
    assert values(root, "words") == {"text-poem": 4}
    assert values(root, "STDIO_BYTES_READ")[f"stdio{work}/poem"] == 17

    text = iotree("show", "--format", "full", job.log).stdout
    shown = [line.strip() for line in text.splitlines()]
    start = shown.index("text-poem:")
    assert shown[start + 1:start + 5] == ["words: 4", "letters: 13", "longest: 6", "shortest: 1"]


def test_classes_named_like_ours_do_not_confuse_the_log(profile, iotree, compile_c):
    names = ["mount", "process", "posix", "missing"]
    calls = "".join(f'counted("{name}", "-mine", 7);' for name in names)
    program = compile_c(COUNTED + f'int main(void) {{ {calls} write_file("out", 9); }}', *LINKED)
    job = profile(program)

    assert {row.name for row in job.rows} == {f"{Path.cwd()}/out", "heatmap:POSIX"}
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 9 and job.header["nprocs"] == "1"
    assert "in 1 process" in iotree("summary", job.log).stdout

    shown = iotree("show", "--format", "full", job.log).stdout
    assert all(f"{name}-mine:" in shown for name in names) and shown.count("hits: 7") == len(names)


@pytest.fixture(scope="module")
def plugin(compile_c):
    return compile_c(COUNTED, "-shared", "-fPIC", *LINKED, name="plugin.so")


@pytest.mark.parametrize("env", [{}, PRELOADED])
def test_counts_outlast_the_library_that_declared_them(compile_c, plugin, env):
    host = compile_c("""
        #include <dlfcn.h>

        int main(int argc, char **argv)
        {
            for (int hits = 1; hits <= 2; hits++) {
                void *plugin = dlopen(argv[1], RTLD_NOW);
                void *(*counted)(const char *, const char *, long) = dlsym(plugin, "counted");

                counted("cache", hits == 1 ? "-first" : "-second", hits);
                CHECK(dlclose(plugin) == 0 && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));
            }
        }""")
    run(host, plugin, env=TO_JSON | env)

    (root,) = dumps("dump")
    assert values(root) == {"cache-first": 1, "cache-second": 2}


def test_library_loaded_by_ctypes_shares_the_probes_tree(profile, plugin, work):
    script = f"""if True:
        import ctypes
        ctypes.CDLL("{plugin}").counted(b"cache", b"-python", ctypes.c_uint64(3))
        with open("out", "w") as out:
            out.write("12345")
        assert ctypes.CDLL("{BUILD}/lib/libiotree.so").iotree_dump() == 0"""
    profile(sys.executable, "-B", "-c", script, env=TO_JSON | {"IOTREE_STATS_TRIGGER": "none"})

    (root,) = dumps("dump")
    assert values(root) == {"cache-python": 3}
    assert values(root, "POSIX_BYTES_WRITTEN")[f"posix{work}/out"] == 5


def test_memory_stays_bounded_while_nodes_and_threads_come_and_go(compile_c):
    server = compile_c(COUNTED + """
        static void print_resident_pages(void)
        {
            long pages;

            CHECK(fscanf(open_stream("/proc/self/statm", "r"), "%*d %ld", &pages) == 1);
            printf("%ld\\n", pages);
        }

        static void *serve(void *cls)
        {
            for (int i = 0; i < 1000; i++) {
                iotree_node_t *client, *request;

                CHECK(iotree_node_create(&client, cls, IOTREE_ROOT, "-%d", i) == IOTREE_OK);
                CHECK(iotree_node_create(&request, cls, client, "-%*d", i % 200, i) == IOTREE_OK);
                iotree_add(request, 0, 1);
                iotree_node_free(client);
                iotree_node_free(request);
            }
            return NULL;
        }

        int main(void)
        {
            static const iotree_counter_t counter = {"hits", IOTREE_COUNT, IOTREE_SUM, NULL};
            iotree_class_t *cls;
            pthread_t thread;

            CHECK(iotree_class_register(&cls, "client", NULL, &counter, 1) == IOTREE_OK);
            for (int round = 1; round <= 500; round++) {
                CHECK(pthread_create(&thread, NULL, serve, cls) == 0);
                pthread_join(thread, NULL);
                if (round == 50 || round == 500)
                    print_resident_pages();
            }
        }""", *LINKED)
    done = run(server, env=TO_JSON | {"IOTREE_STATS_FORMAT": "summary"})
    early, late = map(int, done.stdout.split())

    # Keeping the 900,000 nodes in between would take some 40,000 pages.
    assert late - early < 500
    assert list(values(dumps("dump")[0]).values()) == [500_000]


def test_nodes_past_the_memory_limit_are_refused_and_the_dump_says_so(compile_c):
    program = compile_c(COUNTED + """
        int main(void)
        {
            iotree_node_t *first = counted("cache", "-first", 1), *node;
            iotree_class_t *cls;
            iotree_status_t status;

            CHECK(iotree_class_register(&cls, "filler", NULL, NULL, 0) == IOTREE_OK);
            while ((status = iotree_node_create(&node, cls, first, "-x")) == IOTREE_OK)
                continue;
            CHECK(status == IOTREE_ERR_NO_MEMORY && !node && iotree_add(first, 0, 1) == IOTREE_OK);
        }""", *LINKED)
    run(program, env=TO_JSON | {"IOTREE_MEMORY_LIMIT": "256K"})

    (root,) = dumps("dump")
    assert values(root) == {"cache-first": 2} and root["children"][-1]["class"] == "missing"


def test_benchmark_runs_beside_ucx(iotree, ucx):
    bench = REPOSITORY / "test/bench/run"
    done = run(sys.executable, "-B", bench, "--iotree", iotree, "--quick", "ucx")
    assert done.stdout.count("| UCX |") == 6


def test_own_counters_show_in_summaries(iotree, profile, compile_c):
    job = profile(compile_c("""
        #include <iotree/iotree.h>

        int main(void)
        {
            static const iotree_counter_t counters[] = {
                {"hits", IOTREE_COUNT, IOTREE_SUM}, {"level", IOTREE_LEVEL, IOTREE_SUM},
                {"least", IOTREE_BYTES, IOTREE_MIN}, {"spent", IOTREE_NANOSECONDS, IOTREE_SUM}};
            iotree_class_t *cls;
            iotree_node_t *outer, *inner;

            CHECK(iotree_class_register(&cls, "cache", NULL, counters, 4) == IOTREE_OK);
            iotree_node_create(&outer, cls, IOTREE_ROOT, "-a");
            iotree_node_create(&inner, cls, outer, "-\\033");
            if (fork() > 0)
                wait(NULL);
            iotree_add(outer, 0, (1ULL << 60) + 1);
            iotree_add(outer, 1, -1);
            iotree_min(inner, 2, 0);
            iotree_add(inner, 3, 750000000);
        }""", *LINKED))
    nodes = json.loads(iotree("summary", "--json", job.log).stdout)["own_counters"]
    text = iotree("summary", "--full", job.log).stdout

    assert {node["path"]: node["counters"] for node in nodes} == {
        "cache-a": {"hits": 2 ** 61 + 2, "level": -2, "least": None, "spent": 0},
        "cache-a / cache-\x1b": {"hits": 0, "level": 0, "least": 0, "spent": 1.5}}
    assert re.search(rf"^hits +{2 ** 61 + 2} +cache-a$", text, re.MULTILINE)
    assert re.search(r"^spent +1.50 s +cache-a / cache-\\x1b$", text, re.MULTILINE)
