#include "cli/run/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/syscall.h"
#include "cli/command.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/pack.h"

#include <errno.h>
#include <ev.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps the descriptors of `iotree run` from showing in the program or to those it talks to. */

void child_plug_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC); /* takes the lowest free number */
}

/* Lets go of all but stderr and `kept`, which is above it. A pipe that the program closes is then
 * closed for its other end too. */
static void descriptors_release(int kept)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    child_plug_closed_streams();

    file_close_range(STDERR_FILENO + 1, kept - 1);
    file_close_range(kept + 1, UINT_MAX);
}

/* Tells a signal sent to our whole process group from one sent to us alone, which the kernel
 * doesn't. The witness is an idle process of the group in which signals stay pending until we ask.
 *
 * Linux signals a group's youngest members first, so the witness has its copy before we do. */

enum { ANY_SIGNAL = 0 };

static bool take_pending(int number)
{
    sigset_t wanted;

    if (number == ANY_SIGNAL) {
        sigfillset(&wanted);
    } else {
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
    }
    return sigtimedwait(&wanted, NULL, &(struct timespec){0}) > 0;
}

/* Raw system calls keep the witness out of the log of an enclosing `iotree run`. */
static _Noreturn void answer_questions(int socket, int other_end)
{
    /* Under our own name, `killall iotree` would look like a signal to the group. */
    prctl(PR_SET_NAME, "signal-witness", 0, 0, 0);

    SYSCALL(close, other_end);
    file_close_range(0, socket - 1);
    file_close_range(socket + 1, UINT_MAX);

    for (int number; recv(socket, &number, sizeof number, 0) == sizeof number;) {
        bool seen = take_pending(number);

        send(socket, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

/* Call with all signals blocked. Gives 0 or an error number. The witness ends when we do. */
static int witness_start(struct witness *witness)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    *witness = (struct witness){.pid = fork(), .socket = ends[0]};
    if (witness->pid == 0)
        answer_questions(ends[1], ends[0]);

    int error = witness->pid < 0 ? errno : 0;

    close(ends[1]);
    if (error)
        close(ends[0]);
    return error;
}

static void witness_dismiss(const struct witness *witness)
{
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
    close(witness->socket);
}

static bool ask(const struct witness *witness, int number)
{
    bool seen = false;

    if (send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number)
        recv(witness->socket, &seen, sizeof seen, 0);
    return seen;
}

/* After SIGSTOP to the group and SIGCONT to us alone, it could not answer. */
static void wake_if_stopped(const struct witness *witness)
{
    siginfo_t change = {0};

    if (waitid(P_PID, witness->pid, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid != 0) {
        kill(witness->pid, SIGCONT);
        ask(witness, SIGCONT);
    }
}

/* Whether the witness got this signal too; it then forgets that copy. False if it has died. */
static bool witness_saw(const struct witness *witness, int number)
{
    wake_if_stopped(witness);
    return ask(witness, number);
}

/* Makes it forget every signal so far. A child of ours may call this while we don't ask. */
static void witness_forget(const struct witness *witness)
{
    while (ask(witness, ANY_SIGNAL))
        continue;
}

/* Passes our signals on to the program, and stops when job control stops it.
 * Every signal must be blocked. */

/* In seconds. A shorter job is spared the work. */
#define FIRST_PACKING 0.05

struct relay {
    pid_t program;
    const struct witness *witness;
    struct tended_job job;
    bool asked_to_stop; /* we were, since the last SIGCONT */
};

/* Lets this signal, if it is pending, have its effect on us. */
static void signals_let_through(int number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

static bool is_job_control_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_pending(int number)
{
    sigset_t pending;

    return sigpending(&pending) == 0 && sigismember(&pending, number);
}

/* SIGCONT and the stop signals wipe each other from the witness, and the later one wins anyway. */
static bool is_overruled(int number)
{
    if (number == SIGCONT)
        return is_pending(SIGTSTP) || is_pending(SIGTTIN) || is_pending(SIGTTOU);
    return is_job_control_stop(number) && is_pending(SIGCONT);
}

static bool needs_forwarding(const struct relay *relay, int number)
{
    /* Some programs, such as `timeout`, move to a group of their own. */
    if (witness_saw(relay->witness, number))
        return getpgid(relay->program) != getpgrp();
    return !is_overruled(number);
}

static void pass_on(struct relay *relay, const struct signalfd_siginfo *received)
{
    int number = (int)received->ssi_signo;

    if (is_job_control_stop(number) || number == SIGCONT)
        relay->asked_to_stop = number != SIGCONT;
    if (!needs_forwarding(relay, number))
        return;

    if (relay->job.dump_signals >> (number - 1) & 1)
        job_folder_request_dumps(relay->job.folder, relay->program);
    if (received->ssi_code == SI_QUEUE)
        sigqueue(relay->program, number, (union sigval){.sival_ptr = (void *)received->ssi_ptr});
    else
        kill(relay->program, number);
}

/* Both of these leave the state to be seen again. */
static bool has_ended(pid_t program)
{
    siginfo_t state = {0};

    return waitid(P_PID, program, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

/* 0 if it isn't stopped. */
static int stopping_signal(pid_t program)
{
    siginfo_t state = {0};

    waitid(P_PID, program, &state, WSTOPPED | WNOHANG | WNOWAIT);
    return state.si_pid != 0 ? state.si_status : 0;
}

/* The shell watches us, not the program. But whoever sends SIGSTOP to the program alone will
 * continue it alone, so that counts only as the program's own answer to a stop signal. */
static void stop_with_program(const struct relay *relay)
{
    int number = stopping_signal(relay->program);

    if (number == SIGSTOP && relay->asked_to_stop)
        number = SIGTSTP;
    if (!is_job_control_stop(number) || is_pending(SIGCONT))
        return;

    raise(number);

    /* That would have wiped a SIGCONT which the group got just before. */
    if (!stopping_signal(relay->program))
        raise(SIGCONT);
    signals_let_through(number);
}

static bool is_news_of_a_child(const struct signalfd_siginfo *received)
{
    return received->ssi_signo == SIGCHLD && received->ssi_code > 0;
}

static void on_signals(struct ev_loop *loop, ev_io *watcher, int events)
{
    struct relay *relay = watcher->data;
    struct signalfd_siginfo received;

    (void)events;
    while (read(watcher->fd, &received, sizeof received) == sizeof received)
        if (!is_news_of_a_child(&received))
            pass_on(relay, &received);

    if (has_ended(relay->program))
        ev_break(loop, EVBREAK_ALL);
    else
        stop_with_program(relay);
}

static void on_packing_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    double pause = packer_round(timer->data);

    (void)events;
    ev_timer_set(timer, pause, 0);
    ev_timer_start(loop, timer);
}

static void watch(struct ev_loop *loop, int fd, struct relay *relay)
{
    struct packer packer = {.path = relay->job.folder};
    ev_timer timer = {.data = &packer};
    ev_io watcher = {.data = relay};

    ev_timer_init(&timer, on_packing_due, FIRST_PACKING, 0);
    ev_timer_start(loop, &timer);
    ev_io_init(&watcher, on_signals, fd, EV_READ);
    ev_io_start(loop, &watcher);
    ev_run(loop, 0);
    ev_io_stop(loop, &watcher);
    ev_timer_stop(loop, &timer);
    packer_free(&packer);
}

/* Returns when the program has ended, and leaves its status to be collected; or at once, with a
 * line on stderr, if signals can't be received. */
static void signals_relay(pid_t program, const struct witness *witness, struct tended_job job)
{
    struct relay relay = {.program = program, .witness = witness, .job = job};
    sigset_t all;

    sigfillset(&all);

    /* Not the default loop, which would collect the program's status itself. */
    struct ev_loop *loop = ev_loop_new(EVBACKEND_POLL | EVFLAG_NOENV | EVFLAG_NOSIGMASK);
    int fd = loop ? signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC) : -1;

    if (fd >= 0) {
        watch(loop, fd, &relay);
        close(fd);
    } else {
        command_error("can't forward signals to the program: %s", strerror(errno));
    }

    if (loop)
        ev_loop_destroy(loop);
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
    witness_forget(&child->witness);

    int error = child_become(child, path, arguments);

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

void child_wait(struct child *child, struct tended_job job)
{
    descriptors_release(child->witness.socket);
    signals_relay(child->life->pid, &child->witness, job);

    waitpid(child->life->pid, &child->life->wait_status, 0);
    child->life->end_unix_ns = clock_unix_ns();
    witness_dismiss(&child->witness);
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
    signals_let_through(number);

    /* The first process of a container is immune to its own signals. */
    return EXIT_SIGNAL_BASE + number;
}
