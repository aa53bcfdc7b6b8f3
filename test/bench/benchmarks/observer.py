"""What `iotree run` and its observer cost: their share of a core, and the time added to a run."""
import statistics
from collections.abc import Iterator

from harness import Bench, Measure, execute, seconds_of

PEER = None


def measure(bench: Bench) -> Iterator[Measure]:
    program = bench.build("crowd")

    with bench.folder() as logs:
        run = [bench.iotree, "run", "--quiet", "--log-dir", logs]

        for kind, count, crowd in [("threads", 1, "one thread"), ("threads", 1000, "1,000 threads"),
                                   ("processes", 200, "200 processes")]:
            size = [min(count, 10), 1] if bench.quick else [count, 10]
            (share,) = execute([*run, "--", program, kind, *size]).printed
            yield Measure(f"all of `iotree run`, with {crowd}", "% of a core", 100 * share,
                          limit=1)

        added = [seconds_of([*run, "true"]) - seconds_of([*run, "--observe=no", "true"])
                 for _ in range(1 if bench.quick else 201)]
        yield Measure("added to a run by the observer", "ms", 1e3 * statistics.median(added),
                      limit=3)
