#include "contrib/darshan-util/handle.h"
#include "joblog/darshan/tail.h"
#include "stats/schema/posix.h"

#include <stdlib.h>

/* As the log has it, but with room for two pointers. */
static void encode_layout(const struct record *record, struct buffer *block)
{
    const struct lustre_tail *layout = record->tail;
    const struct darshan_lustre_record head = {
        .base_rec = {record->id, record->rank},
        .num_comps = layout->component_count,
        .num_stripes = layout->target_count,
    };

    buffer_add(block, &head, sizeof head);
    buffer_add(block, layout->components, record->tail_size - sizeof *layout);
}

static void encode_trace_with_threads(const struct record *record, struct buffer *block)
{
    const struct trace_tail *trace = record->tail;
    const struct darshan_base_record base = {record->id, record->rank};

    buffer_add(block, &base, sizeof base);
    buffer_add(block, trace, sizeof *trace);

    for (int64_t i = 0; i < trace->writes + trace->reads; i++) {
        uint64_t thread = record->threads ? record->threads[i] : 0;

        buffer_add(block, &trace->segments[i], sizeof *trace->segments);
        buffer_add(block, &thread, sizeof thread);
    }
}

static void set_pointers(unsigned id, void *block)
{
    if (id == MODULE_LUSTRE) {
        struct darshan_lustre_record *layout = block;

        layout->comps = (struct darshan_lustre_component *)(layout + 1);
        layout->ost_ids = (int64_t *)(layout->comps + layout->num_comps);
    } else if (id == MODULE_HEATMAP) {
        struct darshan_heatmap_record *map = block;

        map->write_bins = (int64_t *)(map + 1);
        map->read_bins = map->write_bins + map->nbins;
    }
}

static int hand_out(darshan_fd handle, const struct record *record, void **to)
{
    struct buffer *block = &handle->block;
    unsigned id = module_id(record->module);

    block->size = 0;
    if (id == MODULE_LUSTRE)
        encode_layout(record, block);
    else if (module_is_trace(record->module) && handle->shows_threads)
        encode_trace_with_threads(record, block);
    else
        record_encode(record, block);

    if (*to && block->size > DARSHAN_RECORD_ROOM)
        return handle_report(handle, "a record is larger than the caller's buffer");
    if (!*to && !block->failed)
        *to = malloc(block->size);
    if (!*to || block->failed)
        return handle_report(handle, "no memory for a record");

    memcpy(*to, block->bytes, block->size);
    set_pointers(id, *to);
    return 1;
}

/* Darshan's library loses these two, and PyDarshan's own tests expect it to. */
static void hide_old_variances(darshan_fd handle, struct record *record)
{
    if (module_id(record->module) == LAYER_POSIX &&
        handle->log.header.module_versions[LAYER_POSIX] == 3) {
        record->columns[POSIX_F_VARIANCE_RANK_TIME].real = 0;
        record->columns[POSIX_F_VARIANCE_RANK_BYTES].real = 0;
    }
}

/* NULL when memory runs out. Any other failure is left in the reader. */
static struct log_reader *place_in(darshan_fd handle, unsigned id)
{
    if (handle->places[id])
        return handle->places[id];

    struct log_reader *place = handle->places[id] = malloc(sizeof *place);

    if (place && log_open_again(place, &handle->log))
        log_start_module(place, id);
    return place;
}

int darshan_log_get_record(darshan_fd handle, int module, void **to)
{
    unsigned id = (unsigned)module;
    struct record record;

    if (!handle || id >= MODULE_IDS)
        return -1;
    if (!log_has_module(&handle->log, id) || !modules[id].newest)
        return 0;
    if (!log_can_decode_module(&handle->log, id))
        return handle_report(handle, "a module has a version that this release does not know");

    struct log_reader *place = place_in(handle, id);

    if (!place)
        return handle_report(handle, "no memory to read it");
    if (log_next_record(place, &record)) {
        hide_old_variances(handle, &record);
        return hand_out(handle, &record, to);
    }

    int result = log_failed(place) ? handle_report(handle, place->problem) : 0;

    handle_forget_place(handle, id);
    return result;
}
