/* syscall(): what programs use for a call that their libc had no function for. It counts every file
 * call that has a wrapper, as that wrapper does. */
#include "io_probes/ring/raw.h"
#include "base/reach.h"
#include "io_probes/interpose.h"
#include "io_probes/life/ending.h"
#include "io_probes/life/exec.h"
#include "io_probes/life/fork.h"
#include "io_probes/life/restrictions.h"
#include "io_probes/life/sharing.h"
#include "io_probes/posix/kernel_aio.h"
#include "io_probes/posix/mapping.h"
#include "io_probes/posix/shared.h"

#include <fcntl.h>
#include <sys/stat.h>

/* What a call's arguments and result mean. */
enum shape {
    UNCOUNTED,
    TRANSFER,
    VECTOR,
    SEND,
    COPY,
    SEEK,
    SYNC,
    MAP,
    UNMAP,
    REMAP,
    ADVICE,
    OPEN,
    CREATE,
    OPEN_HOW,
    CLOSE,
    DUPLICATE,
    CONTROL,
    STATUS,
    EXTENDED_STATUS,
    RENAME,
    ENTRIES,
    METADATA,
    SUBMIT,
    REAP,
    MAKES_ONE,
    MAKES_TWO,
    MAKES_RING,
    ENTERS_RING,
    REGISTERS,
    MOVES_ABOUT,
};

/* How it names its file, from argument `first` on. */
enum naming { BY_DESCRIPTOR, BY_PATH, BY_PATH_AT };

/* For transfers, in place of that: whether an offset follows the size, and flags the offset. */
enum placing { UNPLACED, PLACED, FLAGGED };

struct route {
    uint8_t shape;
    uint8_t naming;
    uint8_t kind; /* a call_kind, or a transfer's direction */
    uint8_t first;
};

/* clang-format off */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
static const struct route routes[] = {
    [SYS_read]            = {TRANSFER, UNPLACED, IO_READ},
    [SYS_write]           = {TRANSFER, UNPLACED, IO_WRITE},
    [SYS_pread64]         = {TRANSFER, PLACED,   IO_READ},
    [SYS_pwrite64]        = {TRANSFER, PLACED,   IO_WRITE},
    [SYS_readv]           = {VECTOR,   UNPLACED, IO_READ},
    [SYS_writev]          = {VECTOR,   UNPLACED, IO_WRITE},
    [SYS_preadv]          = {VECTOR,   PLACED,   IO_READ},
    [SYS_pwritev]         = {VECTOR,   PLACED,   IO_WRITE},
    [SYS_preadv2]         = {VECTOR,   FLAGGED,  IO_READ},
    [SYS_pwritev2]        = {VECTOR,   FLAGGED,  IO_WRITE},
    [SYS_sendfile]        = {SEND},
    [SYS_copy_file_range] = {COPY},
    [SYS_splice]          = {COPY},
    [SYS_lseek]           = {SEEK},
    [SYS_fsync]           = {SYNC},
    [SYS_fdatasync]       = {SYNC},
    [SYS_mmap]            = {MAP},
    [SYS_munmap]          = {UNMAP},
    [SYS_mremap]          = {REMAP},
    [SYS_madvise]         = {ADVICE},
    [SYS_openat]          = {OPEN,     BY_PATH_AT},
    [SYS_openat2]         = {OPEN_HOW, BY_PATH_AT},
    [SYS_close]           = {CLOSE},
    [SYS_dup]             = {DUPLICATE},
    [SYS_dup3]            = {DUPLICATE},
    [SYS_fcntl]           = {CONTROL},
    [SYS_fstat]           = {STATUS,          BY_DESCRIPTOR},
    [SYS_newfstatat]      = {STATUS,          BY_PATH_AT},
    [SYS_statx]           = {EXTENDED_STATUS, BY_PATH_AT},
    [SYS_renameat]        = {RENAME,          BY_PATH_AT},
    [SYS_renameat2]       = {RENAME,          BY_PATH_AT},
    [SYS_getdents64]      = {ENTRIES},
    [SYS_statfs]          = {METADATA, BY_PATH,       CALL_STAT},
    [SYS_faccessat]       = {METADATA, BY_PATH_AT,    CALL_ACCESS},
    [SYS_faccessat2]      = {METADATA, BY_PATH_AT,    CALL_ACCESS},
    [SYS_mkdirat]         = {METADATA, BY_PATH_AT,    CALL_MKDIR},
    [SYS_mknodat]         = {METADATA, BY_PATH_AT,    CALL_MKDIR},
    [SYS_unlinkat]        = {METADATA, BY_PATH_AT,    CALL_UNLINK},
    [SYS_truncate]        = {METADATA, BY_PATH,       CALL_TRUNCATE},
    [SYS_ftruncate]       = {METADATA, BY_DESCRIPTOR, CALL_TRUNCATE},
    [SYS_fallocate]       = {METADATA, BY_DESCRIPTOR, CALL_FALLOCATE},
    [SYS_readlinkat]      = {METADATA, BY_PATH_AT,    CALL_READLINK},
    [SYS_flock]           = {METADATA, BY_DESCRIPTOR, CALL_LOCK},
    [SYS_sync]            = {METADATA, BY_PATH,       CALL_SYNC},
    [SYS_syncfs]          = {METADATA, BY_DESCRIPTOR, CALL_SYNC},
    [SYS_sync_file_range] = {METADATA, BY_DESCRIPTOR, CALL_SYNC},
    [SYS_linkat]          = {METADATA, BY_PATH_AT,    CALL_LINK, 2},
    [SYS_symlinkat]       = {METADATA, BY_PATH_AT,    CALL_LINK, 1},
    [SYS_fchmod]          = {METADATA, BY_DESCRIPTOR, CALL_ATTRIBUTE},
    [SYS_fchmodat]        = {METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_fchmodat2]       = {METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_fchown]          = {METADATA, BY_DESCRIPTOR, CALL_ATTRIBUTE},
    [SYS_fchownat]        = {METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_utimensat]       = {METADATA, BY_PATH_AT,    CALL_ATTRIBUTE},
    [SYS_getxattr]        = {METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_lgetxattr]       = {METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_fgetxattr]       = {METADATA, BY_DESCRIPTOR, CALL_GETXATTR},
    [SYS_setxattr]        = {METADATA, BY_PATH,       CALL_ATTRIBUTE},
    [SYS_lsetxattr]       = {METADATA, BY_PATH,       CALL_ATTRIBUTE},
    [SYS_fsetxattr]       = {METADATA, BY_DESCRIPTOR, CALL_ATTRIBUTE},
    [SYS_listxattr]       = {METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_llistxattr]      = {METADATA, BY_PATH,       CALL_GETXATTR},
    [SYS_flistxattr]      = {METADATA, BY_DESCRIPTOR, CALL_GETXATTR},
    [SYS_removexattr]     = {METADATA, BY_PATH,       CALL_ATTRIBUTE},
    [SYS_io_submit]       = {SUBMIT},
    [SYS_io_getevents]    = {REAP},
    [SYS_io_pgetevents]   = {REAP},
    [SYS_socket]          = {MAKES_ONE},
    [SYS_accept]          = {MAKES_ONE},
    [SYS_accept4]         = {MAKES_ONE},
    [SYS_eventfd2]        = {MAKES_ONE},
    [SYS_pipe2]           = {MAKES_TWO},
    [SYS_socketpair]      = {MAKES_TWO, .first = 3},
    [SYS_io_uring_setup]  = {MAKES_RING},
    [SYS_io_uring_enter]  = {ENTERS_RING},
    [SYS_io_uring_register] = {REGISTERS},
    [SYS_chdir]           = {MOVES_ABOUT},
    [SYS_fchdir]          = {MOVES_ABOUT},
    [SYS_chroot]          = {MOVES_ABOUT},
#ifdef __x86_64__
    [SYS_open]            = {OPEN,     BY_PATH},
    [SYS_creat]           = {CREATE,   BY_PATH},
    [SYS_dup2]            = {DUPLICATE},
    [SYS_stat]            = {STATUS,   BY_PATH},
    [SYS_lstat]           = {STATUS,   BY_PATH},
    [SYS_rename]          = {RENAME,   BY_PATH},
    [SYS_getdents]        = {ENTRIES},
    [SYS_access]          = {METADATA, BY_PATH, CALL_ACCESS},
    [SYS_mkdir]           = {METADATA, BY_PATH, CALL_MKDIR},
    [SYS_mknod]           = {METADATA, BY_PATH, CALL_MKDIR},
    [SYS_unlink]          = {METADATA, BY_PATH, CALL_UNLINK},
    [SYS_rmdir]           = {METADATA, BY_PATH, CALL_UNLINK},
    [SYS_readlink]        = {METADATA, BY_PATH, CALL_READLINK},
    [SYS_link]            = {METADATA, BY_PATH, CALL_LINK, 1},
    [SYS_symlink]         = {METADATA, BY_PATH, CALL_LINK, 1},
    [SYS_chmod]           = {METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_chown]           = {METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_lchown]          = {METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_utime]           = {METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_utimes]          = {METADATA, BY_PATH, CALL_ATTRIBUTE},
    [SYS_pipe]            = {MAKES_TWO},
#endif
};
/* clang-format on */

struct raw_call {
    long (*make)(long, long, long, long, long, long, long);
    long number;
    long arguments[6];
    struct route route;
};

static long make(const struct raw_call *raw)
{
    const long *a = raw->arguments;

    return raw->make(raw->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* Takes a name from the arguments, and leaves `next` after it. */
static struct place take_place(const struct raw_call *raw, const long **next)
{
    struct place place = {AT_FDCWD, NULL};

    if (raw->route.naming != BY_PATH)
        place.at = (int)*(*next)++;
    if (raw->route.naming != BY_DESCRIPTOR)
        place.name = (const char *)*(*next)++;
    return place;
}

static long transfer(const struct raw_call *raw)
{
    const long *a = raw->arguments;
    struct fd_call call = fd_call_begin((int)a[0]);
    long done = make(raw);
    off_t offset = raw->route.naming == UNPLACED ? AT_POSITION : a[3];

    if (raw->route.shape == TRANSFER)
        posix_count_access(&call, raw->route.kind, (const void *)a[1], offset, done);
    else
        posix_count_vector(&call, raw->route.kind, (const void *)a[1], (int)a[2], offset,
                           raw->route.naming == FLAGGED ? (int)a[5] : 0, done);
    return done;
}

static long copy(const struct raw_call *raw)
{
    const long *a = raw->arguments;
    bool is_send = raw->route.shape == SEND;
    struct fd_call from = fd_call_begin((int)a[is_send ? 1 : 0]);
    struct fd_call to = fd_call_begin((int)a[is_send ? 0 : 2]);
    long done = make(raw);

    (raw->number == SYS_splice ? posix_count_splice : posix_count_copy)(
        &from, (const off_t *)a[is_send ? 2 : 1], &to, is_send ? NULL : (const off_t *)a[3], done);
    return done;
}

static long on_descriptor(const struct raw_call *raw)
{
    const long *a = raw->arguments;
    enum shape shape = raw->route.shape;
    struct fd_call call = shape == CLOSE     ? posix_close_begin((int)a[0])
                          : shape == CONTROL ? posix_control_begin((int)a[0], (int)a[1])
                                             : fd_call_begin((int)a[0]);
    long result = make(raw);

    if (shape == SEEK)
        posix_count_seek(&call, result);
    else if (shape == SYNC)
        posix_count_sync(&call, raw->number == SYS_fsync ? POSIX_FSYNCS_AT : POSIX_FDSYNCS_AT,
                         (int)result);
    else if (shape == CLOSE)
        posix_count_close(&call);
    else if (shape == DUPLICATE)
        posix_count_dup(&call, (int)result);
    else if (shape == CONTROL)
        posix_count_control(&call, (int)a[1], a[2], result);
    else
        breakdown_count_by_record(raw->route.kind, call.start, call.node, call.stamp,
                                  result < 0 ? errno : 0);
    return result;
}

/* A structure is looked at only after the kernel has accepted it. */
static long on_name(const struct raw_call *raw)
{
    const long *rest = raw->arguments + raw->route.first;
    struct place place =
        raw->number == SYS_sync ? (struct place){AT_FDCWD, "/"} : take_place(raw, &rest);
    uint64_t start = record_clock();
    long result = make(raw);

    switch (raw->route.shape) {
    case OPEN:
        return posix_count_open(start, (int)result, place, (int)rest[0], (mode_t)rest[1]);
    case CREATE:
        return posix_count_open(start, (int)result, place, O_CREAT, (mode_t)rest[0]);
    case OPEN_HOW:
        return posix_count_open_how(start, (int)result, place, (const uint64_t *)rest[0]);
    case STATUS:
        posix_count_stat(start, place, result ? 0 : ((struct stat *)rest[0])->st_mode, result);
        break;
    case EXTENDED_STATUS:
        posix_count_stat(start, place, result ? 0 : ((struct statx *)rest[2])->stx_mode, result);
        break;
    case RENAME:
        posix_count_rename(start, place, take_place(raw, &rest), result);
        break;
    case ENTRIES:
        posix_count_entries(start, place.at, (const void *)rest[0], result);
        break;
    default:
        breakdown_count_by_name(raw->route.kind, start, place.at, place.name,
                                result < 0 ? errno : 0);
    }
    return result;
}

static long submit(const struct raw_call *raw)
{
    long result = kernel_aio_submit((aio_context_t)raw->arguments[0], raw->arguments[1],
                                    (struct iocb **)raw->arguments[2]);

    if (result >= 0)
        return result;

    errno = (int)-result;
    return -1;
}

static long on_memory(const struct raw_call *raw)
{
    const long *a = raw->arguments;
    void *address = (void *)a[0];
    size_t size = (size_t)a[1];
    enum shape shape = raw->route.shape;
    struct mapping *moving = NULL;

    if (shape == MAP)
        mapping_before_map(address, size, (int)a[3]);
    else if (shape == UNMAP)
        mapping_before_unmap(address, size);
    else if (shape == ADVICE)
        mapping_before_advice(address, size, (int)a[2]);
    else
        moving = mapping_before_remap(address, size, (size_t)a[2], (int)a[3], (void *)a[4]);

    long result = make(raw);

    if (shape == MAP && result != -1)
        mapping_after_map((void *)result, size, (int)a[2], (int)a[3], (int)a[4], a[5]);
    mapping_after_remap(moving, (void *)result, (size_t)a[2]);
    return result;
}

static long on_ring(const struct raw_call *raw)
{
    const long *a = raw->arguments;
    bool enters = raw->route.shape == ENTERS_RING;
    struct ring *ring = enters ? ring_before_enter((int)a[0], (unsigned)a[1], (unsigned)a[3])
                               : ring_before_register((int)a[0], (unsigned)a[1]);
    long result = make(raw);

    if (enters)
        ring_after_call(ring);
    else
        ring_after_register(ring, (unsigned)a[1], (const void *)a[2], (unsigned)a[3], result);
    return result;
}

static long with_result(const struct raw_call *raw)
{
    const long *a = raw->arguments;
    enum shape shape = raw->route.shape;
    long result = make(raw);

    if (result == -1)
        return result;

    if (shape == REAP)
        kernel_aio_reaped((const struct io_event *)a[3], result);
    if (shape == MAKES_ONE || shape == MAKES_RING)
        descriptor_forget((int)result);
    for (int end = 0; shape == MAKES_TWO && end < 2; end++)
        descriptor_forget(((const int *)a[raw->route.first])[end]);
    if (shape == MAKES_RING)
        ring_after_setup((int)result, (const void *)a[1]);
    if (shape == MOVES_ABOUT)
        path_working_directory_changed();
    return result;
}

static OUT_OF_LINE long count(const struct raw_call *raw)
{
    switch ((enum shape)raw->route.shape) {
    case TRANSFER:
    case VECTOR:
        return transfer(raw);
    case SEND:
    case COPY:
        return copy(raw);
    case SEEK:
    case SYNC:
    case CLOSE:
    case DUPLICATE:
    case CONTROL:
        return on_descriptor(raw);
    case METADATA:
        /* Without a name, utimensat is futimens. */
        if (raw->route.naming == BY_DESCRIPTOR ||
            (raw->number == SYS_utimensat && !raw->arguments[1]))
            return on_descriptor(raw);
        return on_name(raw);
    case OPEN:
    case CREATE:
    case OPEN_HOW:
    case STATUS:
    case EXTENDED_STATUS:
    case RENAME:
    case ENTRIES:
        return on_name(raw);
    case MAP:
    case UNMAP:
    case REMAP:
    case ADVICE:
        return on_memory(raw);
    case ENTERS_RING:
    case REGISTERS:
        return on_ring(raw);
    case SUBMIT:
        return submit(raw);
    default:
        return with_result(raw);
    }
}

/* Gives whether it is a fork: the child gets a copy of this memory, and goes on from this frame. */
static bool prepare_clone(uint64_t flags, uint64_t stack)
{
    sharing_before_clone(flags, false);
    return !(flags & (CLONE_VM | CLONE_SETTLS)) && !stack;
}

/* For the calls that need something done before them. Gives whether it is a fork, which alone needs
 * something after. */
static OUT_OF_LINE bool prepare(long number, long a, long b, long c)
{
    enum { CLONE3_FLAGS, CLONE3_STACK = 5 };
    const uint64_t *words = (const uint64_t *)a;

    switch (number) {
    case SYS_close_range:
        posix_close_range_begin((unsigned)a, (unsigned)b, (int)c);
        break;
#ifdef __x86_64__
    case SYS_fork:
        return true;
#endif
    case SYS_clone:
        return prepare_clone((uint64_t)a, (uint64_t)b);
    case SYS_clone3:
        return reach_has(&(struct reach){0}, words, (CLONE3_STACK + 1) * sizeof *words) &&
               prepare_clone(words[CLONE3_FLAGS], words[CLONE3_STACK]);
    case SYS_unshare:
        sharing_before_unshare((uint64_t)a);
        break;
    case SYS_prctl:
        restrictions_before_prctl(a, b);
        break;
    case SYS_seccomp:
        restrictions_before_seccomp((unsigned)a, (unsigned)b, c);
        break;
    case SYS_exit_group:
        finish_at_once((int)a);
        break;
    default:
        break;
    }
    return false;
}

/* What isn't counted is a tail call, since some, like clone, don't return to a frame of ours. */
INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
    if ((size_t)number < COUNT_OF(routes) && routes[number].shape != UNCOUNTED)
        return count(&(struct raw_call){REAL(syscall), number, {a, b, c, d, e, f}, routes[number]});
    if (number == SYS_execve)
        return exec_path((const char *)a, (char *const *)b, (char *const *)c);
    if (number == SYS_execveat)
        return exec_at((int)a, (const char *)b, (char *const *)c, (char *const *)d, (int)e);

    if (!prepare(number, a, b, c))
        return REAL(syscall)(number, a, b, c, d, e, f);

    bare_fork_begin();
    return bare_fork_end(REAL(syscall)(number, a, b, c, d, e, f));
}
