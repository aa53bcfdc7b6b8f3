#include "cli/run/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/run/relay.h"
#include "io_probes/kernel/observer/observer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps the descriptors of `iotree run` from showing in the program or to those it talks to. */

void child_plug_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC); /* takes the lowest free number */
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

/* Lets go of all but stderr and some that are above it, of which any may be -1. A pipe that the
 * program closes is then closed for its other end too. */
static void descriptors_release(int *kept, size_t count)
{
    int first = STDERR_FILENO + 1;

    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    child_plug_closed_streams();

    qsort(kept, count, sizeof *kept, by_number);
    for (size_t i = 0; i < count; i++) {
        if (kept[i] > first)
            file_close_range(first, kept[i] - 1);
        first = MAX(first, kept[i] + 1);
    }
    file_close_range(first, UINT_MAX);
}

/* Starting the program, waiting for it and ending as it did. */

enum { EXIT_SIGNAL_BASE = 128 };

void child_hold_signals(struct child *child)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &child->signal_mask);

    /* While SIGCHLD is ignored, the kernel throws wait statuses away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->on_sigchld);
}

int child_become(const struct child *child, const char *path, char **arguments)
{
    sigaction(SIGCHLD, &child->on_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &child->signal_mask, NULL);

    /* Unlike execv, this hands a script without a "#!" line to the shell. */
    execvp(path, arguments);
    return errno;
}

static _Noreturn void become_program(const struct child *child, const char *path, char **arguments,
                                     int report_fd)
{
    /* What the group got before this process joined it must still be forwarded. */
    witness_ask(&child->witness, WITNESS_FORGET, 0);

    int error = child->tracing.tracer && !tracing_submit(&child->tracing)
                    ? ECANCELED
                    : child_become(child, path, arguments);

    file_write_all(report_fd, &error, sizeof error);
    _exit(EXIT_FAILURE);
}

/* A successful exec closes the pipe without a word. */
static int await_exec(pid_t pid, int report_fd)
{
    int error;

    if (read(report_fd, &error, sizeof error) != sizeof error)
        return 0;

    waitpid(pid, NULL, 0);
    return error;
}

static int spawn(struct child *child, const char *path, char **arguments)
{
    int report[2];

    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;

    child->life->start_unix_ns = clock_unix_ns();

    pid_t pid = fork();

    if (pid == 0)
        become_program(child, path, arguments, report[1]);

    int error = pid < 0 ? errno : 0;

    child->life->pid = error ? 0 : pid;
    close(report[1]);
    if (!error)
        error = await_exec(pid, report[0]);
    close(report[0]);
    return error;
}

int child_start(struct child *child, const char *path, char **arguments)
{
    int error = witness_start(&child->witness);

    if (error)
        return error;

    error = spawn(child, path, arguments);
    if (error)
        witness_dismiss(&child->witness);
    return error;
}

void child_wait(struct child *child, struct tending *tending, const struct settings *settings)
{
    struct relay relay = {.program = child->life->pid,
                          .witness = &child->witness,
                          .folder = tending->keeper.path,
                          .dump_signals = tending->server.triggers->signals};
    int kept[] = {child->witness.socket, keeper_manifest_descriptor(&tending->keeper),
                  ucx_receiver_descriptor(tending->ucx)};

    descriptors_release(kept, COUNT_OF(kept));

    bool can_relay = relay_start(&relay);

    tending_start(tending);

    /* Without an observer the job runs all the same, and its summary says what is missing. */
    if (settings->observe)
        observer_start(&(struct observer_request){.command = child->life->pid,
                                                  .is_traced = child->tracing.tracer != 0,
                                                  .folder = tending->keeper.path,
                                                  .settings = settings});
    while (can_relay && relay_round(&relay))
        relay_wait(&relay, tending_round(tending));

    if (!can_relay)
        waitid(P_PID, child->life->pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    child->life->wait_status = observer_reap(child->life->pid);
    child->life->end_unix_ns = clock_unix_ns();
    tracing_explain_end(&child->tracing);
    witness_dismiss(&child->witness);
    relay_end(&relay);
    tending_finish(tending);
}

int child_end_alike(const struct child *child)
{
    if (!WIFSIGNALED(child->life->wait_status))
        return WEXITSTATUS(child->life->wait_status);

    int number = WTERMSIG(child->life->wait_status);

    /* A core of ours could replace the program's. */
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    signal(number, SIG_DFL);
    raise(number);
    relay_let_through(number);

    /* The first process of a container is immune to its own signals. */
    return EXIT_SIGNAL_BASE + number;
}
