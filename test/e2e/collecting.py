"""A collector on loopback, and datagrams to send it."""
import itertools
import json
import os
import re
import socket
import struct
import subprocess
from contextlib import contextmanager
from urllib.request import HTTPHandler, HTTPSHandler, ProxyHandler, Request, build_opener

from product import PATIENCE, Iotree, wait_until

FRAGMENT = 1372
RUNNING, FINISHED, SILENT = range(3)
SERIALS = itertools.count(1)


def get(url, headers=None, context=None):
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context) if context else
                          HTTPHandler())
    with opener.open(Request(url, headers=headers or {}), timeout=PATIENCE) as answer:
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
        self.url = re.search(r"https?://[^/]+", process.stderr.readline())[0]
        self.port = int(self.dest.rpartition(":")[2])
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.headers, self.context = {}, None

    def get(self, path, **headers):
        return get(self.url + path, self.headers | headers, self.context)

    def tree(self, query=""):
        return json.loads(self.get(f"/tree{query}"))["root"]

    def jobs(self):
        return {job["name"]: job for job in below(self.tree(), "job")}

    def senders(self):
        return below(self.tree(), "job", "host", "sender")

    def counts(self):
        return below(self.tree("?depth=2"), "collector")[0]["counters"]

    def refused(self):
        return {name.removeprefix("REFUSED_").lower(): count
                for name, count in self.counts().items() if count and name.startswith("REFUSED_")}

    def metrics(self, **headers):
        lines = self.get("/metrics", **headers).splitlines()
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


def sealed(dump):
    """A binary dump with the checksum of its tree."""
    low = high = 0
    for (word,) in struct.iter_unpack("<I", dump[28:] + bytes(-len(dump) % 4)):
        low += word
        high += low
    return dump[:20] + struct.pack("<2I", low % 0xffffffff, high % 0xffffffff) + dump[28:]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def entry(cls, name="", *children, **counters):
    """One of a binary dump, with a class of its own whose counters are summed counts."""
    def text(words):
        return varint(len(os.fsencode(words))) + os.fsencode(words)

    values = list(counters.values())
    row = b"".join(b"\xff" + b"".join(map(varint, values[at:at + 8]))
                   for at in range(0, len(values), 8))
    return (b"\1" + text(cls) + b"\0\0" + varint(len(values))
            + b"".join(text(counter) + bytes(5) for counter in counters)
            + text(name) + row + b"".join(children) + b"\0")


def labels(**texts):
    return entry("labels", "", *(entry(key, text) for key, text in texts.items()))


def mounts(calls):
    """From each mount's metadata calls."""
    return entry("mounts", "", *(entry("load", path, LOAD_METADATA_CALLS=count)
                                 for path, count in calls.items()))


def digest(*parts, job="7", host="h", pid=1, command="app", second=1, state=RUNNING, **more):
    """The datagrams of a sender that has these parts, so many seconds after its start."""
    sender = entry("sender", command, *parts, SENDER_STATE=state, SENDER_PID=pid,
                   SENDER_RANK=2**64 - 1, SENDER_START=1, SENDER_TIME=1 + second * 10**9, **more)
    tree = varint(1 + second * 10**9) + entry("", f"{host}:{pid}",
                                              entry("job", job, entry("host", host, sender)))
    dump = sealed(b"\x89IOTREE\n" + struct.pack("<IQQ", 1, len(tree), 0) + tree)
    return fragments(dump, next(SERIALS), b"IOTREEU1")
