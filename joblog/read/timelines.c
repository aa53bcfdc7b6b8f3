/* Turns a job's HEATMAP and DXT records back into the events that they were made from. */
#include "joblog/read/job_reader.h"

#include "base/affix.h"
#include "base/listing.h"

/* An event for each bin that has bytes. The last bin reaches past the job's end. */
static void add_bins(struct buffer *events, const struct heatmap_tail *map,
                     const struct log_reader *log)
{
    const struct job_info *job = &log->job;
    uint64_t job_end = job_info_start_unix_ns(job) + record_ns_of(job_info_run_seconds(job));
    uint64_t width = record_ns_of(map->bin_seconds);
    struct stats_event *next = (void *)buffer_reserve(events, 2 * (size_t)map->bins * sizeof *next);

    for (int64_t i = 0; next && i < 2 * map->bins; i++) {
        if (map->bytes[i] <= 0)
            continue;

        bool is_write = i < map->bins;
        uint64_t start = log->origin_unix_ns + (uint64_t)(is_write ? i : i - map->bins) * width;
        uint64_t end = start < job_end && job_end < start + width ? job_end : start + width;

        *next++ = (struct stats_event){start, end, 0, (uint64_t)map->bytes[i], is_write};
        events->size += sizeof *next;
    }
}

static void add_calls(struct buffer *events, const struct trace_tail *trace, uint64_t origin)
{
    for (int64_t i = 0; i < trace->writes + trace->reads; i++) {
        const struct trace_segment *segment = &trace->segments[i];
        const struct stats_event event = {
            .start = origin + record_ns_of(segment->start),
            .end = origin + record_ns_of(segment->end),
            .offset = segment->offset,
            .bytes = segment->length > 0 ? (uint64_t)segment->length : 0,
            .is_write = i < trace->writes,
        };

        buffer_add(events, &event, sizeof event);
    }
}

static struct job_timeline timeline_of(const struct log_reader *log, const struct record *record,
                                       struct buffer *events)
{
    const struct module *layer = module_traced_by(record->module);
    const char *name = log_name(log, record->id);
    struct job_timeline timeline = {record->rank, name && *name ? name : NULL, .id = record->id};

    events->size = 0;
    if (layer) {
        const struct trace_tail *trace = record->tail;

        add_calls(events, trace, log->origin_unix_ns);
        timeline.traced = module_id(layer);
        memcpy(timeline.host, trace->host, sizeof trace->host);
    } else {
        const struct heatmap_tail *map = record->tail;

        add_bins(events, map, log);
        timeline.bin_ns = record_ns_of(map->bin_seconds);
        if (name && starts_with(name, HEATMAP_NAME_PREFIX))
            timeline.name += strlen(HEATMAP_NAME_PREFIX);
    }

    timeline.events = (const void *)events->bytes;
    timeline.count = events->size / sizeof *timeline.events;
    return timeline;
}

static void visit_timelines(struct log_reader *log, unsigned module, timeline_visitor *visit,
                            void *context)
{
    struct buffer events = {0};
    struct record record;

    for (log_start_module(log, module); log_next_record(log, &record);) {
        const struct job_timeline timeline = timeline_of(log, &record, &events);

        if (events.failed || !visit(context, &timeline))
            log_fail(log, "no memory for its %s records", modules[module].name);
    }
    buffer_free(&events);
}

bool job_read_timelines(struct job_reader *reader, unsigned module, timeline_visitor *visit,
                        void *context)
{
    visit_timelines(&reader->log, module, visit, context);

    EACH_STRING (path, &reader->late_paths) {
        struct log_reader late;

        if (log_open(&late, path))
            visit_timelines(&late, module, visit, context);
        if (log_failed(&late))
            log_fail(&reader->log, "%s: %s", path, late.problem);
        log_close(&late);
    }
    return !log_failed(&reader->log);
}
