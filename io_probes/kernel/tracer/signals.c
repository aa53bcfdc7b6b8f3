#include "io_probes/kernel/tracer/signals.h"

#include "config/dumps.h"

#include <errno.h>
#include <signal.h>

enum { PASS_ARGUMENT = 5 };

#if defined(__x86_64__)

/* The kernel's own error, by which it makes a call again unless a handler runs first. */
enum { RESTART_WITHOUT_HANDLER = 514, TIMEOUT_ARGUMENT = 3 };

static bool has_signal(const char *status, const char *key, int number)
{
    return proc_value_in_base(status, key, 16, 0) & signal_bit(number);
}

/* SIGCONT is left out, since after a stop these calls fail without a tracer too. */
static bool is_ignored(const struct traced_thread *thread, int number)
{
    struct buffer text = {0};
    const char *status = proc_load(&text, thread_proc_id(thread), "status", -1);
    bool is_by_default = number == SIGCHLD || number == SIGURG || number == SIGWINCH;
    bool is_so = has_signal(status, "\nSigIgn:", number) ||
                 (is_by_default && !has_signal(status, "\nSigCgt:", number));

    buffer_free(&text);
    return is_so && number != SIGCONT;
}

static bool has_timeout_in_ms(const struct stop *stop)
{
    return stop_number(stop) == SYS_epoll_wait || stop_number(stop) == SYS_epoll_pwait;
}

/* The kernel drops an ignored signal at once, unless the thread is traced. It then wakes the
 * thread, and the few calls that the kernel never makes again, such as epoll_wait, would fail with
 * EINTR. How long one had waited isn't known the first time, so its timeout starts anew then. */
static bool restart_if_ignored(struct traced_thread *thread, struct stop *stop, int number)
{
    unsigned long long *timeout = stop_argument(stop, TIMEOUT_ARGUMENT);
    long call = stop_number(stop);
    uint64_t now = clock_steady_ns();

    if (call < 0 || call == SYS_close || call == SYS_connect ||
        (long)*stop_result(stop) != -EINTR || !is_ignored(thread, number))
        return false;

    *stop_result(stop) = (unsigned long long)-RESTART_WITHOUT_HANDLER;
    if (!has_timeout_in_ms(stop) || (int)*timeout < 0)
        return true;

    if (!thread->is_restarted)
        thread->deadline_ns = now + (uint64_t)(int)*timeout * NS_PER_MS;
    thread->is_restarted = true;
    return true;
}

/* The timeout is shorter only while the thread is in the kernel. */
void signal_follow_restart(struct traced_thread *thread, struct stop *stop)
{
    unsigned long long *timeout = stop_argument(stop, TIMEOUT_ARGUMENT);
    long result = (long)*stop_result(stop);
    uint64_t now = clock_steady_ns();

    thread->is_restarted = has_timeout_in_ms(stop) && (result == -ENOSYS || result == -EINTR);
    if (!has_timeout_in_ms(stop))
        return;

    if (result == -ENOSYS) {
        thread->timeout = *timeout;
        *timeout = (MAX(thread->deadline_ns, now) - now + NS_PER_MS - 1) / NS_PER_MS;
    } else {
        *timeout = thread->timeout;
    }
    stop_write(stop);
}

#else

/* By now the result has taken the place of the call's first argument, so it can't be made again. */
static bool restart_if_ignored(struct traced_thread *thread, struct stop *stop, int number)
{
    (void)thread, (void)stop, (void)number;
    return false;
}

void signal_follow_restart(struct traced_thread *thread, struct stop *stop)
{
    (void)thread, (void)stop;
}

#endif

/* A handler would start with the pass in its register. A call that is made again without the pass
 * is stopped, and found to be the probes'. */
void signal_comes(struct traced_thread *thread, struct stop *stop, int number)
{
    bool has_pass = *stop_argument(stop, PASS_ARGUMENT) == PASS;
    bool is_restarted = restart_if_ignored(thread, stop, number);

    thread->is_restarted &= is_restarted;
    if (has_pass)
        *stop_argument(stop, PASS_ARGUMENT) = 0;
    if (has_pass || is_restarted)
        stop_write(stop);
}
