#include "base/clock.h"

#include "base/file.h"
#include "base/symbols.h"
#include "base/syscall.h"

#include <string.h>
#include <time.h>

enum { MEASURING_NS = 5000000 };

typedef int clock_function(clockid_t clock, struct timespec *now);

bool clock_counts_cycles;
bool clock_reads_cycles;

static clock_function *kernels_clock;

/* Once the counter is out of reach, cycles are worked out from the steady clock. */
static struct clock_reading last_counted;
static double cycle_length;
static bool has_lost_counter;

void clock_choose(void)
{
    char source[32];

    file_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                   sizeof source);
    clock_counts_cycles = strcmp(source, CPU_CLOCK_SOURCE) == 0;
    clock_reads_cycles = clock_counts_cycles && !LOAD(has_lost_counter);
}

static int ask_the_kernel(clockid_t clock, struct timespec *now)
{
    return (int)SYSCALL(clock_gettime, clock, now);
}

/* libc's function may be another library's, which shifts or freezes the time (libfaketime) or isn't
 * ready yet (a sanitizer's). So this finds the vDSO's, which the loader lists after the program. */
static clock_function *find_clock(void)
{
    const struct link_map *program = _r_debug.r_map;
    void *found =
        program && program->l_next ? symbol_address(program->l_next, CPU_VDSO_CLOCK, NULL) : NULL;
    clock_function *none = NULL;

    __atomic_compare_exchange_n(&kernels_clock, &none,
                                found ? (clock_function *)found : ask_the_kernel, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return LOAD(kernels_clock);
}

static uint64_t read_ns(clockid_t clock)
{
    clock_function *read = LOAD(kernels_clock);
    struct timespec now = {0};

    (LIKELY(read) ? read : find_clock())(clock, &now);
    return clock_ns_of(now);
}

uint64_t clock_steady_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

uint64_t clock_coarse_ns(void)
{
    return read_ns(CLOCK_MONOTONIC_COARSE);
}

uint64_t clock_unix_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

static uint64_t read_cycles(void)
{
    if (!FOLLOW(has_lost_counter))
        return cpu_cycles();

    uint64_t passed_ns = clock_steady_ns() - last_counted.steady_ns;

    return last_counted.ticks + (uint64_t)((double)passed_ns / cycle_length);
}

uint64_t clock_ticks_without_counter(void)
{
    return clock_counts_cycles ? read_cycles() : clock_steady_ns();
}

struct clock_reading clock_read(bool cycles)
{
    struct clock_reading best = {0};
    uint64_t best_spread = UINT64_MAX;

    /* A page fault or a preemption between the clocks would skew every time derived from them. */
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = cycles ? read_cycles() : clock_steady_ns();
        uint64_t steady_ns = clock_steady_ns();
        uint64_t unix_ns = clock_unix_ns();
        uint64_t spread = (cycles ? read_cycles() : clock_steady_ns()) - before;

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

/* The vDSO reads the counter too. */
void clock_give_up_counter(void)
{
    if (FOLLOW(has_lost_counter))
        return;

    cycle_length = measure_cycle();
    last_counted = clock_read(true);
    STORE(kernels_clock, ask_the_kernel);
    PUBLISH(has_lost_counter, true);
    STORE(clock_reads_cycles, false);
}

void clock_sleep(uint64_t ns)
{
    struct timespec length = clock_timespec(ns);

    SYSCALL(nanosleep, &length, NULL);
}
