#include "io_probes/kernel/tracer/news.h"

#include "io_probes/kernel/tracer/tracee.h"

#include <errno.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Waking a processor that has gone idle can be most of what a stop costs. So after each stop the
 * tracer stays awake for a while, and lets anyone have its processor who wants it. If someone then
 * keeps it, the machine is busy, and sleeping is the quicker way for some time. */
#define AWAKE_NS (200 * UINT64_C(1000))
#define KEPT_NS NS_PER_MS
#define BUSY_NS (20 * NS_PER_MS)
#define SHARED_NS (5 * NS_PER_MS)

enum { PAUSES_FOR_A_SEARCH = 4, PREEMPTIONS_IN_A_ROW = 4 };

/* The kernel always tells of the same threads first, and not when they stopped. So all that it has
 * are fetched before each is served. Those from `first` on are still to be. */
static struct buffer queue;
static size_t first;

static uint64_t quiet_ns; /* when it last had none */

/* Gives what waitpid gave. */
static pid_t ask(struct news *news, bool may_sleep)
{
    news->tid = waitpid(-1, &news->status, __WALL | (may_sleep ? 0 : WNOHANG));
    news->seen = (struct moment){clock_steady_ns(), may_sleep};
    if (news->tid == 0 || may_sleep)
        quiet_ns = news->seen.ns;
    news->quiet_ns = quiet_ns;
    return news->tid;
}

/* A fair scheduler gives a tracer that stays awake half of a processor that it shares with the
 * thread, however often it yields. It knows of that by losing the processor at stop after stop. */
static bool shares_processor(void)
{
    static long preemptions;
    static uint64_t in_a_row;
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    in_a_row = usage.ru_nivcsw == preemptions ? 0 : in_a_row + 1;
    preemptions = usage.ru_nivcsw;
    return in_a_row >= PREEMPTIONS_IN_A_ROW;
}

static pid_t await(struct news *news)
{
    static uint64_t busy_until;
    uint64_t start = clock_steady_ns();

    if (shares_processor())
        busy_until = MAX(busy_until, start + SHARED_NS);

    for (uint64_t now = start;
         now >= busy_until && now - start < AWAKE_NS && !timing_wants_sleep();) {
        if (ask(news, false) != 0)
            return news->tid;

        sched_yield();
        now = clock_steady_ns();
        if (now - quiet_ns > KEPT_NS)
            busy_until = now + BUSY_NS;
    }
    return !timing_wants_sleep() && ask(news, false) != 0 ? news->tid : ask(news, true);
}

/* An exec gives its thread the id of the process's first, which it has killed. What was fetched of
 * that one would be taken for the new thread's. */
static void drop_news_of(pid_t tid)
{
    struct news *kept = (struct news *)(queue.bytes + first);

    for (const struct news *news = kept; (const char *)news < queue.bytes + queue.size; news++)
        if (news->tid != tid)
            *kept++ = *news;
    queue.size = (size_t)((char *)kept - queue.bytes);
}

/* To find that there is no more, the kernel goes through all threads. With thousands that takes
 * long, and is done less often. */
static void fetch_all(void)
{
    static uint64_t due_ns;
    uint64_t asked_ns = clock_steady_ns();
    struct news news;

    if (asked_ns < due_ns && first < queue.size)
        return;

    while (buffer_reserve(&queue, sizeof news) && ask(&news, false) > 0) {
        if (news.status >> 16 == PTRACE_EVENT_EXEC)
            drop_news_of(news.tid);
        buffer_add(&queue, &news, sizeof news);
        asked_ns = clock_steady_ns();
    }
    due_ns = quiet_ns + PAUSES_FOR_A_SEARCH * (quiet_ns - MIN(asked_ns, quiet_ns));
}

static void take_first(struct news *news)
{
    memcpy(news, queue.bytes + first, sizeof *news);
    first += sizeof *news;
    if (2 * first < queue.size)
        return;

    queue.size -= first;
    memmove(queue.bytes, queue.bytes + first, queue.size);
    first = 0;
}

bool news_next(struct news *news)
{
    if (threads_count() > 1)
        fetch_all();
    if (first < queue.size) {
        take_first(news);
        return true;
    }

    while (await(news) < 0)
        if (errno != EINTR)
            return false;
    return true;
}
