"""Dumps on a timer or a signal, and how little of them a program can notice."""
import os
import signal
import sys
from pathlib import Path

import pytest

from counting import COUNTED, LINKED, PRELOADED, dumps, pid_of, started, values
from product import BUILD, run, wait_until

READY = 'dprintf(1, "ready\\n"); while (read(0, buf, 1) != 0) continue;'


def triggered(trigger, destination="file:dump:json"):
    return {"IOTREE_STATS_TRIGGER": trigger, "IOTREE_STATS_DEST": destination}


def wait_for_more_dumps(path="dump"):
    before = len(dumps(path))
    wait_until(lambda: len(dumps(path)) >= before + 3)


@pytest.fixture(scope="module")
def idler(compile_c):
    return compile_c(COUNTED + f'int main(void) {{ counted("cache", "", 5); {READY} }}', *LINKED)


@pytest.mark.parametrize("env", [{}, PRELOADED])
def test_several_triggers_each_reach_several_destinations(idler, env):
    settings = triggered("signal:usr1,signal:RTMIN+1,timer:1h,exit", "./a:json,./b:json")

    with started(idler, env=env | settings) as process:
        for count, number in enumerate([signal.SIGUSR1, signal.SIGRTMIN + 1], 1):
            process.send_signal(number)
            wait_until(lambda: len(dumps("b")) == count)

    assert dumps("a") == dumps("b") and [values(root) for root in dumps("a")] == [{"cache": 5}] * 3


def test_signal_trigger_alone_makes_no_exit_dump(idler):
    run(idler, env=triggered("signal:USR1"))
    assert dumps("dump") == []


def test_thread_exists_only_with_a_trigger_and_shows_no_descriptor(idler):
    def look(process):
        return [len(os.listdir(f"/proc/{process.pid}/{what}")) for what in ("task", "fd")]

    with started(idler, env=triggered("exit")) as process:
        threads, descriptors = look(process)
    with started(idler, env=triggered("timer:1ms")) as process:
        wait_for_more_dumps()
        assert threads == 1 and all(look(process) == [2, descriptors] for _ in range(200))


def test_timer_holds_no_pipe_open(compile_c):
    program = compile_c('int main(void) { dprintf(1, "ready\\n"); get(0, 1); close(1); '
                        'return read(0, buf, 1); }')

    with started(program, env=PRELOADED | triggered("timer:50ms", "stderr,./dump:json")) as process:
        wait_for_more_dumps()
        print(end="x", file=process.stdin, flush=True)
        assert process.stdout.read() == "" and process.poll() is None


@pytest.mark.parametrize("install", [
    "sigaction(SIGUSR1, &(struct sigaction){.sa_handler = report, .sa_flags = SA_RESTART}, NULL)",
    "signal(SIGUSR1, report)", "sigset(SIGUSR1, report)"])
def test_handler_installed_after_ours_keeps_working_and_sees_only_itself(compile_c, install):
    program = compile_c(f"""
        static void report(int number) {{ dprintf(1, "got %d\\n", number); }}

        int main(void)
        {{
            struct sigaction found;

            CHECK(sigaction(SIGUSR1, NULL, &found) == 0 && found.sa_handler == SIG_DFL);
            {install};
            CHECK(sigaction(SIGUSR1, NULL, &found) == 0 && found.sa_handler == report);
            CHECK(!(found.sa_flags & SA_SIGINFO));
            {READY}
        }}""")

    with started(program, env=PRELOADED | triggered("signal:USR1")) as process:
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.readline() == f"got {signal.SIGUSR1:d}\n"
        wait_until(lambda: dumps("dump"))


@pytest.mark.parametrize("env", [{}, PRELOADED])
def test_handler_installed_before_ours_keeps_its_details_and_its_reset(compile_c, env):
    program = compile_c(COUNTED + """
        static int got;

        static void note(int number, siginfo_t *details, void *context)
        {
            got += details->si_value.sival_int;
        }

        static void install(void)
        {
            struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESETHAND};

            sigaction(SIGUSR1, &action, NULL);
        }

        __attribute__((section(".preinit_array"), used)) static void (*early)(void) = install;

        int main(int argc, char **argv)
        {
            struct sigaction found;

            counted("cache", "", 5);
            CHECK(sigaction(SIGUSR1, NULL, &found) == 0);
            CHECK(found.sa_sigaction == note || !getenv("LD_PRELOAD"));
            for (int i = 0; i < 2; i++)
                sigqueue(getpid(), SIGUSR1, (union sigval){.sival_int = 42});
            CHECK(got == 42);
        }""", *LINKED)
    run(program, env=env | triggered("signal:USR1"))

    assert values(dumps("dump")[-1]) == {"cache": 5}


def test_ignored_sigchld_still_leaves_no_zombies(compile_c):
    run(compile_c("""
        int main(void)
        {
            signal(SIGCHLD, SIG_IGN);
            if (fork() == 0)
                _exit(0);
            CHECK(wait(NULL) == -1 && errno == ECHILD);
        }"""), env=PRELOADED | triggered("signal:CHLD"))


def test_signal_to_iotree_run_dumps_every_process_once(iotree, idler, work):
    script = f"exec 3<&0; {idler} <&3 & {idler}; wait"

    with started(iotree, "run", "--quiet", "--", "sh", "-c", script,
                 env=triggered("signal:USR1")) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGUSR1)
        wait_until(lambda: sum(len(dumps(path)) for path in work.glob("dump*")) == 3)

    roots = [root for path in work.glob("dump*") for root in dumps(path)]
    assert len(roots) == len({pid_of(root) for root in roots}) == 3


def test_forked_child_has_a_timer_of_its_own(compile_c):
    program = compile_c(COUNTED + """
        int main(void)
        {
            iotree_node_t *node = counted("cache", "", 5);
            pid_t child = fork();

            if (child)
                return reap(child);
            iotree_add(node, 0, 1);
            dprintf(1, "ready\\n%d\\n", getpid());
            return read(0, buf, 1);
        }""", *LINKED)

    with started(program, env=triggered("timer:5ms")) as process:
        childs = f"dump.{int(process.stdout.readline())}"
        wait_for_more_dumps(childs)

    assert values(dumps(childs)[-1]) == {"cache": 1}
    assert {pid_of(root) for root in dumps("dump")} == {process.pid}


def test_setuid_returns_and_the_timer_goes_on(compile_c):
    program = compile_c(COUNTED + """
        int main(void)
        {
            CHECK(setuid(getuid() ? getuid() : 65534) == 0 || errno == EINVAL || errno == EPERM);
            dprintf(1, "ready\\n");
            counted("cache", "", 5);
            return read(0, buf, 1);
        }""", *LINKED)

    with started(program, env=triggered("timer:5ms", "stdout")) as process:
        assert any("hits: 5" in line for line in process.stdout)


@pytest.mark.parametrize("launcher", [
    ["setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"], ["unshare", "--user"]])
def test_timer_does_not_get_in_the_way_of_changing_credentials(launcher):
    if run(*launcher, "true", status=None).returncode != 0:
        pytest.skip(f"{launcher[0]} isn't allowed here")
    run(*launcher, "true", env=PRELOADED | triggered("timer:1ms", "/dev/null"))


def test_process_ends_with_its_last_thread_after_main_calls_pthread_exit(compile_c):
    program = compile_c(COUNTED + f"""
        static void *work(void *first)
        {{
            pthread_join((pthread_t)first, NULL);
            {READY}
            counted("cache", "", 5);
            printf("buffered");
            return NULL;
        }}

        int main(void)
        {{
            pthread_t thread;

            CHECK(pthread_create(&thread, NULL, work, (void *)pthread_self()) == 0);
            pthread_exit(NULL);
        }}""", *LINKED)

    with started(program, env=triggered("timer:5ms")) as process:
        wait_for_more_dumps()
        process.stdin.close()
        assert process.stdout.read() == "buffered"

    assert values(dumps("dump")[-1]) == {"cache": 5}


def test_timer_outlives_the_thread_that_loaded_the_library():
    script = f"""if True:
        import ctypes, sys, threading
        loader = threading.Thread(target=ctypes.CDLL, args=["{BUILD}/lib/libiotree.so"])
        loader.start()
        loader.join()
        print("ready", flush=True)
        sys.stdin.read()"""

    with started(sys.executable, "-c", script, env=triggered("timer:40ms")):
        wait_for_more_dumps()


def test_blocked_dump_blocks_no_thread_that_counts(compile_c):
    program = compile_c(COUNTED + """
        #include <sys/ioctl.h>

        static void *work(void *unused)
        {
            for (int i = 0; i < 30000; i++)
                CHECK(iotree_node_free(counted("later", "", 1)) == IOTREE_OK);
            write_file("out", 9);
            return NULL;
        }

        int main(void)
        {
            pthread_t thread;
            int waiting = 0;

            dprintf(1, "ready\\n");
            for (int i = 0; i < 20000; i++)
                counted("cache", "-enough-of-these-fill-any-pipe", 1);

            /* The dump is larger than the pipe, and nothing reads it yet. */
            raise(SIGUSR1);
            while (ioctl(1, FIONREAD, &waiting) == 0 && waiting < 4096)
                usleep(1000);

            CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
            pthread_join(thread, NULL);
            write_file("done", 0);
        }""", *LINKED)

    with started(program, env=PRELOADED | triggered("signal:USR1", "stdout")) as process:
        wait_until(Path("done").exists)
        assert process.stdout.read().count("hits: 1") == 20000
