"""A log folder that many users share: its folders by date, and the group that reads its logs."""
import grp
import os
import pwd
import subprocess
import time
from pathlib import Path

import pytest

from product import PATIENCE, environment, run
from ranks import Mpi
from users import STAFF, USERS, access_of, as_user, make_folder, public, room

__all__ = ["public", "room"]

NOBODY = pwd.getpwnam("nobody")


@pytest.fixture
def command(public, room, monkeypatch):
    """The installed iotree. Logs go by date into `logs`, in a zone where it is about noon."""
    monkeypatch.setenv("IOTREE_SPOOL_DIR", str(room / "spools"))
    monkeypatch.setenv("IOTREE_LOG_DIR", str(room / "logs"))
    monkeypatch.setenv("IOTREE_LOG_BY_DATE", "yes")
    monkeypatch.setenv("TZ", f"NOON{time.gmtime().tm_hour - 12:+}")
    return public / "prefix/bin/iotree"


def folders():
    return [path for path in Path("logs").rglob("*") if path.is_dir()]


def logs():
    return sorted(Path("logs").rglob("*.darshan"))


@pytest.mark.parametrize("mode, groups", [(0o3777, []), (0o3773, []), (0o2770, [STAFF]),
                                          (0o1770, [STAFF]), (0o1777, [STAFF])])
def test_date_folders_are_like_the_top_one_whatever_the_umask(command, mode, groups):
    make_folder(Path("logs"), mode, STAFF)
    for user in USERS:
        run(*as_user(user, *groups), command, "run", "true", umask=0o077)

    assert [access_of(folder) for folder in folders()] == [(STAFF, mode)] * 3
    assert sorted((log.owner(), len(log.parts), access_of(log)[1]) for log in logs()) == [
        (user, 5, 0o600) for user in sorted(USERS)]


@pytest.mark.parametrize("mode", [0o3777, 0o1770])
def test_users_who_start_at_once_all_get_into_the_days_folder(command, mode):
    for attempt in range(5):
        top = make_folder(Path(f"logs{attempt}"), mode, STAFF)
        jobs = [subprocess.Popen([*as_user(user, STAFF), command, "run", "--quiet", "true"],
                                 env=environment({"IOTREE_LOG_DIR": top}), umask=0o077)
                for user in USERS * 4]

        assert [job.wait(PATIENCE) for job in jobs] == [0] * 8
        assert len(list(top.glob("*/*/*/*.darshan"))) == 8 and len(list(top.rglob("*"))) == 11


def test_what_the_top_folders_group_may_do_is_not_given_to_another_group(command):
    os.chown(make_folder(Path("logs"), 0o770), NOBODY.pw_uid, STAFF)
    run(*as_user("nobody"), command, "run", "true")

    assert [access_of(folder) for folder in folders()] == [(NOBODY.pw_gid, 0o700)] * 3


@pytest.mark.parametrize("plant", ["ln -s ../elsewhere", "touch", "mkdir -m 755", "mkdir -m 700"])
def test_another_user_can_neither_divert_nor_block_a_log(command, plant):
    make_folder(Path("logs"), 0o1777)
    make_folder(Path("elsewhere"), 0o1777)
    run(*as_user("daemon"), "sh", "-c", f"{plant} logs/$(date +%Y)")
    run(*as_user("nobody"), command, "run", "true")

    assert [log.parent.name for log in logs()] == ["logs"] and os.listdir("elsewhere") == []


def test_the_sites_own_link_is_followed(command):
    make_folder(Path("logs"), 0o1777)
    make_folder(Path("elsewhere"), 0o1777)
    run("sh", "-c", "ln -s ../elsewhere logs/$(date +%Y)")
    run(*as_user("nobody"), command, "run", "true")

    assert len(list(Path("elsewhere").glob("*/*/*.darshan"))) == 1


def test_recovered_log_is_for_the_group_that_its_job_named(command):
    make_folder(Path("logs"), 0o3777, STAFF)
    run(*as_user("nobody"), "env", f"LD_PRELOAD={command.parents[1]}/lib/libiotree-preload.so",
        f"IOTREE_LOG_GROUP={STAFF}", "sh", "-c", "kill -9 $$", status=-9)
    run(*as_user("nobody"), command, "recover", umask=0o077)

    assert [access_of(log) for log in logs()] == [(STAFF, 0o640)]


@pytest.mark.parametrize("is_outside", [False, True])
def test_group_reads_all_that_an_mpi_job_leaves(command, is_outside):
    make_folder(Path("logs"), 0o3777, STAFF)
    Path("ranks").write_bytes(Mpi("mpich").build("afterwards.c").read_bytes())
    Path("ranks").chmod(0o755)
    profiled, launched = [command, "run", "--log-group", STAFF], ["mpirun.mpich", "-n", 2]
    run(*as_user("nobody"), *(profiled + launched if is_outside else launched + profiled),
        "./ranks", "late", "epoch", umask=0o077,
        env={"LD_LIBRARY_PATH": command.parents[1] / "lib"})

    assert [access_of(log) for log in logs()] == [(STAFF, 0o640)] * (2 if is_outside else 4)
    assert [access_of(folder) for folder in folders()] == [(STAFF, 0o3777)] * 3 + [
        (STAFF, 0o2750)] * (not is_outside)

    (log,) = (path for path in Path().glob("logs/*/*/*/*.darshan") if "_epoch" not in path.name)
    done = run(*as_user("daemon", STAFF), command, "show", log)
    assert done.stderr == "" and " late\n" in done.stdout


def test_member_gives_the_group_by_name_in_any_folder(command):
    make_folder(Path("logs"), 0o1777)
    group = grp.getgrgid(pwd.getpwnam("daemon").pw_gid)
    run(*as_user("nobody", group.gr_gid), command, "run", "--log-group", group.gr_name, "true")

    assert [access_of(log) for log in logs()] == [(group.gr_gid, 0o640)]


@pytest.mark.parametrize("group, status, words", [(STAFF, 0, "stay private"),
                                                  ("no-such-group", 1, "no group no-such-group")])
def test_log_that_cannot_have_the_group_stays_private(command, group, status, words):
    make_folder(Path("logs"), 0o1777)
    run(*as_user("nobody"), command, "run", "--log-group", group, "true")

    assert [access_of(log) for log in logs()] == [(NOBODY.pw_gid, 0o600)]
    assert words in run(*as_user("nobody"), command, "doctor", "--log-group", group,
                        status=status).stdout
