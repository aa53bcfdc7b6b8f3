/* What is known of each descriptor: its file's records, its position, and the streams on it.
 *
 * Any thread or signal handler may use the table, without a lock. A fork copies it, but an entry
 * holds only while its stamp is that of the current spool, so the child names each one again.
 */
#ifndef IOTREE_IO_PROBES_FILES_DESCRIPTOR_H
#define IOTREE_IO_PROBES_FILES_DESCRIPTOR_H

#include "base/buffer.h"
#include "runtime/runtime.h"

#include <stdio.h>

enum { LOW_DESCRIPTORS = 1024, DESCRIPTORS_IN_A_CHUNK = 1 << 16 };

/* The sharing epoch of a position that only the kernel knows. The current one stays odd. */
enum { ASK_THE_KERNEL = 0, SHARING_STEP = 2 };

/* An open file description, which the copies of a descriptor share. */
struct description {
    uint64_t position;
    uint32_t epoch; /* `position` is right while this is the current sharing epoch */
    bool appends;
};

/* One FILE. Whoever may use that FILE may use this. */
struct stream {
    uint64_t stamp;
    FILE *file;
    struct stats_node *node; /* its stdio record; NULL if it is no file */
    const char *read_mark;   /* the buffer's pointers, as the last counted call left them */
    const char *write_mark;
    uint64_t position;
    uint32_t epoch;
    uint32_t pushed_back;   /* bytes that were counted once already */
    uint32_t longest_print; /* so far, to foresee which printf will empty the buffer */
    bool has_own_charset;
    struct stream *next; /* another on the same descriptor */
};

struct descriptor {
    _Alignas(128) uint64_t stamp;
    struct stats_node *node; /* its POSIX record; NULL if it is no file */
    struct description *description;
    struct description own; /* until the descriptor is copied */
    struct stream stream;
    struct stats_node *listed; /* a directory's own node, once it has been listed */
    uint64_t named_at; /* in ticks: when a directory's record was last known to have its name */
};

extern INTERNAL struct descriptor low_descriptors[LOW_DESCRIPTORS];
extern INTERNAL struct descriptor *descriptor_chunks[]; /* for the higher ones, each made on need */
extern INTERNAL uint32_t sharing_epoch;
extern INTERNAL bool descriptors_are_distrusted;

/* Never 0, which an entry starts with. */
HOT_INLINE uint64_t current_stamp(void)
{
    return ~spool_generation();
}

struct descriptor *descriptor_high(int fd);

/* For reading: a number that has no entry gives a blank one. */
HOT_INLINE struct descriptor *descriptor_at(int fd)
{
    return LIKELY((unsigned)fd < LOW_DESCRIPTORS) ? &low_descriptors[fd] : descriptor_high(fd);
}

HOT_INLINE bool descriptor_is_known(const struct descriptor *descriptor)
{
    return FOLLOW(descriptor->stamp) == current_stamp();
}

/* For writing; NULL for a negative number or without memory. */
struct descriptor *descriptor_make(int fd);

/* From now on `fd` stands for `node`. Its streams are left as they are. */
void descriptor_bind(int fd, struct stats_node *node, struct description description);

/* `copy` is now a copy of `fd`, which is known. */
void descriptor_copy(int fd, int copy);

/* These numbers were closed or have a new meaning, which will be found at their next use. */
void descriptor_forget(int fd);
void descriptors_forget(unsigned first, unsigned last);

/* descriptor_forget for open and close, whose descriptors seldom have a copy or a stream. */
HOT_INLINE void descriptor_forget_inline(int fd)
{
    struct descriptor *descriptor = descriptor_at(fd);
    bool is_plain = LOAD(descriptor->description) == &descriptor->own &&
                    !LOAD(descriptor->stream.stamp) && !LOAD(descriptor->stream.next);

    if (LIKELY(is_plain && !runtime_lender))
        STORE(descriptor->stamp, 0);
    else
        descriptor_forget(fd);
}

/* A number may mean different files to different threads, or another process may change what it
 * means. From now on none is known, and the kernel is asked at each call. */
void descriptors_distrust(void);

/* The entry of a FILE on this descriptor, until its `file` is cleared. NULL without memory. */
struct stream *descriptor_stream(int fd, FILE *file);

/* Another process is about to share every description that is open, and may move its position. */
void descriptions_share(void);

/* For the tracer, since the table is too large to be PER_PROCESS. The first appends it to a buffer
 * and leaves it blank, and the second puts it back. The third frees what it points to. */
void descriptors_put_away(struct buffer *saved);
void descriptors_take_out(const char *saved);
void descriptors_free(void);

#endif
