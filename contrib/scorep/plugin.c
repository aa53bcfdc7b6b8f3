/* The callbacks that Score-P calls, and the entry point that lists them. */
#include "base/buffer.h"
#include "base/warn.h"
#include "config/settings.h"
#include "config/variables.h"
#include "contrib/scorep/abi.h"
#include "contrib/scorep/metrics.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

/* Score-P gives the default directory its dated name only after the measurement. */
#define DEFAULT_DIRECTORY "scorep-measurement-tmp"

enum { CACHE_LINE = 64, NO_READING = 0, BLOCKS = 31 };

/* What one thread has added to one metric since Score-P first read it. Any thread may add a
 * reading, and each has one reader at a time. */
struct reading {
    alignas(CACHE_LINE) const struct metric *metric;
    const iotree_total_t *total; /* NULL until its class is registered */
    size_t offset;
    uint64_t thread;   /* 0 until it is first read */
    uint64_t baseline; /* that thread's total when `value` was last brought up to date */
    uint64_t value;
};

/* Block N holds the ids whose highest bit is N, so that a reading never moves. */
static struct reading *blocks[BLOCKS];
static int32_t last_id;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t handed_over; /* metrics that Score-P has been told of */

static void add_literally(struct buffer *pattern, const char *text)
{
    for (; *text; text++) {
        if (strchr("*?[\\", *text))
            buffer_add_char(pattern, '\\');
        buffer_add_char(pattern, *text);
    }
}

static void exclude(const char *folder, const char *name)
{
    struct buffer pattern = {0};

    add_literally(&pattern, folder);
    if (*name && strcmp(folder, "/") != 0)
        buffer_add_char(&pattern, '/');
    add_literally(&pattern, name);

    if (iotree_aggregate_exclude(buffer_text(&pattern)) != IOTREE_OK)
        WARN("no memory to keep Score-P's own I/O in ", folder, " out of its metrics");
    buffer_free(&pattern);
}

/* Excludes a path as the probes name it: with the links among its folders resolved. Its last
 * component need not exist. */
static void exclude_entry(const char *path)
{
    char for_folder[PATH_MAX];
    char for_name[PATH_MAX];
    char folder[PATH_MAX];
    size_t size = strlen(path) + 1;

    /* Score-P can't use a path that fails here either. */
    if (size <= PATH_MAX && realpath(dirname(memcpy(for_folder, path, size)), folder))
        exclude(folder, basename(memcpy(for_name, path, size)));
}

/* Score-P reads an object's symbols and lines when one of its functions is first entered, which is
 * inside the caller's region. */
static int exclude_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    char program[PATH_MAX];

    (void)size;
    (void)unused;
    if (strchr(object->dlpi_name, '/'))
        exclude_entry(object->dlpi_name);
    else if (!*object->dlpi_name && realpath("/proc/self/exe", program))
        exclude(program, "");
    return 0;
}

/* Keeps Score-P's own I/O out of the aggregate. Score-P must not have opened these files yet. */
static void exclude_own_files(void)
{
    const char *directory = getenv("SCOREP_EXPERIMENT_DIRECTORY");

    exclude_entry(directory && *directory ? directory : DEFAULT_DIRECTORY);
    dl_iterate_phdr(exclude_object, NULL);
}

static int32_t initialize(void)
{
    int program_errno = errno;
    iotree_status_t status = iotree_enable();

    if (status == IOTREE_OK) {
        exclude_own_files();
        metrics_choose();
    } else {
        WARN("no metrics for Score-P: ", iotree_status_text(status), " (is IOTREE_DISABLE set?)");
    }

    errno = program_errno;
    return 0;
}

static struct scorep_properties describe(const struct metric *metric)
{
    /* Signed, in case it turns out to be a level. */
    static const iotree_counter_t not_yet_known = {
        .unit = IOTREE_LEVEL,
        .help = "a counter that is registered later; a duration is in nanoseconds"};

    const iotree_counter_t *counter = metric->total ? &metric->total->counter : &not_yet_known;
    bool is_time = counter->unit == IOTREE_NANOSECONDS || counter->unit == IOTREE_TIMESTAMP;
    const char *unit = counter->unit == IOTREE_BYTES ? "bytes" : "#";

    return (struct scorep_properties){
        .name = strdup(metric->name),
        .description = strdup(counter->help ? counter->help : ""),
        .mode = SCOREP_ACCUMULATED_START,
        .type = counter->unit == IOTREE_LEVEL ? SCOREP_INT64 : SCOREP_UINT64,
        .base = SCOREP_DECIMAL,
        .exponent = is_time ? -9 : 0,
        .unit = strdup(is_time ? "s" : unit),
    };
}

/* The tokens were read as one list, so the first of them brings every metric. */
static struct scorep_properties *get_event_info(char *token)
{
    size_t count = metric_count - handed_over;
    struct scorep_properties *list = calloc(count + 1, sizeof *list);

    (void)token;
    for (size_t i = 0; list && i < count; i++)
        list[i] = describe(&metrics[handed_over++]);
    return list;
}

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

/* A number for the calling thread. Unlike a pthread_t, it never goes to a later thread. */
static uint64_t this_thread(void)
{
    static uint64_t threads;
    static __thread uint64_t number;

    if (UNLIKELY(!number))
        number = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    return number;
}

/* A new thread takes over the counters of an ended one when it first reads any total, so read one
 * now. If that waited until a metric's class is registered, the thread could take over counts of
 * that class, and they would look like its own. */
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

/* It never fails, since Score-P would abort: without a metric or memory, the id reads 0. */
static int32_t add_counter(char *name)
{
    const struct metric *metric = metrics_named(name);
    int program_errno = errno;

    if (!metric)
        return NO_READING;

    pthread_mutex_lock(&lock);
    int32_t id = next_id();
    if (id != NO_READING)
        *reading_at(id) = (struct reading){.metric = metric, .offset = metric->offset};
    pthread_mutex_unlock(&lock);

    if (id == NO_READING)
        WARN("no memory for ", metric->name, " in one of Score-P's threads: it stays 0");
    errno = program_errno;
    return id;
}

/* A reading starts with its first call, which alone may take a lock. add_counter would be too
 * early: Score-P goes on to read the symbols of the system's libraries, which are folded and so
 * match no pattern. The callback that announces the measurement would be too late: an MPI program
 * gets it only in MPI_Init. */
static uint64_t get_current_value(int32_t id)
{
    if (UNLIKELY(id <= NO_READING))
        return 0;

    struct reading *reading = reading_at(id);

    /* It is the first read, or Score-P has passed the ids of a thread that ended on to this one. */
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

static void finalize(void)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        free(blocks[i]);
        blocks[i] = NULL;
    }
    last_id = 0;
    handed_over = 0;
    metrics_finish();
}

EXPORTED struct scorep_plugin SCOREP_MetricPlugin_iotree_scorep_get_info(void)
{
    warn_from_program(job_if_tended(variable_value(JOB_VARIABLE)));
    return (struct scorep_plugin){
        .interface = SCOREP_INTERFACE,
        .scope = SCOREP_PER_THREAD,
        .timing = SCOREP_STRICTLY_SYNC,
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_current_value = get_current_value,
    };
}
