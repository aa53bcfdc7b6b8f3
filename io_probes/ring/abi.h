/* The parts of io_uring's interface that we read: the kernel's, which the headers of Linux 4.18
 * lack, and liburing 2's, which its inline functions have fixed for good. A test compares them with
 * the real headers. */
#ifndef IOTREE_IO_PROBES_RING_ABI_H
#define IOTREE_IO_PROBES_RING_ABI_H

#include <stddef.h>
#include <stdint.h>

/* struct io_uring_sqe */
struct ring_submission {
    uint8_t operation;
    uint8_t flags;
    uint16_t priority;
    int32_t fd;
    uint64_t offset;
    uint64_t address;
    uint32_t length;
    uint32_t options;
    uint64_t user_data;
    uint32_t buffer_and_personality;
    uint32_t file_index; /* one more than the slot that an open fills or a close empties */
    uint64_t rest[2];
};

/* struct io_uring_cqe */
struct ring_completion {
    uint64_t user_data;
    int32_t result;
    uint32_t flags;
};

/* struct io_uring_params */
struct ring_parameters {
    uint32_t sq_entries;
    uint32_t cq_entries;
    uint32_t flags;
    uint32_t unread[7];
    struct {
        uint32_t head, tail, mask, entries, flags, dropped, array, spare;
        uint64_t own_memory;
    } sq;
    struct {
        uint32_t head, tail, mask, entries, overflow, completions, flags, spare;
        uint64_t own_memory;
    } cq;
};

/* struct io_uring_rsrc_register and struct io_uring_rsrc_update2 */
struct ring_files {
    uint32_t count_or_first;
    uint32_t flags;
    uint64_t words[2]; /* the descriptors' address is an update's first, and otherwise the second */
};

/* liburing's struct io_uring */
struct liburing {
    struct {
        const uint32_t *head, *tail, *mask, *entries, *flags, *dropped, *array;
        const char *submissions;
        uint32_t flushed;
        uint32_t prepared;
        uint64_t unread[4];
    } sq;
    struct {
        const uint32_t *head, *tail, *mask, *entries, *flags, *overflow;
        const char *completions;
        uint64_t unread[4];
    } cq;
    uint32_t flags;
    int fd;
};

enum {
    RING_SETUP_SQPOLL = 1 << 1,
    RING_SETUP_SQE128 = 1 << 10,
    RING_SETUP_CQE32 = 1 << 11,
    RING_SETUP_NO_MMAP = 1 << 14,
    RING_SETUP_NO_SQARRAY = 1 << 16,
    RING_SETUP_KNOWN = (1 << 18) - 1, /* later flags change the queues' layout */

    RING_OFF_SQ_RING = 0,
    RING_OFF_CQ_RING = 0x8000000,
    RING_OFF_SQES = 0x10000000,

    RING_SQE_FIXED_FILE = 1 << 0,
    RING_SQE_CQE_SKIP_SUCCESS = 1 << 6,
    RING_CQE_F_MORE = 1 << 1,
    RING_FSYNC_DATASYNC = 1 << 0,
    RING_ENTER_REGISTERED_RING = 1 << 4,

    RING_REGISTER_FILES = 2,
    RING_UNREGISTER_FILES = 3,
    RING_REGISTER_FILES_UPDATE = 6,
    RING_REGISTER_FILES2 = 13,
    RING_REGISTER_FILES_UPDATE2 = 14,
    RING_REGISTER_FILES_SKIP = -2,
};

enum ring_operation {
    RING_OP_NOP = 0,
    RING_OP_READV = 1,
    RING_OP_WRITEV = 2,
    RING_OP_FSYNC = 3,
    RING_OP_READ_FIXED = 4,
    RING_OP_WRITE_FIXED = 5,
    RING_OP_SYNC_FILE_RANGE = 8,
    RING_OP_TIMEOUT = 11,
    RING_OP_ACCEPT = 13,
    RING_OP_LINK_TIMEOUT = 15,
    RING_OP_FALLOCATE = 17,
    RING_OP_OPENAT = 18,
    RING_OP_CLOSE = 19,
    RING_OP_FILES_UPDATE = 20,
    RING_OP_STATX = 21,
    RING_OP_READ = 22,
    RING_OP_WRITE = 23,
    RING_OP_OPENAT2 = 28,
    RING_OP_SPLICE = 30,
    RING_OP_RENAMEAT = 35,
    RING_OP_UNLINKAT = 36,
    RING_OP_MKDIRAT = 37,
    RING_OP_SOCKET = 45,
    RING_OP_FTRUNCATE = 55,
    RING_OP_READV_FIXED = 60,
    RING_OP_WRITEV_FIXED = 61,
};

#endif
