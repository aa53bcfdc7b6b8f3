#include "base/clock.h"

#include "base/file.h"
#include "base/syscall.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MEASURING_NS = 5000000 };

bool clock_counts_cycles;
static bool is_chosen;

void clock_choose(void)
{
    char source[32];

    file_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                   sizeof source);
    clock_counts_cycles = strcmp(source, CPU_CLOCK_SOURCE) == 0;
    STORE(is_chosen, true);
}

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now = {0};

    /* A sanitizer makes wrapped calls as it starts, before libc has its environment. Its own
     * clock_gettime would crash if it were called that early. */
    if (LIKELY(LOAD(is_chosen) || environ))
        clock_gettime(clock, &now);
    else
        SYSCALL(clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t clock_steady_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

uint64_t clock_unix_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

struct clock_reading clock_read(bool cycles)
{
    struct clock_reading best = {0};
    uint64_t best_spread = UINT64_MAX;

    /* A page fault or a preemption between the clocks would skew every time derived from them. */
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = cycles ? cpu_cycles() : clock_steady_ns();
        uint64_t steady_ns = clock_steady_ns();
        uint64_t unix_ns = clock_unix_ns();
        uint64_t spread = (cycles ? cpu_cycles() : clock_steady_ns()) - before;

        if (spread < best_spread) {
            best_spread = spread;
            best = (struct clock_reading){cycles ? before : steady_ns, steady_ns, unix_ns};
        }
    }
    return best;
}

static bool is_later(struct clock_reading now, struct clock_reading origin)
{
    return now.ticks > origin.ticks && now.steady_ns > origin.steady_ns;
}

/* The steady clock starts anew with the machine, and stands still while it sleeps. */
static bool ran_through(struct clock_reading origin, struct clock_reading now)
{
    uint64_t lost_ns = (now.unix_ns - now.steady_ns) - (origin.unix_ns - origin.steady_ns);

    return is_later(now, origin) && lost_ns + NS_PER_SECOND < 2 * NS_PER_SECOND;
}

static double rate_between(struct clock_reading origin, struct clock_reading now)
{
    return (double)(now.steady_ns - origin.steady_ns) / (double)(now.ticks - origin.ticks);
}

static double measure_cycle(void)
{
    static THREAD_LOCAL double known;

    if (known > 0)
        return known;

    struct clock_reading start = clock_read(true);
    struct clock_reading now;

    do
        now = clock_read(true);
    while (now.steady_ns - start.steady_ns < MEASURING_NS);
    return known = is_later(now, start) ? rate_between(start, now) : 1;
}

double clock_tick_length(struct clock_reading origin, struct clock_reading now)
{
    if (ran_through(origin, now))
        return rate_between(origin, now);
    return now.ticks == now.steady_ns ? 1 : measure_cycle();
}
