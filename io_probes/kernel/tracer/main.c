/* lib/iotree/tracer: takes the command over (launch.h), and then hands out the job's stops. */
#include "base/file.h"
#include "io_probes/kernel/tracer/call.h"
#include "io_probes/kernel/tracer/counting.h"
#include "io_probes/kernel/tracer/filter.h"
#include "io_probes/kernel/tracer/news.h"
#include "io_probes/kernel/tracer/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

/* Without its tracer, each call that the filter stops would fail, so the job must end with it. */
static const long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                            PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                            PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;

/* Stops. */

static void on_event(struct traced_thread *thread, int event, struct moment stopped)
{
    unsigned long message = 0;
    struct stop stop;

    /* It may have been killed since, and then its end is still to come. */
    if (event != PTRACE_EVENT_SECCOMP &&
        ptrace(PTRACE_GETEVENTMSG, thread->tid, NULL, &message) != 0)
        return;

    switch (event) {
    case PTRACE_EVENT_SECCOMP:
        if (stop_read(&stop, thread->tid))
            call_begins(thread, &stop, stopped);
        break;
    case PTRACE_EVENT_CLONE:
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
        thread_find((pid_t)message, thread);
        break;
    case PTRACE_EVENT_EXEC:
        thread_began_program(thread, (pid_t)message);
        break;
    case PTRACE_EVENT_EXIT:
        thread_is_ending(thread, (int)message);
        break;
    default:
        break;
    }
}

static void on_signal(struct traced_thread *thread, int number, struct moment stopped)
{
    struct stop stop;

    if (!stop_read(&stop, thread->tid))
        thread->is_in_call = thread->is_restarted = false;
    else if (number != SYSCALL_STOP)
        signal_comes(thread, &stop, number);
    else if (thread->is_in_call)
        call_ends(thread, &stop, stopped);
    else if (thread->is_restarted)
        signal_follow_restart(thread, &stop);
}

static void on_stop(struct traced_thread *thread, const struct news *news, int event, int number)
{
    struct moment stopped =
        timer_date_stop(&thread->timer, thread->tid, news->seen, news->quiet_ns);

    if (event)
        on_event(thread, event, stopped);
    else
        on_signal(thread, number, stopped);

    if (event != PTRACE_EVENT_SECCOMP && number != SYSCALL_STOP)
        counting_add_pause(timing_held_up(stopped));
    timer_note_resume(&thread->timer);
}

static void serve(const struct news *news)
{
    int event = news->status >> 16;
    int number = WSTOPSIG(news->status);

    if (!WIFSTOPPED(news->status)) {
        thread_has_ended(news->tid, news->status);
        return;
    }

    struct traced_thread *thread = thread_find(news->tid, NULL);

    if (thread)
        on_stop(thread, news, event, number);

    /* After a stop signal it stays stopped, as its parent sees, until SIGCONT. */
    if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
        ptrace(PTRACE_LISTEN, news->tid, NULL, NULL);
        return;
    }

    bool stops_at_call = thread && (thread->is_in_call || thread->is_restarted);
    long delivered = event || number == SYSCALL_STOP ? 0 : number;

    ptrace(stops_at_call ? PTRACE_SYSCALL : PTRACE_CONT, news->tid, NULL, delivered);
}

/* The start. */

static bool take_command(void)
{
    static struct tracer_reply reply;
    pid_t command;

    reply.error = filter_make(&reply);
    if (recv(STDIN_FILENO, &command, sizeof command, 0) != sizeof command)
        return false;

    if (!reply.error && ptrace(PTRACE_SEIZE, command, NULL, options) != 0)
        reply.error = errno;
    send(STDIN_FILENO, &reply, sizeof reply, MSG_NOSIGNAL);
    return !reply.error;
}

/* A daemon of the job keeps the tracer, which is then to hold no terminal, pipe or folder. */
static void stand_aside(void)
{
    int null = open("/dev/null", O_RDWR);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    file_close_range(STDERR_FILENO + 1, UINT_MAX);
    SYSCALL(chdir, "/");
    file_raise_descriptor_limit();
}

/* `iotree run` has blocked all signals, and given it a session of its own. */
int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;

    installation = argv[1];
    counting_prepare();
    if (!take_command())
        return EXIT_FAILURE;

    stand_aside();
    for (struct news news; news_next(&news);)
        serve(&news);
    return EXIT_SUCCESS;
}
