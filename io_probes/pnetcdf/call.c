/* The entry of every call, and the counting of those on files. */
#include "io_probes/pnetcdf/call.h"

#include "io_probes/pnetcdf/kinds.h"
#include "stats/schema/pnetcdf.h"

#include <errno.h>

/* The word of a file's state for its waits. Files have no reads to time. */
enum { BUSY_WAITING = BUSY_READING };

/* What a file that is about to be closed has to tell. */
struct closing {
    struct object file;
    int64_t bytes_read;
    int64_t bytes_written;
};

static void count_open(const struct pnetcdf_call *call)
{
    struct stats_update update;
    struct object file;

    if (call->result != PNETCDF_OK ||
        !pnetcdf_enter_file(call->pnetcdf, *(const int *)call->words[4],
                            (const char *)call->words[1], &file) ||
        !record_update_begin(&update, file.node, file.stamp))
        return;

    stats_add(&update,
              call->traits[0] == PNETCDF_CREATE ? PNETCDF_FILE_CREATES_AT : PNETCDF_FILE_OPENS_AT,
              1);
    record_span(&update, BUSY_OTHERWISE, PNETCDF_FILE_F_META_TIME_AT,
                PNETCDF_FILE_F_OPEN_START_TIMESTAMP_AT, PNETCDF_FILE_F_OPEN_END_TIMESTAMP_AT,
                call->start, call->end);
    record_update_end(&update);
}

static void add_wait(const struct stats_update *update, const struct pnetcdf_call *call)
{
    if (call->result != PNETCDF_OK)
        stats_add(update, PNETCDF_FILE_WAIT_FAILURES_AT, 1);
    else if (call->traits[0] == PNETCDF_WAIT)
        stats_add(update, PNETCDF_FILE_INDEP_WAITS_AT, 1);
    else
        stats_add(update, PNETCDF_FILE_COLL_WAITS_AT, 1);

    record_span(update, BUSY_WAITING, PNETCDF_FILE_F_WAIT_TIME_AT,
                PNETCDF_FILE_F_WAIT_START_TIMESTAMP_AT, PNETCDF_FILE_F_WAIT_END_TIMESTAMP_AT,
                call->start, call->end);
}

static void count_on_file(const struct pnetcdf_call *call)
{
    unsigned kind = call->traits[0];
    struct stats_update update;
    struct object file;

    if (!pnetcdf_file_of(call->pnetcdf, (int)call->words[0], &file) ||
        !record_update_begin(&update, file.node, file.stamp))
        return;

    if (kind == PNETCDF_WAIT || kind == PNETCDF_WAIT_ALL) {
        add_wait(&update, call);
    } else if (call->result == PNETCDF_OK) {
        stats_add(&update, PNETCDF_FILE_REDEFS_AT, kind == PNETCDF_REDEF);
        stats_add(&update, PNETCDF_FILE_SYNCS_AT, kind == PNETCDF_SYNC);
        stats_add_busy_time(&update, PNETCDF_FILE_F_META_TIME_AT, &file.node->state[BUSY_OTHERWISE],
                            call->start, call->end);
    }
    record_update_end(&update);
}

/* Even a close that reports an error gives up the id. */
static bool begin_close(const struct pnetcdf *pnetcdf, int id, struct closing *closing)
{
    *closing = (struct closing){0};
    if (!pnetcdf_file_of(pnetcdf, id, &closing->file))
        return false;

    pnetcdf->inq_get_size(id, &closing->bytes_read);
    pnetcdf->inq_put_size(id, &closing->bytes_written);
    pnetcdf_forget_file(pnetcdf, id);
    return true;
}

static void count_close(const struct pnetcdf_call *call, const struct closing *closing)
{
    struct stats_update update;

    if (!record_update_begin(&update, closing->file.node, closing->file.stamp))
        return;

    stats_add(&update, PNETCDF_FILE_BYTES_READ_AT, (uint64_t)closing->bytes_read);
    stats_add(&update, PNETCDF_FILE_BYTES_WRITTEN_AT, (uint64_t)closing->bytes_written);
    record_span(&update, BUSY_OTHERWISE, PNETCDF_FILE_F_META_TIME_AT,
                PNETCDF_FILE_F_CLOSE_START_TIMESTAMP_AT, PNETCDF_FILE_F_CLOSE_END_TIMESTAMP_AT,
                call->start, call->end);
    record_update_end(&update);
}

intptr_t pnetcdf_enter(const struct stub_call *entered)
{
    static struct library_copies copies;
    static const struct library library = {
        "ncmpi_",           "ncmpi_inq_libvers", sizeof(struct pnetcdf),
        LAYER_PNETCDF_FILE, pnetcdf_load,        &copies};
    struct library_copy *copy;
    stub_function *next = library_bind(&library, entered, &copy);

    if (!next)
        return -1;
    if (!copy->is_counted)
        return stub_forward(entered, next);

    struct pnetcdf_call call = {(const struct pnetcdf *)copy, entered->stub->traits,
                                .words = entered->words};
    unsigned kind = call.traits[0];
    struct closing closing;
    bool closes = kind == PNETCDF_CLOSE && begin_close(call.pnetcdf, (int)call.words[0], &closing);

    call.start = record_clock();
    call.result = (int)stub_forward(entered, next);
    call.end = clock_ticks();

    int program_errno = errno;

    if (kind < PNETCDF_NAME_VARIABLE)
        pnetcdf_count_transfer(&call);
    else if (kind == PNETCDF_NAME_VARIABLE)
        pnetcdf_count_naming(&call);
    else if (kind == PNETCDF_CREATE || kind == PNETCDF_OPEN)
        count_open(&call);
    else if (closes)
        count_close(&call, &closing);
    else
        count_on_file(&call);

    errno = program_errno;
    return call.result;
}
