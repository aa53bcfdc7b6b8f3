"""What starting and ending a process costs, on a shell script of short commands."""
from collections.abc import Iterator
from fractions import Fraction

from harness import DARSHAN, Bench, Measure, seconds_of

PEER = DARSHAN


def measure(bench: Bench) -> Iterator[Measure]:
    commands = 10 if bench.quick else 200

    def added() -> float:
        bare, profiled = bench.wall_seconds(script)
        return (profiled - bare) / commands * 1e6

    def added_by_the_loader() -> float:
        loaded = seconds_of([*bench.preloading("empty_library"), *script])
        return (loaded - seconds_of(script)) / commands * 1e6

    with bench.folder() as data:
        (data / "in").write_bytes(bytes(1000))
        (data / "script").write_text(f"cat '{data}/in' >/dev/null\n" * commands)
        script = ["sh", data / "script"]
        floor = Measure("an empty library adds", "", added_by_the_loader)
        yield Measure(f"added to each of a script's {commands} commands", "µs", added,
                      Fraction(1, 6), floor=floor)
