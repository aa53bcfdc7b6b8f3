#include "io_probes/calls/system_call.h"

#include "io_probes/calls/close.h"
#include "io_probes/calls/kernel_aio.h"
#include "io_probes/calls/listing.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/calls/shared.h"
#include "io_probes/ring/raw.h"

#include <fcntl.h>
#include <sys/stat.h>

/* How it names its file, from argument `first` on. */
enum naming { BY_DESCRIPTOR, BY_PATH, BY_PATH_AT };

/* For transfers, in place of that: whether an offset follows the size, and flags the offset. */
enum placing { UNPLACED, PLACED, FLAGGED };

/* clang-format off */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
const struct call_route call_routes[SYSTEM_CALL_NUMBERS] = {
    [SYS_read]            = {SHAPE_TRANSFER, UNPLACED, IO_READ},
    [SYS_write]           = {SHAPE_TRANSFER, UNPLACED, IO_WRITE},
    [SYS_pread64]         = {SHAPE_TRANSFER, PLACED,   IO_READ},
    [SYS_pwrite64]        = {SHAPE_TRANSFER, PLACED,   IO_WRITE},
    [SYS_readv]           = {SHAPE_VECTOR,   UNPLACED, IO_READ},
    [SYS_writev]          = {SHAPE_VECTOR,   UNPLACED, IO_WRITE},
    [SYS_preadv]          = {SHAPE_VECTOR,   PLACED,   IO_READ},
    [SYS_pwritev]         = {SHAPE_VECTOR,   PLACED,   IO_WRITE},
    [SYS_preadv2]         = {SHAPE_VECTOR,   FLAGGED,  IO_READ},
    [SYS_pwritev2]        = {SHAPE_VECTOR,   FLAGGED,  IO_WRITE},
    [SYS_sendfile]        = {SHAPE_SEND},
    [SYS_copy_file_range] = {SHAPE_COPY},
    [SYS_splice]          = {SHAPE_COPY},
    [SYS_lseek]           = {SHAPE_SEEK},
    [SYS_fsync]           = {SHAPE_SYNC},
    [SYS_fdatasync]       = {SHAPE_SYNC},
    [SYS_mmap]            = {SHAPE_MAP},
    [SYS_munmap]          = {SHAPE_UNMAP},
    [SYS_mremap]          = {SHAPE_REMAP},
    [SYS_madvise]         = {SHAPE_ADVICE},
    [SYS_openat]          = {SHAPE_OPEN,     BY_PATH_AT},
    [SYS_openat2]         = {SHAPE_OPEN_HOW, BY_PATH_AT},
    [SYS_close]           = {SHAPE_CLOSE},
    [SYS_close_range]     = {SHAPE_CLOSE_RANGE},
    [SYS_dup]             = {SHAPE_DUPLICATE},
    [SYS_dup3]            = {SHAPE_DUPLICATE},
    [SYS_fcntl]           = {SHAPE_CONTROL},
    [SYS_fstat]           = {SHAPE_STATUS,          BY_DESCRIPTOR},
    [SYS_newfstatat]      = {SHAPE_STATUS,          BY_PATH_AT},
    [SYS_statx]           = {SHAPE_EXTENDED_STATUS, BY_PATH_AT},
    [SYS_renameat]        = {SHAPE_RENAME,          BY_PATH_AT},
    [SYS_renameat2]       = {SHAPE_RENAME,          BY_PATH_AT},
    [SYS_getdents64]      = {SHAPE_ENTRIES},
    [SYS_statfs]          = {SHAPE_METADATA, BY_PATH,       CALL_STAT},
    [SYS_faccessat]       = {SHAPE_METADATA, BY_PATH_AT,    CALL_ACCESS},
    [SYS_faccessat2]      = {SHAPE_METADATA, BY_PATH_AT,    CALL_ACCESS},
    [SYS_mkdirat]         = {SHAPE_METADATA, BY_PATH_AT,    CALL_MKDIR},
    [SYS_mknodat]         = {SHAPE_METADATA, BY_PATH_AT,    CALL_MKDIR},
    [SYS_unlinkat]        = {SHAPE_METADATA, BY_PATH_AT,    CALL_UNLINK},
    [SYS_truncate]        = {SHAPE_METADATA, BY_PATH,       CALL_TRUNCATE},
    [SYS_ftruncate]       = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_TRUNCATE},
    [SYS_fallocate]       = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_FALLOCATE},
    [SYS_readlinkat]      = {SHAPE_METADATA, BY_PATH_AT,    CALL_READLINK},
    [SYS_flock]           = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_LOCK},
    [SYS_sync]            = {SHAPE_METADATA, BY_PATH,       CALL_SYNC},
    [SYS_syncfs]          = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_SYNC},
    [SYS_sync_file_range] = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_SYNC},
    [SYS_linkat]          = {SHAPE_METADATA, BY_PATH_AT,    CALL_LINK, 2},
    [SYS_symlinkat]       = {SHAPE_METADATA, BY_PATH_AT,    CALL_LINK, 1},
    [SYS_fchmod]          = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_ATTRIBUTE},
    [SYS_fchmodat]        = {SHAPE_METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_fchmodat2]       = {SHAPE_METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_fchown]          = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_ATTRIBUTE},
    [SYS_fchownat]        = {SHAPE_METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_utimensat]       = {SHAPE_METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_getxattr]        = {SHAPE_METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_lgetxattr]       = {SHAPE_METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_fgetxattr]       = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_GETXATTR},
    [SYS_setxattr]        = {SHAPE_METADATA, BY_PATH,       CALL_ATTRIBUTE},
    [SYS_lsetxattr]       = {SHAPE_METADATA, BY_PATH,       CALL_ATTRIBUTE},
    [SYS_fsetxattr]       = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_ATTRIBUTE},
    [SYS_listxattr]       = {SHAPE_METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_llistxattr]      = {SHAPE_METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_flistxattr]      = {SHAPE_METADATA, BY_DESCRIPTOR, CALL_GETXATTR},
    [SYS_removexattr]     = {SHAPE_METADATA, BY_PATH,       CALL_ATTRIBUTE},
    [SYS_io_submit]       = {SHAPE_SUBMIT},
    [SYS_io_getevents]    = {SHAPE_REAP},
    [SYS_io_pgetevents]   = {SHAPE_REAP},
    [SYS_socket]          = {SHAPE_MAKES_ONE},
    [SYS_accept]          = {SHAPE_MAKES_ONE},
    [SYS_accept4]         = {SHAPE_MAKES_ONE},
    [SYS_eventfd2]        = {SHAPE_MAKES_ONE},
    [SYS_pipe2]           = {SHAPE_MAKES_TWO},
    [SYS_socketpair]      = {SHAPE_MAKES_TWO, .first = 3},
    [SYS_io_uring_setup]  = {SHAPE_MAKES_RING},
    [SYS_io_uring_enter]  = {SHAPE_ENTERS_RING},
    [SYS_io_uring_register] = {SHAPE_REGISTERS},
    [SYS_chdir]           = {SHAPE_MOVES_ABOUT},
    [SYS_fchdir]          = {SHAPE_MOVES_ABOUT},
    [SYS_chroot]          = {SHAPE_MOVES_ABOUT},
#ifdef __x86_64__
    [SYS_open]            = {SHAPE_OPEN,     BY_PATH},
    [SYS_creat]           = {SHAPE_CREATE,   BY_PATH},
    [SYS_dup2]            = {SHAPE_DUPLICATE},
    [SYS_stat]            = {SHAPE_STATUS,   BY_PATH},
    [SYS_lstat]           = {SHAPE_STATUS,   BY_PATH},
    [SYS_rename]          = {SHAPE_RENAME,   BY_PATH},
    [SYS_getdents]        = {SHAPE_ENTRIES},
    [SYS_access]          = {SHAPE_METADATA, BY_PATH, CALL_ACCESS},
    [SYS_mkdir]           = {SHAPE_METADATA, BY_PATH, CALL_MKDIR},
    [SYS_mknod]           = {SHAPE_METADATA, BY_PATH, CALL_MKDIR},
    [SYS_unlink]          = {SHAPE_METADATA, BY_PATH, CALL_UNLINK},
    [SYS_rmdir]           = {SHAPE_METADATA, BY_PATH, CALL_UNLINK},
    [SYS_readlink]        = {SHAPE_METADATA, BY_PATH, CALL_READLINK},
    [SYS_link]            = {SHAPE_METADATA, BY_PATH, CALL_LINK, 1},
    [SYS_symlink]         = {SHAPE_METADATA, BY_PATH, CALL_LINK, 1},
    [SYS_chmod]           = {SHAPE_METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_chown]           = {SHAPE_METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_lchown]          = {SHAPE_METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_utime]           = {SHAPE_METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_utimes]          = {SHAPE_METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_pipe]            = {SHAPE_MAKES_TWO},
#endif
};
/* clang-format on */

bool system_call_may_pass(long number)
{
    enum call_shape shape = system_call_shape(number);

    return shape != SHAPE_COPY && !shape_is_on_memory(shape) && shape != SHAPE_ENTERS_RING &&
           number != SYS_preadv2 && number != SYS_pwritev2 && number != SYS_io_pgetevents;
}

bool system_call_may_move_position(long number)
{
    enum call_shape shape = system_call_shape(number);

    if (shape == SHAPE_TRANSFER || shape == SHAPE_VECTOR)
        return call_routes[number].naming != PLACED;
    return shape == SHAPE_SEND || shape == SHAPE_COPY || shape == SHAPE_SEEK ||
           shape == SHAPE_DUPLICATE || shape == SHAPE_CONTROL;
}

/* Without a name, utimensat is futimens. */
static bool is_on_descriptor(const struct system_call *call)
{
    return call_routes[call->number].naming == BY_DESCRIPTOR ||
           (call->number == SYS_utimensat && !call->arguments[1]);
}

/* Before the call. */

static OUT_OF_LINE void begin_on_memory(struct system_call *call, enum call_shape shape)
{
    const long *a = call->arguments;
    void *address = (void *)a[0];
    size_t size = (size_t)a[1];

    if (shape == SHAPE_MAP)
        mapping_before_map(address, size, (int)a[3]);
    else if (shape == SHAPE_UNMAP)
        mapping_before_unmap(address, size);
    else if (shape == SHAPE_ADVICE)
        mapping_before_advice(address, size, (int)a[2]);
    else
        call->moving = mapping_before_remap(address, size, (size_t)a[2], (int)a[3], (void *)a[4]);
}

void system_call_begin(struct system_call *call)
{
    const long *a = call->arguments;
    enum call_shape shape = system_call_shape(call->number);

    switch (shape) {
    case SHAPE_TRANSFER:
    case SHAPE_VECTOR:
    case SHAPE_SEEK:
    case SHAPE_SYNC:
    case SHAPE_DUPLICATE:
        call->on = fd_call_begin((int)a[0]);
        break;
    case SHAPE_SEND:
    case SHAPE_COPY:
        call->on = fd_call_begin((int)a[shape == SHAPE_SEND ? 1 : 0]);
        call->target = fd_call_begin((int)a[shape == SHAPE_SEND ? 0 : 2]);
        break;
    case SHAPE_CLOSE:
        call->on = posix_close_begin((int)a[0]);
        break;
    case SHAPE_CLOSE_RANGE:
        posix_close_range_begin((unsigned)a[0], (unsigned)a[1], (int)a[2]);
        break;
    case SHAPE_CONTROL:
        call->on = posix_control_begin((int)a[0], (int)a[1]);
        break;
    case SHAPE_METADATA:
        call->on = is_on_descriptor(call) ? fd_call_begin((int)a[0])
                                          : (struct fd_call){.start = record_clock()};
        break;
    case SHAPE_OPEN:
    case SHAPE_CREATE:
    case SHAPE_OPEN_HOW:
    case SHAPE_STATUS:
    case SHAPE_EXTENDED_STATUS:
    case SHAPE_RENAME:
    case SHAPE_ENTRIES:
        call->on.start = record_clock();
        break;
    case SHAPE_MAP:
    case SHAPE_UNMAP:
    case SHAPE_REMAP:
    case SHAPE_ADVICE:
        begin_on_memory(call, shape);
        break;
    case SHAPE_ENTERS_RING:
        call->ring = ring_before_enter((int)a[0], (unsigned)a[1], (unsigned)a[3]);
        break;
    case SHAPE_REGISTERS:
        call->ring = ring_before_register((int)a[0], (unsigned)a[1]);
        break;
    case SHAPE_SUBMIT:
        call->submitted = kernel_aio_before_submit((struct iocb **)a[2], a[1]);
        break;
    default:
        break;
    }
}

/* After it. A structure is looked at only once the kernel has accepted it. */

/* Takes a name from the arguments, and leaves `next` after it. */
static struct place take_place(enum naming naming, const long **next)
{
    struct place place = {AT_FDCWD, NULL};

    if (naming != BY_PATH)
        place.at = (int)*(*next)++;
    if (naming != BY_DESCRIPTOR)
        place.name = subject_text((const char *)*(*next)++);
    return place;
}

static off_t offset_of(const struct system_call *call)
{
    return call_routes[call->number].naming == UNPLACED ? AT_POSITION : call->arguments[3];
}

static OUT_OF_LINE void end_vector(const struct system_call *call, struct call_route route,
                                   long done)
{
    const long *a = call->arguments;
    size_t size = call->on.node && done >= 0 ? (unsigned)a[2] * sizeof(struct iovec) : 0;

    posix_count_vector(&call->on, route.kind, subject_bytes((const void *)a[1], size), (int)a[2],
                       offset_of(call), route.naming == FLAGGED ? (int)a[5] : 0, done);
}

static OUT_OF_LINE void end_copy(const struct system_call *call, bool is_send, long done)
{
    const long *a = call->arguments;
    const off_t *from = subject_bytes((const void *)a[is_send ? 2 : 1], sizeof *from);
    const off_t *to = is_send ? NULL : subject_bytes((const void *)a[3], sizeof *to);

    if (call->number == SYS_splice)
        posix_count_splice(&call->on, from, &call->target, to, done);
    else
        posix_count_copy(&call->on, from, &call->target, to, done);
}

static mode_t mode_in(enum call_shape shape, const long *rest)
{
    if (shape == SHAPE_STATUS)
        return ((const struct stat *)subject_bytes((void *)rest[0], sizeof(struct stat)))->st_mode;
    return ((const struct statx *)subject_bytes((void *)rest[2], sizeof(struct statx)))->stx_mode;
}

static OUT_OF_LINE void end_on_name(const struct system_call *call, struct call_route route,
                                    long result)
{
    const long *rest = call->arguments + route.first;
    struct place place =
        call->number == SYS_sync ? (struct place){AT_FDCWD, "/"} : take_place(route.naming, &rest);
    uint64_t start = call->on.start;

    switch (route.shape) {
    case SHAPE_OPEN:
        posix_count_open(start, (int)result, place, (int)rest[0], (mode_t)rest[1]);
        break;
    case SHAPE_CREATE:
        posix_count_open(start, (int)result, place, O_CREAT, (mode_t)rest[0]);
        break;
    case SHAPE_OPEN_HOW:
        posix_count_open_how(start, (int)result, place,
                             subject_bytes((const void *)rest[0], 2 * sizeof(uint64_t)));
        break;
    case SHAPE_STATUS:
    case SHAPE_EXTENDED_STATUS:
        posix_count_stat(start, place, result ? 0 : mode_in(route.shape, rest), result);
        break;
    case SHAPE_RENAME:
        posix_count_rename(start, place, take_place(route.naming, &rest), result);
        break;
    case SHAPE_ENTRIES:
        listing_count_entries(start, place.at,
                              subject_bytes((const void *)rest[0], (size_t)MAX(result, 0)), result);
        break;
    default:
        breakdown_count_by_name(route.kind, start, place.at, place.name, result < 0 ? errno : 0);
    }
}

static OUT_OF_LINE void end_on_descriptor(const struct system_call *call, struct call_route route,
                                          long result)
{
    const struct fd_call *on = &call->on;

    breakdown_count_by_record(route.kind, on->start, on->node, on->stamp, result < 0 ? errno : 0);
}

static OUT_OF_LINE void end_with_success(const struct system_call *call, struct call_route route,
                                         long result)
{
    const long *a = call->arguments;
    enum call_shape shape = route.shape;

    if (shape == SHAPE_MAP)
        mapping_after_map((void *)result, (size_t)a[1], (int)a[2], (int)a[3], (int)a[4], a[5]);
    if (shape == SHAPE_REAP)
        kernel_aio_reaped((const struct io_event *)a[3], result);
    if (shape == SHAPE_MAKES_ONE || shape == SHAPE_MAKES_RING)
        descriptor_forget((int)result);
    if (shape == SHAPE_MAKES_TWO) {
        const int *ends = subject_bytes((void *)a[route.first], 2 * sizeof *ends);

        descriptor_forget(ends[0]);
        descriptor_forget(ends[1]);
    }
    if (shape == SHAPE_MAKES_RING)
        ring_after_setup((int)result, (const void *)a[1]);
    if (shape == SHAPE_MOVES_ABOUT)
        path_working_directory_changed();
}

void system_call_end(struct system_call *call, long result)
{
    const long *a = call->arguments;
    const struct fd_call *on = &call->on;
    struct call_route route = call_routes[call->number];

    switch ((enum call_shape)route.shape) {
    case SHAPE_TRANSFER:
        posix_count_access(on, route.kind, (const void *)a[1], offset_of(call), result);
        break;
    case SHAPE_VECTOR:
        end_vector(call, route, result);
        break;
    case SHAPE_SEND:
    case SHAPE_COPY:
        end_copy(call, route.shape == SHAPE_SEND, result);
        break;
    case SHAPE_SEEK:
        posix_count_seek(on, result);
        break;
    case SHAPE_SYNC:
        posix_count_sync(on, call->number == SYS_fsync ? POSIX_FSYNCS_AT : POSIX_FDSYNCS_AT,
                         (int)result);
        break;
    case SHAPE_CLOSE:
        posix_count_close(on);
        break;
    case SHAPE_DUPLICATE:
        posix_count_dup(on, (int)result);
        break;
    case SHAPE_CONTROL:
        posix_count_control(on, (int)a[1], a[2], result);
        break;
    case SHAPE_METADATA:
        if (is_on_descriptor(call))
            end_on_descriptor(call, route, result);
        else
            end_on_name(call, route, result);
        break;
    case SHAPE_OPEN:
    case SHAPE_CREATE:
    case SHAPE_OPEN_HOW:
    case SHAPE_STATUS:
    case SHAPE_EXTENDED_STATUS:
    case SHAPE_RENAME:
    case SHAPE_ENTRIES:
        end_on_name(call, route, result);
        break;
    case SHAPE_REMAP:
        mapping_after_remap(call->moving, (void *)result, (size_t)a[2]);
        break;
    case SHAPE_ENTERS_RING:
        ring_after_call(call->ring);
        break;
    case SHAPE_REGISTERS:
        ring_after_register(call->ring, (unsigned)a[1], (const void *)a[2], (unsigned)a[3], result);
        break;
    case SHAPE_SUBMIT:
        kernel_aio_after_submit((struct iocb **)a[2], call->submitted, result);
        break;
    default:
        if (result != -1)
            end_with_success(call, route, result);
    }
}
