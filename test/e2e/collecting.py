"""A collector on loopback, and datagrams to send it."""
import json
import re
import socket
import struct
import subprocess
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

from product import PATIENCE, Iotree, wait_until

FRAGMENT = 1372
RUNNING, FINISHED, SILENT = range(3)


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=PATIENCE) as answer:
        return answer.read().decode()


def below(node, *classes):
    """The nodes that a path of classes leads to."""
    if not classes:
        return [node]
    return [found for child in node["children"] if child["class"] == classes[0]
            for found in below(child, *classes[1:])]


def total(node, counter, part="totals"):
    return sum(row["counters"].get(counter, 0)
               for heading in below(node, part) for row in heading["children"])


class Collector:
    def __init__(self, process):
        self.process = process
        self.dest = re.fullmatch(r"iotree: collecting at (\S+)\n", process.stderr.readline())[1]
        self.url = re.search(r"http://[^/]+", process.stderr.readline())[0]
        self.port = int(self.dest.rpartition(":")[2])
        self.socket = socket.socket(type=socket.SOCK_DGRAM)

    def tree(self, query=""):
        return json.loads(get(f"{self.url}/tree{query}"))["root"]

    def jobs(self):
        return {job["name"]: job for job in below(self.tree(), "job")}

    def senders(self):
        return below(self.tree(), "job", "host", "sender")

    def counts(self):
        return below(self.tree("?depth=2"), "collector")[0]["counters"]

    def refused(self):
        return {name.removeprefix("REFUSED_").lower(): count
                for name, count in self.counts().items() if count and name.startswith("REFUSED_")}

    def metrics(self):
        lines = get(f"{self.url}/metrics").splitlines()
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2])
                for line in lines if not line.startswith("#")}

    def send(self, *datagrams):
        """Returns once it has taken them."""
        expected = self.counts()["COLLECTOR_DATAGRAMS"] + len(datagrams)
        for datagram in datagrams:
            self.socket.sendto(datagram, ("127.0.0.1", self.port))
        wait_until(lambda: self.counts()["COLLECTOR_DATAGRAMS"] >= expected)

    def ended_job(self, processes=1):
        """The only job, once that many of its processes have finished."""
        wait_until(lambda: sum(job["counters"]["JOB_FINISHED"]
                               for job in self.jobs().values()) >= processes)
        (job,) = self.jobs().values()
        return job


@contextmanager
def collecting(*flags, listen="127.0.0.1:0"):
    """At the end it must still be running, and stop in good order."""
    command = [Iotree.path, "collect", "--listen", listen, "--http", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            collector = Collector(process)
            with collector.socket:
                yield collector
            process.terminate()
            assert (process.wait(PATIENCE), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@contextmanager
def listening():
    """A bare socket, and the destination that reaches it."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE)
        yield receiver, f"udp:127.0.0.1:{receiver.getsockname()[1]}"


def next_dump(receiver):
    """The datagrams of one dump, which come in order on loopback."""
    datagrams = []
    while True:
        datagrams.append(receiver.recv(1 << 16))
        whole, offset, size = struct.unpack_from("<3I", datagrams[-1], 16)
        if offset + size == whole:
            return datagrams


def captured(path):
    """The datagrams in a file, where each follows its length."""
    data, datagrams = path.read_bytes(), []
    while data:
        (size,) = struct.unpack_from("<I", data)
        datagrams.append(data[4:4 + size])
        data = data[4 + size:]
    return datagrams


def fragments(dump, serial, magic=b"UCSSTAT1", order="<", size=FRAGMENT):
    return [magic + struct.pack(order + "Q3I", serial, len(dump), at, len(dump[at:at + size]))
            + dump[at:at + size] for at in range(0, len(dump), size)]


def ucx_dump(process, sent, depth=1, order="<", counter=b"bytes_sent"):
    """A chain of endpoints that have each sent that much."""
    def name(text):
        return bytes([len(text)]) + text

    head = (struct.pack(order + "4I", 1, 0, 0, 2) + name(b"") + bytes(4)
            + name(b"ep") + struct.pack(order + "I", 1) + name(counter))
    endpoint = b"\1" + name(b"-0") + b"\3" + struct.pack(order + "Q", sent)
    return head + b"\0" + name(process.encode()) + endpoint * depth + b"\xff" * (depth + 1)
