"""A program's own counters: updates, nodes, dumps and the aggregate, in processor time."""
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from harness import Bench, Measure, Miscount, Peer, execute

PEER = Peer("UCX", "IOTREE_PEER_UCX", "lib/libucs.so.0")
ALIGNED = "-falign-loops=64"
NS_IN = {"ns": 1, "µs": 1e3, "ms": 1e6}


class Workload(NamedTuple):
    label: str
    unit: str
    target: Fraction
    mode: str
    times: int  # updates in a round, or nodes
    rounds: int
    encoding: str = ""


WORKLOADS = [
    Workload("an update", "ns", Fraction(4), "add", 200_000, 500),
    Workload("an update, two threads on one counter", "ns", Fraction(1), "add2", 100_000, 500),
    Workload("creating and freeing a node", "ns", Fraction(1, 2), "churn", 20_000, 20),
    Workload("text dump of {:,} nodes", "ms", Fraction(1, 3), "dump", 100_000, 5),
    Workload("binary dump of {:,} nodes", "ms", Fraction(1), "dump", 100_000, 5, ":bin"),
    Workload("aggregate of {:,} nodes", "µs", Fraction(1, 1000), "aggregate", 100_000, 10),
]


def expected_total(load: Workload) -> int:
    adders = {"add": load.rounds, "add2": 2 * load.rounds, "churn": 0}
    return load.times * adders.get(load.mode, 1)


def time_ns(bench: Bench, load: Workload) -> float:
    """With no trigger UCX drops a freed node at once, which is the least work that it can do."""
    with bench.folder() as data:
        destination = f"file:{data}/dump{load.encoding}"
        if bench.peer:
            program = bench.build("counters_ucx", ALIGNED)
            variables = {"LIBUCS": str(bench.peer / PEER.library), "UCX_STATS_DEST": destination,
                         "UCX_STATS_TRIGGER": "", "UCX_LOG_LEVEL": "error"}
        else:
            libraries = bench.iotree.parents[1] / "lib"
            program = bench.build("counters_iotree", ALIGNED, f"-L{libraries}", "-liotree",
                                  f"-Wl,-rpath,{libraries}")
            variables = {"IOTREE_STATS_DEST": destination, "IOTREE_STATS_TRIGGER": "none"}

        spent, total = execute([program, load.mode, load.times, load.rounds], variables).printed
        dumped = (data / "dump").stat().st_size

    loses_updates = bench.peer and load.mode == "add2"
    if total != expected_total(load) and not loses_updates:
        raise Miscount(f"{program.name} {load.mode} has {total:.0f}, not {expected_total(load)}")
    if load.mode == "dump" and dumped < load.times * load.rounds:
        raise Miscount(f"{program.name} dumped only {dumped} bytes")
    return spent


def measure(bench: Bench) -> Iterator[Measure]:
    for load in WORKLOADS:
        if bench.quick:
            load = load._replace(times=load.times // 100, rounds=2)
        runs = [time_ns(bench, load) for _ in range(bench.repeats)]
        best = min((spent for spent in runs if spent), default=0)
        yield Measure(load.label.format(load.times), load.unit, best / NS_IN[load.unit],
                      load.target)
