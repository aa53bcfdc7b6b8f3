"""For tests with several users: existing accounts, and an installation that all can read."""
import os
import pwd
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from product import BUILD, run
from tools import need

USERS = "nobody", "daemon"

# No account is in it, and it needs no name.
STAFF = 54321


def as_user(name, *groups):
    """The start of a command that runs as that user."""
    account = pwd.getpwnam(name)
    return ["setpriv", f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}",
            f"--groups={','.join(map(str, groups))}" if groups else "--clear-groups"]


def without_ptrace():
    """The start of a command to which /proc refuses a process that hides itself, even for root."""
    return [need("setpriv"), "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else []


def access_of(path):
    """Its group and its mode."""
    return path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)


def make_folder(path, mode, group=0):
    path.mkdir()
    os.chown(path, 0, group)
    path.chmod(mode)
    return path


def copy_build(folder):
    """Puts the command and its libraries into a folder, which every user can then write."""
    folder.chmod(0o1777)
    for part in "bin", "lib":
        shutil.copytree(BUILD / part, folder / part, ignore=shutil.ignore_patterns("python"))
    run("chmod", "-R", "a+rX", folder / "bin", folder / "lib")


@pytest.fixture(scope="module")
def public():
    """A folder that every user can enter, unlike pytest's, with an installation in `prefix`."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")
    need("setpriv")
    if missing := set(USERS) - {account.pw_name for account in pwd.getpwall()}:
        pytest.skip(f"there is no user {missing.pop()}")

    folder = Path(tempfile.mkdtemp(prefix="iotree-test-", dir="/tmp")).resolve()
    try:
        folder.chmod(0o755)
        run("cmake", "--install", BUILD, "--prefix", folder / "prefix", umask=0o022)
        yield folder
    finally:
        shutil.rmtree(folder)


@pytest.fixture
def room(public, monkeypatch):
    """The current folder, which every user can write. It has a folder `spools`."""
    folder = Path(tempfile.mkdtemp(dir=public))
    folder.chmod(0o1777)
    make_folder(folder / "spools", 0o1777)
    monkeypatch.chdir(folder)
    return folder


def copy_kit(public, folder, settings):
    """Copies the Slurm kit as the manual says, and adds lines to its iotree.conf."""
    kit = Path(shutil.copytree(public / "prefix/share/iotree/slurm", folder / "kit"))
    (kit / "installation").symlink_to(public / "prefix")
    with open(kit / "iotree.conf", "a") as config:
        config.writelines(f"{key}={value}\n" for key, value in settings.items())
    return kit
