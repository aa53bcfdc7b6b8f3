"""CPU time and memory of `iotree parse` beside darshan-parser, with the output discarded."""
import os
import random
import struct
import subprocess
import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from harness import Bench, Measure, Miscount, Peer, usage_of

PEER = Peer("darshan-parser", "IOTREE_PEER_DARSHAN", "bin/darshan-parser")

E3SM = Path(__file__).resolve().parents[4] / "shared/logs/e3sm-512-ranks.darshan"
RANKS, WRITE_SIZE, HEADER_SIZE = 1000, 4096, 1328


def one_stream(pieces: Iterable[bytes]) -> bytes:
    compressor = zlib.compressobj()
    return b"".join(map(compressor.compress, pieces)) + compressor.flush()


def posix_records(ids: list[int]) -> Iterator[bytes]:
    """Each file was opened, written once and closed, at times of its own."""
    counters = [0] * 69
    counters[0] = counters[4] = counters[41] = counters[61] = 1
    counters[15] = counters[28] = counters[57] = WRITE_SIZE
    packed = struct.pack("=69q", *counters)

    for index, record in enumerate(ids):
        at, took = index / 1e4, random.random() / 1e4
        yield struct.pack("=Qq", record, index * RANKS // len(ids)) + packed + struct.pack(
            "=17d", at, 0, at, at + took, at, 0, at + took, at + took, 0, took, 0, 0, took, 0, 0,
            0, 0)


def write_log(path: Path, records: int) -> None:
    """Each region is one stream, as darshan-convert leaves it."""
    random.seed(0)
    ids = [random.getrandbits(64) for _ in range(records)]
    job = one_stream([struct.pack("=7q1024s", 0, 1, 0, 200, 0, RANKS, 1, b""), b"app\next4\t/\0"])
    names = one_stream(struct.pack("=Q", record) + b"/scratch/project/run/output/%026d\0" % index
                       for index, record in enumerate(ids))
    posix = one_stream(posix_records(ids))

    start = HEADER_SIZE + len(job)
    header = struct.pack("=8sq16x2Q16x2Q992x4xI248x", b"3.41", 6567223, start, len(names),
                         start + len(names), len(posix), 4)
    path.write_bytes(header + job + names + posix)


def best_seconds(command: list[str], repeats: int) -> float:
    """The least CPU time, the user's and the system's."""
    def once() -> float:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as parser:
            _, status, usage = os.wait4(parser.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        return float(usage.ru_utime + usage.ru_stime)

    return min(once() for _ in range(repeats))


def peak_mib(command: list[str], needed: str) -> float:
    usage = usage_of(command)
    if needed not in usage.text:
        raise Miscount(f"{command[0]} did not print {needed!r}")
    return usage.mib


def measure(bench: Bench) -> Iterator[Measure]:
    parser = [str(bench.peer / PEER.library)] if bench.peer else [str(bench.iotree), "parse"]
    third = Fraction(1, 3)

    if E3SM.exists():
        seconds = best_seconds([*parser, str(E3SM)], 3 * bench.repeats)
        yield Measure("parsing E3SM's log of 512 ranks", "ms", seconds * 1e3, third)

    records = 10_000 if bench.quick else 1_000_000
    log = bench.scratch / "many-records.darshan"
    if not log.exists():
        write_log(log, records)

    command = [*parser, "--total", "--perf", str(log)]
    memory = peak_mib(command, f"# total_bytes: {records * WRITE_SIZE}\n")
    yield Measure(f"adding up {records:,} records", "ms",
                  best_seconds(command, bench.repeats) * 1e3, third)
    yield Measure("memory for that", "MiB", memory, Fraction(1))
