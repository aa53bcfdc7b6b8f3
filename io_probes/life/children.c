/* The calls that end another process, or learn how one ended. A process that a signal kills can't
 * say so itself, so these leave a note for the log's readers. */
#include "base/digits.h"
#include "io_probes/interpose.h"
#include "io_probes/kernel/ledger.h"
#include "stats/schema/process.h"

#include <signal.h>
#include <sys/wait.h>

static struct stats_kind signalled = {.cls = &signalled_class};

static void note_signal(pid_t pid, unsigned place, int number)
{
    char name[DECIMAL_ROOM + 1];
    size_t length = (size_t)(put_decimal(name, (uint64_t)pid) - name);
    struct stats_lane *lane = runtime_enter();
    struct stats_update update;

    if (!lane)
        return;

    name[length] = '\0';

    struct stats_node *node =
        LOAD(spool.crowded)
            ? NULL
            : stats_node_find_or_add(lane, &signalled, stats_root(), name, length, NULL);

    if (node && stats_update_begin(&update, lane, node)) {
        stats_set(&update, place, (uint64_t)number);
        stats_set(&update, SIGNALLED_TIME_AT, clock_unix_ns());
    }
    stats_lane_leave(lane);
}

INTERPOSE(int, kill, (pid_t pid, int number))
{
    int result = REAL(kill)(pid, number);
    bool asks_to_end = number == SIGTERM || number == SIGKILL || number == SIGINT ||
                       number == SIGHUP || number == SIGQUIT;

    if (result == 0 && pid > 0 && asks_to_end)
        note_signal(pid, SIGNALLED_SENT_AT, number);
    return result;
}

/* The kernel has just added the child's bytes to ours. A subshell, which does no I/O of its own,
 * needs a tree from now on, so that readers can follow those bytes up to its own parent. */
static void reaped(pid_t child, int fatal_signal)
{
    runtime_start();
    ledger_add_own_bytes();
    if (fatal_signal)
        note_signal(child, SIGNALLED_FATAL_AT, fatal_signal);
}

#define WAIT(name, parameters, arguments)                                \
    INTERPOSE(pid_t, name, parameters)                                   \
    {                                                                    \
        int own_status = 0;                                              \
                                                                         \
        status = status ? status : &own_status;                          \
                                                                         \
        pid_t child = REAL(name) arguments;                              \
                                                                         \
        if (child > 0)                                                   \
            reaped(child, WIFSIGNALED(*status) ? WTERMSIG(*status) : 0); \
        return child;                                                    \
    }

WAIT(wait, (int *status), (status))
WAIT(waitpid, (pid_t pid, int *status, int options), (pid, status, options))
WAIT(wait3, (int *status, int options, void *usage), (status, options, usage))
WAIT(wait4, (pid_t pid, int *status, int options, void *usage), (pid, status, options, usage))

INTERPOSE(int, waitid, (idtype_t type, id_t id, siginfo_t *news, int options))
{
    int result = REAL(waitid)(type, id, news, options);

    if (result == 0 && news && news->si_pid > 0)
        reaped(news->si_pid,
               news->si_code == CLD_KILLED || news->si_code == CLD_DUMPED ? news->si_status : 0);
    return result;
}
