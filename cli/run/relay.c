#include "cli/run/relay.h"

#include "base/clock.h"
#include "base/syscall.h"
#include "cli/command.h"
#include "joblog/jobs/folder.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* A scheduler signals a job's processes one by one, so the witness's copy may come after ours. */
#define GRACE_NS (100 * NS_PER_MS)

/* A copy that only the witness got must not pass for that of a later signal. */
#define SWEEP_PAUSE_NS NS_PER_SECOND

enum { PAUSES_FOR_ACTIVITY = 1000 };

struct held_signal {
    struct signalfd_siginfo details;
    uint64_t came_ns;
    bool was_witnessed;
};

bool relay_start(struct relay *relay)
{
    sigset_t all;

    sigfillset(&all);
    relay->sweep_ns = clock_steady_ns() + SWEEP_PAUSE_NS;
    relay->signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
    if (relay->signals < 0)
        command_error("can't forward signals to the program: %s", strerror(errno));
    return relay->signals >= 0;
}

void relay_end(struct relay *relay)
{
    close(relay->signals);
    buffer_free(&relay->held);
}

void relay_let_through(int number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
}

/* Passing signals on. */

static bool is_job_control_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_pending(int number)
{
    sigset_t pending;

    return sigpending(&pending) == 0 && sigismember(&pending, number);
}

/* Some programs, such as `timeout`, move to a group of their own. */
static bool has_left_group(const struct relay *relay)
{
    return getpgid(relay->program) != getpgrp();
}

static void forward(const struct relay *relay, const struct signalfd_siginfo *details)
{
    int number = (int)details->ssi_signo;

    if (relay->dump_signals >> (number - 1) & 1)
        job_folder_request_dumps(relay->folder, relay->program);
    if (details->ssi_code == SI_QUEUE)
        sigqueue(relay->program, number, (union sigval){.sival_ptr = (void *)details->ssi_ptr});
    else
        kill(relay->program, number);
}

/* SIGCONT and the stop signals wipe each other from the witness, and the later one wins anyway. */
static void pass_on_job_control(const struct relay *relay, const struct signalfd_siginfo *details)
{
    int number = (int)details->ssi_signo;
    bool was_witnessed = witness_ask(relay->witness, WITNESS_TAKE, number);
    bool is_overruled = number == SIGCONT
                            ? is_pending(SIGTSTP) || is_pending(SIGTTIN) || is_pending(SIGTTOU)
                            : is_pending(SIGCONT);

    if (was_witnessed ? has_left_group(relay) : !is_overruled)
        forward(relay, details);
}

/* The kernel adds up every thread's time for it, so a program with many is asked less often. */
static void note_activity(struct relay *relay, uint64_t now)
{
    struct timespec used = {0};
    clockid_t clock = 0;

    if (now < relay->activity_due_ns && relay->held.size == 0)
        return;

    if (clock_getcpuclockid(relay->program, &clock) == 0)
        SYSCALL(clock_gettime, clock, &used);

    uint64_t used_ns = clock_ns_of(used);

    if (!used_ns || used_ns != relay->used_ns)
        relay->quiet_since_ns = clock_steady_ns();
    relay->used_ns = used_ns;
    relay->activity_due_ns =
        now + MIN(PAUSES_FOR_ACTIVITY * (clock_steady_ns() - now), SWEEP_PAUSE_NS);
}

/* A sender may pick us and the witness and leave the program out. A program that has not run since
 * well before then hasn't taken the signal, and if it has one pending, the two become one. */
static bool has_slept_through(const struct relay *relay, const struct held_signal *held)
{
    return (int)held->details.ssi_signo < SIGRTMIN &&
           relay->quiet_since_ns + 2 * GRACE_NS < held->came_ns;
}

static void settle(const struct relay *relay, const struct held_signal *held)
{
    bool was_witnessed = held->was_witnessed ||
                         witness_ask(relay->witness, WITNESS_TAKE, (int)held->details.ssi_signo);

    if (!was_witnessed || has_left_group(relay) || has_slept_through(relay, held))
        forward(relay, &held->details);
}

static void settle_those_due(struct relay *relay, uint64_t now)
{
    size_t settled = 0;

    BUFFER_EACH (const struct held_signal, held, &relay->held) {
        if (held->came_ns + GRACE_NS > now && !has_left_group(relay))
            break;
        settle(relay, held);
        settled += sizeof *held;
    }

    relay->held.size -= settled;
    if (settled)
        memmove(relay->held.bytes, relay->held.bytes + settled, relay->held.size);
}

static void receive(struct relay *relay, const struct signalfd_siginfo *details)
{
    int number = (int)details->ssi_signo;
    bool is_news_of_a_child = number == SIGCHLD && details->ssi_code > 0;
    bool is_wake_up_call = number == SIGCONT && (pid_t)details->ssi_pid == relay->witness->pid;

    if (is_news_of_a_child || is_wake_up_call)
        return;
    if (is_job_control_stop(number) || number == SIGCONT) {
        pass_on_job_control(relay, details);
        return;
    }

    const struct held_signal held = {*details, clock_steady_ns(),
                                     witness_ask(relay->witness, WITNESS_TAKE, number)};

    buffer_add(&relay->held, &held, sizeof held);
    if (relay->held.failed)
        settle(relay, &held);
}

/* Following the program's state. Both of these leave it to be seen again. */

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

/* The shell watches us, not the program. Someone may continue or kill the program alone, so the
 * witness watches it meanwhile. */
static void stop_with_program(struct relay *relay)
{
    int number = stopping_signal(relay->program);

    if (!number || is_pending(SIGCONT))
        return;

    settle_those_due(relay, UINT64_MAX);
    if (!witness_ask(relay->witness, WITNESS_WATCH, relay->program) && number == SIGSTOP)
        return;

    raise(number);

    /* That would have wiped a SIGCONT which the group got just before. */
    if (!stopping_signal(relay->program))
        raise(SIGCONT);
    relay_let_through(number);
    witness_ask(relay->witness, WITNESS_REST, 0);
}

/* Held signals go on as far apart as they came, or the kernel would make one of two. The call is
 * raw, since a preloaded library may stretch libc's timeouts. */
void relay_wait(const struct relay *relay, uint64_t until_ns)
{
    const struct held_signal *oldest = (const void *)relay->held.bytes;
    struct pollfd readable = {.fd = relay->signals, .events = POLLIN};
    uint64_t now = clock_steady_ns();

    if (relay->held.size)
        until_ns = MIN(until_ns, oldest->came_ns + GRACE_NS);

    struct timespec pause = clock_timespec(until_ns > now ? until_ns - now : 0);

    SYSCALL(ppoll, &readable, 1, &pause);
}

bool relay_round(struct relay *relay)
{
    struct signalfd_siginfo details;

    while (read(relay->signals, &details, sizeof details) == sizeof details)
        receive(relay, &details);

    uint64_t now = clock_steady_ns();

    note_activity(relay, now);
    settle_those_due(relay, now);
    if (now >= relay->sweep_ns && relay->held.size == 0) {
        witness_ask(relay->witness, WITNESS_SWEEP, 0);
        relay->sweep_ns = now + SWEEP_PAUSE_NS;
    }

    if (has_ended(relay->program))
        return false;

    stop_with_program(relay);
    return true;
}
