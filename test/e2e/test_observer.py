"""Where a lead's time goes. A wait for a file's lock is a file call that blocks for as long as the
test likes, on any file system."""
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from counting import started
from jobs import in_namespaces
from product import PATIENCE, Iotree, environment
from ranks import ANYWHERE, Mpi, on_both
from summaries import HELD, HELPERS, gives_all_clear, held, summary
from tools import need
from users import without_ptrace

# Its word says who waits for the lock, and what the main thread does meanwhile.
PROGRAM = HELPERS + r"""
#define IS(word) (strcmp(argv[1], word) == 0)

int main(int argc, char **argv)
{
    pthread_t threads[4];

    if (IS("itself"))
        return await_lock(NULL) != NULL;
    if (IS("child"))
        return fork() == 0 ? await_lock(NULL) != NULL : wait(NULL) < 0;
    if (IS("until-unlocked")) {
        for (int fd = open("lock", O_RDONLY); flock(fd, LOCK_SH | LOCK_NB) != 0;)
            for (volatile int i = 0; i < 1000000; i++)
                continue;
        return 0;
    }

    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, await_lock, NULL);
    if (IS("computes"))
        compute(NULL);
    while (IS("sleeps") && !is_over)
        usleep(200000);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture(scope="module")
def static(compile_c):
    return compile_c(PROGRAM, "-static", name="static")


def assert_stalls(document, kind):
    assert document["observed"] == "wholly" and not gives_all_clear(document)
    assert HELD / 2 < document["waits"][kind] <= document["stall_time"] + 1e-6
    assert document["stall_time"] <= document["run_time"]
    assert sum(document["stall_timeline"]) == pytest.approx(document["stall_time"], rel=0.1)
    assert document["waited_files"][0]["path"] == f"{Path.cwd()}/lock"


def assert_spends(document, kind):
    assert document["waits"][kind] > HELD / 2
    assert document["stall_time"] < document["waits"][kind] / 2


def test_a_lead_in_a_file_call_stalls(program):
    document = held(program, "itself")

    assert_stalls(document, "file_calls")
    assert sum(document["waits"].values()) == pytest.approx(document["run_time"], rel=0.2)
    assert document["verdict"].startswith("File I/O stalled the job for ")


def test_a_static_program_is_seen_by_file(iotree, static):
    document = held(static, "itself")

    assert_stalls(document, "file_calls")
    assert "calls that the probes don't see, on " in document["verdict"]
    assert "waited for\n" in iotree("summary", "held.darshan").stdout


@pytest.mark.parametrize("helper", ["threads", "child"])
def test_a_lead_that_waits_for_helpers_stalls_once(program, helper):
    assert_stalls(document := held(program, helper), "helpers_io")
    (finding,) = document["findings"]

    assert finding["rule"] == "file-locks" and finding["sites"][0]["function"] == "await_lock"
    assert HELD / 2 < finding["seconds"] <= document["stall_time"] + 1e-6
    assert not finding["is_upper_bound"] and document["hidden_time"] < HELD / 2


def test_io_beside_a_computing_lead_is_hidden(program):
    document = held(program, "computes")

    assert_spends(document, "computing")
    assert document["findings"] == [] and "the job computed meanwhile" in document["verdict"]
    assert document["hidden_time"] > HELD / 2
    assert "of file I/O was hidden" in Iotree()("summary", "held.darshan").stdout


def test_brief_waits_for_answers_are_no_stall():
    document = held(sys.executable, "-c", """if True:
        import fcntl, socket, threading, time

        def serve():
            while True:
                with server.accept()[0]:
                    time.sleep(0.002)

        server = socket.socket(socket.AF_UNIX)
        server.bind("socket")
        server.listen()
        threading.Thread(target=serve, daemon=True).start()
        helper = threading.Thread(target=fcntl.flock, args=[open("lock"), fcntl.LOCK_SH])
        helper.start()
        while helper.is_alive():
            with socket.socket(socket.AF_UNIX) as client:
                client.connect("socket")
                client.recv(1)""")

    assert document["waits"]["helpers_io"] < document["run_time"] / 4


def test_a_timed_sleep_is_no_stall_and_no_all_clear_either(program, static):
    assert_spends(document := held(program, "sleeps"), "sleep")
    assert "took up to" in document["verdict"]

    assert_spends(document := held(static, "sleeps"), "sleep")
    assert "can't be ruled out" in document["verdict"]


def test_a_shell_stalls_with_its_child(program):
    assert_stalls(held("sh", "-c", f"{program} itself; true"), "file_calls")


@pytest.mark.parametrize("script", ["{0} itself & {0} until-unlocked; wait", "{0} computes; true"])
def test_a_shell_does_not_stall_while_a_child_computes(program, script):
    assert_spends(held("sh", "-c", script.format(program)), "computing")


def test_a_stall_has_its_place_in_time(program):
    timeline = held("sh", "-c", f"sleep {2 * HELD}; {program} itself")["stall_timeline"]
    assert sum(timeline[:10]) < sum(timeline) / 10


def test_calls_that_do_not_block_are_known_from_the_probes(profile):
    document = summary(profile("dd", "if=/dev/zero", "of=out", "bs=10", "count=1000000"))
    assert 0 < document["stall_time"] < 1.1 * document["io_time"] + 0.1
    assert document["waits"]["file_calls"] > document["kernel"]["system_time"] / 5


def test_waiting_for_a_processor_is_not_io(profile, compile_c):
    """Four programs share one processor, so each call seems to take four times as long."""
    one_core = [need("taskset"), "-c", min(os.sched_getaffinity(0))]
    Path("in").write_bytes(bytes(1 << 16))
    reader = compile_c("""
        int main(void)
        {
            for (int fd = open("in", O_RDONLY), i = 0; i < 150000; i++)
                CHECK(pread(fd, buf, 1 << 16, 0) > 0);
        }""")
    rivals = [subprocess.Popen([*map(str, one_core), "sh", "-c", "while :; do :; done"])
              for _ in range(3)]
    try:
        document = summary(profile(*one_core, reader))
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()

    assert document["stall_time"] < document["io_time"] / 2


@pytest.mark.parametrize("wait", [
    "peer.recv(1)", "peer.settimeout(99); peer.recv(1)", "select.select([peer], [], [])",
    "queue = select.epoll(); queue.register(peer, select.EPOLLIN); queue.poll()",
    "helper = threading.Thread(target=peer.recv, args=[1]); helper.start(); helper.join()"])
def test_a_long_wait_on_a_socket_is_named(wait):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        job = subprocess.Popen([Iotree.path, "run", "--quiet", "--log-name=job.darshan", "--",
                                sys.executable, "-c", "import select, socket, threading; "
                                "open('out', 'w').close(); "
                                f"peer = socket.create_connection({server.getsockname()}); {wait}"])
        with server.accept()[0]:
            time.sleep(HELD)
        assert job.wait(PATIENCE) == 0

    assert_spends(document := summary("job.darshan"), "sockets")
    assert "on sockets" in document["verdict"] and not gives_all_clear(document)


@pytest.mark.parametrize("script", ["cat pipe", "exec 3<>pipe; head -c 1 <&3"])
def test_a_named_pipe_is_no_file(script):
    os.mkfifo("pipe")
    with started(Iotree.path, "run", "--quiet", "--log-name=job.darshan", "--",
                 "sh", "-c", f"echo ready; {script}"):
        time.sleep(2 * HELD)
        Path("pipe").write_text("x")

    document = summary("job.darshan")
    assert document["waits"]["other"] > 4 * document["waits"]["file_calls"]


def test_excluded_paths_are_not_named(static, work):
    document = held(static, "itself", flags=["--exclude", f"{work}/lo*"])
    assert [file["path"] for file in document["waited_files"]][0] == f"{work}/lo*"


def test_a_program_that_hides_its_calls_is_named(compile_c):
    program = compile_c(HELPERS + """
        #include <sys/prctl.h>

        int main(void)
        {
            return prctl(PR_SET_DUMPABLE, 0) || await_lock(NULL);
        }""", name="hider")
    document = held(program, before=without_ptrace())

    assert (document["observed"], document["refused_programs"]) == ("partly", ["hider"])
    assert "/proc refused to show the calls of hider" in document["lacks"][0]
    assert document["stall_time"] > HELD / 2


def test_without_proc_the_job_runs_and_says_what_is_missing(program):
    if "mixed" in str(Iotree.path):
        pytest.skip("sanitizers need /proc")
    document = held(program, "itself", before=in_namespaces("mount -t tmpfs none /proc"))

    assert document["observed"] == "no" and document["stall_time"] > HELD / 2
    assert "No observer" in document["lacks"][0] and "kernel's count" in document["lacks"][1]


def test_without_an_observer_helpers_seconds_are_a_bound(program):
    document = held(program, "computes", flags=["--observe=no"])
    assert document["stall_time"] < document["io_time"] / 2 and "took up to" in document["verdict"]


def test_a_job_of_many_threads_and_processes_is_followed(compile_c):
    assert_stalls(held(compile_c(HELPERS + r"""
        static void *idle(void *unused)
        {
            return pause() ? unused : NULL;
        }

        static void *start_child(void *unused)
        {
            if (fork() == 0)
                _exit(await_lock(NULL) != NULL);
            return wait(NULL) ? unused : NULL;
        }

        int main(void)
        {
            pthread_t thread;

            for (int i = 0; i < 80; i++)
                pthread_create(&thread, NULL, idle, NULL);
            pthread_create(&thread, NULL, start_child, NULL);
            return pthread_join(thread, NULL);
        }"""), longer=2), "helpers_io")


@on_both
@pytest.mark.parametrize("is_inside", [True, False], ids=["inside", "outside"])
def test_one_ranks_stall_is_the_jobs(library, is_inside):
    Path("rank.c").write_text('#include "test/truth/cases/truth.h"\n' + HELPERS + """
        #include <mpi.h>

        int main(void)
        {
            int rank;

            MPI_Init(NULL, NULL);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            if (rank == 0)
                await_lock(NULL);
            MPI_Barrier(MPI_COMM_WORLD);
            return MPI_Finalize();
        }""")
    program = Mpi(library).build(Path("rank.c").resolve())
    launcher = [f"mpirun.{library}", "-n", 2]
    options = {"env": environment(ANYWHERE)}
    document = (held(program, before=launcher, **options) if is_inside
                else held(*launcher, program, **options))
    waits = document["waits"]

    assert document["observed"] == "wholly" and document["stall_time"] > 1.5 * waits["file_calls"]
    assert min(waits["file_calls"], waits["other_ranks"]) > HELD / 4


def test_ranks_that_take_turns_at_being_late_are_charged_only_for_their_shortest_calls():
    """Ranks that have to share a core spin through a time slice in every call, which is a true
    finding. So the limit is what the calls took when no rank was late."""
    Path("rank.c").write_text("""#include <mpi.h>
        #include <unistd.h>

        int main(void)
        {
            static char bytes[4096];
            MPI_File file;
            int rank;

            MPI_Init(NULL, NULL);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                          &file);
            for (int step = 0; step < 50; step++) {
                usleep(rank == step % 2 ? 40000 : 0);
                MPI_File_write_at_all(file, (2 * step + rank) * 4096, bytes, 4096, MPI_BYTE,
                                      MPI_STATUS_IGNORE);
            }
            MPI_File_close(&file);
            return MPI_Finalize();
        }""")
    mpi = Mpi("mpich")
    log = mpi.log_of(2, mpi.build(Path("rank.c").resolve()))
    document, counters = summary(log.path), log["out"]
    unhindered = 100 * counters["MPIIO_SHORTEST_1K_10K"] / 1e9 + counters["MPIIO_F_META_TIME"]
    charged = sum(finding["seconds"] for finding in document["findings"]
                  if finding["rule"] == "mpiio-overhead")

    assert counters["MPIIO_COLL_WRITES"] == 100 and charged <= 2 * unhindered
    assert document["late_rank_time"] > HELD / 2 and "that came late" in document["verdict"]
