/* The callbacks that Score-P calls, and the entry point that lists them. */
#include "base/compiler.h"
#include "base/warn.h"
#include "contrib/scorep/abi.h"
#include "contrib/scorep/own_files.h"
#include "contrib/scorep/readings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static size_t handed_over;

static int32_t initialize(void)
{
    int program_errno = errno;
    iotree_status_t status = iotree_enable();

    if (status == IOTREE_OK) {
        own_files_exclude();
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
