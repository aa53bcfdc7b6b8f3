"""For the tests of how job folders become logs: private folders, and what is left in them."""
import os
import re
from pathlib import Path

import pytest

from product import run

LOGS = Path("../logs")
SPOOLS = Path("../spools")
SPARE = Path("../spare")  # takes the jobs when SPOOLS can't
WRITTEN = "POSIX_BYTES_WRITTEN"


@pytest.fixture(autouse=True)
def private_folders(work, monkeypatch):
    for variable, folder in dict(IOTREE_LOG_DIR=LOGS, IOTREE_SPOOL_DIR=SPOOLS,
                                 TMPDIR=SPARE).items():
        folder.mkdir()
        monkeypatch.setenv(variable, str(folder.resolve()))


def in_namespaces(setup, *options):
    """The start of a command that runs with mounts of its own, after a line of shell."""
    unshare = ["unshare", "--mount", *options, *(["--map-root-user"] if os.geteuid() else [])]
    if run(*unshare, "mount", "-t", "tmpfs", "none", ".", status=None).returncode:
        pytest.skip("this user can't have private mounts")
    return [*unshare, "sh", "-ec", f'{setup}; exec "$@"', "sh"]


def job_folders():
    return sorted(SPOOLS.glob("*/*"))


def only_log():
    """The path of the one thing in the log folder, hidden ones included."""
    (name,) = os.listdir(LOGS)
    assert name.endswith(".darshan")
    return LOGS / name


def bytes_by_rank(log, name):
    return {row.rank: row.value for row in log.rows
            if row.counter == WRITTEN and row.name == str(Path.cwd() / name)}


def has_ended(pid):
    try:
        return re.search(r"\) [ZX] ", Path(f"/proc/{pid}/stat").read_text())
    except (FileNotFoundError, ProcessLookupError):
        return True
