"""Counters whose values a truth case can't state as constants: times, ids and folded files."""
import os
import time
from pathlib import Path

import pytest

# Times are printed to the microsecond.
ROUNDING = 5e-6
PAUSE = 0.05

LIFE = {
    "POSIX": """
        int fd = create("data");
        usleep(PAUSE);
        put(fd, 60000);
        usleep(PAUSE);
        CHECK(pread(fd, buf, 50000, 0) == 50000);
        usleep(PAUSE);
        CHECK(close(fd) == 0);""",
    "STDIO": """
        FILE *stream = open_stream("data", "w+");
        usleep(PAUSE);
        CHECK(fwrite(buf, 1, 60000, stream) == 60000 && fseek(stream, 0, SEEK_SET) == 0);
        usleep(PAUSE);
        CHECK(fread(buf, 1, 50000, stream) == 50000);
        usleep(PAUSE);
        CHECK(fclose(stream) == 0);""",
}


def span(counters, layer, call):
    return [counters[f"{layer}_F_{call}_{end}_TIMESTAMP"] for end in ("START", "END")]


@pytest.mark.parametrize("layer", LIFE)
def test_timestamps_are_seconds_since_the_job_started(profile, compile_c, layer):
    program = compile_c(f"int main(void) {{ {LIFE[layer]} }}", f"-DPAUSE={int(PAUSE * 1e6)}")
    before = time.monotonic()
    job = profile(program)
    elapsed = time.monotonic() - before

    spans = [span(job["data"], layer, call) for call in ("OPEN", "WRITE", "READ", "CLOSE")]
    assert all(0 < start <= end for start, end in spans)
    for (_, end), (start, _) in zip(spans, spans[1:]):
        assert start - end > 0.99 * PAUSE
    assert spans[-1][1] - 1e-4 <= float(job.header["run time"]) <= elapsed

    timers = [job["data"][f"{layer}_F_{kind}_TIME"] for kind in ("READ", "WRITE", "META")]
    assert min(timers) > 0 and sum(timers) < spans[-1][1] - spans[0][0] - 2.9 * PAUSE


def test_only_call_is_the_slowest(profile, compile_c):
    data = profile(compile_c(f"int main(void) {{ {LIFE['POSIX']} }}", "-DPAUSE=0"))["data"]

    assert (data["POSIX_MAX_WRITE_TIME_SIZE"], data["POSIX_MAX_READ_TIME_SIZE"]) == (60000, 50000)
    for kind in "READ", "WRITE":
        assert data[f"POSIX_F_MAX_{kind}_TIME"] == data[f"POSIX_F_{kind}_TIME"] > 0


def test_sync_is_write_time_but_not_a_write(profile, compile_c):
    data = profile(compile_c("""
        int main(void)
        {
            int fd = create("data");

            for (int i = 0; i < 100; i++)
                CHECK(fsync(fd) == 0);
        }"""))["data"]

    assert data["POSIX_F_WRITE_TIME"] > 0
    assert data["POSIX_F_MAX_WRITE_TIME"] == data["POSIX_WRITES"] == 0


def test_overlapping_calls_count_once_and_never_subtract(profile, compile_c):
    Path("data").write_bytes(bytes(8 << 20))
    data = profile(compile_c("""
        static int fd;
        static pthread_barrier_t gate;

        static void *read_often(void *size)
        {
            char *bytes = malloc((size_t)size);

            CHECK(pread(fd, bytes, 1, 0) == 1);
            pthread_barrier_wait(&gate);
            for (int i = 0; i < 200; i++)
                CHECK(pread(fd, bytes, (size_t)size, 0) == (ssize_t)size);
            return bytes;
        }

        int main(void)
        {
            const size_t sizes[] = {8 << 20, 8 << 20, 8 << 20, 1};
            pthread_t threads[4];

            fd = open("data", O_RDONLY);
            pthread_barrier_init(&gate, NULL, 4);
            for (int i = 0; i < 4; i++)
                CHECK(pthread_create(&threads[i], NULL, read_often, (void *)sizes[i]) == 0);
            for (int i = 0; i < 4; i++)
                CHECK(pthread_join(threads[i], NULL) == 0);
        }"""))["data"]

    start, end = span(data, "POSIX", "READ")
    assert data["POSIX_READS"] == 804
    assert 0 < data["POSIX_F_READ_TIME"] <= end - start + ROUNDING


def test_renamed_file_remembers_its_first_source(profile, compile_c):
    job = profile(compile_c("""
        int main(int argc, char **argv)
        {
            for (int i = 1; i < argc; i += 2) {
                write_file(argv[i], 1);
                CHECK(rename(argv[i], argv[i + 1]) == 0);
            }
        }"""), "a", "from-a", "b", "from-a", "b", "from-b", "a", "from-b")

    ids = {os.path.basename(row.name): row.record for row in job.rows}
    assert job["from-a"]["POSIX_RENAMED_FROM"] == ids["a"]
    assert job["from-b"]["POSIX_RENAMED_FROM"] == ids["b"]


def test_odd_and_long_names_keep_records_of_their_own(profile):
    folder = Path(*["d" * 200] * 15)
    folder.mkdir(parents=True)

    job = profile("touch", "é €", "tab\there", "new\nline", "\udcff", folder / "deep")
    assert sorted(job.counters) == sorted(
        ["é €", r"tab\x09here", r"new\x0aline", r"\xff", f"{folder}/deep"])


def test_totals_stay_exact_past_the_memory_limit(profile, compile_c):
    job = profile(compile_c("""
        int main(void)
        {
            for (int i = 0; i < 20000; i++) {
                snprintf(buf, sizeof buf, "file-%d", i);
                write_file(buf, 10);
            }
        }"""), env={"IOTREE_MEMORY_LIMIT": "1M"})

    written = {row.name: row.value for row in job.rows if row.counter == "POSIX_BYTES_WRITTEN"}
    assert 0 < len(job.counters) < 20000 and sum(written.values()) == 200000
    assert any(name.endswith("/<folded>") for name in written)


def test_system_files_do_not_use_up_the_memory_limit(profile, compile_c):
    job = profile(compile_c("""
        #include <ftw.h>

        static int visit(const char *path, const struct stat *status, int kind, struct FTW *walk)
        {
            static int files;

            if (S_ISREG(status->st_mode))
                files += close(open(path, O_RDONLY)) == 0;
            return files == 5000;
        }

        int main(void)
        {
            CHECK(nftw("/usr", visit, 16, FTW_PHYS) == 1);
            write_file("data", 10);
        }"""), env={"IOTREE_MEMORY_LIMIT": "1M"})

    assert {os.path.basename(row.name) for row in job.rows} == {"data", "heatmap:POSIX"}
    assert job.done.stderr == ""


def test_deep_paths_keep_their_one_spelling(profile):
    deep = "/".join(["d"] * 300)
    os.makedirs(f"{deep}/{deep}")
    os.symlink(deep, "short")
    spellings = [f"{deep}/{deep}", f"short/{deep}", f"./{deep}//{deep}/.", f"short/../d/{deep}",
                 f"{deep}/{deep}/../d"]
    job = profile("sh", "-c", 'for folder; do echo >>"$folder/data"; done', "sh", *spellings * 2)

    assert list(job.counters) == [f"{deep}/{deep}/data"]
    assert job[f"{deep}/{deep}/data"]["POSIX_BYTES_WRITTEN"] == 10
