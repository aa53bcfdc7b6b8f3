#include "joblog/jobs/import_details.h"

#include "base/affix.h"
#include "joblog/darshan/layout.h"
#include "joblog/write/heatmap_writer.h"
#include "stats/schema/heatmap.h"

/* An event for each bin that has bytes. The last bin reaches past the job's end. */
static bool add_bins(struct stats_tree *process, struct stats_entry *entry,
                     const struct heatmap_tail *map, bool is_write, const struct job_info *job)
{
    const int64_t *bytes = map->bytes + (is_write ? 0 : map->bins);
    uint64_t origin = job_info_start_unix_ns(job);
    uint64_t job_end = origin + record_ns_of(job_info_run_seconds(job));
    uint64_t width = record_ns_of(map->bin_seconds);
    size_t count = 0;

    for (int64_t bin = 0; bin < map->bins; bin++)
        count += bytes[bin] > 0;

    struct stats_events *run = stats_entry_add_events(process, entry, count);

    if (!run)
        return false;

    struct stats_event *event = run->items;

    for (int64_t bin = 0; bin < map->bins; bin++) {
        uint64_t start = origin + (uint64_t)bin * width;
        uint64_t end = start < job_end && job_end < start + width ? job_end : start + width;

        if (bytes[bin] <= 0)
            continue;

        *event++ = (struct stats_event){start, end, 0, (uint64_t)bytes[bin], is_write};
        entry->values[is_write ? HEATMAP_BYTES_WRITTEN : HEATMAP_BYTES_READ] +=
            (uint64_t)bytes[bin];
    }
    return true;
}

bool import_heatmap(struct stats_tree *process, const char *name, const struct record *record,
                    const struct job_info *job)
{
    if (starts_with(name, HEATMAP_NAME_PREFIX))
        name += strlen(HEATMAP_NAME_PREFIX);

    struct stats_entry *entry =
        stats_tree_find_or_add(process, process->root, &heatmap_class, name);

    return entry && add_bins(process, entry, record->tail, true, job) &&
           add_bins(process, entry, record->tail, false, job);
}

bool import_trace(struct stats_tree *process, struct stats_entry *file, const struct record *record,
                  const struct job_info *job)
{
    const struct trace_tail *trace = record->tail;
    uint64_t origin = job_info_start_unix_ns(job);
    struct stats_events *run =
        stats_entry_add_events(process, file, (size_t)(trace->writes + trace->reads));

    for (size_t i = 0; run && i < run->count; i++) {
        const struct trace_segment *segment = &trace->segments[i];

        run->items[i] = (struct stats_event){
            .start = origin + record_ns_of(segment->start),
            .end = origin + record_ns_of(segment->end),
            .offset = segment->offset,
            .bytes = segment->length > 0 ? (uint64_t)segment->length : 0,
            .is_write = i < (size_t)trace->writes,
        };
    }
    return run != NULL;
}

static bool keep_layout(struct imported_layouts *layouts, uint64_t key, void *layout)
{
    union id_value *place = id_table_place(&layouts->by_file, key);

    if (place && !place->pointer)
        place->pointer = layout;
    return place != NULL;
}

/* Each is kept under its id and rank, and the first of a file also under its id alone. */
bool import_layouts_read(struct imported_layouts *layouts, struct log_reader *log)
{
    struct record record;

    if (!log_can_decode_module(log, MODULE_LUSTRE))
        return true;

    for (log_start_module(log, MODULE_LUSTRE); log_next_record(log, &record);) {
        char *copy = arena_copy_text(&layouts->memory, record.tail, record.tail_size);

        if (!copy || !keep_layout(layouts, record_key(record.id, record.rank), copy) ||
            !keep_layout(layouts, record.id, copy))
            return false;
    }
    return true;
}

bool import_layout(const struct imported_layouts *layouts, struct stats_tree *process,
                   struct stats_entry *file, const struct record *record)
{
    const struct lustre_tail *layout =
        id_table_get(&layouts->by_file, record_key(record->id, record->rank)).pointer;

    if (!layout && record->rank < 0 && module_id(record->module) == LAYER_POSIX)
        layout = id_table_get(&layouts->by_file, record->id).pointer;
    return !layout || layout_attach(process, file, layout);
}

void import_layouts_free(struct imported_layouts *layouts)
{
    id_table_free(&layouts->by_file);
    arena_free(&layouts->memory);
}
