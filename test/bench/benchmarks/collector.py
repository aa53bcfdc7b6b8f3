"""A collector under many senders on loopback: its cost while it is scraped, and how stale it gets
when datagrams are lost. Each sender's total of bytes written is the second that it is in. Each
has a host of its own, all labels, two mounts and their histograms; each job has its own user."""
import json
import os
import re
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, build_opener

from harness import Bench, Measure, Miscount, execute

PEER = None

# A Python program with more files than a snapshot has room for. It writes WRITTEN bytes in its
# first folder, and also uses the second, which is on another mount.
WRITTEN = 40 * 77777
WORK = """
import ctypes, os, sys
libc = ctypes.CDLL(None)
libc.fopen.restype = ctypes.c_void_p
for number in range(40):
    path = f"{sys.argv[1]}/checkpoint-{number}.dat"
    with open(path, "w+b", 0) as file:
        file.write(bytes(77777)), file.seek(0), file.read(500), file.read(5000), os.fsync(file)
stream = ctypes.c_void_p(libc.fopen(path.encode(), b"w"))
libc.fputs(b"done", stream), libc.fclose(stream)
os.listdir(sys.argv[2]), os.path.exists(f"{sys.argv[2]}/absent")
stream = ctypes.c_void_p(libc.fopen(f"{sys.argv[2]}/log".encode(), b"w+"))
libc.fputs(b"done", stream), libc.rewind(stream), libc.fgetc(stream), libc.fclose(stream)
"""


def model_snapshot(bench: Bench) -> bytes:
    """A real one, with the marks that programs/senders.c fills in."""
    labels = {"SLURM_JOB_ID": "@JOB", "SLURM_JOB_NAME": "solver", "SLURM_JOB_ACCOUNT": "physics",
              "SLURM_JOB_PARTITION": "batch", "SLURM_STEP_ID": "0", "SLURM_ARRAY_JOB_ID": "1",
              "SLURM_ARRAY_TASK_ID": "@JOB"}
    with bench.folder() as data, TemporaryDirectory(dir="/dev/shm") as more, socket.socket(
            type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(1)
        execute([bench.iotree, "run", "--quiet", "--log-dir", data, "--dest",
                 f"udp:127.0.0.1:{receiver.getsockname()[1]}", sys.executable, "-B", "-c", WORK,
                 data, more], labels)
        first = receiver.recv(1400)
        dump = first[28:]
        while len(dump) < struct.unpack_from("<I", first, 16)[0]:
            dump += receiver.recv(1400)[28:]

    host = socket.gethostname().partition(".")[0].encode()
    varint = bytes(WRITTEN >> shift & 127 | (128 if shift < 21 else 0) for shift in (0, 7, 14, 21))
    tree = re.sub(rb"(?s)." + re.escape(host) + rb":\d+", b"\x07@HOST:1", dump[28:], count=1)
    tree = tree.replace(varint, b"@VAL")

    # The class `user`, with its help, flags and count, and then the name of its one entry.
    before, user, name = tree.partition(b"\x04user\0\2\0")
    tree = before + user + b"\x04@JOB" + name[1 + name[0]:]
    return dump[:12] + struct.pack("<2Q", len(tree), 0) + tree


@dataclass
class Trial:
    core_share: float
    peak_mib: float
    datagrams_each: float
    lost: int
    seconds_behind: list[int]


def get(url: str) -> str:
    with build_opener(ProxyHandler({})).open(url) as answer:
        return str(answer.read().decode())


def summed(metrics: str, name: str) -> int:
    return sum(map(int, re.findall(rf"(?m)^{name}(?:{{.*}})? (\d+)$", metrics)))


def below(node: Any, *classes: str) -> list[Any]:
    nodes = [node]
    for name in classes:
        nodes = [child for node in nodes for child in node["children"] if child["class"] == name]
    return nodes


def load(bench: Bench, port: str, url: str, senders: int, seconds: int, loss: float,
         is_watched: bool) -> int:
    """Scrapes every second, and fetches the whole tree once. If it `is_watched`, it also asks what
    an open page does. Gives the datagrams sent."""
    snapshot, program = model_snapshot(bench), bench.build("senders")
    start = time.monotonic()

    with subprocess.Popen([program, port, str(senders), str(seconds), str(loss)],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sending:
        assert sending.stdin and sending.stdout
        sending.stdin.write(snapshot)
        sending.stdin.close()
        for second in range(seconds):
            written = summed(get(f"{url}/metrics"), "iotree_posix_bytes_written_total")
            if written > senders * (time.monotonic() - start) + 1:
                raise Miscount("the collector has counted more than was sent")
            if is_watched:
                get(f"{url}/rates")
            if second == seconds // 2:
                get(f"{url}/tree")
            time.sleep(max(0.0, start + second + 1 - time.monotonic()))
        return int(sending.stdout.read())


def trial(bench: Bench, senders: int, seconds: int, loss: float, is_watched: bool = False) -> Trial:
    with subprocess.Popen([bench.iotree, "collect", "--listen", "127.0.0.1:0", "--http",
                           "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as collector:
        try:
            assert collector.stderr
            port = collector.stderr.readline().strip().rpartition(":")[2]
            url = collector.stderr.readline().split()[-1].removesuffix("/metrics")
            sent = load(bench, port, url, senders, seconds, loss, is_watched)

            time.sleep(0.5)
            ticks = Path(f"/proc/{collector.pid}/stat").read_text().split()[13:15]
            metrics, root = get(f"{url}/metrics"), json.loads(get(f"{url}/tree"))["root"]
            status = Path(f"/proc/{collector.pid}/status").read_text()
        finally:
            collector.kill()

    reached = [row["counters"]["POSIX_BYTES_WRITTEN"]
               for row in below(root, "job", "host", "sender", "totals", "posix")]
    written = summed(metrics, "iotree_posix_bytes_written_total")
    if written != sum(reached) or max(reached) > seconds:
        raise Miscount("the jobs' totals are not the sum of what their senders last said")
    if len({summed(metrics, f"iotree_{owner}_metadata_calls_total")
            for owner in ("job", "user", "host")} - {0}) != 1 or metrics.count(
                "iotree_host_metadata_calls_total{") != len(reached):
        raise Miscount("the sums by job, user and host differ")
    if not loss and summed(metrics, "iotree_collector_refused_total"):
        raise Miscount("the collector refused sound snapshots")

    return Trial(core_share=sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") / seconds,
                 peak_mib=int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024,
                 datagrams_each=sent / senders / seconds,
                 lost=sent - summed(metrics, "iotree_collector_datagrams_total"),
                 seconds_behind=[seconds - value for value in reached]
                 + [seconds] * (senders - len(reached)))


def measure(bench: Bench) -> Iterator[Measure]:
    senders, seconds = (200, 1) if bench.quick else (10_000, 10)

    whole = trial(bench, senders, seconds, 0)
    yield Measure(f"collecting from {senders:,} senders, one snapshot a second", "% of a core",
                  100 * whole.core_share, limit=50)
    yield Measure("its memory", "MiB", whole.peak_mib)
    yield Measure("a snapshot", "datagrams", whole.datagrams_each)
    yield Measure("lost meanwhile", "datagrams", whole.lost)

    watched = trial(bench, senders, seconds, 0, is_watched=True)
    yield Measure("collecting while the page is open", "% of a core", 100 * watched.core_share,
                  limit=50)
    yield Measure("lost while the page is open", "datagrams", watched.lost)

    lossy = trial(bench, senders, seconds, 0.05)
    fresh = sum(behind < 3 for behind in lossy.seconds_behind)
    yield Measure("at most 3 intervals stale with 5% discarded", "% of senders",
                  100 * fresh / senders)
