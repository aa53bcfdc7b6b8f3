#include "io_probes/kernel/observer/task.h"

#include "base/affix.h"
#include "base/hash.h"
#include "base/syscall.h"
#include "io_probes/ring/abi.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* Of the descriptors that a thread waits on together, this many are looked at. A wait that is no
 * I/O and goes on is looked into again only now and then. */
enum { MOST_POLLED = 16, REPEATS_TRUSTED = 32 };

/* What a call waits for, by its arguments from `first` on. */
enum shape {
    UNKNOWN,
    ON_DESCRIPTOR,
    ON_EITHER, /* of the first descriptor and the one at `second` */
    ON_PATH,
    ON_PATH_AT,
    ON_ANY_FILE,
    ON_MEMORY,
    POLL,
    SELECT,
    EPOLL,
    RING,
    KERNEL_AIO,
    SLEEP,
    CHILD
};

/* clang-format off */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
static const struct route {
    uint8_t shape;
    uint8_t first;
    uint8_t second;
} routes[] = {
    [SYS_read] = {ON_DESCRIPTOR},      [SYS_write] = {ON_DESCRIPTOR},
    [SYS_pread64] = {ON_DESCRIPTOR},   [SYS_pwrite64] = {ON_DESCRIPTOR},
    [SYS_readv] = {ON_DESCRIPTOR},     [SYS_writev] = {ON_DESCRIPTOR},
    [SYS_preadv] = {ON_DESCRIPTOR},    [SYS_pwritev] = {ON_DESCRIPTOR},
    [SYS_preadv2] = {ON_DESCRIPTOR},   [SYS_pwritev2] = {ON_DESCRIPTOR},
    [SYS_fsync] = {ON_DESCRIPTOR},     [SYS_fdatasync] = {ON_DESCRIPTOR},
    [SYS_syncfs] = {ON_DESCRIPTOR},    [SYS_sync_file_range] = {ON_DESCRIPTOR},
    [SYS_lseek] = {ON_DESCRIPTOR},     [SYS_getdents64] = {ON_DESCRIPTOR},
    [SYS_fstat] = {ON_DESCRIPTOR},     [SYS_fstatfs] = {ON_DESCRIPTOR},
    [SYS_ftruncate] = {ON_DESCRIPTOR}, [SYS_fallocate] = {ON_DESCRIPTOR},
    [SYS_fadvise64] = {ON_DESCRIPTOR}, [SYS_readahead] = {ON_DESCRIPTOR},
    [SYS_flock] = {ON_DESCRIPTOR},     [SYS_fcntl] = {ON_DESCRIPTOR},
    [SYS_fchmod] = {ON_DESCRIPTOR},    [SYS_fchown] = {ON_DESCRIPTOR},
    [SYS_fgetxattr] = {ON_DESCRIPTOR}, [SYS_fsetxattr] = {ON_DESCRIPTOR},
    [SYS_ioctl] = {ON_DESCRIPTOR},     [SYS_flistxattr] = {ON_DESCRIPTOR},
    [SYS_mmap] = {ON_DESCRIPTOR, 4},   [SYS_close] = {ON_ANY_FILE},
    [SYS_dup3] = {ON_ANY_FILE},

    [SYS_recvfrom] = {ON_DESCRIPTOR},  [SYS_sendto] = {ON_DESCRIPTOR},
    [SYS_recvmsg] = {ON_DESCRIPTOR},   [SYS_sendmsg] = {ON_DESCRIPTOR},
    [SYS_recvmmsg] = {ON_DESCRIPTOR},  [SYS_sendmmsg] = {ON_DESCRIPTOR},
    [SYS_accept] = {ON_DESCRIPTOR},    [SYS_accept4] = {ON_DESCRIPTOR},
    [SYS_connect] = {ON_DESCRIPTOR},

    [SYS_sendfile] = {ON_EITHER, 1, 0},
    [SYS_copy_file_range] = {ON_EITHER, 0, 2},
    [SYS_splice] = {ON_EITHER, 0, 2},

    [SYS_openat] = {ON_PATH_AT},       [SYS_openat2] = {ON_PATH_AT},
    [SYS_newfstatat] = {ON_PATH_AT},   [SYS_statx] = {ON_PATH_AT},
    [SYS_faccessat] = {ON_PATH_AT},    [SYS_faccessat2] = {ON_PATH_AT},
    [SYS_mkdirat] = {ON_PATH_AT},      [SYS_mknodat] = {ON_PATH_AT},
    [SYS_unlinkat] = {ON_PATH_AT},     [SYS_readlinkat] = {ON_PATH_AT},
    [SYS_renameat] = {ON_PATH_AT},     [SYS_renameat2] = {ON_PATH_AT},
    [SYS_linkat] = {ON_PATH_AT, 2},    [SYS_symlinkat] = {ON_PATH_AT, 1},
    [SYS_fchmodat] = {ON_PATH_AT},     [SYS_fchmodat2] = {ON_PATH_AT},
    [SYS_fchownat] = {ON_PATH_AT},     [SYS_utimensat] = {ON_PATH_AT},
    [SYS_execveat] = {ON_PATH_AT},     [SYS_execve] = {ON_PATH},
    [SYS_statfs] = {ON_PATH},          [SYS_truncate] = {ON_PATH},
    [SYS_getxattr] = {ON_PATH},        [SYS_lgetxattr] = {ON_PATH},
    [SYS_setxattr] = {ON_PATH},        [SYS_lsetxattr] = {ON_PATH},
    [SYS_listxattr] = {ON_PATH},       [SYS_llistxattr] = {ON_PATH},
    [SYS_chdir] = {ON_PATH},

    [SYS_sync] = {ON_ANY_FILE},        [SYS_msync] = {ON_ANY_FILE},
    [SYS_io_submit] = {ON_ANY_FILE},   [SYS_madvise] = {ON_MEMORY},
    [SYS_mlock] = {ON_MEMORY},         [SYS_io_uring_enter] = {RING},
    [SYS_io_getevents] = {KERNEL_AIO}, [SYS_io_pgetevents] = {KERNEL_AIO},

    [SYS_ppoll] = {POLL},              [SYS_pselect6] = {SELECT},
    [SYS_epoll_pwait] = {EPOLL},       [SYS_epoll_pwait2] = {EPOLL},
    [SYS_nanosleep] = {SLEEP},         [SYS_clock_nanosleep] = {SLEEP},
    [SYS_wait4] = {CHILD},             [SYS_waitid] = {CHILD},
    [SYS_rt_sigsuspend] = {CHILD},
#ifdef __x86_64__
    [SYS_open] = {ON_PATH},            [SYS_creat] = {ON_PATH},
    [SYS_stat] = {ON_PATH},            [SYS_lstat] = {ON_PATH},
    [SYS_access] = {ON_PATH},          [SYS_readlink] = {ON_PATH},
    [SYS_mkdir] = {ON_PATH},           [SYS_rmdir] = {ON_PATH},
    [SYS_unlink] = {ON_PATH},          [SYS_rename] = {ON_PATH},
    [SYS_link] = {ON_PATH, 1},         [SYS_symlink] = {ON_PATH, 1},
    [SYS_chmod] = {ON_PATH},           [SYS_chown] = {ON_PATH},
    [SYS_lchown] = {ON_PATH},          [SYS_getdents] = {ON_DESCRIPTOR},
    [SYS_poll] = {POLL},               [SYS_select] = {SELECT},
    [SYS_epoll_wait] = {EPOLL},        [SYS_dup2] = {ON_ANY_FILE},
#endif
};
/* clang-format on */

static bool read_memory(const struct task *task, uint64_t address, void *bytes, size_t size)
{
    const struct iovec here = {bytes, size};
    const struct iovec there = {(void *)address, size};

    return SYSCALL(process_vm_readv, task->id.tid, &here, 1, &there, 1, 0) > 0;
}

/* Some waits look like I/O and are none: for a lock on the address space, and for the other end of
 * a named pipe. The kernel's function tells them apart. */
static bool waits_for_something_else(const struct task *task)
{
    static const char *const hints[] = {"rwsem",     "lock_mm", "vma",  "addr_fault", "mmap",
                                        "userfault", "partner", "pipe", "fifo",       "signal"};
    char function[64] = "";

    proc_read(NULL, task->id, "wchan", function, sizeof function);
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strstr(function, hints[i]))
            return true;
    return false;
}

/* Descriptors. */

static enum activity on_socket(const struct task *task, int fd)
{
    char protocol[32] = "";

    SYSCALL(getxattr, proc_path(task->id, "fd", fd).text, "system.sockprotoname", protocol,
            sizeof protocol - 1);
    return starts_with(protocol, "UNIX") || starts_with(protocol, "NETLINK") ? ON_LOCAL_SOCKET
                                                                             : ON_NETWORK;
}

static bool is_the_kernels(const char *path)
{
    return path_is_within(path, "/proc") || path_is_within(path, "/sys") ||
           starts_with(path, "/memfd:");
}

/* It asks only for what the kernel has at hand, so that no file server hears of it. */
static bool is_file(struct task *task, int fd, const char *path)
{
    struct statx status = {0};

    if (task->file_hash == hash_text(0, path))
        return true;

    SYSCALL(statx, AT_FDCWD, proc_path(task->id, "fd", fd).text, AT_STATX_DONT_SYNC, STATX_TYPE,
            &status);
    if (is_the_kernels(path) || S_ISCHR(status.stx_mode) || S_ISFIFO(status.stx_mode))
        return false;

    task->file_hash = hash_text(0, path);
    return true;
}

static enum activity on_descriptor(struct task *task, int fd, struct buffer *path)
{
    static const char deleted[] = " (deleted)";
    const char *target = fd < 0 ? "" : proc_link(path, task->id, "fd", fd);

    if (starts_with(target, "socket:"))
        return on_socket(task, fd);
    if (*target != '/' || !is_file(task, fd, target))
        return BLOCKED;

    path->size -= ends_with(target, deleted) ? strlen(deleted) : 0;
    return IN_FILE_CALL;
}

/* A copy between a file and a pipe or socket mostly waits for the other end. */
static enum activity on_either(struct task *task, int from, int to, struct buffer *path)
{
    enum activity at_target = on_descriptor(task, to, path);

    if (at_target == IN_FILE_CALL)
        return on_descriptor(task, from, path);
    return at_target;
}

/* Event loops have local sockets of their own, by which they are woken. */
static bool is_on_network(const struct task *task, int fd, struct buffer *scratch)
{
    return fd >= 0 && starts_with(proc_link(scratch, task->id, "fd", fd), "socket:") &&
           on_socket(task, fd) == ON_NETWORK;
}

static enum activity in_poll(const struct task *task, const uint64_t *words, struct buffer *scratch)
{
    struct pollfd polled[MOST_POLLED] = {0};
    size_t count = MIN((uint32_t)words[1], MOST_POLLED);

    if (count == 0)
        return ASLEEP;
    if (!read_memory(task, words[0], polled, count * sizeof *polled))
        return BLOCKED;

    for (size_t i = 0; i < count; i++)
        if (is_on_network(task, polled[i].fd, scratch))
            return ON_NETWORK;
    return BLOCKED;
}

static enum activity in_select(const struct task *task, const uint64_t *words,
                               struct buffer *scratch)
{
    int end = MIN((int)words[0], FD_SETSIZE);
    int looked_at = 0;

    for (int set = 1; end > 0 && set <= 2; set++) {
        uint8_t bits[FD_SETSIZE / CHAR_BIT] = {0};

        read_memory(task, words[set], bits, (size_t)(end + CHAR_BIT - 1) / CHAR_BIT);
        for (int fd = 0; fd < end && looked_at < MOST_POLLED; fd++) {
            if (!(bits[fd / CHAR_BIT] >> fd % CHAR_BIT & 1))
                continue;
            if (is_on_network(task, fd, scratch))
                return ON_NETWORK;
            looked_at++;
        }
    }
    return end > 0 ? BLOCKED : ASLEEP;
}

static enum activity in_epoll(const struct task *task, int fd, struct buffer *scratch)
{
    static const char key[] = "tfd:";
    char text[MOST_POLLED * 100] = "";

    proc_read_fdinfo(task->id, fd, text, sizeof text);
    for (const char *line = text; (line = strstr(line, key)); line++)
        if (is_on_network(task, (int)proc_value(line, key, 0), scratch))
            return ON_NETWORK;
    return BLOCKED;
}

/* A ring serves sockets too. The kernel lists the requests that wait for one, and any other that is
 * in flight is taken to be a file's. Before Linux 5.16 it doesn't tell how many that are. */
static enum activity in_ring(const struct task *task, const uint64_t *words, struct buffer *scratch)
{
    const char *text = words[3] & RING_ENTER_REGISTERED_RING
                           ? ""
                           : proc_load(scratch, task->id, "fdinfo", (int)words[0]);
    int32_t polls = 0;

    for (const char *line = strstr(text, "PollList:"); line && (line = strstr(line + 1, " op="));)
        polls++;

    int32_t in_flight =
        (int32_t)(proc_value(text, "SqHead:", 1) - proc_value(text, "\nCqTail:", 0));

    scratch->size = 0;
    if (in_flight > polls)
        return IN_FILE_CALL;
    return polls ? ON_LOCAL_SOCKET : BLOCKED;
}

/* Names. */

static enum activity on_path(struct task *task, int at, uint64_t address, struct buffer *path)
{
    char name[PATH_MAX] = "";

    if (task->repeats > 0 && waits_for_something_else(task))
        return BLOCKED;

    /* Without a name, some calls are on the descriptor itself. */
    if (address && !read_memory(task, address, name, sizeof name - 1))
        return IN_FILE_CALL;
    if (!*name)
        return on_descriptor(task, at, path);

    const char *rest = starts_with(name, "./") ? name + 2 : name;
    const char *slash = strrchr(rest, '/');

    if (*name != '/' && at == AT_FDCWD)
        proc_link(path, task->id, "cwd", -1);
    else if (*name != '/')
        proc_link(path, task->id, "fd", at);
    if (*name != '/' && slash && path->size > 1)
        buffer_add_char(path, '/');
    if (slash)
        buffer_add(path, rest, slash == rest ? 1 : (size_t)(slash - rest));
    return is_the_kernels(buffer_text(path)) ? BLOCKED : IN_FILE_CALL;
}

/* Calls. */

static enum activity in_call(struct task *task, struct route route, const uint64_t *arguments,
                             struct buffer *path)
{
    const uint64_t *words = arguments + route.first;

    switch ((enum shape)route.shape) {
    case ON_DESCRIPTOR:
        return on_descriptor(task, (int)words[0], path);
    case ON_EITHER:
        return on_either(task, (int)words[0], (int)arguments[route.second], path);
    case ON_PATH:
        return on_path(task, AT_FDCWD, words[0], path);
    case ON_PATH_AT:
        return on_path(task, (int)words[0], words[1], path);
    case ON_ANY_FILE: /* a close, for one, has given up its descriptor already */
        return waits_for_something_else(task) ? BLOCKED : IN_FILE_CALL;
    case ON_MEMORY:
        return waits_for_something_else(task) ? BLOCKED : IN_PAGE_FAULT;
    case POLL:
        return in_poll(task, words, path);
    case SELECT:
        return in_select(task, words, path);
    case EPOLL:
        return in_epoll(task, (int)words[0], path);
    case RING:
        return in_ring(task, words, path);
    case KERNEL_AIO: /* a thread that waits there with a timeout may have nothing in flight */
        return words[4] ? BLOCKED : IN_FILE_CALL;
    case SLEEP:
        return ASLEEP;
    case CHILD:
        return AWAITING_CHILD;
    default:
        return BLOCKED;
    }
}

static char state_of(const struct task *task)
{
    struct proc_stat stat;

    return (char)(proc_read_stat(NULL, task->id, &stat) ? stat.fields[STAT_STATE] : 'X');
}

static enum activity by_state(const struct task *task)
{
    switch (state_of(task)) {
    case 'R':
        return RUNNING;
    case 'D':
        return waits_for_something_else(task) ? BLOCKED : IN_FILE_CALL;
    case 'Z':
    case 'X':
        return ENDED;
    default:
        return BLOCKED;
    }
}

/* The kernel tells where it put the dynamic loader, whose code is within its first bytes. */
static bool is_in_loader(const struct task *task, uint64_t address)
{
    enum { LOADER_SIZE = 256 << 10 };
    uint64_t pairs[64][2] = {0};

    proc_read(NULL, task->id, "auxv", (char *)pairs, sizeof pairs);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == AT_BASE)
            return pairs[i][1] && address - pairs[i][1] < LOADER_SIZE;
    return false;
}

static enum activity by_call(struct task *task, struct proc_call call, struct buffer *path)
{
    if (!call.instruction)
        return by_state(task);
    if (call.number < 0)
        return in_call(task, (struct route){ON_MEMORY}, call.arguments, path);
    if ((size_t)call.number >= COUNT_OF(routes))
        return BLOCKED;

    enum activity activity = in_call(task, routes[call.number], call.arguments, path);

    if (activity == IN_FILE_CALL && call.instruction != task->caller) {
        task->caller = call.instruction;
        task->is_loading = call.number == SYS_execve || call.number == SYS_execveat ||
                           is_in_loader(task, call.instruction);
    }
    return activity;
}

/* A thread that the tracer holds shows the call that it is about to make, or has made. Such a stop
 * is so short that the thread may be running again. */
static bool is_held(const struct task *task)
{
    char state = (char)(task->is_traced ? state_of(task) : 0);

    return state == 't' || state == 'R';
}

static bool is_stopped(const struct task *task)
{
    char state = state_of(task);

    return state == 'T' || state == 't';
}

void task_look(struct task *task, bool has_run, struct buffer *path)
{
    char line[256] = "";
    long length = proc_read(&task->call_fd, task->id, "syscall", line, sizeof line);
    uint64_t hash = hash_text(0, line);
    enum activity before = task->activity;

    path->size = 0;

    /* Each wait for a ring looks like the last, whatever is in flight, and so does one on a new
     * socket that has the last one's descriptor. */
    bool may_differ = strtol(line, NULL, 10) == SYS_io_uring_enter ||
                      (before == ON_LOCAL_SOCKET && task->id.tid == task->id.pid);
    bool is_new = hash != task->call_hash || (has_run && may_differ);

    task->repeats = is_new ? 0 : task->repeats + 1;
    task->call_hash = hash;

    if (length <= 0)
        task->activity = by_state(task);
    else if (starts_with(line, "running"))
        task->activity = RUNNING;
    else if (is_held(task))
        task->activity = HELD;
    else if (activity_is_io(before) || before == HELD || task->repeats % REPEATS_TRUSTED == 0)
        task->activity = by_call(task, proc_parse_call(line), path);
    task->is_hidden = length <= 0 && task->activity != ENDED;

    /* A thread that was stopped still shows the call that it was in. */
    if (activity_is_io(task->activity) && !has_run && is_stopped(task))
        task->activity = BLOCKED;
}
