#include "cli/run/signals.h"

#include "cli/command.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/packer.h"

#include <errno.h>
#include <ev.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* In seconds. A shorter job is spared the work. */
#define FIRST_PACKING 0.05

struct relay {
    pid_t program;
    const struct witness *witness;
    struct tended_job job;
    bool asked_to_stop; /* we were, since the last SIGCONT */
};

void signals_let_through(int number)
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

void signals_relay(pid_t program, const struct witness *witness, struct tended_job job)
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
