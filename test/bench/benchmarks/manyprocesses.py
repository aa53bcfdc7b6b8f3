"""The room that a script's ended processes take in the spool folder, and the time to the log."""
import json
import subprocess
import sys
from collections.abc import Iterator

from harness import Bench, Measure, Miscount, execute

PEER = None

# Prints the most KiB that it saw its job's folder take, and the monotonic clock.
SCRIPT = """
    i=0 peak=0
    while [ $i -lt $1 ]; do
        (echo >>"$2")
        i=$((i + 1))
        if [ $((i % 1000)) = 0 ]; then
            kib=$(du -sk "$IOTREE_JOB" 2>/dev/null)
            kib=${kib%%[!0-9]*}
            peak=$((kib > peak ? kib : peak))
        fi
    done
    echo $peak
    exec env -u LD_PRELOAD "$3" -c 'import time; print(time.monotonic_ns())'
"""


def measure(bench: Bench) -> Iterator[Measure]:
    count = 2000 if bench.quick else 100_000
    with bench.folder() as data:
        log = data / "log.darshan"
        outcome = execute([bench.iotree, "run", "--quiet", "--log-name", log, "sh", "-c", SCRIPT,
                           "sh", count, data / "out", sys.executable])
        summary = json.loads(subprocess.check_output([bench.iotree, "summary", "--json", log]))

    if (written := summary["layers"]["posix"]["bytes_written"]) != count:
        raise Miscount(f"iotree has {written} bytes written, not {count}")

    peak_kib, end_ns = outcome.printed
    yield Measure(f"spool folder with {count:,} processes", "MiB", peak_kib / 1024)
    yield Measure(f"shutting down with {count:,} processes", "ms", (outcome.end_ns - end_ns) / 1e6)
