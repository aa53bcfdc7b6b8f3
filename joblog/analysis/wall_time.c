#include "joblog/analysis/wall_time.h"

#include <math.h>
#include <stdlib.h>

/* The time from one start or end of a worker to the next. */
struct slice {
    double start;
    double busiest;      /* the greatest density in it */
    long double squares; /* how much the sum of squared densities changes as it starts */
    long double loss;    /* for each unit of squared density, in all slices before */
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
    double x = ((const struct slice *)a)->start;
    double y = ((const struct slice *)b)->start;

    return COMPARE(x, y);
}

static int densest_first(const void *a, const void *b)
{
    double x = ((const struct life *)a)->density;
    double y = ((const struct life *)b)->density;

    return COMPARE(y, x);
}

/* Sorts them, and keeps each start once. Gives how many are left. */
static size_t cut(struct slice *slices, size_t count)
{
    size_t kept = 0;

    qsort(slices, count, sizeof *slices, by_start);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && slices[i].start == slices[kept - 1].start)
            continue;
        slices[kept] = (struct slice){.start = slices[i].start, .next_open = kept};
        kept++;
    }
    return kept;
}

static size_t slice_at(const struct slice *slices, size_t count, double start)
{
    const struct slice key = {.start = start};
    const struct slice *found = bsearch(&key, slices, count, sizeof key, by_start);

    return (size_t)(found - slices);
}

static size_t first_open(struct slice *slices, size_t at)
{
    while (slices[at].next_open != at)
        at = slices[at].next_open = slices[slices[at].next_open].next_open;
    return at;
}

/* The densest life comes first, so each slice is marked once. */
static void mark(struct slice *slices, const struct life *life)
{
    for (size_t at = life->first; (at = first_open(slices, at)) < life->past;) {
        slices[at].busiest = life->density;
        slices[at].next_open = at + 1;
    }
    slices[life->first].squares += life->density * life->density;
    slices[life->past].squares -= life->density * life->density;
}

static void add_up_losses(struct slice *slices, size_t count)
{
    long double squares = 0;

    for (struct slice *at = slices; at + 1 < slices + count; at++) {
        double lost = fmin(at->busiest, 1) * (at[1].start - at->start);

        squares += at->squares;
        at[1].loss = at->loss + (lost > 0 ? lost / fmaxl(squares, at->busiest * at->busiest) : 0);
    }
}

static void weigh(struct life *lives, size_t count, struct slice *slices)
{
    size_t slice_count = cut(slices, 2 * count);

    qsort(lives, count, sizeof *lives, densest_first);
    for (struct life *life = lives; life < lives + count; life++) {
        life->first = slice_at(slices, slice_count, life->worker->start);
        life->past = slice_at(slices, slice_count, life->worker->end);
        mark(slices, life);
    }

    add_up_losses(slices, slice_count);
    for (const struct life *life = lives; life < lives + count; life++) {
        double loss = (double)(slices[life->past].loss - slices[life->first].loss);

        life->worker->weight = loss * life->density * life->density / life->worker->seconds;
    }
}

/* Sets the weight of each worker's `seconds`. False when memory runs out. */
static bool weigh_workers(const struct buffer *workers)
{
    struct buffer lives = {0};
    struct buffer slices = {0};

    BUFFER_EACH (struct worker *, each, workers) {
        struct worker *worker = *each;
        double length = worker->end - worker->start;
        const struct life life = {.worker = worker, .density = ratio(worker->seconds, length)};
        const struct slice ends[] = {{.start = worker->start}, {.start = worker->end}};

        worker->weight = 0;
        if (life.density > 0) {
            buffer_add(&lives, &life, sizeof life);
            buffer_add(&slices, ends, sizeof ends);
        }
    }

    bool fits = !lives.failed && !slices.failed;

    if (fits && lives.size > 0)
        weigh((void *)lives.bytes, BUFFER_COUNT(struct life, &lives), (void *)slices.bytes);
    buffer_free(&lives);
    buffer_free(&slices);
    return fits;
}

double wall_time_of(const struct buffer *workers)
{
    double total = 0;

    if (!weigh_workers(workers))
        return 0;

    BUFFER_EACH (struct worker *, worker, workers)
        total += (*worker)->seconds * (*worker)->weight;
    return total;
}

static void load_workers(struct usage *usage)
{
    BUFFER_EACH (const struct portion, portion, &usage->portions) {
        struct worker *worker = portion->worker;

        if (!worker) {
            usage->shared_seconds += portion_counts(portion) ? portion->seconds : 0;
            continue;
        }

        worker->io_seconds += portion_counts(portion) ? portion->seconds : 0;
        for (enum direction way = 0; portion->use && way < DIRECTIONS; way++) {
            worker->top_bytes += portion->use->is_top ? portion_details(portion).bytes[way] : 0;
            worker->bytes[way] +=
                portion->use->is_counted ? portion_details(portion).bytes[way] : 0;
        }
    }

    BUFFER_EACH (struct worker *, worker, &usage->workers)
        if (usage->busiest ? (*worker)->io_seconds > usage->busiest->io_seconds
                           : (*worker)->io_seconds > 0 || (*worker)->process)
            usage->busiest = *worker;
}

static void find_lives(struct usage *usage)
{
    double longest = usage->busiest ? usage->busiest->io_seconds : 0;

    usage->run_seconds = job_info_run_seconds(&usage->reader->log.job);
    if (usage->run_seconds <= 0)
        usage->run_seconds = longest + usage->shared_seconds;
    usage->own_seconds = usage->run_seconds;

    /* Each shared row has a slowest rank of its own, so their sum may exceed the run. */
    usage->shared_seconds = fmin(usage->shared_seconds, fmax(usage->run_seconds - longest, 0));

    BUFFER_EACH (struct worker *, each, &usage->workers) {
        struct worker *worker = *each;

        worker->seconds = worker->io_seconds;
        worker->end = fmin(worker->end, usage->run_seconds);
        if (worker->end <= worker->start) {
            worker->start = 0;
            worker->end = usage->run_seconds;
        }

        /* Darshan's logs have no processes, and their ranks are MPI's. */
        if (!worker->process)
            worker->team = TEAM_OF_ALL_RANKS;
    }
}

static double weighed(const struct portion *portion)
{
    return portion_counts(portion)
               ? portion->seconds * (portion->worker ? portion->worker->weight : 1)
               : 0;
}

static void spread(struct usage *usage)
{
    double total = 0;

    BUFFER_EACH (const struct portion, portion, &usage->portions)
        total += weighed(portion);
    usage->io_seconds = fmin(total, usage->run_seconds);

    BUFFER_EACH (const struct portion, portion, &usage->portions)
        if (portion_counts(portion))
            *(portion->use ? &portion->use->wall : &portion_folder(portion)->wall) +=
                weighed(portion) * ratio(usage->io_seconds, total);

    /* The other layers of a stack get their parts of its top layer's time. */
    BUFFER_EACH (struct file *, file, &usage->files) {
        EACH_USE (use, *file) {
            const struct use *top = file_top(*file, use->layer);

            if (use != top)
                use->wall = top->wall * ratio((double)use->slowest_ns, (double)top->slowest_ns);
        }
    }
}

/* Members of a team that took turns didn't hold each other up. */
static bool is_beside(const struct worker *worker, const struct worker *busiest)
{
    double grace = (busiest->end - busiest->start) / 4;

    return worker->team == busiest->team &&
           (worker->team == TEAM_OF_ALL_RANKS ||
            (worker->end > busiest->start && worker->start < busiest->start + grace));
}

static struct team_balance balance_around(const struct usage *usage, const struct worker *busiest)
{
    struct team_balance team = {0, busiest->rank, busiest->io_seconds,
                                .busiest_bytes = busiest->top_bytes};
    int64_t ranks = usage->reader->log.job.ranks;

    BUFFER_EACH (struct worker *, worker, &usage->workers) {
        if (is_beside(*worker, busiest)) {
            team.workers++;
            team.mean_seconds += (*worker)->io_seconds;
            team.mean_bytes += (double)(*worker)->top_bytes;
        }
    }

    /* Without a trailer, idle ranks are known only by their number. */
    if (usage->processes.size == 0 && ranks > (int64_t)team.workers)
        team.workers = (uint64_t)ranks;
    team.mean_seconds = ratio(team.mean_seconds, (double)team.workers);
    team.mean_bytes = ratio(team.mean_bytes, (double)team.workers);
    return team;
}

bool wall_time_spread(struct usage *usage)
{
    load_workers(usage);
    find_lives(usage);
    if (!weigh_workers(&usage->workers))
        return false;

    spread(usage);
    if (usage->busiest)
        usage->balance = balance_around(usage, usage->busiest);
    return true;
}

/* Of the reads or the writes; with DIRECTIONS, of all calls. It is 0 if memory runs out. */
static double time_alone(const struct usage *usage, const struct buffer *chosen, enum direction way)
{
    double total = 0;

    BUFFER_EACH (struct worker *, worker, &usage->workers)
        (*worker)->seconds = 0;
    BUFFER_EACH (const struct portion *, each, chosen) {
        const struct portion *portion = *each;

        *(portion->worker ? &portion->worker->seconds : &total) +=
            way == DIRECTIONS ? portion->seconds : portion_details(portion).moving[way];
    }

    return chosen->failed ? 0 : total + wall_time_of(&usage->workers);
}

struct clock_time wall_time_alone(const struct usage *usage, const struct buffer *chosen)
{
    if (chosen->size == 0)
        return (struct clock_time){0};
    return (struct clock_time){
        time_alone(usage, chosen, DIRECTIONS),
        {time_alone(usage, chosen, READING), time_alone(usage, chosen, WRITING)}};
}
