/* What a library's own counters cost. counters_iotree.c and counters_ucx.c each define the
 * functions declared here, and include this file for the rest.
 *
 *   counters_LIBRARY add|add2|churn|dump|aggregate COUNT ROUNDS
 *
 * Prints "NS TOTAL": the processor time of one operation in the quickest round, and the aggregate
 * of the first counter at the end.
 */
#ifndef IOTREE_BENCH_COUNTERS_H
#define IOTREE_BENCH_COUNTERS_H

#include "workload.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#define COUNTER_NAMES "reads", "bytes_read", "writes", "bytes_written", "seeks"

enum { COUNTERS = 5, MOST_ROUNDS = 1000 };

static void start_library(void);
static void *make_node(long number);
static void free_node(void *node);
static inline void add(void *node, unsigned counter, uint64_t amount);
static void dump(void);
static uint64_t first_total(void);

static long count;
static long rounds;
static void *shared_node;

static struct span {
    double start;
    double end;
} spans[MOST_ROUNDS][2];

static double cpu_ns(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double quickest(void (*round)(void))
{
    double best = INFINITY;

    for (long i = 0; i < rounds; i++) {
        double start = cpu_ns();

        round();

        double spent = cpu_ns() - start;

        best = spent < best ? spent : best;
    }
    return best;
}

/* The barrier stands for the work between two updates: nothing stays in a register across it.
 * Unrolled, or the loop's own place in memory would decide the result. */
static void add_round(void)
{
#pragma GCC unroll 8
    for (long left = count; left > 0; left--) {
        add(shared_node, 0, 1);
        __asm__ volatile("" ::: "memory");
    }
}

static void move_to_own_cpu(long which)
{
    cpu_set_t cpus;

    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&cpus) > 1; cpu++)
        if (CPU_ISSET(cpu, &cpus) && which-- != 0)
            CPU_CLR(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void *add_beside_another(void *which)
{
    static atomic_long arrivals;

    move_to_own_cpu((long)which);
    for (long i = 0; i < rounds; i++) {
        for (arrivals++; arrivals < 2 * (i + 1);)
            continue;

        spans[i][(long)which].start = now_ns();
        add_round();
        spans[i][(long)which].end = now_ns();
    }
    return NULL;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of the rounds in which the threads ran side by side, since the quickest would be one
 * where they took turns. 0 if there was none. */
static double add_on_two_threads(void)
{
    static double spent[MOST_ROUNDS];
    size_t kept = 0;
    pthread_t other;

    need(pthread_create(&other, NULL, add_beside_another, (void *)1) == 0, "pthread_create");
    add_beside_another(NULL);
    pthread_join(other, NULL);

    for (long i = 0; i < rounds; i++) {
        const struct span *pair = spans[i];
        double mean = (pair[0].end - pair[0].start + pair[1].end - pair[1].start) / 2;

        if (fabs(pair[0].start - pair[1].start) + fabs(pair[0].end - pair[1].end) < mean / 2)
            spent[kept++] = mean;
    }
    qsort(spent, kept, sizeof *spent, by_size);
    return spent[kept / 2];
}

static void churn_round(void)
{
    for (long i = 0; i < count; i++)
        free_node(make_node(i));
}

static void grow_tree(void)
{
    for (long i = 0; i < count; i++) {
        void *node = make_node(i);

        for (unsigned counter = 0; counter < COUNTERS; counter++)
            add(node, counter, 1 + (uint64_t)i * counter * counter);
    }
}

static void aggregate_round(void)
{
    first_total();
}

static double measure(const char *mode)
{
    if (strcmp(mode, "churn") == 0)
        return quickest(churn_round) / (double)count;

    if (strcmp(mode, "add") == 0 || strcmp(mode, "add2") == 0) {
        shared_node = make_node(0);
        return (strcmp(mode, "add") == 0 ? quickest(add_round) : add_on_two_threads()) /
               (double)count;
    }

    grow_tree();
    return quickest(strcmp(mode, "dump") == 0 ? dump : aggregate_round);
}

int main(int argc, char **argv)
{
    if (argc != 4 || atol(argv[3]) > MOST_ROUNDS) {
        fprintf(stderr, "usage: %s add|add2|churn|dump|aggregate COUNT ROUNDS\n", argv[0]);
        return 2;
    }

    count = atol(argv[2]);
    rounds = atol(argv[3]);
    start_library();

    double ns = measure(argv[1]);

    printf("%.3f %llu\n", ns, (unsigned long long)first_total());
    return EXIT_SUCCESS;
}

#endif
