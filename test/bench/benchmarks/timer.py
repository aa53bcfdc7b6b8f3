"""What a timer of one second with a UDP destination costs `iotree run` for a job of many files."""
import socket
from collections.abc import Iterator

from harness import Bench, Measure, Miscount, execute

PEER = None


def measure(bench: Bench) -> Iterator[Measure]:
    files, seconds = (2000, 1) if bench.quick else (100_000, 20)

    with bench.folder() as data, socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(1)
        (share,) = execute([bench.iotree, "run", "--quiet", "--log-dir", data, "--trigger",
                            "timer:1s", "--dest", f"udp:127.0.0.1:{receiver.getsockname()[1]}",
                            bench.build("idlefiles"), data, files, seconds]).printed
        try:
            for _ in range(seconds + 1):
                receiver.recv(1)
        except TimeoutError:
            raise Miscount("the timer sent too few snapshots") from None

    yield Measure(f"all of `iotree run`, with a timer of 1 s and {files:,} files",
                  "% of a core", 100 * share)
