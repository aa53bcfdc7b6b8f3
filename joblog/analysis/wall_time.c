#include "joblog/analysis/wall_time.h"

#include <math.h>
#include <stdlib.h>

/* The time from one start or end of a worker to the next. */
struct stretch {
    double start;
    double busiest;      /* the greatest density in it */
    long double squares; /* how much the sum of squared densities changes as it starts */
    long double loss;    /* for each unit of squared density, in all stretches before */
    size_t next_open;    /* itself until `busiest` is known; then a later one */
};

struct life {
    struct worker *worker;
    double density; /* the share of it that went to I/O; threads can take it past 1 */
    size_t first;
    size_t past;
};

static int by_start(const void *a, const void *b)
{
    double x = ((const struct stretch *)a)->start;
    double y = ((const struct stretch *)b)->start;

    return (x > y) - (x < y);
}

static int densest_first(const void *a, const void *b)
{
    double x = ((const struct life *)a)->density;
    double y = ((const struct life *)b)->density;

    return (x < y) - (x > y);
}

/* Sorts them, and keeps each start once. Gives how many are left. */
static size_t cut(struct stretch *stretches, size_t count)
{
    size_t kept = 0;

    qsort(stretches, count, sizeof *stretches, by_start);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && stretches[i].start == stretches[kept - 1].start)
            continue;
        stretches[kept] = (struct stretch){.start = stretches[i].start, .next_open = kept};
        kept++;
    }
    return kept;
}

static size_t stretch_at(const struct stretch *stretches, size_t count, double start)
{
    const struct stretch key = {.start = start};
    const struct stretch *found = bsearch(&key, stretches, count, sizeof key, by_start);

    return (size_t)(found - stretches);
}

static size_t first_open(struct stretch *stretches, size_t at)
{
    while (stretches[at].next_open != at)
        at = stretches[at].next_open = stretches[stretches[at].next_open].next_open;
    return at;
}

/* The densest life comes first, so each stretch is marked once. */
static void mark(struct stretch *stretches, const struct life *life)
{
    for (size_t at = life->first; (at = first_open(stretches, at)) < life->past;) {
        stretches[at].busiest = life->density;
        stretches[at].next_open = at + 1;
    }
    stretches[life->first].squares += life->density * life->density;
    stretches[life->past].squares -= life->density * life->density;
}

static void add_up_losses(struct stretch *stretches, size_t count)
{
    long double squares = 0;

    for (struct stretch *at = stretches; at + 1 < stretches + count; at++) {
        double lost = fmin(at->busiest, 1) * (at[1].start - at->start);

        squares += at->squares;
        at[1].loss = at->loss + (lost > 0 ? lost / fmaxl(squares, at->busiest * at->busiest) : 0);
    }
}

static void weigh(struct life *lives, size_t count, struct stretch *stretches)
{
    size_t stretch_count = cut(stretches, 2 * count);

    qsort(lives, count, sizeof *lives, densest_first);
    for (struct life *life = lives; life < lives + count; life++) {
        life->first = stretch_at(stretches, stretch_count, life->worker->start);
        life->past = stretch_at(stretches, stretch_count, life->worker->end);
        mark(stretches, life);
    }

    add_up_losses(stretches, stretch_count);
    for (const struct life *life = lives; life < lives + count; life++) {
        double loss = (double)(stretches[life->past].loss - stretches[life->first].loss);

        life->worker->weight = loss * life->density * life->density / life->worker->io_seconds;
    }
}

bool wall_time_weigh(struct worker *const *workers, size_t count)
{
    struct life *lives = calloc(count + 1, sizeof *lives);
    struct stretch *stretches = calloc(2 * count + 1, sizeof *stretches);
    bool has_memory = lives && stretches;
    size_t busy = 0;

    for (size_t i = 0; has_memory && i < count; i++) {
        struct worker *worker = workers[i];
        double length = worker->end - worker->start;

        worker->weight = 0;
        if (worker->io_seconds <= 0 || length <= 0)
            continue;

        stretches[2 * busy].start = worker->start;
        stretches[2 * busy + 1].start = worker->end;
        lives[busy++] = (struct life){.worker = worker, .density = worker->io_seconds / length};
    }
    if (has_memory)
        weigh(lives, busy, stretches);

    free(lives);
    free(stretches);
    return has_memory;
}
