#include "cli/run/witness.h"

#include "base/file.h"
#include "base/syscall.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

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

int witness_start(struct witness *witness)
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

void witness_dismiss(const struct witness *witness)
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

bool witness_saw(const struct witness *witness, int number)
{
    wake_if_stopped(witness);
    return ask(witness, number);
}

void witness_forget(const struct witness *witness)
{
    while (ask(witness, ANY_SIGNAL))
        continue;
}
