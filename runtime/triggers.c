#include "runtime/triggers.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/glibc.h"
#include "base/names.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "runtime/dumps.h"
#include "runtime/runtime.h"
#include "stats/view.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* How often an heir (see `watch`) asks whether it is the last thread. */
enum { LONELINESS_CHECK_NS = 50 * 1000 * 1000 };

static uint64_t our_signals;
static BULKY struct sigaction programs[LAST_SIGNAL + 1]; /* guarded by the spool's lock */

static pthread_key_t first_thread;
static bool is_told_to_end;
static long watcher_id; /* 0 until it runs */

/* Guarded by `changing`. */
static struct mutex changing;
static pthread_t watcher;
static long watched_process; /* 0 if there is no watcher */
static bool is_heir;

/* The handler. */

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void on_signal(int number, siginfo_t *details, void *context)
{
    if (runtime_start())
        spool_request_dump(spool_header());

    spool_lock();
    struct sigaction action = programs[number];
    if (action.sa_flags & SA_RESETHAND)
        programs[number].sa_handler = SIG_DFL;
    spool_unlock();

    if (is_function(&action) && (action.sa_flags & SA_SIGINFO))
        action.sa_sigaction(number, details, context);
    else if (is_function(&action))
        action.sa_handler(number);
}

/* The kernel applies the program's mask and flags, as it would have. */
static struct sigaction in_front_of(const struct sigaction *action)
{
    struct sigaction front = *action;

    if (!is_function(action))
        front.sa_flags = SA_RESTART | SA_ONSTACK | (action->sa_flags & SA_NOCLDWAIT);

    /* Ignoring SIGCHLD also says that children leave no zombies. Other signals skip this flag. */
    if (action->sa_handler == SIG_IGN)
        front.sa_flags |= SA_NOCLDWAIT;
    front.sa_flags = (int)((unsigned)front.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    front.sa_sigaction = on_signal;
    return front;
}

bool trigger_signal_is_ours(int number)
{
    return number >= 1 && number <= LAST_SIGNAL && (LOAD(our_signals) & signal_bit(number)) &&
           !runtime_in_vfork_child();
}

int trigger_signal_swap(sigaction_function *real_sigaction, int number,
                        const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0};

    spool_lock();

    struct sigaction before = programs[number];

    /* A program that found our handler behind libc's back is putting back what it found. */
    if (wanted.sa_sigaction == on_signal)
        wanted = before;

    struct sigaction front = in_front_of(&wanted);
    int result = action ? real_sigaction(number, &front, NULL) : 0;

    if (action && result == 0)
        programs[number] = wanted;
    spool_unlock();

    if (old && result == 0)
        *old = before;
    return result;
}

static void install_signals(void)
{
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        uint64_t bit = signal_bit(number);
        struct sigaction found;

        if ((runtime_settings.stats_trigger.signals & bit) &&
            sigaction(number, NULL, &found) == 0 &&
            trigger_signal_swap(sigaction, number, &found, NULL) == 0)
            STORE(our_signals, our_signals | bit);
    }
}

/* The thread. */

/* The program's stream, under its usual number in our own table. It is ours only for one dump, or
 * its reader would never see the end of a pipe that the program has closed. */
static void borrow_stream(int fd)
{
    int copy = file_borrow(SYSCALL(getpid), fd);

    if (copy >= 0 && copy != fd) {
        SYSCALL(dup3, copy, fd, 0);
        SYSCALL(close, copy);
    }
}

static void dump(bool has_own_descriptors)
{
    if (has_own_descriptors && dumper_sends_to(&own_dumper, SINK_STDOUT))
        borrow_stream(STDOUT_FILENO);
    if (has_own_descriptors)
        borrow_stream(STDERR_FILENO);

    dumps_make();
    if (has_own_descriptors)
        SYSCALL(close_range, STDOUT_FILENO, STDERR_FILENO, 0);
}

static void sleep_until(uint64_t deadline)
{
    uint32_t *requests = &spool_header()->dump_requests;
    uint32_t seen = FOLLOW(*requests);
    struct timespec until = clock_timespec(deadline);

    if (!spool_dump_is_asked(spool_header()))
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
 * over to an heir, which ends when it is the last. The heir shares the program's descriptors,
 * because it then runs the exit handlers. */
static void *watch(void *unused)
{
    size_t size = (runtime_settings.stats_trigger.timer_count + 1) * sizeof(uint64_t);
    uint64_t *deadlines = pages_map(size);
    bool has_own_descriptors = !is_heir && SYSCALL(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
    uint64_t next =
        deadlines ? dumper_first_deadline(&own_dumper, deadlines, clock_steady_ns()) : 0;

    SYSCALL(prctl, PR_SET_NAME, "iotree");
    PUBLISH(watcher_id, SYSCALL(gettid));
    while (deadlines && runtime_start() && !FOLLOW(is_told_to_end) &&
           !(is_heir && is_last_thread())) {
        uint64_t soon = clock_steady_ns() + LONELINESS_CHECK_NS;

        sleep_until(is_heir ? MIN(soon, next) : next);
        if (clock_steady_ns() >= next || spool_dump_is_asked(spool_header())) {
            dump(has_own_descriptors);
            next = dumper_next_deadline(&own_dumper, deadlines, clock_steady_ns());
        }
    }
    pages_unmap(deadlines, size);
    return unused;
}

static void spawn(void)
{
    int program_errno = errno;
    sigset_t all;
    sigset_t before;

    is_told_to_end = false;
    watcher_id = 0;

    /* Through libc, which keeps open the signal that setuid sends to every thread. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);

    int error = LIBPTHREAD(pthread_create)(&watcher, NULL, watch, NULL);

    sigprocmask(SIG_SETMASK, &before, NULL);
    STORE(watched_process, error ? 0 : SYSCALL(getpid));
    if (error)
        WARN("can't start a thread (", error_text(error), "): no dumps on a timer or signal");
    errno = program_errno;
}

static void wait_a_moment(void)
{
    clock_sleep(NS_PER_MS / 10);
}

/* A child that libc didn't fork has no watcher, only its parent's notes. If this gives true, the
 * caller holds `changing`. */
static bool take_watcher(void)
{
    if (!LOAD(watched_process) || LOAD(watched_process) != SYSCALL(getpid) ||
        !mutex_take(&changing))
        return false;

    if (!watched_process || pthread_equal(watcher, pthread_self())) {
        mutex_release(&changing);
        return false;
    }

    while (!FOLLOW(watcher_id))
        wait_a_moment();
    return true;
}

/* The kernel counts a thread for a little longer than libc does. */
static void end_watcher(void)
{
    PUBLISH(is_told_to_end, true);
    while (LIBPTHREAD(pthread_tryjoin_np)(watcher, NULL) == EBUSY) {
        if (runtime_is_counting())
            SYSCALL(futex, &spool_header()->dump_requests, FUTEX_WAKE, INT32_MAX);
        wait_a_moment();
    }
    while (SYSCALL(tgkill, watched_process, watcher_id, 0) == 0)
        wait_a_moment();
}

bool trigger_thread_pause(void)
{
    if (!take_watcher())
        return false;

    end_watcher();
    return true;
}

void trigger_thread_resume(void)
{
    spawn();
    mutex_release(&changing);
}

static bool has_our_capabilities(long thread_id)
{
    struct __user_cap_header_struct ours = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_header_struct theirs = {_LINUX_CAPABILITY_VERSION_3, (int)thread_id};
    struct __user_cap_data_struct sets[2][_LINUX_CAPABILITY_U32S_3] = {0};

    return SYSCALL(capget, &ours, sets[0]) < 0 || SYSCALL(capget, &theirs, sets[1]) < 0 ||
           memcmp(sets[0], sets[1], sizeof sets[0]) == 0;
}

void trigger_thread_match_capabilities(void)
{
    if (!take_watcher())
        return;

    if (!has_our_capabilities(watcher_id)) {
        end_watcher();
        spawn();
    }
    mutex_release(&changing);
}

static void hand_over(void *unused)
{
    (void)unused;
    if (trigger_thread_pause()) {
        is_heir = true;
        trigger_thread_resume();
    }
}

static void start_in_process(void)
{
    changing = (struct mutex){0};
    is_heir = false;
    LIBPTHREAD(pthread_setspecific)(first_thread, &first_thread);
    spawn();
}

static void start_tree(void)
{
    runtime_start();
}

void triggers_start(void)
{
    install_signals();

    /* A forked child is dumped even if it never counts a call. */
    if (dumps_maker() == DUMPS_BY_RUN) {
        pthread_atfork(NULL, NULL, start_tree);
        return;
    }
    if (LIBPTHREAD(pthread_key_create)(&first_thread, hand_over) != 0)
        return;

    /* Making a thread starts the allocator, whose own fork handlers then come before ours. */
    start_in_process();
    pthread_atfork(NULL, NULL, start_in_process);
}
