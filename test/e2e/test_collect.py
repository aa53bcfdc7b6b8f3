"""`iotree collect`: what it makes of datagrams, sound or not."""
import json
import random
import re
import signal
import socket
import struct
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from collecting import (FINISHED, RUNNING, SILENT, below, captured, collecting, fragments, get,
                        listening, next_dump, sealed, total, ucx_dump)
from counting import started
from product import environment, wait_until


@pytest.fixture
def snapshots(iotree):
    """The datagrams of three snapshots of one process, which has written 1, 2 and 3 bytes. The
    third is its last."""
    def having(written):
        while True:
            datagrams = next_dump(receiver)
            Path("../dump").write_bytes(b"".join(datagram[28:] for datagram in datagrams))
            if written in iotree("show", "../dump").stdout:
                return datagrams

    script = "echo >a; echo ready; read x; echo >>a; read x; echo >>a"
    with listening() as (receiver, dest), started(
            iotree, "run", "--quiet", "--dest", dest, "--trigger", "timer:50ms",
            "sh", "-c", script, env={"SLURM_JOB_ID": "7"}) as process:
        taken = []
        for sign in "POSIX_BYTES_WRITTEN: 1\n", "POSIX_BYTES_WRITTEN: 2\n":
            taken.append(having(sign))
            process.stdin.write("\n")
            process.stdin.flush()
        return [*taken, having("SENDER_STATE: 1\n")]


def written(collector):
    return total(collector.jobs()["7"], "POSIX_BYTES_WRITTEN")


def sent(collector):
    return {name: total(job, "bytes_sent", "ucx") for name, job in collector.jobs().items()}


def states(collector):
    return [sender["counters"]["SENDER_STATE"] for sender in collector.senders()]


def test_late_snapshot_changes_nothing(snapshots):
    with collecting() as collector:
        collector.send(*snapshots[1], *snapshots[0])
        assert (written(collector), states(collector)) == (2, [RUNNING])
        assert collector.refused() == {"stale": 1}


def test_finished_sender_is_dropped_and_never_counted_again(snapshots):
    with collecting("--keep", "1ms") as collector:
        collector.send(*snapshots[2])
        wait_until(lambda: not collector.senders())
        collector.send(*snapshots[1])

        assert (written(collector), collector.refused()) == (3, {"stale": 1})
        assert collector.jobs()["7"]["counters"]["JOB_STATE"] == FINISHED


def test_silent_sender_is_marked(snapshots):
    with collecting("--silence", "1ms") as collector:
        collector.send(*snapshots[0])
        wait_until(lambda: states(collector) == [SILENT])
        assert collector.metrics()['iotree_job_processes{job_id="7",state="silent"}'] == 1


def test_silent_sender_that_returns_is_counted_once(snapshots):
    with collecting("--silence", "1ms", "--keep", "1ms") as collector:
        collector.send(*snapshots[1])
        wait_until(lambda: not collector.senders())
        assert written(collector) == 2

        collector.send(*snapshots[2])
        counters = collector.jobs()["7"]["counters"]
        assert (written(collector), counters["JOB_FINISHED"], counters["JOB_SILENT"]) == (3, 1, 0)


def test_job_is_dropped_in_the_end(snapshots):
    with collecting("--keep-jobs", "1ms") as collector:
        collector.send(*snapshots[2])
        wait_until(lambda: not collector.jobs())
        assert collector.metrics()["iotree_collector_senders"] == 0


@pytest.mark.parametrize("ucx_is_first", [True, False])
def test_ucx_joins_the_job_of_its_process(iotree, snapshots, ucx_is_first):
    process = iotree("show", "../dump").stdout.partition(":\n")[0]
    dumps = [fragments(ucx_dump(process, 500), 1), snapshots[0]]
    with collecting() as collector:
        for datagrams in dumps if ucx_is_first else reversed(dumps):
            collector.send(*datagrams)

        (sender,) = collector.senders()
        assert (sent(collector), written(collector)) == ({"7": 500}, 1)
        assert below(sender, "ucx", "ep")[0]["counters"] == {"bytes_sent": 500}


def test_totals_stay_when_ucx_frees_nodes():
    with collecting() as collector:
        collector.send(*fragments(ucx_dump("h:1", 5, depth=3), 1))
        collector.send(*fragments(ucx_dump("h:1", 6, order=">"), 2, order=">"))
        assert (sent(collector), collector.refused()) == ({"h:1": 15}, {})


def test_bad_datagrams_are_counted_by_cause():
    (good,) = fragments(ucx_dump("h:1", 5), 1)
    small = fragments(ucx_dump("h:2", 7), 2, size=24)
    with collecting() as collector:
        collector.send(b"", b"GET / HTTP/1.0", good[:20], good[:-1], good.ljust(1401), good + b"x",
                       good[:16] + struct.pack("<I", 1 << 30) + good[20:], good, good,
                       *fragments(b"no dump", 3), *fragments(b"no dump", 4, b"IOTREEU1"),
                       *fragments(ucx_dump("h:3", 1, depth=64), 5), *reversed(small),
                       fragments(ucx_dump("h:4", 7), 6, size=24)[0])
        wait_until(lambda: "incomplete" in collector.refused())

        assert collector.refused() == {"foreign": 2, "cut": 2, "oversized": 2, "corrupt": 3,
                                       "repeated": 1, "deep": 1, "incomplete": 1}
        assert collector.counts()["COLLECTOR_REORDERED"] == len(small) - 1
        assert sent(collector) == {"h:1": 5, "h:2": 7}


def test_damaged_snapshots_never_stop_it(snapshots):
    chance = random.Random(1)
    ours = b"".join(datagram[28:] for datagram in snapshots[0])
    with collecting() as collector:
        for batch in range(20):
            datagrams = []
            for serial in range(1 + 40 * batch, 41 + 40 * batch):
                dump = bytearray(ours if serial % 2 else ucx_dump("h:1", 5, depth=4))
                dump[chance.randrange(28, len(dump))] = chance.randrange(256)
                datagrams += (fragments(sealed(dump), serial, b"IOTREEU1") if serial % 2
                              else fragments(dump, serial))
            collector.send(*datagrams)
            assert collector.tree() and collector.metrics()

        assert collector.counts()["COLLECTOR_SNAPSHOTS"] + sum(collector.refused().values()) == 800


def test_past_the_limit_ended_senders_make_room(snapshots):
    with collecting("--max-senders", "2") as collector:
        collector.send(*snapshots[2], *(fragments(ucx_dump(f"h:{n}", n), n)[0] for n in (1, 2, 3)))
        assert (sent(collector), written(collector)) == ({"7": 0, "h:1": 1, "h:2": 2}, 3)
        assert collector.refused() == {"full": 1}


@pytest.mark.parametrize("subnet, is_allowed", [
    ("127.0.0.1", True), ("127.0.0.0/31", True), ("127.0.0.2/31", False), ("::1", False)])
def test_allow_restricts_sources(subnet, is_allowed):
    with collecting("--allow", subnet) as collector:
        collector.send(*fragments(ucx_dump("h:1", 5), 1))
        assert (sent(collector), collector.refused()) == (
            ({"h:1": 5}, {}) if is_allowed else ({}, {"forbidden": 1}))


def test_record_is_read_by_show_and_reopened_on_hangup(iotree, snapshots):
    with collecting("--record", "record") as collector:
        collector.send(*snapshots[0], b"junk", *fragments(ucx_dump("h:1", 5), 1))
        wait_until(lambda: Path("record").stat().st_size)
        Path("record").rename("earlier")
        collector.process.send_signal(signal.SIGHUP)
        wait_until(Path("record").exists)
        collector.send(*snapshots[2])

    earlier = iotree("show", "earlier").stdout
    assert "POSIX_BYTES_WRITTEN: 1\n" in earlier and "bytes_sent: 5\n" in earlier
    assert "POSIX_BYTES_WRITTEN: 3\n" in iotree("show", "record").stdout


def test_tree_is_a_dump_and_can_be_narrowed(iotree, snapshots):
    with collecting() as collector:
        collector.send(*snapshots[0], *fragments(ucx_dump("h:1", 5), 1))
        shown = iotree("show", "-", input=get(f"{collector.url}/tree")).stdout
        (job,) = below(collector.tree("?job=h:1&depth=2"), "job")
        for path, status in ("/tree?depth=x", "400"), ("/other", "404"):
            with pytest.raises(OSError, match=status):
                get(collector.url + path)

    assert "  job 7:\n" in shown and "FILE_BYTES_WRITTEN: 1\n" in shown
    assert (job["name"], job["children"]) == ("h:1", [])


@pytest.mark.parametrize("flags", [
    ["--listen", "127.0.0.1:70000"], ["--listen", "[::1"], ["--http", ""], ["--keep", "soon"],
    ["--allow", "127.0.0.0/33"], ["--max-senders", "0"], ["--nothing"], ["extra"]])
def test_bad_flag_is_a_usage_error(iotree, flags):
    (line,) = iotree("collect", "--listen", "127.0.0.1:0", *flags, status=2).stderr.splitlines()
    assert flags[0] in line and "iotree collect --help" in line


def test_port_in_use_is_named(iotree):
    with listening() as (_, dest):
        done = iotree("collect", "--listen", dest.removeprefix("udp:"), status=1)
    assert f"{dest.removeprefix('udp:')}: Address already in use" in done.stderr


@pytest.mark.parametrize("is_mangled", [False, True])
@pytest.mark.parametrize("name, text", [("tree", "tree"), ("big", "big"),
                                        ("perftest", "perftest-udp")])
def test_ucxs_captured_datagrams_are_decoded(iotree, name, text, is_mangled, shared):
    datagrams = captured(shared / f"ucx-samples/{name}.udp")
    if is_mangled:
        datagrams = [mangled for datagram in reversed(datagrams)
                     for mangled in (b"junk", datagram[:-1], datagram, datagram)]
    with collecting("--record", "record") as collector:
        collector.send(*datagrams)
        tree = get(f"{collector.url}/tree")

    wanted = (shared / f"ucx-samples/{text}.parser.txt").read_text()
    shown = iotree("show", "--format", "parser", "record").stdout
    served = iotree("show", "--format", "parser", "-", input=tree).stdout
    assert shown and (wanted.endswith(shown) if is_mangled else wanted == shown)
    assert wanted.endswith(re.sub(r"(?m)^ {8}", "", served.rpartition(" ucx:\n")[2]))


def test_real_ucx_reports_into_the_job_that_runs_it(iotree, ucx):
    """On a timer, since UCX's dump at exit has only the nodes that are left by then."""
    def sends():
        return total(collector.jobs().get("7", {"children": []}), "tx_eager", "ucx")

    with collecting() as collector, subprocess.Popen(
            [iotree.path, "run", "--quiet", "--dest", collector.dest, "--trigger", "timer:50ms",
             ucx / "bin/ucx_perftest", "-l", "-t", "tag_bw", "-n", str(10 ** 10)],
            env=environment({"UCX_STATS_DEST": collector.dest, "UCX_STATS_TRIGGER": "timer:50ms",
                             "UCX_TLS": "self", "SLURM_JOB_ID": "7",
                             "LD_LIBRARY_PATH": ucx / "lib"}), stdout=subprocess.DEVNULL) as job:
        try:
            wait_until(sends)
        finally:
            job.terminate()
        (sender,) = collector.senders()
        metrics = collector.metrics()

    assert "ucx_perftest" in sender["name"] and below(sender, "ucx", "ucp_worker", "ucp_ep")
    assert metrics['iotree_ucx_ucp_ep_tx_eager_total{job_id="7",class="ucp_ep",counter="tx_eager"}']


def test_tree_is_binary_for_a_client_that_asks(iotree, profile, work):
    with collecting() as collector:
        profile("sh", "-c", "echo x >out", flags=["--dest", collector.dest])
        collector.ended_job(1)
        asking = Request(f"{collector.url}/tree", headers={"Accept": "application/x-iotree"})
        with build_opener(ProxyHandler({})).open(asking) as answer:
            (work / "tree").write_bytes(answer.read())
        root = collector.tree()

    assert (work / "tree").read_bytes().startswith(b"\x89IOTREE")
    assert json.loads(iotree("show", "--format", "json", "tree").stdout)["root"] == root


def test_idle_clients_keep_no_scrape_waiting():
    with collecting() as collector, ExitStack() as clients:
        address = "127.0.0.1", int(collector.url.rpartition(":")[2])
        idle = [clients.enter_context(socket.create_connection(address)) for _ in range(600)]

        # Had it waited for their timeout, the newest would have been hung up on too.
        assert collector.metrics()
        idle[-1].sendall(b"GET / HTTP/1.0\r\n\r\n")
        assert b" 200 " in idle[-1].recv(100) and idle[0].recv(1) == b""
