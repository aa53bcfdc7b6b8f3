#include "io_probes/ring/request.h"

#include "base/pages.h"
#include "io_probes/calls/close.h"
#include "io_probes/calls/shared.h"

#include <fcntl.h>

/* The kernel's limit. */
enum { MOST_SLOTS = 1 << 20 };

/* The file_index by which the kernel is asked to choose a slot. */
#define ANY_SLOT UINT32_MAX

/* Those from TRANSFER to SPLICE work on a descriptor or a slot. */
enum shape {
    UNCOUNTED,
    TRANSFER,
    VECTOR,
    SYNC,
    BY_DESCRIPTOR,
    CLOSE,
    SPLICE,
    OPEN,
    BY_NAME,
    MAKES_SOCKET,
    UPDATES_SLOTS
};

/* clang-format off */
static const struct operation {
    uint8_t shape;
    uint8_t kind; /* a call_kind, or a transfer's direction */
} operations[UINT8_MAX + 1] = {
    [RING_OP_READ]            = {TRANSFER, IO_READ},
    [RING_OP_WRITE]           = {TRANSFER, IO_WRITE},
    [RING_OP_READ_FIXED]      = {TRANSFER, IO_READ},
    [RING_OP_WRITE_FIXED]     = {TRANSFER, IO_WRITE},
    [RING_OP_READV]           = {VECTOR, IO_READ},
    [RING_OP_WRITEV]          = {VECTOR, IO_WRITE},
    [RING_OP_READV_FIXED]     = {VECTOR, IO_READ},
    [RING_OP_WRITEV_FIXED]    = {VECTOR, IO_WRITE},
    [RING_OP_FSYNC]           = {SYNC, CALL_SYNC},
    [RING_OP_SYNC_FILE_RANGE] = {BY_DESCRIPTOR, CALL_SYNC},
    [RING_OP_FALLOCATE]       = {BY_DESCRIPTOR, CALL_FALLOCATE},
    [RING_OP_FTRUNCATE]       = {BY_DESCRIPTOR, CALL_TRUNCATE},
    [RING_OP_CLOSE]           = {CLOSE, CALL_CLOSE},
    [RING_OP_SPLICE]          = {SPLICE, 0},
    [RING_OP_OPENAT]          = {OPEN, CALL_OPEN},
    [RING_OP_OPENAT2]         = {OPEN, CALL_OPEN},
    [RING_OP_STATX]           = {BY_NAME, CALL_STAT},
    [RING_OP_RENAMEAT]        = {BY_NAME, CALL_RENAME},
    [RING_OP_UNLINKAT]        = {BY_NAME, CALL_UNLINK},
    [RING_OP_MKDIRAT]         = {BY_NAME, CALL_MKDIR},
    [RING_OP_ACCEPT]          = {MAKES_SOCKET, 0},
    [RING_OP_SOCKET]          = {MAKES_SOCKET, 0},
    [RING_OP_FILES_UPDATE]    = {UPDATES_SLOTS, 0},
};
/* clang-format on */

static enum shape shape_of(const struct request *request)
{
    return operations[request->sent.operation].shape;
}

static bool is_transfer(const struct request *request)
{
    return shape_of(request) == TRANSFER || shape_of(request) == VECTOR;
}

/* Fixed files. */

struct slot {
    bool is_known;
    struct stats_node *node; /* NULL if it holds no file */
    struct description description;
};

static struct slot *slot_at(const struct fixed_files *files, uint32_t index)
{
    struct slot *slots = (struct slot *)files->slots.bytes;

    return index < BUFFER_COUNT(struct slot, &files->slots) && slots[index].is_known ? &slots[index]
                                                                                     : NULL;
}

static void set_slot(struct fixed_files *files, uint32_t index, struct stats_node *node)
{
    while (index < MOST_SLOTS && index >= BUFFER_COUNT(struct slot, &files->slots) &&
           !files->slots.failed)
        buffer_add(&files->slots, &(struct slot){0}, sizeof(struct slot));
    if (index < BUFFER_COUNT(struct slot, &files->slots))
        ((struct slot *)files->slots.bytes)[index] = (struct slot){true, .node = node};
}

void fixed_files_set(struct fixed_files *files, uint32_t first, const int *fds, uint32_t count)
{
    fds = subject_bytes(fds, count * sizeof *fds);
    for (uint32_t i = 0; i < count; i++)
        if (fds[i] != RING_REGISTER_FILES_SKIP)
            set_slot(files, first + i, fd_call_begin(fds[i]).node);
}

void fixed_files_free(struct fixed_files *files)
{
    buffer_free(&files->slots);
}

/* The slot that a request works on, or ANY_SLOT if it names a descriptor. */
static uint32_t slot_of(const struct request *request)
{
    if (shape_of(request) == CLOSE)
        return request->sent.file_index - 1;
    return request->sent.flags & RING_SQE_FIXED_FILE ? (uint32_t)request->sent.fd : ANY_SLOT;
}

/* Submission. */

static void measure_vector(struct request *request, struct reach *reach)
{
    struct vector_measure measure =
        posix_measure_vector(reach, (const void *)request->sent.address, request->sent.length);

    request->size = measure.size;
    request->addresses = measure.addresses;
}

static void begin_on_descriptor(struct request *request, const struct fixed_files *files)
{
    uint32_t index = slot_of(request);
    const struct slot *slot = slot_at(files, index);

    /* A request before it in the same batch may yet fill the slot, so its file is found later. */
    if (index == ANY_SLOT)
        request->call = shape_of(request) == CLOSE ? posix_close_begin(request->sent.fd)
                                                   : fd_call_begin(request->sent.fd);
    request->is_of_file = index == ANY_SLOT ? request->call.node != NULL : !slot || slot->node;
    request->moves_bytes = request->is_of_file && is_transfer(request);
}

/* A name that can't be read or is too long makes the request fail, and is not kept. */
static void keep_name(struct request *request, struct reach *reach)
{
    enum { FLAGS, MODE };
    const char *name = subject_try_text(reach, (const char *)request->sent.address);
    const uint64_t *how = (const uint64_t *)request->sent.offset;
    size_t size = name ? strlen(name) + 1 : SIZE_MAX;

    if (size > PATH_MAX)
        return;

    request->is_of_file = true;
    request->name = size <= sizeof request->short_name ? request->short_name : pages_map(PATH_MAX);
    if (request->name)
        memcpy(request->name, name, size);

    /* From here on it looks like a plain open. */
    if (request->sent.operation == RING_OP_OPENAT2 &&
        (how = subject_try_bytes(reach, how, 2 * sizeof *how))) {
        request->sent.options = (uint32_t)how[FLAGS];
        request->sent.length = (uint32_t)how[MODE];
    }
}

static bool update_slots(const struct ring_submission *sent, struct fixed_files *files,
                         struct reach *reach)
{
    const int *fds = (const int *)sent->address;

    if ((uint32_t)sent->offset == ANY_SLOT)
        return false;
    if (sent->length <= MOST_SLOTS && subject_try_bytes(reach, fds, sent->length * sizeof *fds))
        fixed_files_set(files, (uint32_t)sent->offset, fds, sent->length);
    return true;
}

bool request_begin(struct request *request, struct fixed_files *files, struct reach *reach)
{
    enum shape shape = shape_of(request);
    const struct ring_submission *sent = &request->sent;

    request->call = (struct fd_call){0};
    request->size = sent->length;
    request->addresses = sent->address;
    request->is_of_file = request->moves_bytes = false;
    request->name = NULL;

    if (shape >= TRANSFER && shape <= SPLICE)
        begin_on_descriptor(request, files);
    if (shape == VECTOR)
        measure_vector(request, reach);
    if (shape == OPEN || shape == BY_NAME)
        keep_name(request, reach);
    if (!request->call.start)
        request->call.start = clock_ticks();

    if (shape == UPDATES_SLOTS)
        return update_slots(sent, files, reach);
    if (shape == SPLICE)
        return !request->is_of_file && !fd_call_begin((int)sent->file_index).node;
    return !request->is_of_file || !(sent->flags & RING_SQE_CQE_SKIP_SUCCESS);
}

/* Matching. */

bool request_expects(const struct request *request, int32_t result)
{
    uint8_t operation = request->sent.operation;

    if (is_transfer(request))
        return (uint64_t)result == request->size;
    if (shape_of(request) == OPEN)
        return result >= 0;
    if (operation == RING_OP_TIMEOUT || operation == RING_OP_LINK_TIMEOUT)
        return result == -ETIME || result == -ECANCELED;
    return result == 0 && (shape_of(request) != UNCOUNTED || operation == RING_OP_NOP);
}

bool request_may_give(const struct request *request, int32_t result)
{
    if (is_transfer(request))
        return result < 0 || (uint64_t)result <= request->size || request->size == 0;
    return result <= 0 || shape_of(request) == UNCOUNTED || shape_of(request) >= SPLICE;
}

bool requests_are_alike(const struct request *a, const struct request *b)
{
    return (!a->is_of_file && !b->is_of_file) ||
           (a->sent.operation == b->sent.operation && a->call.node == b->call.node &&
            slot_of(a) == slot_of(b) && !a->name);
}

/* Completion. errno is the request's own by now. */

static void count_transfer(const struct request *request, int32_t result)
{
    const struct fd_call *call = &request->call;
    enum direction direction = operations[request->sent.operation].kind;
    struct stats_update update;

    posix_count_access(call, direction, (const void *)request->addresses,
                       (off_t)request->sent.offset, result);
    if (result < 0)
        return;

    ledger_add_unbooked(direction, (uint64_t)result);
    if (!record_update_begin(&update, call->node, call->stamp))
        return;

    if (stats_update_reach(&update, POSIX_RING_REQUESTS_AT)) {
        stats_add(&update, POSIX_RING_REQUESTS_AT, 1);
        stats_add(&update, POSIX_RING_DEPTH_SUM_AT, request->depth);
        stats_max(&update, POSIX_RING_MAX_DEPTH_AT, request->depth);
    }
    record_update_end(&update);
}

static bool count_on_descriptor(struct request *request, struct fixed_files *files, int32_t result)
{
    struct fd_call *call = &request->call;
    uint32_t index = slot_of(request);
    struct slot *slot = slot_at(files, index);

    if (slot) {
        slot->description.epoch = LOAD(sharing_epoch);
        *call = (struct fd_call){slot->node, &slot->description, current_stamp(), call->start, -1};
    }
    if (slot && shape_of(request) == CLOSE && result == 0)
        slot->node = NULL;
    if (!call->node)
        return index == ANY_SLOT || slot || result < 0;

    if (is_transfer(request))
        count_transfer(request, result);
    else if (shape_of(request) == SYNC)
        posix_count_sync(
            call, request->sent.options & RING_FSYNC_DATASYNC ? POSIX_FDSYNCS_AT : POSIX_FSYNCS_AT,
            result);
    else if (shape_of(request) == CLOSE)
        posix_count_close(call);
    else
        breakdown_count_by_record(operations[request->sent.operation].kind, call->start, call->node,
                                  call->stamp, errno);
    return true;
}

static void fill_slot(const struct request *request, struct fixed_files *files, int32_t result,
                      struct stats_node *node)
{
    uint32_t index = request->sent.file_index;

    if (index && result >= 0)
        set_slot(files, index == ANY_SLOT ? (uint32_t)result : index - 1, node);
}

/* By now the program may have closed the new descriptor, and got its number for another file. */
static void count_open(const struct request *request, struct fixed_files *files, int32_t result,
                       bool is_fresh)
{
    const struct ring_submission *sent = &request->sent;
    const struct place place = {sent->fd, request->name};

    if (result < 0 || (is_fresh && !sent->file_index))
        posix_count_open(request->call.start, result, place, (int)sent->options, sent->length);
    else
        fill_slot(
            request, files, result,
            posix_count_open_by_name(request->call.start, place, (int)sent->options, sent->length));
}

bool request_count(struct request *request, struct fixed_files *files, int32_t result,
                   uint64_t ticks, bool is_fresh)
{
    enum shape shape = shape_of(request);
    int program_errno = errno;
    bool is_known = true;

    /* The functions that count a call take the present moment for its end. */
    path_asked_at = call_end(0);
    request->call.start = path_asked_at - ticks;
    errno = result < 0 ? -result : 0;

    if (shape >= TRANSFER && shape <= CLOSE)
        is_known = count_on_descriptor(request, files, result);
    else if (shape == MAKES_SOCKET)
        fill_slot(request, files, result, NULL);
    else if (shape == OPEN && request->name)
        count_open(request, files, result, is_fresh);
    else if (shape == BY_NAME && request->name)
        breakdown_count_by_name(operations[request->sent.operation].kind, request->call.start,
                                request->sent.fd, request->name, errno);

    errno = program_errno;
    return is_known;
}

void request_free(struct request *request)
{
    if (request->name && request->name != request->short_name)
        pages_unmap(request->name, PATH_MAX);
    request->name = NULL;
}
