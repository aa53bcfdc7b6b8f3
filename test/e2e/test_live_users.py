"""Several users on one machine: who hurts most, and what root's `top` makes of their folders."""
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from collecting import collecting
from counting import started
from product import PATIENCE, REPOSITORY, environment, run, wait_until
from test_live_access import make_certificate
from test_live_loads import elsewhere, mount_of  # noqa: F401
from test_live_page import column
from test_prometheus import prometheus
from test_top import eventually, matching, top  # noqa: F401
from tools import need
from users import as_user, copy_build, make_folder

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be a second user")

# Until there is a file "stop", it looks for a missing file so many times in each turn, and writes.
PROBER = """
int main(int argc, char **argv)
{
    int fd = open(argv[3], O_WRONLY | O_CREAT, 0600);

    for (int turn = 0; turn < 20000 && access(argv[1], F_OK) != 0; turn++) {
        for (int i = 0; i < atoi(argv[2]); i++)
            access("absent", F_OK);
        CHECK(pwrite(fd, argv[1], 1, 0) == 1);
        usleep(10000);
    }
    return 0;
}
"""


class Site:
    """An installation and a folder of spools that all can use, and the jobs that run there."""

    def __init__(self, folder, prober):
        self.folder, self.spools, self.jobs = folder, folder / "spools", []
        copy_build(folder)
        make_folder(self.spools, 0o1777)
        Path(shutil.copy(prober, folder / "bin")).chmod(0o755)

    def iotree_of(self, user):
        need("setpriv")
        return [*as_user(user), self.folder / "bin/iotree"]

    def start(self, user, place, calls, *flags):
        self.jobs.append(subprocess.Popen(
            [*self.iotree_of(user), "run", "--quiet", *flags, self.folder / "bin/prober",
             self.folder / "stop", str(calls), user], cwd=place, stdin=subprocess.DEVNULL,
            env=environment({"SLURM_JOB_ID": len(self.jobs) + 1})))

    def home_of(self, user):
        return self.spools / f"iotree-{pwd.getpwnam(user).pw_uid}"

    def spool_of(self, user):
        return eventually(lambda: [path for path in self.home_of(user).glob("job-*/*.spool")
                                   if path.read_bytes()[:8].strip(b"\0")], bool)[0]

    def once(self, user="root"):
        return run(*self.iotree_of(user), "top", "--interval", "100ms", cwd=self.folder)


@pytest.fixture
def site(compile_c, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        made = Site(Path(folder).resolve(), compile_c(PROBER, name="prober"))
        monkeypatch.setenv("IOTREE_SPOOL_DIR", str(made.spools))
        yield made
        (made.folder / "stop").touch()
        for job in made.jobs:
            job.wait(PATIENCE)


def give_to_nobody(*paths):
    for path in paths:
        os.chown(path, pwd.getpwnam("nobody").pw_uid, -1, follow_symlinks=False)


def planted_folder(site):
    folder = site.home_of("nobody") / "job-0000000000-1-0"
    for path in folder.parent, folder:
        path.mkdir(0o700, exist_ok=True)
        give_to_nobody(path)
    return folder


def test_page_top_and_prometheus_name_the_user_and_mount_with_most_metadata_calls(
        site, elsewhere, browser, top, iotree):  # noqa: F811
    mount = mount_of(elsewhere)
    headline = f"Most metadata calls: nobody on {mount}, "
    Path("token").write_text("hush\n")
    secrets = ["--token-file", "token", "--ca-file", "own.pem"]

    with collecting("--token-file", "token", *make_certificate("own")) as collector, prometheus(
            collector, scheme="https", authorization={"credentials_file": "token"},
            tls_config={"ca_file": "own.pem"}) as query:
        flags = ["--dest", collector.dest, "--trigger", "timer:100ms"]
        site.start("root", site.folder, 5, *flags)
        site.start("nobody", elsewhere, 200, *flags)

        def ranking():
            return [(row["metric"]["user"], row["metric"]["mount"]) for row in query(
                "topk(2, sum by (user, mount) (rate(iotree_user_metadata_calls_total[1m])) > 0)")]

        eventually(ranking, [("nobody", mount), ("root", mount_of(site.folder))].__eq__)

        for source in [], [*secrets, collector.url]:
            matching(lambda: iotree("top", "--interval", "300ms", "--sort", "metadata",
                                    *source).stdout,
                     rf"USER\n.* user nobody .*\n.* in job 2 by nobody\n.* user root (.*\n)+"
                     rf".*MOUNT\n.* mount {mount} (.*\n)+{headline}")

        terminal = top(*secrets, collector.url)
        terminal.press("M", "u")
        terminal.shows(rf"{headline}(.*\n)+.* USER\n.* nobody\n.* root\n")
        terminal.press("Tab")
        terminal.shows(rf" MOUNT\n.* {mount}\n")
        terminal.press("Enter")
        terminal.shows(rf"> mount {mount}\n(.*\n)+2 +1/1 +running .* nobody ")
        terminal.press("Enter")
        terminal.shows(r"> job 2: (.*\n)+RANK ")
        terminal.press("BSpace")
        terminal.shows(f"> mount {mount}\n")

        browser.driver.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
        browser.visit(collector.url.replace("//", "//me:hush@"))
        wait_until(lambda: browser.texts(".verdict")[0].startswith(headline)
                   and column(browser, "users", "User") == [("nobody",), ("root",)]
                   and column(browser, "mounts", "Mount")[0] == (mount,))
        assert browser.console() == []
        browser.driver.get("about:blank")


def test_only_root_sees_the_jobs_of_others(site):
    for user in "root", "nobody":
        site.start(user, site.folder, 1)

    eventually(lambda: sorted(re.findall(r" user (\w+)", site.once().stdout)),
               ["nobody", "root"].__eq__)
    done = site.once("nobody")
    assert "by nobody" in done.stdout and "root" not in done.stdout and done.stderr == ""


def test_no_link_of_another_user_is_followed_and_no_pipe_waited_for(site):
    site.start("root", site.folder, 1)
    site.start("nobody", site.folder, 1)
    ours, theirs, planted = site.spool_of("root"), site.spool_of("nobody"), planted_folder(site)

    links = {site.spools / "iotree-4242": ours.parents[1], theirs.parent.with_name("job-link"):
             ours.parent, planted / ours.name: ours}
    for link, target in links.items():
        link.symlink_to(target)
    os.link(theirs, planted / theirs.name)
    for name in "manifest", "pack", f"1-{1:020}.spool":
        os.mkfifo(planted / name)

    done = eventually(site.once, lambda done: len(re.findall(r"running +\S+:\d", done.stdout)) > 2)
    assert len(re.findall(r"(?m)running +\S+:\d+ .* root$", done.stdout)) == 1
    assert "1 folder of other users" in done.stderr


# Holds a copy of a spool as a running program would, and empties it when it is told to.
SHRINKER = """
import fcntl, os, sys
data, fd = open(sys.argv[1], "rb").read(), os.open(sys.argv[2], os.O_RDWR | os.O_CREAT)
fcntl.flock(fd, fcntl.LOCK_EX)
os.pwrite(fd, data, 0)
print("ready", flush=True)
sys.stdin.readline()
os.ftruncate(fd, 0)
sys.stdin.readline()
"""


def test_a_spool_that_shrinks_is_reported_and_the_rest_shown(site, top):  # noqa: F811
    site.start("root", site.folder, 1)
    matching(lambda: site.once().stdout, "posix .*/root$")
    ours = site.spool_of("root")

    with started(sys.executable, "-c", SHRINKER, ours, planted_folder(site) / ours.name) as holder:
        terminal = top()
        terminal.shows("running .* nobody")
        holder.stdin.write("\n")
        holder.stdin.flush()
        terminal.shows(r"running .* root (.*\n)+the totals lack 1 spool")


GUARDED = """
#include "cli/top/guard.c"

static void loop(void *steps)
{
    for (;;)
        ++*(volatile long *)steps;
}

int main(void)
{
    long steps = 0;

    CHECK(guard_call(loop, NULL) == GUARD_FAULT && guard_call(loop, &steps) == GUARD_LATE);
    loop(NULL);
}
"""


def test_a_read_that_faults_or_never_ends_is_left_but_other_faults_still_kill(compile_c):
    program = compile_c(GUARDED, "-O0", f"-I{REPOSITORY}")
    run("sh", "-c", 'ulimit -c 0; exec "$0"', program, status=-signal.SIGSEGV)
