#include "io_probes/kernel/observer/observer.h"

#include "base/file.h"
#include "base/syscall.h"
#include "io_probes/kernel/counts.h"
#include "io_probes/kernel/observer/mapped.h"
#include "io_probes/kernel/observer/stall.h"
#include "joblog/jobs/spool_name.h"

#include <errno.h>
#include <ev.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#define USUAL_PAUSE_NS (10 * NS_PER_MS)
#define LONGEST_STOP_NS NS_PER_SECOND

/* Our whole process may use one part in PARTS_OF_A_CORE, and looks at mappings one part in
 * PARTS_FOR_MAPPINGS. What was saved up lets a short job be watched at the usual rate. A debt is
 * paid off over some rounds. */
enum { PARTS_OF_A_CORE = 120, PARTS_FOR_MAPPINGS = 500, MOST_SAVED_NS = 3000000, INSTALMENTS = 8 };

/* The other threads' work counts only up to so many times the round's, or packing the spools of a
 * busy script would leave no room for any. */
enum { MOST_FOR_OTHERS = 3 };

/* A round counts for at most this many pauses. After more, we were stopped along with the job. */
enum { LATEST_ROUND = 20 };

enum { SPOOL_LIMIT = 64 << 20 };

static struct observer {
    struct observer_request request;
    struct watch watch;

    pthread_t thread;
    bool has_thread;
    uint32_t is_done; /* a futex */
    struct ev_loop *loop;
    ev_io timer;
    ev_async stop;

    uint64_t began_ns; /* when the last round began */
    uint64_t pause_ns;
    int64_t cost_ns;     /* of a round, as a moving mean */
    int64_t saved_ns;    /* of the processor time that we may use */
    uint64_t threads_ns; /* the processor time of this thread so far, and of the process */
    uint64_t process_ns;
    uint64_t mappings_due_ns;
} observer;

/* Gives how far a clock of processor time has gone since `last`, which it moves on. */
static uint64_t used_since(clockid_t clock, uint64_t *last)
{
    struct timespec used = {0};
    uint64_t before = *last;

    SYSCALL(clock_gettime, clock, &used);
    *last = clock_ns_of(used);
    return *last - before;
}

static uint64_t used_by_thread(void)
{
    return used_since(CLOCK_THREAD_CPUTIME_ID, &observer.threads_ns);
}

/* `own` is what this thread has used since the last round. */
static void pay_for_round(uint64_t own)
{
    uint64_t all = used_since(CLOCK_PROCESS_CPUTIME_ID, &observer.process_ns);
    int64_t cost = (int64_t)MIN(all, own * (1 + MOST_FOR_OTHERS));

    observer.cost_ns += (cost - observer.cost_ns) / INSTALMENTS;
    observer.saved_ns += (int64_t)(observer.watch.round_ns / PARTS_OF_A_CORE) - cost;
    observer.saved_ns = MIN(observer.saved_ns, MOST_SAVED_NS);
}

static void make_round(bool is_last)
{
    struct watch *watch = &observer.watch;
    uint64_t now = clock_steady_ns();
    uint64_t passed = now - observer.began_ns;

    observer.began_ns = now;
    watch->unix_ns = clock_unix_ns();
    watch->round_ns = MIN(passed, LATEST_ROUND * observer.pause_ns);
    watch_look(watch, is_last);
    stall_charge(watch, passed - watch->round_ns);
}

/* The pauses vary, so that no rhythm of the job's keeps step with them. The timer is the kernel's,
 * since libev asks libc for the time, which a preloaded library may have frozen. */
static void plan_round(void)
{
    int64_t due = observer.cost_ns - observer.saved_ns / INSTALMENTS;

    observer.pause_ns = MAX(USUAL_PAUSE_NS, PARTS_OF_A_CORE * (uint64_t)MAX(due, 0));

    uint64_t pause =
        observer.pause_ns * 3 / 4 + watch_random(&observer.watch, observer.pause_ns / 2);
    const struct itimerspec timer = {.it_value = clock_timespec(pause)};

    SYSCALL(timerfd_settime, observer.timer.fd, 0, &timer, NULL);
}

static void on_timer(struct ev_loop *loop, ev_io *timer, int events)
{
    (void)timer, (void)events;
    make_round(false);

    uint64_t own = used_by_thread();

    if (mapped_look_at_one(&observer.watch, observer.began_ns >= observer.mappings_due_ns)) {
        uint64_t cost = used_by_thread();

        observer.mappings_due_ns = observer.began_ns + PARTS_FOR_MAPPINGS * cost;
        own += cost;
    }

    pay_for_round(own);
    plan_round();
    if (observer.watch.command_has_ended && observer.request.on_end) {
        observer.request.on_end();
        ev_io_stop(loop, timer);
    }
}

static void on_stop(struct ev_loop *loop, ev_async *stop, int events)
{
    (void)stop, (void)events;
    make_round(true);
    ev_break(loop, EVBREAK_ALL);
}

/* What happened before the first round counts for nothing if the job was under way. */
static void *observe(void *unused)
{
    struct watch *watch = &observer.watch;

    (void)unused;
    watch->unix_ns = clock_unix_ns();
    watch_begin(watch, observer.request.command, observer.request.is_under_way);
    if (observer.request.is_under_way) {
        watch_look(watch, false);
        mapped_look_at_all(watch);
        watch->is_under_way = false;
        observer.began_ns = clock_steady_ns();
    }

    used_by_thread();
    used_since(CLOCK_PROCESS_CPUTIME_ID, &observer.process_ns);
    observer.saved_ns = MOST_SAVED_NS;
    plan_round();
    ev_run(observer.loop, 0);

    PUBLISH(observer.is_done, true);
    SYSCALL(futex, &observer.is_done, FUTEX_WAKE_PRIVATE, 1);
    return NULL;
}

static int open_spool(const char *folder)
{
    struct buffer path = {0};

    if (!spool_prepare())
        return ENOMEM;

    BUFFER_JOIN(&path, folder, "/" OBSERVER_SPOOL_NAME);
    spool_lock();

    int error = spool_open_file(buffer_text(&path), SPOOL_LIMIT, 0);

    if (!error && !stats_plant_root(""))
        error = ENOSPC;
    if (!error)
        spool_publish();
    spool_unlock();
    buffer_free(&path);
    return error;
}

static int make_loop(void)
{
    long timer = SYSCALL(timerfd_create, CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);

    if (timer < 0)
        return (int)-timer;

    /* libev aborts if it can't have one more descriptor, by which it is woken. */
    long spare = SYSCALL(dup, timer);

    observer.loop =
        spare < 0 ? NULL : ev_loop_new(EVBACKEND_POLL | EVFLAG_NOENV | EVFLAG_NOSIGMASK);
    SYSCALL(close, spare);
    if (!observer.loop) {
        SYSCALL(close, timer);
        return EMFILE;
    }

    ev_io_init(&observer.timer, on_timer, (int)timer, EV_READ);
    ev_async_init(&observer.stop, on_stop);
    ev_io_start(observer.loop, &observer.timer);
    ev_async_start(observer.loop, &observer.stop);
    return 0;
}

int observer_start(const struct observer_request *request)
{
    observer.request = *request;
    observer.watch.settings = request->settings;
    observer.watch.is_traced = request->is_traced;
    observer.watch.folder = request->folder;
    observer.began_ns = clock_steady_ns();

    int error = proc_is_ours() ? make_loop() : ENOENT;

    if (!error)
        error = open_spool(request->folder);
    if (!error)
        error = pthread_create(&observer.thread, NULL, observe, NULL);
    observer.has_thread = !error;
    return error;
}

/* A thread that hangs in /proc is left behind. */
void observer_stop(void)
{
    const struct timespec until = clock_timespec(clock_steady_ns() + LONGEST_STOP_NS);

    if (!observer.has_thread)
        return;

    observer.has_thread = false;
    ev_async_send(observer.loop, &observer.stop);
    while (!FOLLOW(observer.is_done))
        if (SYSCALL(futex, &observer.is_done, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
                    FUTEX_BITSET_MATCH_ANY) == -ETIMEDOUT)
            return;

    pthread_join(observer.thread, NULL);
    SYSCALL(close, observer.timer.fd);
    ev_loop_destroy(observer.loop);
    watch_end(&observer.watch);
}

/* Only root may open /proc/PID/io of a process that has ended. But its figures are added to ours as
 * we reap it, so the difference is exact however short it was, and whatever it hid. */
int observer_reap(pid_t command)
{
    uint64_t before[LEDGER_COUNTERS_COUNT] = {0};
    uint64_t figures[LEDGER_COUNTERS_COUNT] = {0};
    char text[KERNEL_IO_ROOM];
    struct rusage usage = {0};
    int status = 0;

    observer_stop();

    size_t length = file_read_text("/proc/self/io", text, sizeof text);

    kernel_parse_io(text, before);
    before[LEDGER_READ] += length;
    SYSCALL(wait4, command, &status, 0, &usage);
    file_read_text("/proc/self/io", text, sizeof text);
    kernel_parse_io(text, figures);
    kernel_add_usage(&usage, figures);

    if (FOLLOW(observer.is_done) && observer.watch.commands_ledger)
        watched_set_ledger(observer.watch.commands_ledger, figures, before, clock_unix_ns());
    return status;
}
