"""`iotree run --ucx`: UCX's own counters in the job's log."""
import json
import os
import sys
from pathlib import Path

import pytest

from counting import COUNTED, LINKED, pid_of, values
from product import Iotree, run
from ranks import ANYWHERE, Mpi

LOG = "job.darshan"
NOTHING = "iotree: UCX sent nothing"

# Stands in for a UCX with statistics, which sends from one connected socket.
SENDER = """
import os, socket, sys
from collecting import captured, fragments, ucx_dump

me = f"{socket.gethostname()}:{os.getpid()}"
kind, host, port = os.environ["UCX_STATS_DEST"].split(":")
assert (kind, host) == ("udp", "127.0.0.1")

def connect():
    sender = socket.socket(type=socket.SOCK_DGRAM)
    sender.connect((host, int(port)))
    return sender

def send(datagrams, sender=connect()):
    for datagram in datagrams:
        sender.send(datagram)
"""
IMPORTS = {"PYTHONPATH": Path(__file__).parent}


def sending(script):
    return sys.executable, "-B", "-c", SENDER + script


def run_with_ucx(*command, env=None, **options):
    return Iotree()("run", "--ucx", "--quiet", "--log-name", LOG, "--", *command,
                    env=IMPORTS | (env or {}), **options)


def processes():
    return json.loads(Iotree()("show", "--format", "json", LOG).stdout)["root"]["children"]


def summed(node, counter):
    return node["counters"].get(counter, 0) + sum(summed(child, counter)
                                                  for child in node["children"])


def sums(counter="bytes_sent"):
    """Of the processes that have any."""
    return [total for process in processes() if (total := summed(process, counter))]


def sums_by_rank(counter):
    return {program["counters"]["PROCESS_RANK"]: summed(process, counter)
            for process in processes() for program in process["children"]
            if program["class"] == "process" and summed(process, counter)}


def test_counters_are_under_their_process_beside_its_files():
    done = run_with_ucx(*sending("""
open("out", "w").write("x")
send(fragments(ucx_dump(me, 500), 1, size=16))
print(os.getpid())"""))
    (process,) = processes()

    assert done.stderr == "" and pid_of(process) == int(done.stdout)
    assert values(process, "bytes_sent") == {"ep-0": 500}
    assert values(process, "POSIX_BYTES_WRITTEN")[f"posix{Path.cwd()}/out"] == 1


@pytest.mark.parametrize("script, total", [
    ("send(fragments(ucx_dump(me, 5), 1) + fragments(ucx_dump(me, 9), 2))", 9),
    ("send(fragments(ucx_dump(me, 9), 2) + fragments(ucx_dump(me, 5), 1))", 9),
    ("send(fragments(ucx_dump(me, 9), 2) * 2)", 9),
    ("send(fragments(ucx_dump(me, 5), 7)); send(fragments(ucx_dump(me, 9), 1), connect())", 9),
    # What UCX has freed is gone from its later snapshots.
    ("send(fragments(ucx_dump(me, 5, depth=2), 1) + fragments(ucx_dump(me, 9), 2))", 14),
    ("send(fragments(ucx_dump(me, 5), 1) + fragments(ucx_dump(me, 0, depth=0), 2))", 5),
    # The probes send the freed nodes after those in use, whose names they may have.
    ("send(fragments(ucx_dump(me, 5), 1) + fragments(ucx_dump(me, 0, 0) + ucx_dump(me, 9), 2))", 9),
    ("send(fragments(ucx_dump(me, 5) + ucx_dump(me, 9), 1) + fragments(ucx_dump(me, 6), 2))", 15),
])
def test_each_node_counts_once_with_its_latest_values(script, total):
    assert run_with_ucx(*sending(script)).stderr == ""
    assert sums() == [total]


def test_processes_without_probes_keep_their_own_names():
    done = run_with_ucx(*sending("""
for pid in range(1, 101):
    send(fragments(ucx_dump(f"elsewhere:{pid}", pid), serial=pid), connect())"""))

    assert done.stderr == ""
    assert {pid_of(process): summed(process, "bytes_sent") for process in processes()
            if process["name"].startswith("elsewhere:")} == {pid: pid for pid in range(1, 101)}


def test_lost_and_damaged_snapshots_are_said_and_logged():
    done = run_with_ucx(*sending("""
send(fragments(ucx_dump(me, 5), 1) + fragments(ucx_dump(me, 9), 2, size=16)[1:])
send(fragments(ucx_dump(me, 9)[:-1], 3) + fragments(ucx_dump(me, 9, depth=64), 4))"""))

    assert done.stderr == ("iotree: UCX's counters in the log may be too low: 1 snapshot "
                           "incomplete, 2 snapshots damaged or too large\n")
    assert (sums(), sums("UCX_INCOMPLETE_SNAPSHOTS"), sums("UCX_UNUSABLE_SNAPSHOTS")) == (
        [5], [1], [2])


def test_datagrams_of_other_formats_are_ignored():
    done = run_with_ucx(*sending("""
send([b"", b"junk", bytes(3000), *fragments(ucx_dump(me, 9), 2, magic=b"IOTREEU1")])
send(fragments(ucx_dump(me, 5), 1))"""))

    assert done.stderr.endswith(": 4 messages\n") and sums() == [5]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's socket")
def test_another_users_snapshots_are_ignored():
    """A child holds the socket open until `run` has ended."""
    done = run_with_ucx(*sending("""
import time
os.seteuid(65534)
theirs = connect()
os.seteuid(0)
send(fragments(ucx_dump(me, 5), 1))
send(fragments(ucx_dump(me, 9), 2), theirs)
if os.fork() == 0:
    while not os.path.exists("job.darshan"):
        time.sleep(0.01)
    os._exit(0)"""))

    assert "another user's: 1 message\n" in done.stderr and sums() == [5]


@pytest.mark.parametrize("script, words", [
    ("", ": the program must"), ("send(fragments(ucx_dump(me, 0, depth=0), 1))", " but empty")])
def test_silence_is_said(script, words):
    done = run_with_ucx(*sending(script + "\nsys.exit(3)"), status=3)
    assert done.stderr.startswith(NOTHING + words) and done.stderr.count("\n") == 1 and sums() == []


def test_a_users_own_destination_is_left_alone():
    done = run_with_ucx("env", env={"UCX_STATS_DEST": "file:mine:bin"})

    assert [line for line in done.stdout.split("\n") if line.startswith("UCX_")] == [
        "UCX_STATS_DEST=file:mine:bin"]
    assert done.stderr == ("iotree: UCX_STATS_DEST=file:mine:bin is left alone, so the log gets no "
                           "UCX counters\n")


def test_the_program_gets_only_variables(iotree):
    """`ls` is in no pipeline, whose descriptors the shell might not have closed yet."""
    script = "ls /proc/$$/fd; set -- /proc/$$/task/*; echo threads=$#; env | cut -d= -f1"
    plain = iotree("run", "--log-name", LOG, "sh", "-c", script, env=IMPORTS).stdout.split()
    listened_to = run_with_ucx("sh", "-c", script).stdout.split()

    assert set(plain) ^ set(listened_to) == {"UCX_STATS_DEST", "UCX_STATS_FORMAT", "IOTREE_UCX",
                                             "UCX_WARN_UNUSED_ENV_VARS", "IOTREE_JOB_UCX"}


def test_an_inner_run_takes_its_own_programs_counters(iotree):
    done = iotree("run", "--ucx", "--quiet", iotree, "run", "--quiet", "--log-name", LOG,
                  *sending("send(fragments(ucx_dump(me, 5), 1))"), env=IMPORTS)
    assert sums() == [5] and "left alone" not in done.stderr


def test_our_own_encoding_for_ucx_is_taken(compile_c):
    program = compile_c(COUNTED + 'int main(void) { counted("cache", "-a", 7); }', *LINKED)
    run_with_ucx("sh", "-c", f'IOTREE_STATS_DEST="$UCX_STATS_DEST:ucx" exec {program}')

    assert sums("hits") == [14]  # as the program's own, and as what came by UDP


def test_captured_datagrams_are_logged_as_ucx_prints_them(iotree, shared):
    samples = shared / "ucx-samples"
    run_with_ucx(*sending(f"import pathlib; send(captured(pathlib.Path('{samples}/big.udp')))"))
    shown = iotree("show", "--format", "parser", LOG).stdout
    wanted = (samples / "big.parser.txt").read_text()

    assert "".join(f"  {line}\n" for line in wanted.splitlines()) in shown


def launch(is_outside, library, *command, env=None):
    """Two ranks, with `iotree run` outside or inside their launcher."""
    profiler = Iotree.path, "run", "--ucx", "--quiet", "--log-name", LOG, "--"
    launcher = f"mpirun.{library}", "-n", 2
    words = profiler + launcher if is_outside else launcher + profiler
    return run(*words, *command, env=ANYWHERE | IMPORTS | (env or {}))


def after_finalize(script):
    """A rank that goes on, in the same process, as a sender."""
    script = "rank = int(os.environ['PMI_RANK'])\n" + script
    return Mpi("mpich").build("messages.c"), *sending(script)


@pytest.mark.parametrize("is_outside", [True, False])
def test_ranks_that_send_after_their_log_is_written_are_in_it(is_outside):
    done = launch(is_outside, "mpich",
                  *after_finalize("send(fragments(ucx_dump(me, 10 + rank), 1))"))

    assert done.stderr == "" and sums_by_rank("bytes_sent") == {0: 10, 1: 11}
    assert Path("job.late").exists() != is_outside


def test_ranks_that_sent_nothing_are_said():
    done = launch(True, "mpich", *after_finalize("send(fragments(ucx_dump(me, 5), 1) * rank)"))
    assert "only 1 of 2 ranks" in done.stderr and sums_by_rank("bytes_sent") == {1: 5}


def test_a_ucx_without_statistics_stays_silent_and_is_said_once():
    done = launch(False, "mpich", Mpi("mpich").build("messages.c"))
    assert done.stdout == "" and done.stderr.startswith(NOTHING) and done.stderr.count("\n") == 1


def test_real_ucx_is_logged_as_its_own_dump_at_exit_has_it(iotree, ucx):
    command = ucx / "bin/ucx_perftest", "-l", "-t", "tag_bw", "-s", 64, "-n", 1000, "-w", 0
    env = {"UCX_TLS": "self", "LD_LIBRARY_PATH": ucx / "lib"}

    run(*command, env=env | {"UCX_STATS_DEST": "file:own:bin"})
    own = json.loads(iotree("show", "--format", "json", "own").stdout)["root"]

    assert run_with_ucx(*command, env=env | {"UCX_STATS_FORMAT": "agg"}).stderr == ""
    for counter in "tx_eager", "rx_am_bytes", "bytes_short":
        assert sums(counter) == [summed(own, counter)] and summed(own, counter) >= 1000


@pytest.mark.parametrize("is_outside", [True, False])
def test_real_ucx_counts_the_messages_of_mpi(is_outside, ucx):
    done = launch(is_outside, "openmpi", Mpi("openmpi").build("messages.c"),
                  env={"LD_LIBRARY_PATH": ucx / "lib", "UCX_TLS": "self,posix",
                       "OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any",
                       "OMPI_MCA_pml_ucx_devices": "any"})
    sent = sums_by_rank("tx_eager")

    assert done.stderr == "" and sent[0] >= 1000 > sent[1]
