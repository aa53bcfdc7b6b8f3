"""For the tests of a site's tree of logs: Darshan's logs with known figures, and the answers."""
import json
from datetime import datetime
from pathlib import Path

from made_logs import MadeLog, posix
from product import Iotree

HOUR = 3600.0
FILES = {"/data": (7, b"/data/a"), "/": (8, b"/tmp/b")}


def plant(name, user="u1", job_id=1, day="2024-03-05", hours=1.0, ranks=1, written=1, mount="/data",
          command="app", **labels):
    """Saves logs/YEAR/MONTH/DAY/NAME.darshan: rank 0 spent `hours` in writing to one file."""
    start = datetime.fromisoformat(day)
    record = posix(FILES[mount][0], 0, written=written, seconds=hours * HOUR)
    log = MadeLog().add("POSIX", 4, record)
    log.names, log.job_id, log.ranks, log.command = list(FILES.values()), job_id, ranks, command
    log.start, log.end = int(start.timestamp()), int(start.timestamp() + 100 * hours * HOUR)
    log.user, log.labels = 60000 + sum(map(ord, user)), {"user": user, **labels}

    folder = Path(f"logs/{start.year}/{start.month}/{start.day}")
    folder.mkdir(parents=True, exist_ok=True)
    return log.save(folder / f"{name}.darshan")


def groups(*flags, folder="logs"):
    return [json.loads(line)
            for line in Iotree()("jobs", folder, "--json", *flags).stdout.splitlines()]


def figures(facet, key, *flags, **options):
    """[(group, figure)] in the order of the answer."""
    return [(group[facet], group[key]) for group in groups("--by", facet, *flags, **options)]
