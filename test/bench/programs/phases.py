"""What phases cost a Python program: `phases.py ROUNDS CALLS`.

Prints the nanoseconds of `with iotree.phase(name)` and of `with contextlib.nullcontext(name)`, each
the best of rounds that take turns, and the KiB by which memory grew after the first round.
"""
import sys
import time
from contextlib import nullcontext

import iotree

ROUNDS, CALLS = map(int, sys.argv[1:])
NAMES = [f"phase {at}" for at in range(10)] * (CALLS // 10)


def time_round(manager):
    start = time.perf_counter_ns()
    for name in NAMES:
        with manager(name):
            pass
    return (time.perf_counter_ns() - start) / len(NAMES)


def peak_kib():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


marked, empty = time_round(iotree.phase), time_round(nullcontext)
first_kib = max(peak_kib(), peak_kib())
for _ in range(ROUNDS - 1):
    marked, empty = min(marked, time_round(iotree.phase)), min(empty, time_round(nullcontext))
print(marked, empty, peak_kib() - first_kib)
