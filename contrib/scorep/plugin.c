/* The callbacks that Score-P calls, and the entry point that lists them. */
#include "base/buffer.h"
#include "base/warn.h"
#include "contrib/scorep/abi.h"
#include "contrib/scorep/readings.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

/* Score-P gives the default directory its dated name only after the measurement. */
#define DEFAULT_DIRECTORY "scorep-measurement-tmp"

static size_t handed_over;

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

/* As the probes spell it: links are followed up to the last component, which needn't exist. */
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

static void finalize(void)
{
    readings_free();
    metrics_finish();
    handed_over = 0;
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
    size_t count = metrics_count() - handed_over;
    struct scorep_properties *list = calloc(count + 1, sizeof *list);

    (void)token;
    for (size_t i = 0; list && i < count; i++)
        list[i] = describe(metrics_at(handed_over++));
    return list;
}

static int32_t add_counter(char *name)
{
    int program_errno = errno;
    int32_t id = reading_add(metrics_named(name));

    errno = program_errno;
    return id;
}

/* Between add_counter and BEGIN, Score-P reads the symbols of the system's libraries. Those are
 * folded, so no pattern can exclude them. */
static void synchronize(bool is_responsible, enum scorep_point point)
{
    (void)is_responsible;
    if (point == SCOREP_BEGIN)
        readings_begin();
}

EXPORTED struct scorep_plugin SCOREP_MetricPlugin_iotree_scorep_get_info(void)
{
    return (struct scorep_plugin){
        .interface = SCOREP_INTERFACE,
        .scope = SCOREP_PER_THREAD,
        .timing = SCOREP_STRICTLY_SYNC,
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_current_value = reading_take,
        .synchronize = synchronize,
    };
}
