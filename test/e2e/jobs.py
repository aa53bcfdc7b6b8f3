"""For the tests of how job folders become logs: private folders, and what is left in them."""
import json
import os
import re
import time
from pathlib import Path

import pytest

from product import PATIENCE, Iotree

LOGS = Path("../logs")
SPOOLS = Path("../spools")
WRITTEN = "POSIX_BYTES_WRITTEN"


@pytest.fixture(autouse=True)
def private_folders(work, monkeypatch):
    for variable, folder in ("IOTREE_LOG_DIR", LOGS), ("IOTREE_SPOOL_DIR", SPOOLS):
        folder.mkdir()
        monkeypatch.setenv(variable, str(folder.resolve()))


def job_folders():
    return sorted(SPOOLS.glob("*/*"))


def only_log():
    """The path of the one thing in the log folder, hidden ones included."""
    (name,) = os.listdir(LOGS)
    assert name.endswith(".darshan")
    return LOGS / name


def summary(log):
    return json.loads(Iotree()("summary", "--json", log).stdout)


def bytes_by_rank(log, name):
    return {row.rank: row.value for row in log.rows
            if row.counter == WRITTEN and row.name == str(Path.cwd() / name)}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return re.search(r"\) [ZX] ", Path(f"/proc/{pid}/stat").read_text())
    except (FileNotFoundError, ProcessLookupError):
        return True
