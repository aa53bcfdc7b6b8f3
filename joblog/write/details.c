#include "joblog/write/details.h"

#include "joblog/darshan/layout.h"
#include "joblog/darshan/tail.h"
#include "joblog/write/trace_writer.h"
#include "stats/schema/record_id.h"

const char *details_add_heatmap(struct detail_writer *writer, const struct stats_entry *heatmap,
                                int64_t rank)
{
    struct buffer *text = &writer->scratch;

    text->size = 0;
    buffer_add_text(text, HEATMAP_NAME_PREFIX);
    buffer_add_text(text, heatmap->name);

    const char *name = buffer_text(text);

    writer->records[MODULE_HEATMAP].stored.failed |= text->failed;
    if (rank < 0 || !heatmap_writer_add(&writer->heatmaps, heatmap, record_id(name, strlen(name)),
                                        rank, writer->start_unix_ns))
        return NULL;
    return name;
}

const char *details_add_trace(struct detail_writer *writer, const struct stats_entry *file,
                              const struct module *layer, int64_t rank)
{
    const struct module *trace = module_trace_of(layer);

    if (!trace || rank < 0)
        return NULL;

    const struct trace_origin origin = {record_id(file->name, strlen(file->name)), rank,
                                        file->parent->parent->name, writer->start_unix_ns};
    bool is_written =
        trace_write(file, &origin, &writer->records[module_id(trace)], &writer->scratch);

    return is_written ? file->name : NULL;
}

void details_add_layout(struct detail_writer *writer, const struct stats_entry *file,
                        const struct record *record)
{
    struct region *region = &writer->records[MODULE_LUSTRE];

    if (!stats_entry_child(file, &lustre_comp_class))
        return;

    union id_value *times = id_table_place(&writer->layouts, record_key(record->id, record->rank));

    region->stored.failed |= !times;
    if (times && times->number++ == 0)
        layout_encode(file, record->id, record->rank, &region->pending);
    region_flush_if_full(region);
}

void details_finish(struct detail_writer *writer, uint64_t end_unix_ns, int64_t ranks)
{
    uint64_t run_ns = end_unix_ns > writer->start_unix_ns ? end_unix_ns - writer->start_unix_ns : 0;

    heatmap_writer_flush(&writer->heatmaps, run_ns, ranks, &writer->records[MODULE_HEATMAP]);
}

void details_free(struct detail_writer *writer)
{
    heatmap_writer_free(&writer->heatmaps);
    id_table_free(&writer->layouts);
    buffer_free(&writer->scratch);
}
