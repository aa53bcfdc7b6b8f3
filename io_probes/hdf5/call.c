/* The entry of every call, and the counting of those that move no data. */
#include "io_probes/hdf5/call.h"

#include "io_probes/hdf5/kinds.h"
#include "stats/schema/hdf5.h"

static void count_file_open(const struct hdf5_call *call)
{
    const struct hdf5 *hdf5 = call->hdf5;
    hdf5_id list = (hdf5_id)call->words[call->detail];
    bool uses_mpi = hdf5->H5Pget_fapl_mpio && list != HDF5_DEFAULT &&
                    hdf5->H5Pget_fapl_mpio(list, NULL, NULL) >= 0;
    struct stats_update update;
    struct object file;

    if (!hdf5_enter_file(hdf5, call->result, (const char *)call->words[0], uses_mpi, &file) ||
        !record_update_begin(&update, file.node, file.stamp))
        return;

    stats_add(&update, H5F_OPENS_AT, 1);
    stats_max(&update, H5F_USE_MPIIO_AT, uses_mpi);
    record_span(&update, BUSY_OTHERWISE, H5F_F_META_TIME_AT, H5F_F_OPEN_START_TIMESTAMP_AT,
                H5F_F_OPEN_END_TIMESTAMP_AT, call->start, call->end);
    record_update_end(&update);
}

static void count_dataset_open(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object dataset;

    if (!hdf5_enter_dataset(call->hdf5, call->result, call->detail, &dataset) ||
        !hdf5_update_begin(&update, &dataset))
        return;

    stats_add(&update, H5D_OPENS_AT, 1);
    stats_max(&update, H5D_USE_DEPRECATED_AT, (call->detail & HDF5_IS_DEPRECATED) != 0);
    record_span(&update, BUSY_OTHERWISE, H5D_F_META_TIME_AT, H5D_F_OPEN_START_TIMESTAMP_AT,
                H5D_F_OPEN_END_TIMESTAMP_AT, call->start, call->end);
    record_update_end(&update);
}

/* An anonymous dataset counts under its name from now on. */
static void note_link(const struct hdf5_call *call)
{
    hdf5_id id = (hdf5_id)call->words[0];
    struct object dataset;

    if (hdf5_find(call->hdf5, id, &dataset) && dataset.is_nameless)
        hdf5_enter_dataset(call->hdf5, id, 0, &dataset);
}

static void add_flush(const struct stats_update *update, const struct hdf5_call *call,
                      unsigned flushes, unsigned timer)
{
    stats_add(update, flushes, 1);
    stats_add_busy_time(update, timer, &update->node->state[BUSY_OTHERWISE], call->start,
                        call->end);
    record_update_end(update);
}

static void count_file_flush(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object file;

    if (hdf5_file_holding(call->hdf5, (hdf5_id)call->words[0], &file) &&
        record_update_begin(&update, file.node, file.stamp))
        add_flush(&update, call, H5F_FLUSHES_AT, H5F_F_META_TIME_AT);
}

static void count_dataset_flush(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object dataset;

    if (hdf5_dataset_of(call->hdf5, (hdf5_id)call->words[0], &dataset) &&
        hdf5_update_begin(&update, &dataset))
        add_flush(&update, call, H5D_FLUSHES_AT, H5D_F_META_TIME_AT);
}

/* An id that has other references stays open. */
static void count_close(const struct hdf5_call *call)
{
    hdf5_id id = (hdf5_id)call->words[0];
    struct stats_update update;
    struct object object;

    if (!hdf5_find(call->hdf5, id, &object) || call->hdf5->H5Iis_valid(id) > 0)
        return;

    hdf5_forget(call->hdf5, id, &object);
    if (object.is_dataset ? !hdf5_update_begin(&update, &object)
                          : !record_update_begin(&update, object.node, object.stamp))
        return;

    if (object.is_dataset)
        record_span(&update, BUSY_OTHERWISE, H5D_F_META_TIME_AT, H5D_F_CLOSE_START_TIMESTAMP_AT,
                    H5D_F_CLOSE_END_TIMESTAMP_AT, call->start, call->end);
    else
        record_span(&update, BUSY_OTHERWISE, H5F_F_META_TIME_AT, H5F_F_CLOSE_START_TIMESTAMP_AT,
                    H5F_F_CLOSE_END_TIMESTAMP_AT, call->start, call->end);
    record_update_end(&update);
}

static void count(const struct hdf5_call *call, unsigned kind)
{
    struct hdf5_errors errors = hdf5_set_errors_aside(call->hdf5);

    switch (kind) {
    case HDF5_OPEN_FILE:
        count_file_open(call);
        break;
    case HDF5_OPEN_DATASET:
        count_dataset_open(call);
        break;
    case HDF5_LINK:
        note_link(call);
        break;
    case HDF5_FLUSH_FILE:
        count_file_flush(call);
        break;
    case HDF5_FLUSH_DATASET:
        count_dataset_flush(call);
        break;
    case HDF5_CLOSE:
        count_close(call);
        break;
    case HDF5_TRANSFER:
        hdf5_count_transfer(call);
        break;
    case HDF5_TRANSFER_MANY:
        hdf5_count_transfers(call);
        break;
    default:
        hdf5_count_chunk(call);
    }
    hdf5_restore_errors(call->hdf5, &errors);
}

intptr_t hdf5_enter(const struct stub_call *entered)
{
    static struct library_copies copies;
    static const struct library library = {"H5",      "H5get_libversion", sizeof(struct hdf5),
                                           LAYER_H5F, hdf5_load,          &copies};
    const uint8_t *traits = entered->stub->traits;
    unsigned kind = traits[0];
    struct library_copy *copy;
    stub_function *next = library_bind(&library, entered, &copy);

    if (!next)
        return -1;
    if (!copy->is_counted)
        return stub_forward(entered, next);

    struct hdf5 *hdf5 = (struct hdf5 *)copy;
    struct hdf5_call call = {hdf5, entered->words + traits[2], .detail = traits[1]};
    struct object known;

    /* Most ids that are released are of other things, and HDF5 releases its own as it ends. */
    if (kind == HDF5_CLOSE && !hdf5_find(hdf5, (hdf5_id)call.words[0], &known))
        return stub_forward(entered, next);

    const size_t *room = traits[3] == HDF5_MAY_ONLY_MEASURE ? (const size_t *)call.words[5] : NULL;
    size_t room_given = room && call.words[4] ? *room : 0;

    call.start = record_clock();
    call.result = stub_forward(entered, next);
    call.end = clock_ticks();

    bool gives_id = kind == HDF5_OPEN_FILE || kind == HDF5_OPEN_DATASET;
    bool succeeded = (gives_id ? call.result : (int)call.result) >= 0;

    if (kind == HDF5_CLOSE_LIBRARY)
        __atomic_fetch_add(&hdf5->lives, 1, __ATOMIC_RELAXED);
    else if (succeeded && !(room && *room > room_given))
        count(&call, kind);
    return call.result;
}
