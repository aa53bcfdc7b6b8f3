"""Bytes over time, for each rank and layer."""
import sys
from pathlib import Path

from product import run
from ranks import Mpi, logs_in, on_both
from timed import counted_bytes, heat, heatmaps

BOTH_LAYERS = """
void *work(void *name) {
    int fd = create(name);
    for (int i = 0; i < 3000; i++)
        put(fd, 1 + i % 50);
    CHECK(pread(fd, buf, 777, 0) == 777);
    return NULL;
}
int main(void) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, work, "a") == 0);
    work("b");
    pthread_join(other, NULL);
    FILE *stream = open_stream("text", "w+");
    for (int i = 0; i < 9999; i++)
        putc_unlocked('x', stream);
    rewind(stream);
    CHECK(fread(buf, 1, 50, stream) == 50);
    CHECK(read(open("/etc/passwd", O_RDONLY), buf, 5) == 5);
    if (fork() == 0)
        write_file("child", 11);
    wait(NULL);
}
"""
PAUSE = 'int main(void) { write_file("a", 100); usleep(500000); write_file("b", 7); }'


def test_sums_equal_the_byte_counters(profile, compile_c):
    log = profile(compile_c(BOTH_LAYERS)).log

    assert heat(log) == counted_bytes(log) == {
        "POSIX_BYTES_WRITTEN": 2 * 60 * 1275 + 11, "POSIX_BYTES_READ": 2 * 777,
        "STDIO_BYTES_WRITTEN": 9999, "STDIO_BYTES_READ": 50}
    assert {key[:2] for key in heatmaps(log)} == {("POSIX", 0), ("STDIO", 0), ("POSIX", 1)}


def test_pause_leaves_empty_bins(profile, compile_c):
    bins = heatmaps(profile(compile_c(PAUSE)).log)["POSIX", 0, "WRITE"]

    assert any(sum(bins[:at]) == 100 and sum(bins[at + 3:]) == 7 for at in range(len(bins)))


def test_module_can_be_left_out(profile):
    done = profile("sh", "-c", "echo hello >a", flags=["--quiet", "--modules", "!heatmap"])

    assert done["a"]["POSIX_BYTES_WRITTEN"] == 6 and not heatmaps(done.log)


def test_merged_logs_are_binned_anew(profile, compile_c, iotree):
    program = compile_c(PAUSE)
    logs = [profile(program).log for _ in range(2)]

    assert iotree("merge", "-o", "all.darshan", *logs).stderr == ""
    first, second = (heatmaps("all.darshan")["POSIX", rank, "WRITE"] for rank in (0, 1))
    assert sum(first) == sum(second) == 107 and sum(second[:5]) == sum(first[-3:]) == 0


@on_both
def test_ranks_and_epochs_have_their_own(library):
    mpi = Mpi(library)
    mpi.profile(2, mpi.build("epochs.c"))
    logs = logs_in("../logs")

    for log in logs.values():
        assert heat(log.path) == counted_bytes(log.path)
    assert [sum(heatmaps(logs[2].path)["MPIIO", rank, "WRITE"]) for rank in (0, 1)] == [200, 200]


def test_pydarshan_draws_them(profile, compile_c, iotree, pydarshan):
    logs = [profile(compile_c(source)).log for source in (PAUSE, BOTH_LAYERS)]
    iotree("merge", "-o", "all.darshan", *logs)

    run(sys.executable, "-m", "darshan", "summary", "all.darshan", "--output", "page.html",
        env=pydarshan | {"MPLBACKEND": "Agg"})
    page = Path("page.html").read_text()
    assert "Heat Map: HEATMAP POSIX" in page and "Heat Map: HEATMAP STDIO" in page
    assert "Heatmap data is not available" not in page
