"""<iotree/reader.h>, as a C program uses it."""
import json
import re
from pathlib import Path

import pytest

from counting import HEADERS
from made_logs import MadeLog, counting, posix, trace
from product import BUILD, REPOSITORY, run
from tools import need

LINKED = [*HEADERS, f"-L{BUILD}/lib", "-liotree-reader", f"-Wl,-rpath,{BUILD}/lib"]

AROUND = """
#include <iotree/reader.h>
#include <locale.h>
#include <pthread.h>

int count_row(const iotree_row_t *row, void *count)
{
    ++*(int *)count;
    return 0;
}

%s

int main(int count, char **words)
{
    iotree_log_t *log;

    %s
    iotree_log_close(log);
}
"""


@pytest.fixture
def made():
    log = MadeLog().add("POSIX", 4, posix(7, 2, read=(1 << 62) + 1, seconds=1.5), posix(9, -1))
    log.add("STDIO", 2, (7, 0, *counting(14, 15)))
    return log.add("DXT_POSIX", 1, trace([(0, 10, 2.0, 2.5)], [])).save()


@pytest.fixture
def build(compile_c):
    return lambda body, functions="": compile_c(AROUND % (functions, body), *LINKED)


def test_it_exports_the_headers_functions_with_versions_and_nothing_else():
    header = (REPOSITORY / "include/iotree/reader.h").read_text()
    declared = re.findall(r"^IOTREE_READER_API .*?(\w+)\(", header, re.MULTILINE)
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols",
                  BUILD / "lib/libiotree-reader.so").stdout.split()

    assert declared and {re.sub(r"_[\d.]+$", "", symbol) for symbol in symbols} == {
        "IOTREE_READER", *(f"{name}@@IOTREE_READER" for name in declared)}


def test_counters_are_found_by_name_and_type(build, made):
    program = build("CHECK(!iotree_log_open(&log, words[1]) && !iotree_log_walk(log, show, NULL));",
                    r"""
        int show(const iotree_row_t *row, void *unused)
        {
            int64_t bytes = 9, integer = 9;
            double seconds = 9, real;
            int status = iotree_row_integer(row, "POSIX_BYTES_READ", &bytes);

            CHECK(iotree_row_real(row, "POSIX_F_WRITE_TIME", &seconds) == status);
            CHECK(iotree_row_real(row, "POSIX_OPENS", &real) == status && real == !status);
            CHECK(iotree_row_integer(row, "POSIX_F_WRITE_TIME", &integer) && integer == 0);
            CHECK(iotree_row_integer(row, "POSIX_RING_REQUESTS", &integer) == IOTREE_ERR_INVALID);
            CHECK(iotree_row_integer(row, NULL, &integer) == IOTREE_ERR_INVALID);
            printf("%s %ld '%s' '%s' %d %ld %g\n", row->layer->name, row->rank, row->path,
                   row->filesystem, status, bytes, seconds);
            return 0;
        }""")

    assert run(program, made).stdout.splitlines() == [
        f"POSIX 2 '/data/a' 'lustre' 0 {(1 << 62) + 1} 1.5", "POSIX -1 '' '' 0 0 0",
        "STDIO 0 '/data/a' 'lustre' -5 0 0"]


def test_a_walk_may_stop_and_nest_and_be_made_again_from_another_folder(build, made):
    run(build("""
        int rows = 0;

        CHECK(!iotree_log_open(&log, words[1]) && !iotree_log_walk(log, walk_within, log));
        CHECK(visits == 1 && chdir("/") == 0);
        CHECK(!iotree_log_walk(log, count_row, &rows) && rows == 3 && !*iotree_log_error(log));
        """, """
        int visits;

        int walk_within(const iotree_row_t *row, void *log)
        {
            int rows = 0;

            CHECK(!iotree_log_walk(log, count_row, &rows) && rows == 3);
            return ++visits;
        }"""), made)


def test_failures_are_worded_and_never_printed(build, made):
    Path("cut").write_bytes(made.read_bytes()[:-10])
    done = run(build(r"""
        const char *json = "";

        for (int i = 1; i < 3; i++) {
            CHECK(iotree_log_open(&log, words[i]) == IOTREE_ERR_IO);
            CHECK(iotree_log_summary(log, &json) == IOTREE_ERR_IO && !json);
            puts(iotree_log_error(log));
            iotree_log_close(log);
        }
        CHECK(iotree_log_check(NULL) == IOTREE_ERR_INVALID && *iotree_log_error(NULL));

        CHECK(!iotree_log_open(&log, words[3]) && !iotree_log_check(log));
        CHECK(iotree_log_walk(log, NULL, NULL) == IOTREE_ERR_INVALID);
        CHECK(iotree_log_list(log, "user", &json) == IOTREE_ERR_INVALID);
        puts(iotree_log_error(log));

        CHECK(truncate(words[3], 1500) == 0 && iotree_log_summary(log, &json) == IOTREE_ERR_IO);
        puts(iotree_log_error(log));
        """), "no\nlog", "cut", made)

    missing, cut, unknown, changed = done.stdout.splitlines()
    assert missing == r"no\x0alog: No such file or directory" and done.stderr == ""
    assert re.fullmatch(r"cut: DXT_POSIX records end at byte \d+.*truncated copy\?", cut)
    assert unknown == "made.darshan: lists are by process, file, phase, dataset or site"
    assert changed == "made.darshan: has changed since it was opened"


def test_the_summary_is_the_commands_in_a_locale_with_decimal_commas(build, iotree, made, work):
    if run(need("localedef"), "-i", "de_DE", "-f", "ISO-8859-1", work / "de",
           status=None).returncode:
        pytest.skip("there are no sources of locales")

    done = run(build(r"""
        const char *json;

        CHECK(setlocale(LC_ALL, "de"));
        CHECK(!iotree_log_open(&log, words[1]) && !iotree_log_summary(log, &json));
        printf("%s\n%.1f", json, 0.5);
        """), made, env={"LOCPATH": work})

    assert done.stdout == iotree("summary", "--json", made).stdout + "0,5"


EVERYTHING = r"""
    void *use(void *path)
    {
        iotree_log_t *log;
        const iotree_table_t *tables;
        const iotree_trace_t *traces;
        const char *summary, *files;
        size_t count;

        CHECK(!iotree_log_open(&log, path) && !iotree_log_summary(log, &summary));
        CHECK(!iotree_log_tables(log, &tables, &count) && tables[0].count == 2);
        CHECK(!iotree_log_traces(log, &traces, &count) && count == 1 && traces->calls->end == 2.5);
        CHECK(!iotree_log_list(log, "file", &files));

        char *copy = strdup(files);

        iotree_log_close(log);
        return copy;
    }"""


def test_threads_read_different_logs_at_once_and_leak_nothing(build, iotree, made):
    program = build(r"""
        pthread_t threads[4];
        char *first = use(words[1]);
        void *other;

        for (int i = 0; i < 4; i++)
            CHECK(pthread_create(&threads[i], NULL, use, words[1]) == 0);
        for (int i = 0; i < 4; i++) {
            CHECK(pthread_join(threads[i], &other) == 0 && strcmp(first, other) == 0);
            free(other);
        }
        puts(first);
        free(first);
        CHECK(iotree_log_open(&log, words[0]) == IOTREE_ERR_IO);
        """, EVERYTHING)
    listed = iotree("show", made, "--by", "file", "--format", "json").stdout.splitlines()

    for checker in [], [need("valgrind"), "--leak-check=full", "--error-exitcode=1"]:
        assert json.loads(run(*checker, program, made).stdout) == list(map(json.loads, listed))


def test_closing_a_log_gives_back_all_its_mappings(build, made):
    run(build("""
        long before = 0;

        for (int i = 0; i < 300; i++) {
            free(use(words[1]));
            before = i == 20 ? mapped_pages() : before;
        }
        CHECK(mapped_pages() - before < 100);
        log = NULL;
        """, EVERYTHING + r"""
        long mapped_pages(void)
        {
            FILE *file = fopen("/proc/self/statm", "r");
            long pages;

            CHECK(fscanf(file, "%ld", &pages) == 1 && fclose(file) == 0);
            return pages;
        }"""), made)
