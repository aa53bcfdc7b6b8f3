/* The witness of `iotree run`, which starts it with every signal blocked. It is a program of its
 * own so that pidof, killall and pkill don't take it for iotree. */
#include "base/birth.h"
#include "base/file.h"
#include "cli/witness/question.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WATCHING_PAUSE_MS = 50 };

static bool take_any_of(const sigset_t *wanted)
{
    return sigtimedwait(wanted, NULL, &(struct timespec){0}) > 0;
}

static bool answer(struct question question)
{
    static sigset_t at_last_sweep;
    sigset_t signals;

    switch (question.kind) {
    case WITNESS_TAKE:
        sigemptyset(&signals);
        sigaddset(&signals, question.number);
        sigdelset(&at_last_sweep, question.number);
        return take_any_of(&signals);
    case WITNESS_SWEEP:
        while (take_any_of(&at_last_sweep))
            continue;
        sigpending(&at_last_sweep);
        break;
    default:
        break;
    }
    return true;
}

/* The asker may not have stopped yet, so one SIGCONT would not do. */
static void watch(pid_t program)
{
    struct pollfd asked = {.fd = STDIN_FILENO, .events = POLLIN};
    char path[PROC_PATH_ROOM];

    file_proc_path(path, (uint64_t)program, "stat");
    for (pid_t asker = getppid(); poll(&asked, 1, WATCHING_PAUSE_MS) <= 0;)
        if (!birth_is_stopped(path))
            kill(asker, SIGCONT);
}

int main(void)
{
    struct question question;

    prctl(PR_SET_NAME, "signal-witness", 0, 0, 0);
    while (recv(STDIN_FILENO, &question, sizeof question, 0) == sizeof question) {
        bool yes = answer(question);

        send(STDIN_FILENO, &yes, sizeof yes, MSG_NOSIGNAL);
        if (question.kind == WITNESS_WATCH)
            watch(question.number);
    }
    return 0;
}
