"""Spools and logs are private, and what another user could have planted is refused."""
import os
import shutil
from pathlib import Path

import pytest

from counting import PRELOADED
from jobs import LOGS, SPARE, SPOOLS, WRITTEN, job_folders, only_log, private_folders
from product import run
from ranks import Log

__all__ = ["private_folders"]

HOME = SPOOLS / f"iotree-{os.geteuid()}"
STRANGER = 12345


def give_away(path):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(path, STRANGER, STRANGER, follow_symlinks=False)


def killed_job():
    run("sh", "-c", "echo hi >out; kill -9 $$", env=PRELOADED, status=-9)
    (folder,) = job_folders()
    return folder


@pytest.mark.parametrize("umask", [0, 0o277])
def test_modes_are_private_whatever_the_umask(iotree, umask):
    script = ('until [ -e "$IOTREE_JOB/pack" ]; do sleep 0.05; done; '
              'find "${IOTREE_JOB%/*}" -printf "%y %m\\n"')
    modes = iotree("run", "sh", "-c", script, umask=umask).stdout

    assert set(modes.splitlines()) == {"d 700", "f 600"}
    assert only_log().stat().st_mode & 0o77 == 0

    iotree("merge", "-o", "merged", only_log(), umask=umask)
    assert Path("merged").stat().st_mode & 0o77 == 0


@pytest.mark.parametrize("is_preloaded", [False, True])
@pytest.mark.parametrize("cause", ["symbolic link", "open to other users", "another user",
                                   "Not a directory", "sticky bit"])
def test_planted_home_gets_nothing(iotree, cause, is_preloaded):
    Path("target").mkdir(mode=0o700)
    if cause == "symbolic link":
        HOME.symlink_to(Path("target").resolve())
    elif cause == "Not a directory":
        HOME.touch()
    else:
        HOME.mkdir(mode=0o700)

    if cause == "open to other users":
        HOME.chmod(0o755)
    elif cause == "another user":
        give_away(HOME)
    elif cause == "sticky bit":
        SPOOLS.chmod(0o777)

    done = run(*[iotree, "run", "--quiet"] * (not is_preloaded), "sh", "-c",
               "echo hi >out; echo $IOTREE_JOB", env=PRELOADED if is_preloaded else {})

    assert cause in done.stderr and done.stdout.startswith(f"{SPARE.resolve()}/")
    assert Log(only_log())["out"][WRITTEN] == 3 and job_folders() == os.listdir("target") == []


def test_link_to_a_job_is_not_followed(iotree):
    folder = killed_job()
    folder.symlink_to(folder.rename(Path("elsewhere").resolve()))

    assert iotree("recover").stdout == ""
    assert "symbolic link" in iotree("finish", folder, status=1).stderr
    assert os.listdir(LOGS) == [] and Path("elsewhere/manifest").exists()


def test_link_in_place_of_a_spool_is_not_followed(iotree):
    (spool,) = killed_job().glob("*.spool")
    spool.symlink_to(spool.rename(Path("elsewhere").resolve()))

    assert "can't be read" in iotree("recover").stderr
    assert Log(only_log()).rows == [] and Path("elsewhere").exists()


def test_another_users_job_is_neither_finished_nor_shown(iotree):
    folder = killed_job()
    give_away(folder)
    before = sorted(folder.iterdir())

    assert "another user" in iotree("finish", folder, status=1).stderr
    assert iotree("run", "--quiet", "--log-dir", ".", "true").stderr == ""
    assert "echo hi" not in iotree("top", "--once").stdout
    assert os.listdir(LOGS) == [] and sorted(folder.iterdir()) == before


def test_link_under_the_logs_name_is_replaced_and_not_written_through(iotree):
    Path("victim").write_text("mine")
    (LOGS / "known.darshan").symlink_to(Path("victim").resolve())
    iotree("run", "--log-name", "known.darshan", "true")

    assert Path("victim").read_text() == "mine" and not only_log().is_symlink()


def test_late_logs_of_another_user_are_left_out(iotree):
    iotree("run", "sh", "-c", "echo hi >out")
    log = only_log()
    alone = iotree("summary", log).stdout

    late = log.with_suffix(".late")
    late.mkdir()
    shutil.copy(log, late)
    assert iotree("summary", log).stdout != alone

    give_away(late)
    done = iotree("summary", log)
    assert done.stdout == alone and "another user" in done.stderr
