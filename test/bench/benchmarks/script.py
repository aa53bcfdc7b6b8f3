"""What starting and ending a process costs, on a shell script of short commands."""
from collections.abc import Iterator
from fractions import Fraction

from harness import DARSHAN, Bench, Measure

PEER = DARSHAN


def measure(bench: Bench) -> Iterator[Measure]:
    commands = 10 if bench.quick else 200

    with bench.folder() as data:
        (data / "in").write_bytes(bytes(1000))
        (data / "script").write_text(f"cat '{data}/in' >/dev/null\n" * commands)
        bare, profiled = bench.wall_seconds(["sh", data / "script"], rounds=11)

    yield Measure(f"added to each of {commands} short commands, with the log", "µs",
                  (profiled - bare) / commands * 1e6, Fraction(1, 8))
