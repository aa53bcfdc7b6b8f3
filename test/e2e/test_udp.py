"""What a profiled program sends, and that sending never shows."""
import json
import socket
import struct
import sys
from collections import Counter
from pathlib import Path

import pytest

from collecting import FINISHED, RUNNING, below, collecting, listening, next_dump, total
from counting import COUNTED, LINKED, PRELOADED, started
from product import run, wait_until
from ranks import Mpi, on_both

WRITE = ["sh", "-c", "echo 12345 >data"]

# Each line of its input names a file, to which it then writes.
OBEDIENT = """
import os, sys
for number in range(int(sys.argv[1])):
    with open(f"file-{number}", "wb", 0) as file:
        file.write(bytes(1 << 20 if number < 100 and number % 10 else 1))
print("ready", flush=True)
for line in sys.stdin:
    with open(line.strip(), "ab", 0) as file:
        file.write(b"x")
"""


def logged(log):
    sums = Counter()
    for row in log.rows:
        sums[row.counter] += row.value
    return sums


def assert_totals_equal(job, log):
    sums = logged(log)
    live = {name: value for row in below(job, "totals")[0]["children"]
            for name, value in row["counters"].items() if name in sums and "_F_" not in name}
    calls = [name for name in sums if name.endswith(("_OPENS", "_READS", "_WRITES", "_WRITTEN"))
             and "MAX" not in name and sums[name]]

    assert calls and set(calls) <= set(live)
    assert live == {name: sums[name] for name in live}


def test_final_totals_of_a_script_equal_its_log(profile):
    script = "echo hi >a; cat <a >b; sort b -o c; (echo x >d; exec cp d e); cat /etc/passwd >f"
    with collecting() as collector:
        log = profile("sh", "-c", script, flags=["--quiet", "--dest", collector.dest])
        opens = logged(log)["POSIX_OPENS"]
        wait_until(lambda: total(collector.ended_job(), "POSIX_OPENS") >= opens)
        job = collector.ended_job()

    assert log.done.stderr == "" and job["name"].startswith("job-")
    assert job["counters"]["JOB_STATE"] == FINISHED
    assert_totals_equal(job, log)
    assert total(job, "POSIX_BYTES_READ", "system") == Path("/etc/passwd").stat().st_size


RANKS = """
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char block[1000];
    MPI_File file;
    int rank;

    usleep(100000);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * 1000, block, 1000, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
"""


@on_both
def test_four_ranks_are_one_job_with_the_totals_of_its_log(library, work):
    mpi = Mpi(library)
    (work.parent / "ranks.c").write_text(RANKS)
    with collecting() as collector:
        log = mpi.log_of(4, mpi.build(work.parent / "ranks.c"), env={
            "IOTREE_STATS_DEST": collector.dest, "IOTREE_STATS_TRIGGER": "timer:50ms"})
        job = collector.ended_job(4)

    ranks = [sender["counters"]["SENDER_RANK"] for sender in below(job, "host", "sender")]
    assert ranks == [0, 1, 2, 3] and total(job, "MPIIO_BYTES_WRITTEN") == 4000
    assert_totals_equal(job, log)

    files = [file["counters"] for layer in below(job, "host", "sender", "layer")
             if layer["name"] == "mpiio" for file in below(layer, "file")]
    assert [(file["FILE_OPENS"], file["FILE_WRITES"], file["FILE_BYTES_WRITTEN"])
            for file in files] == [(1, 1, 1000)] * 4


@pytest.mark.parametrize("variables, name, rank", [
    ({"SLURM_JOB_ID": "77", "PMIX_NAMESPACE": "n", "PMIX_RANK": "3"}, "77", 3),
    ({"IOTREE_JOB_ID_VARIABLE": "MINE", "MINE": "m", "SLURM_JOB_ID": "77"}, "m", -1),
    ({"PMIX_NAMESPACE": "n", "PMIX_RANK": "0"}, "mpi-n", 0),
])
def test_job_is_named_by_scheduler_or_launcher(profile, variables, name, rank):
    with collecting() as collector:
        profile(*WRITE, env={"IOTREE_STATS_DEST": collector.dest} | variables)
        job = collector.ended_job()

    assert job["name"] == name
    assert below(job, "host", "sender")[0]["counters"]["SENDER_RANK"] == rank


def test_own_counters_arrive_as_totals_and_nodes(compile_c):
    program = compile_c(COUNTED + 'int main(void) { counted("cache", "-a", 123000);'
                                  'counted("cache", "-b", 450); }', *LINKED)
    with collecting() as collector:
        run(program, env={"IOTREE_STATS_DEST": collector.dest})
        job = collector.ended_job()
        metrics = collector.metrics()

    (sender,) = below(job, "host", "sender")
    assert job["name"].endswith(f":{sender['counters']['SENDER_PID']}")
    assert {node["name"]: node["counters"]["hits"] for node in below(sender, "own", "cache")} == {
        "-a": 123000, "-b": 450}
    assert metrics[f'iotree_own_cache_hits_total{{job_id="{job["name"]}",class="cache",'
                   'counter="hits"}'] == 123450


def test_old_file_that_becomes_busy_comes_first(iotree, work):
    def busiest():
        process.stdin.write("file-50\n")
        process.stdin.flush()
        files = below(collector.tree(), "job", "host", "sender", "layer", "file")
        return files and files[0]["name"]

    with collecting() as collector, started(
            iotree, "run", "--quiet", "--dest", collector.dest, "--trigger", "timer:10ms",
            sys.executable, "-c", OBEDIENT, 2000) as process:
        wait_until(lambda: busiest() == f"{work}/file-50")
        (sender,) = collector.senders()

    assert sender["counters"]["SENDER_STATE"] == RUNNING
    assert sender["counters"]["SENDER_INTERVAL"] == 10_000_000


def test_snapshot_of_many_files_is_a_few_datagrams_that_hold_a_dump(iotree, profile):
    with listening() as (receiver, dest):
        profile(sys.executable, "-c", OBEDIENT, 1000, flags=["--dest", dest])
        datagrams = next_dump(receiver)

    assert len(datagrams) <= 4 and max(map(len, datagrams)) <= 1400
    assert {datagram[:8] for datagram in datagrams} == {b"IOTREEU1"}

    Path("dump").write_bytes(b"".join(datagram[28:] for datagram in datagrams))
    root = json.loads(iotree("show", "--format", "json", "dump").stdout)["root"]
    (sender,) = below(root, "job", "host", "sender")
    assert sender["counters"]["SENDER_STATE"] == FINISHED
    assert total(sender, "POSIX_BYTES_WRITTEN") == (90 << 20) + 910
    assert {file["counters"]["FILE_BYTES_WRITTEN"]
            for file in below(sender, "layer", "file")[:5]} == {1 << 20}


def test_ucx_dumps_keep_their_port_and_rise(iotree):
    with listening() as (receiver, dest), started(
            iotree, "run", "--quiet", "--dest", f"{dest}:ucx", "--trigger", "timer:10ms",
            "sh", "-c", "echo ready; read line || true"):
        received = [receiver.recvfrom(1 << 16) for _ in range(20)]

    places = [struct.unpack_from("=Q4xI", datagram, 8) for datagram, _ in received]
    assert places == sorted(set(places)) and places[0][0] > 0
    assert len({source for _, source in received}) == 1


def test_tree_too_large_for_ucx_goes_as_its_digest(iotree, profile):
    with listening() as (receiver, dest):
        profile(sys.executable, "-c", OBEDIENT, 2000, flags=["--dest", f"{dest}:ucx"])
        Path("dump").write_bytes(b"".join(datagram[28:] for datagram in next_dump(receiver)))

    assert f"POSIX_BYTES_WRITTEN: {(90 << 20) + 1910}\n" in iotree("show", "dump").stdout


def test_ipv6_reaches_a_collector(profile):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 loopback")

    with collecting(listen="[::1]:0") as collector:
        profile(*WRITE, flags=["--dest", collector.dest])
        assert total(collector.ended_job(), "POSIX_BYTES_WRITTEN") == 6


def test_absent_collector_leaves_no_trace(profile):
    command = ["sh", "-c", "sleep 0.05; ls /proc/$$/fd; exit 3"]
    with listening() as (_, dest):
        pass

    alone = profile(*command, status=3).done
    sending = profile(*command, status=3, flags=["--quiet", "--dest", f"{dest},{dest}:ucx",
                                                 "--trigger", "timer:1ms"]).done
    assert (sending.stdout, sending.stderr) == (alone.stdout, "")


def test_name_without_an_address_gives_one_line():
    done = run("sleep", "0.05", env=PRELOADED | {
        "IOTREE_STATS_DEST": "udp:nowhere.invalid:9", "IOTREE_STATS_TRIGGER": "timer:1ms"})
    assert done.stderr.count("can't dump to nowhere.invalid: no address") == 1


# It stands in for the name server, so that none is asked.
RESOLVER = """
#include <dlfcn.h>
#include <netdb.h>

int getaddrinfo(const char *name, const char *port, const struct addrinfo *wanted,
                struct addrinfo **found)
{
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");

    while (strcmp(name, "collector.invalid") != 0)
        pause();
    return real("127.0.0.1", port, wanted, found);
}
"""


def test_run_resolves_names_but_never_hangs_on_one(compile_c, profile):
    resolver = {"LD_PRELOAD": compile_c(RESOLVER, "-shared", "-fPIC")}
    with collecting() as collector:
        dest = f"udp:collector.invalid:{collector.port},udp:slow.invalid:{collector.port}"
        done = profile(*WRITE, flags=["--quiet", "--dest", dest], env=resolver).done
        assert total(collector.ended_job(), "POSIX_BYTES_WRITTEN") == 6
    assert done.stderr == "iotree: can't dump to slow.invalid: no address is known for this name\n"


# UCX's receiver binds every address, so this program's own bind keeps it on loopback. At the end
# of its input it waits for as many datagrams as that says, and prints the senders' counters.
UCX_RECEIVER = """
#include <netinet/in.h>
#include <sys/syscall.h>
#include <ucs/stats/libstats.h>

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    struct sockaddr_in local = *address.__sockaddr_in__;

    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return syscall(SYS_bind, fd, &local, size);
}

static void print(ucs_stats_node_t *node)
{
    ucs_stats_node_t *child;

    for (unsigned i = 0; i < node->cls->num_counters; i++)
        printf("%s: %lu\\n", node->cls->counter_names[i], node->counters[i]);
    ucs_list_for_each(child, &node->children[UCS_STATS_ACTIVE_CHILDREN], list)
        print(child);
}

int main(int argc, char **argv)
{
    ucs_stats_server_h server;
    ucs_stats_node_t *root;
    unsigned long count;

    CHECK(ucs_stats_server_start(atoi(argv[1]), &server) == UCS_OK);
    puts("ready");
    fflush(stdout);
    CHECK(scanf("%lu", &count) == 1);
    while (ucs_stats_server_rcvd_packets(server) < count)
        usleep(1000);

    ucs_list_link_t *senders = ucs_stats_server_get_stats(server);
    ucs_list_for_each(root, senders, list)
        print(root);
    fflush(stdout);
    _exit(0);
}
"""


def test_ucxs_receiver_accepts_our_dumps(compile_c, profile, ucx):
    program = compile_c(UCX_RECEIVER, f"-I{ucx}/include", f"-L{ucx}/lib", "-lucs",
                        f"-Wl,-rpath,{ucx}/lib")
    with listening() as (_, dest):
        pass

    with started(program, dest.rpartition(":")[2]) as receiver:
        profile("sh", "-c", "for i in $(seq 40); do echo 12345 >data-$i; done",
                flags=["--dest", f"{dest}:ucx,file:sent-%p:ucx"])
        sent = list(Path().glob("sent-*"))
        receiver.stdin.write(f"{sum(-(-path.stat().st_size // 1372) for path in sent)}\n")
        receiver.stdin.flush()
        received = receiver.stdout.read()

    assert received.count("POSIX_BYTES_WRITTEN: 6\n") == 40
