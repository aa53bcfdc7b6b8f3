"""`iotree top`: as plain text, and on a real terminal, for which tmux stands."""
import http.server
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import threading
import time

import pytest

from product import PATIENCE, environment, run
from tools import need

# Writes to the files that it is given until there is a file named "stop". The Nth gets N KiB each.
WRITER = r"""
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
    static char block[64 << 10];
    int fds[8];
#ifdef WITH_MPI
    char name[32];
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sprintf(argv[1] = name, "part-%d", rank);
#endif
    for (int i = 1; i < argc; i++)
        CHECK((fds[i] = open(argv[i], O_WRONLY | O_CREAT, 0600)) >= 0);
    for (int turn = 0; turn < 20000 && access("stop", F_OK) != 0; turn++) {
        for (int i = 1; i < argc; i++)
            CHECK(pwrite(fds[i], block, i << 10, 0) == i << 10);
        usleep(10000);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
"""
WAIT_FOR_STOP = "touch ready; until [ -e stop ]; do sleep 0.1; done"
RATE = r"[\d.]+ [KMG]?i?B"
NOTHING = "No job of yours"

# The word alone is also in the line that says that nothing is running.
RUNNING_JOB = r"[1-9]/\d+ +running"


def eventually(look, is_good):
    deadline = time.monotonic() + PATIENCE / 2
    while not is_good(seen := look()):
        assert time.monotonic() < deadline, f"it stayed at:\n{seen}"
        time.sleep(0.05)
    return seen


def matching(look, pattern):
    return eventually(look, re.compile(pattern, re.MULTILINE).search)


class Terminal:
    """A tmux server of its own, with one window that runs `command` and then tells how it ended."""

    def __init__(self, folder, command, size, locale):
        self.folder = folder
        folder.mkdir()
        script = 'trap : INT; "$@"; echo "status $?"; stty -a; read -r line'
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", size[0], "-y", size[1], "-c",
                  os.getcwd(), "env", f"LC_ALL={locale}", "sh", "-c", script, "sh", *command)

    def tmux(self, *words, **options):
        return run("tmux", "-u", "-S", "socket", *words, cwd=self.folder,
                   env={"LC_ALL": "C.UTF-8"}, **options).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def shows(self, pattern):
        """The screen may be caught in the middle of a frame, so the pattern must have all that the
        test expects below its start."""
        return matching(self.screen, pattern)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, columns, lines):
        self.tmux("resize-window", "-x", columns, "-y", lines)

    def close(self):
        # A hang-up brings SIGCONT, which leaves LeakSanitizer's check at exit spinning for ever.
        for leader in self.tmux("list-panes", "-F", "#{pane_pid}", status=None).split():
            os.killpg(int(leader), signal.SIGKILL)
        self.tmux("kill-server", status=None)


@pytest.fixture(autouse=True)
def home(work, monkeypatch):
    """The folder of this user's jobs, which no other test shares."""
    (work.parent / "spools").mkdir()
    monkeypatch.setenv("IOTREE_SPOOL_DIR", str(work.parent / "spools"))
    return work.parent / "spools" / f"iotree-{os.geteuid()}"


@pytest.fixture
def top(iotree, work):
    """top(*arguments) starts it on a Terminal."""
    if not shutil.which("tmux"):
        pytest.skip("there is no tmux")
    terminals = []

    def started(*arguments, size=(120, 24), locale="C.UTF-8"):
        command = (iotree, "top", "--interval", "100ms", *arguments)
        terminals.append(Terminal(work.parent / f"tmux-{len(terminals)}", command, size, locale))
        return terminals[-1]

    yield started
    for terminal in terminals:
        terminal.close()


@pytest.fixture
def once(iotree):
    return lambda *more, **options: iotree("top", "--interval", "100ms", *more, **options).stdout


@pytest.fixture
def start(work):
    """start(*command) runs a job that ends, at the latest with the test, once "stop" exists."""
    jobs = []

    def started(*command, env=None):
        jobs.append(subprocess.Popen([os.fspath(word) for word in command], env=environment(env),
                                     stdin=subprocess.DEVNULL))
        return jobs[-1]

    yield started
    (work / "stop").touch()
    for job in jobs:
        job.wait(PATIENCE)


@pytest.fixture(scope="module")
def writer(compile_c):
    return compile_c(WRITER, name="writer")


@pytest.fixture(scope="module")
def mpirun_writer(compile_c):
    """The launcher's words for four ranks, and the program."""
    flags = run(need("mpicc.openmpi"), "--showme").stdout.split()[1:]
    return (["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "4"],
            compile_c(WRITER, "-DWITH_MPI", *flags, name="ranks"))


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def collector(iotree):
    """A running one, with its `http` address and the `flags` that make a job report to it."""
    udp, web = free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_STREAM)
    process = subprocess.Popen([iotree, "collect", "--listen", udp, "--http", web])
    process.http, process.flags = web, ["--dest", f"udp:{udp}", "--trigger", "timer:200ms,exit"]
    eventually(lambda: iotree("top", web, status=None).returncode, lambda status: status == 0)
    yield process
    process.kill()
    process.wait()


def see_four_ranks_move(terminal, work):
    jobs = terminal.shows(rf"^\S+ +[45]/\d+ +running +\S+( \w+)? +{RATE} ")
    assert len(re.findall(r"\d/\d+ +running", jobs)) == 1

    terminal.press("Enter", "i")
    terminal.shows("".join(rf"^{rank} +\S+:\d+ +running +- +{RATE} .*\n" for rank in range(4)))
    terminal.press("Down", "Down", "Enter")

    def total():
        return re.search(rf"({RATE}) [ ▁-█]+ \S*/part-2$", terminal.shows(r"^posix .*/part-2$"),
                         re.MULTILINE)[1]

    first = total()
    eventually(total, lambda later: later != first)
    terminal.shows(r"> rank 2: .*\n.*\nwrite .*[▁-█]{3}")

    terminal.press("BSpace")
    terminal.shows("^RANK")
    (work / "stop").touch()
    terminal.shows("".join(rf"^{rank} +\S+ +finished +- +- +- .*\n" for rank in range(4)))
    terminal.press("Escape")
    terminal.shows(r"^JOB.*\n\S+ +0/\d+ +finished")


@pytest.mark.parametrize("inside", [True, False], ids=["run_in_each_rank", "run_around_mpirun"])
def test_four_ranks_move_as_one_job_from_spools(iotree, top, start, mpirun_writer, work, inside):
    launcher, program = mpirun_writer
    profiler = [iotree, "run", "--quiet", "--"]
    terminal = top()
    terminal.shows(NOTHING)
    start(*(launcher + profiler if inside else profiler + launcher), program, "part")
    see_four_ranks_move(terminal, work)


def test_four_ranks_move_through_a_collector(iotree, top, start, mpirun_writer, collector, work):
    launcher, program = mpirun_writer
    start(*launcher, iotree, "run", "--quiet", *collector.flags, "--", program, "part")
    terminal = top(collector.http)
    see_four_ranks_move(terminal, work)

    collector.kill()
    assert "finished" in terminal.shows("can't reach the collector")


def test_killed_sender_is_marked_silent(iotree, once, start, writer, collector):
    start(iotree, "run", "--quiet", *collector.flags, "--", writer, "data")
    text = matching(lambda: once(collector.http), rf"{RATE} .* running +\S+:\d+ ")
    os.kill(int(re.search(r"running +\S+:(\d+) ", text)[1]), signal.SIGKILL)
    matching(lambda: once(f"http://{collector.http}"), rf"^ +- +- +- +0 B +{RATE} +silent +job")


def test_output_that_is_no_terminal_gets_plain_text_with_rates(iotree, once, start, writer, work):
    start(iotree, "run", "--quiet", "--", writer, "small", "large", env={"SLURM_JOB_ID": 4711})
    text = matching(once, rf"^ +- +{RATE} +\d+ .* posix {work}/large\n.* posix {work}/small$")
    assert re.search(rf"- +{RATE} .* running +job 4711 \(1 of 1 running\) .*writer small", text)
    assert "\x1b" not in text


def test_totals_include_processes_that_ended(iotree, once, start, work):
    script = f"for i in $(seq 40); do head -c 1024 ../source >copy$i; done; {WAIT_FOR_STOP}"
    (work.parent / "source").write_bytes(bytes(1024))
    start(iotree, "run", "--quiet", "--", "sh", "-c", script)
    eventually((work / "ready").exists, bool)
    text = once("--once")
    assert re.search(r" 40.0 KiB +running +job ", text), text
    assert re.search(r"and \d\d+ more that finished", text)


def test_last_counts_are_shown_after_the_spools_are_gone(iotree, top, start, work, home):
    script = f"{WAIT_FOR_STOP}; printf %3072s x >last"
    job = start(iotree, "run", "--quiet", "--", "sh", "-c", script)
    terminal = top()
    terminal.shows(RUNNING_JOB)
    (work / "stop").touch()
    assert job.wait(PATIENCE) == 0 and not list(home.glob("job-*"))
    terminal.shows(r"finished .* 3.00 KiB")


def test_damaged_spool_is_reported_and_the_rest_shown(iotree, start, writer, home):
    start(iotree, "run", "--quiet", "--", writer, "data")
    (spool,) = eventually(lambda: list(home.glob("job-*/*.spool")), bool)
    damaged = spool.with_name(f"1-{1:020}.spool")
    damaged.write_bytes(b"junk" * 100)
    done = eventually(lambda: iotree("top", "--interval", "10ms"), lambda done: done.stderr)
    damaged.unlink()
    assert "lack 1 spool" in done.stderr and "writer data" in done.stdout


def test_planted_folders_are_refused(iotree, once, home, work):
    assert NOTHING in once() and not home.exists()
    home.symlink_to(work)
    assert "symbolic link" in iotree("top", status=1).stderr
    home.unlink()
    home.mkdir()
    home.chmod(0o777)
    assert "open to other users" in iotree("top", status=1).stderr


def test_keys_sort_and_reverse(iotree, top, start, writer):
    start(iotree, "run", "--quiet", "--", writer, "b", "a", "c")
    terminal = top()
    terminal.shows(RUNNING_JOB)
    terminal.press("Enter", "Enter")
    for key, order in ("W", "cab"), ("W", "bac"), ("n", "abc"), ("n", "cba"):
        terminal.press(key)
        terminal.shows("".join(rf"^posix .*/{name}\n" for name in order))


@pytest.mark.parametrize("locale, shown, bars", [("C.UTF-8", "日本", "[▁-█]"),
                                                 ("C", r"\xe6\x97\xa5", "#")])
def test_hostile_names_stay_text(iotree, top, once, start, writer, locale, shown, bars):
    start(iotree, "run", "--quiet", "--", writer, b"\x1b[2J\n%n\xff" + "日本".encode())
    escaped = re.escape(r"/\x1b[2J\x0a%n\xff" + shown)
    assert "\x1b" not in matching(lambda: once(env={"LC_ALL": locale}), escaped)

    terminal = top(locale=locale)
    terminal.shows(RUNNING_JOB)
    terminal.press("Enter", "Enter")
    assert terminal.shows(f"^posix .*{bars}.*{escaped}").isascii() == (locale == "C")


def test_any_size_of_terminal_will_do(iotree, top, start, writer):
    start(iotree, "run", "--quiet", "--", writer, "data")
    terminal = top(size=(5, 2))
    terminal.shows(r"\ACO...\nwr...")
    terminal.resize(1, 1)
    terminal.resize(40, 3)
    terminal.shows(rf"\A(JOB)? +READ/s +WRITE/s COMMAND\n\d* +- +{RATE} writer")
    terminal.resize(100, 20)
    terminal.shows(r"HISTORY COMMAND\n(.*\n){14}q quit")
    terminal.press("?")
    terminal.shows("sort by total read")


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_quitting_restores_the_terminal_while_the_collector_hangs(top, key):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        terminal = top(f"127.0.0.1:{mute.getsockname()[1]}")
        terminal.shows("Waiting for an answer|doesn't answer")
        terminal.press(key)
        screen = terminal.shows(r"status 0[\s\S]* icanon .* echo ")
    assert "q quit" not in screen


def live_tree(seconds):
    """What a collector serves once a rank has written 1 MiB a second, beside a silent one."""
    classes = {}

    def node(cls, name="", *children, **counters):
        classes[cls] = [{"name": key, "unit": "count", "merge": "sum"} for key in counters]
        return {"class": cls, "name": name, "freed": False, "counters": counters,
                "children": children}

    def totals(mib):
        return node("totals", "", node("posix", POSIX_BYTES_WRITTEN=mib << 20))

    def sender(rank, state, mib):
        files = node("layer", "posix", node("file", "/out", FILE_BYTES_WRITTEN=mib << 20))
        return node("sender", "solver", totals(mib), files, SENDER_STATE=state, SENDER_PID=rank,
                    SENDER_RANK=rank, SENDER_START=1, SENDER_TIME=mib * 10**9)

    host = node("host", "n1", sender(0, 0, seconds), sender(1, 2, 5))
    root = node("", "", node("collector"), node("job", "77", totals(seconds + 500), host))
    listed = [{"name": name, "flags": 0, "counters": classes[name]} for name in classes]
    return json.dumps({"time": 1, "classes": listed, "root": root}).encode() + b"\n"


def test_rates_go_by_the_senders_clock_and_totals_are_the_collectors(once):
    trees = iter([live_tree(10), live_tree(30)])

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + next(trees))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=lambda: [server.handle_request() for _ in range(2)],
                         daemon=True).start()
        lines = once(f"127.0.0.1:{server.server_port}").splitlines()
    assert [" ".join(line.split()) for line in lines[1:]] == [
        "- 1.00 MiB - 0 B 530 MiB running job 77 (1 of 2 running) solver",
        "- 1.00 MiB - 0 B 30.0 MiB running rank 0 n1:0 solver",
        "- 1.00 MiB - 0 B 30.0 MiB posix /out",
        "- - - 0 B 5.00 MiB silent rank 1 n1:1 solver",
        "- - - 0 B 5.00 MiB posix /out"]


def test_unreachable_collector_is_named(iotree):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        said = iotree("top", f"http://me:secret@{address}", status=1).stderr
    assert f"can't reach the collector at http://{address}/tree: Connection refused" in said


def test_loopback_goes_past_the_proxy(once, collector):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"http_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "",
                 "NO_PROXY": ""}
        assert "no job" in once(collector.http, env=proxy)


@pytest.mark.parametrize("path, said", [("page", "sends no tree"), ("absent", "HTTP status 404")])
def test_another_server_is_told_from_a_collector(iotree, work, path, said):
    (work / "page").write_text("<html></html>")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        assert said in iotree("top", url, status=1).stderr


@pytest.mark.parametrize("words, said", [
    (["--interval", "soon"], "--interval soon"), (["--interval", "1ms"], "shortest"),
    (["--sort", "colour"], "can't sort by"), (["localhost"], "no port"), (["a:1", "b:2"], "one"),
    (["file:///dev/null"], "neither http"), (["--bogus"], "unknown option")])
def test_bad_arguments_are_usage_errors(iotree, words, said):
    assert said in iotree("top", *words, status=2).stderr
