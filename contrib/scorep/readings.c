#include "contrib/scorep/readings.h"

#include "base/compiler.h"
#include "base/warn.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

enum { CACHE_LINE = 64, NO_READING = 0, BLOCKS = 31 };

struct reading {
    alignas(CACHE_LINE) const struct metric *metric;
    const iotree_total_t *total; /* NULL until its class is registered */
    size_t offset;
    uint64_t thread;
    uint64_t baseline; /* that thread's total when `value` was last brought up to date */
    uint64_t value;
};

/* Block N holds the ids whose highest bit is N, so that a reading never moves. */
static struct reading *blocks[BLOCKS];
static int32_t last_id;
static bool have_begun;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static unsigned block_of(int32_t id)
{
    return 31 - (unsigned)__builtin_clz((unsigned)id);
}

static struct reading *reading_at(int32_t id)
{
    return &blocks[block_of(id)][id - (1 << block_of(id))];
}

static int32_t next_id(void)
{
    if (last_id == INT32_MAX)
        return NO_READING;

    unsigned block = block_of(last_id + 1);

    if (!blocks[block])
        blocks[block] = aligned_alloc(CACHE_LINE, sizeof(struct reading) << block);
    return blocks[block] ? ++last_id : NO_READING;
}

/* Unlike a pthread_t, it is never used again. */
static uint64_t this_thread(void)
{
    static uint64_t threads;
    static __thread uint64_t number;

    if (UNLIKELY(!number))
        number = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    return number;
}

/* A thread's first look at any total settles whose memory it takes over. Put off until a class
 * appears, that could be the memory of a thread that has counted into the class, and ended. */
static void settle_thread_memory(void)
{
    static const iotree_counter_t unused = {"unused", IOTREE_COUNT, IOTREE_SUM, "always 0"};
    iotree_class_t *cls;

    if (!iotree_aggregate_index(0))
        iotree_class_register(&cls, "scorep_plugin", "a total to look at", &unused, 1);
    iotree_aggregate_of_thread(0);
}

static uint64_t total_of_thread(struct reading *reading)
{
    if (UNLIKELY(!reading->total))
        reading->total = metric_search(reading->metric, &reading->offset);
    return reading->total ? iotree_aggregate_of_thread(reading->offset) : 0;
}

static void start_in_this_thread(struct reading *reading)
{
    settle_thread_memory();
    reading->thread = this_thread();
    reading->baseline = total_of_thread(reading);
}

int32_t reading_add(const struct metric *metric)
{
    if (!metric)
        return NO_READING;

    struct reading reading = {.metric = metric, .offset = metric->offset};

    start_in_this_thread(&reading);

    pthread_mutex_lock(&lock);
    int32_t id = next_id();
    if (id != NO_READING)
        *reading_at(id) = reading;
    pthread_mutex_unlock(&lock);

    if (id == NO_READING)
        WARN("no memory for ", metric->name, " in one of Score-P's threads: it stays 0");
    return id;
}

void readings_begin(void)
{
    pthread_mutex_lock(&lock);
    for (int32_t id = last_id; id > NO_READING; id--)
        if (reading_at(id)->thread == this_thread())
            start_in_this_thread(reading_at(id));
    pthread_mutex_unlock(&lock);

    PUBLISH(have_begun, true);
}

uint64_t reading_take(int32_t id)
{
    if (UNLIKELY(id <= NO_READING || !FOLLOW(have_begun)))
        return 0;

    struct reading *reading = reading_at(id);

    /* Score-P can pass the ids of a thread that ended on to a new one. */
    if (UNLIKELY(reading->thread != this_thread()))
        start_in_this_thread(reading);

    uint64_t total = total_of_thread(reading);
    uint64_t change = total - reading->baseline;

    /* Only a level may fall. Other totals do so in a forked child, and through iotree_set. */
    if (LIKELY((int64_t)change >= 0) || reading->total->counter.unit == IOTREE_LEVEL)
        reading->value += change;
    reading->baseline = total;
    return reading->value;
}

void readings_free(void)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        free(blocks[i]);
        blocks[i] = NULL;
    }
    last_id = 0;
    have_begun = false;
}
