"""What `iotree run --syscalls` adds to a call, beside `strace -f -c --seccomp-bpf`. Nothing is
pinned to a processor."""
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Bench, Miscount, execute, output_of, verdict

HEADINGS = ["added by `--syscalls` to", "cost", "beside", "its cost", "ratio", "target"]
STRACE = ["strace", "-f", "-c", "--seccomp-bpf", "-e", "trace=%file,%desc", "-o", "/dev/null"]


def traced(bench: Bench, command: list[object], calls: int, way: str) -> tuple[float, float]:
    """The time of a call as the program saw it, and as the log has it."""
    with bench.folder() as data, bench.folder() as logs:
        (ns,) = execute([bench.iotree, "run", "--quiet", "--syscalls", "--log-dir", logs, "--",
                         command[0], data, *command[1:]]).printed
        document = json.loads(output_of([bench.iotree, "summary", "--json", *logs.iterdir()]))

    if document["total"]["bytes_read"] != calls * (4096 if way == "stream" else 64):
        raise Miscount(f"the log has {document['total']['bytes_read']} bytes of {calls} calls")
    return ns, document["total"]["read_time"] * 1e9 / calls


def plain(bench: Bench, prefix: list[str], command: list[object]) -> float:
    with bench.folder() as data:
        return execute([*prefix, command[0], data, *command[1:]]).printed[0]


def row(name: str, ns: float, other: str, other_ns: float, has_target: bool = False) -> list[str]:
    target = verdict("1/2", 2 * ns <= other_ns) if has_target else "-"
    return [name, f"{ns / 1000:,.2f} µs", other, f"{other_ns / 1000:,.2f} µs",
            f"{ns / other_ns:.3f}", target]


def floor(bench: Bench, command: list[object]) -> list[str]:
    """What the kernel alone takes for a call's two stops."""
    prefixes = [[], STRACE, [str(bench.build("empty_tracer"))]]
    rounds = [[plain(bench, prefix, command) for prefix in prefixes]
              for _ in range(2 * bench.repeats - 1)]
    bare, straced, empty = map(median, zip(*rounds))
    return row("the floor: a tracer that does nothing", empty - bare, "strace", straced - bare)


def rows(bench: Bench) -> Iterator[list[str]]:
    if not shutil.which("strace"):
        return

    calls = 200 if bench.quick else 20000
    static = Path(shutil.move(bench.build("stops", "-static"), bench.scratch / "static-stops"))
    dynamic = bench.build("stops")

    for name, program, way in [("a `pread` of a static program", static, "libc"),
                               ("an inline one beside the probes", dynamic, "inline"),
                               ("one that the probes count", dynamic, "libc"),
                               ("a stream's read of 4 KiB", dynamic, "stream")]:
        command: list[object] = [program, calls, way]
        rounds = [(plain(bench, [], command), plain(bench, STRACE, command),
                   *traced(bench, command, calls, way)) for _ in range(2 * bench.repeats - 1)]
        bare, straced, ours, logged = map(median, zip(*rounds))

        yield row(name, ours - bare, "strace", straced - bare, has_target=True)
        if program == static or way == "stream":
            yield row("its time in the log", logged, "without a tracer", bare)

    yield floor(bench, [static, calls, "libc"])
