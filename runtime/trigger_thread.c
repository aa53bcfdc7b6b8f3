#include "runtime/trigger_thread.h"

#include "bytes/warn.h"
#include "os/file.h"
#include "os/pages.h"
#include "runtime/dumper.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONELINESS_CHECK_NS = 50 * 1000 * 1000 };

static pthread_key_t first_thread;
static bool first_thread_has_ended;

/* The program's stream, under its usual number in our own table. It is ours only for one dump, or
 * its reader would never see the end of a pipe that the program has closed. */
static void borrow_stream(int fd, const char *link)
{
    long process = SYSCALL(pidfd_open, SYSCALL(getpid), 0);
    long copy = process < 0 ? process : SYSCALL(pidfd_getfd, process, fd, 0);

    if (process >= 0)
        SYSCALL(close, process);
    if (copy < 0 && copy != -EBADF)
        copy = SYSCALL(openat, AT_FDCWD, link, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK);
    if (copy >= 0 && copy != fd) {
        SYSCALL(dup3, copy, fd, 0);
        SYSCALL(close, copy);
    }
}

static void dump(bool has_own_descriptors)
{
    if (has_own_descriptors && dumper_uses(SINK_STDOUT))
        borrow_stream(STDOUT_FILENO, "/proc/self/fd/1");
    if (has_own_descriptors)
        borrow_stream(STDERR_FILENO, "/proc/self/fd/2");

    dumper_dump();
    if (has_own_descriptors)
        SYSCALL(close_range, STDOUT_FILENO, STDERR_FILENO, 0);
}

/* Moves the timers that are due on, and gives the time of the next one. */
static uint64_t next_deadline(uint64_t *deadlines, uint64_t now)
{
    const struct triggers *triggers = &runtime_settings.stats_trigger;
    uint64_t next = UINT64_MAX;

    for (size_t i = 0; i < triggers->timer_count; i++) {
        uint64_t interval = triggers->timers_ns[i];

        if (deadlines[i] <= now)
            deadlines[i] = deadlines[i] + interval > now + interval / 2 && deadlines[i]
                               ? deadlines[i] + interval
                               : now + interval;
        if (deadlines[i] < next)
            next = deadlines[i];
    }
    return next;
}

static void sleep_until(uint64_t deadline)
{
    uint32_t *requests = &spool_header()->dump_requests;
    uint32_t seen = FOLLOW(*requests);
    struct timespec until = {.tv_sec = (time_t)(deadline / NS_PER_SECOND),
                             .tv_nsec = (long)(deadline % NS_PER_SECOND)};

    if (!dumper_is_asked())
        SYSCALL(futex, requests, FUTEX_WAIT_BITSET, seen, &until, NULL, FUTEX_BITSET_MATCH_ANY);
}

/* The process's first thread stays in the count after it has ended, but has no folder any more.
 * Asking opens nothing that the program could see. Without /proc we can't tell, and go. */
static bool is_last_thread(void)
{
    enum { LINKS_OF_A_FOLDER = 2, FIRST_THREAD_AND_OURS = 2 };
    struct stat threads = {0};
    char letter;

    SYSCALL(newfstatat, AT_FDCWD, "/proc/self/task", &threads, 0);
    return threads.st_nlink <= LINKS_OF_A_FOLDER + FIRST_THREAD_AND_OURS &&
           SYSCALL(readlinkat, AT_FDCWD, "/proc/self/cwd", &letter, 1) == -ENOENT;
}

/* A process lives while any thread does. So once the one that started us has ended, ours hands
 * over to one that ends when it is the last, and that shares the program's descriptors because it
 * then runs the exit handlers. */
static void *watch(void *is_heir)
{
    size_t size = (runtime_settings.stats_trigger.timer_count + 1) * sizeof(uint64_t);
    uint64_t *deadlines = pages_map(size);
    bool has_own_descriptors = !is_heir && SYSCALL(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
    uint64_t next = deadlines ? next_deadline(deadlines, clock_steady_ns()) : 0;

    SYSCALL(prctl, PR_SET_NAME, "iotree");
    while (deadlines && runtime_start() &&
           !(is_heir ? is_last_thread() : FOLLOW(first_thread_has_ended))) {
        uint64_t soon = clock_steady_ns() + LONELINESS_CHECK_NS;

        sleep_until(is_heir && soon < next ? soon : next);
        if (clock_steady_ns() >= next || dumper_is_asked()) {
            dump(has_own_descriptors);
            next = next_deadline(deadlines, clock_steady_ns());
        }
    }
    pages_unmap(deadlines, size);
    return NULL;
}

static pthread_t watcher;
static bool is_watching;

static void spawn(bool is_heir)
{
    int program_errno = errno;
    sigset_t all;
    sigset_t before;

    /* Through libc, which keeps open the signal that setuid sends to every thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int error = pthread_create(&watcher, NULL, watch, is_heir ? &watcher : NULL);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    is_watching = !error;
    if (error)
        WARN("can't start a thread (", file_error_text(error), "): no dumps on a timer or signal");
    errno = program_errno;
}

static void hand_over(void *unused)
{
    (void)unused;
    if (!is_watching || !runtime_start())
        return;

    PUBLISH(first_thread_has_ended, true);
    while (pthread_tryjoin_np(watcher, NULL) == EBUSY) {
        SYSCALL(futex, &spool_header()->dump_requests, FUTEX_WAKE, INT32_MAX);
        SYSCALL(nanosleep, &(struct timespec){.tv_nsec = 100000}, NULL);
    }
    spawn(true);
}

static void start_in_process(void)
{
    first_thread_has_ended = false;
    pthread_setspecific(first_thread, &first_thread);
    spawn(false);
}

void trigger_thread_start(void)
{
    if (pthread_key_create(&first_thread, hand_over) != 0)
        return;

    /* Making a thread starts the allocator, whose own fork handlers then come before ours. */
    start_in_process();
    pthread_atfork(NULL, NULL, start_in_process);
}
