"""CPU time of `iotree report` beside PyDarshan's summary, and the size of the page.
IOTREE_PEER_DARSHAN names the Darshan whose library PyDarshan loads."""
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from benchmarks.parse import E3SM, best_seconds
from harness import Bench, Measure, Miscount, Peer

PEER = Peer("PyDarshan", "IOTREE_PEER_PYDARSHAN", "darshan/__init__.py")

# Debian's packages of NumPy, pandas and Matplotlib belong to it.
PYTHON = "/usr/bin/python3"


def peer_variables(peer: Path) -> dict[str, str]:
    library = Path(os.environ.get("IOTREE_PEER_DARSHAN", "/usr")) / "lib"
    return {"PYTHONPATH": str(peer), "LD_LIBRARY_PATH": str(library), "MPLBACKEND": "Agg",
            "PYTHONDONTWRITEBYTECODE": "1"}


def command(bench: Bench, log: Path, page: Path) -> list[str]:
    if not bench.peer:
        return [str(bench.iotree), "report", str(log), "--output", str(page)]

    return ["env", *map("=".join, peer_variables(bench.peer).items()),
            PYTHON, "-m", "darshan", "summary", str(log), "--output", str(page)]


def measure(bench: Bench) -> Iterator[Measure]:
    if not E3SM.exists():
        return

    with bench.folder() as folder:
        page = folder / "page.html"
        seconds = best_seconds(command(bench, E3SM, page), bench.repeats)
        text = page.read_bytes()

    if b"</html>" not in text:
        raise Miscount(f"the page on {E3SM.name} is not whole")
    yield Measure("a report on E3SM's log of 512 ranks", "ms", seconds * 1e3, Fraction(1, 100))
    yield Measure("its size", "kB", len(text) / 1e3)
