#include "cli/run/witness.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/syscall.h"
#include "cli/command.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* It comes before the exec, so that the program needn't wait for that. */
static void forget_when_asked(int socket)
{
    struct question question;
    sigset_t all;

    sigfillset(&all);
    recv(socket, &question, sizeof question, 0);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
    send(socket, &(bool){true}, sizeof(bool), MSG_NOSIGNAL);
}

/* Raw system calls and a bare environment keep it out of the log of an enclosing `iotree run`. */
static _Noreturn void become_witness(const char *path, int socket)
{
    static const char *const arguments[] = {"signal-witness", NULL};
    static const char *const variables[] = {"IOTREE_DISABLE=yes", NULL};

    SYSCALL(dup3, socket, STDIN_FILENO, 0);
    file_close_range(STDIN_FILENO + 1, UINT_MAX);
    forget_when_asked(STDIN_FILENO);
    SYSCALL(execve, path, arguments, variables);
    SYSCALL(exit_group, EXIT_FAILURE);
    __builtin_unreachable();
}

static int start_at(struct witness *witness, const char *path)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    *witness = (struct witness){.pid = fork(), .socket = ends[0]};
    if (witness->pid == 0)
        become_witness(path, ends[1]);

    int error = witness->pid < 0 ? errno : 0;

    close(ends[1]);
    if (error)
        close(ends[0]);
    return error;
}

int witness_start(struct witness *witness)
{
    struct buffer path = {0};

    command_add_prefix(&path);
    if (access(BUFFER_JOIN(&path, "/lib/iotree/signal-witness"), X_OK) != 0)
        command_error("can't run %s: %s; a signal to the whole job may reach the program twice",
                      buffer_text(&path), strerror(errno));

    int error = start_at(witness, buffer_text(&path));

    buffer_free(&path);
    return error;
}

void witness_dismiss(const struct witness *witness)
{
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
    close(witness->socket);
}

static bool ask(const struct witness *witness, struct question question)
{
    bool yes = false;

    if (send(witness->socket, &question, sizeof question, MSG_NOSIGNAL) == sizeof question)
        recv(witness->socket, &yes, sizeof yes, 0);
    return yes;
}

/* After SIGSTOP to the group and SIGCONT to us alone, it could not answer. */
static void wake_if_stopped(const struct witness *witness)
{
    siginfo_t change = {0};

    if (waitid(P_PID, witness->pid, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid != 0) {
        kill(witness->pid, SIGCONT);
        ask(witness, (struct question){WITNESS_TAKE, SIGCONT});
    }
}

bool witness_ask(const struct witness *witness, enum question_kind kind, int number)
{
    wake_if_stopped(witness);
    return ask(witness, (struct question){kind, number});
}
