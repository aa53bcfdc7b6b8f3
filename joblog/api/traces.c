/* The job reader's timelines of traced calls, as public traces. */
#include "joblog/api/log.h"

struct gathering {
    iotree_log_t *log;
    const struct job_info *job;
};

static bool gather_trace(void *context, const struct job_timeline *timeline)
{
    const struct gathering *gathering = context;
    iotree_log_t *log = gathering->log;

    if (timeline->count == 0)
        return true;

    iotree_call_t *calls = arena_allocate(&log->memory, timeline->count * sizeof *calls);
    const iotree_trace_t trace = {
        .layer = modules[timeline->traced].name,
        .path = arena_copy_string(&log->memory, timeline->name ? timeline->name : ""),
        .host = arena_copy_string(&log->memory, timeline->host),
        .rank = timeline->rank,
        .count = timeline->count,
        .calls = calls,
    };

    if (!calls || !trace.path || !trace.host)
        return false;

    for (size_t i = 0; i < timeline->count; i++) {
        const struct stats_event *event = &timeline->events[i];

        calls[i] = (iotree_call_t){job_info_seconds_at(gathering->job, event->start),
                                   job_info_seconds_at(gathering->job, event->end), event->offset,
                                   event->bytes, event->is_write};
    }
    buffer_add(&log->traces, &trace, sizeof trace);
    return !log->traces.failed;
}

static void read_traces(struct job_reader *reader, void *log)
{
    struct gathering gathering = {log, &reader->log.job};

    if (job_read_timelines(reader, MODULE_DXT_POSIX, gather_trace, &gathering))
        job_read_timelines(reader, MODULE_DXT_MPIIO, gather_trace, &gathering);
}

iotree_status_t iotree_log_traces(iotree_log_t *log, const iotree_trace_t **traces, size_t *count)
{
    iotree_status_t status = log_admit(log, traces && count);

    if (status == IOTREE_OK && !log->has_traces) {
        buffer_free(&log->traces);
        status = log_pass(log, read_traces, log);
        log->has_traces = status == IOTREE_OK;
    }

    if (traces)
        *traces = status == IOTREE_OK ? (const void *)log->traces.bytes : NULL;
    if (count)
        *count = status == IOTREE_OK ? BUFFER_COUNT(iotree_trace_t, &log->traces) : 0;
    return status;
}
