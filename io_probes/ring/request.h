/* One request of a ring: what is kept of it as it is submitted, and what it counts as when it has
 * ended. The caller holds the ring. errno is kept. */
#ifndef IOTREE_IO_PROBES_RING_REQUEST_H
#define IOTREE_IO_PROBES_RING_REQUEST_H

#include "base/buffer.h"
#include "base/reach.h"
#include "io_probes/calls/count.h"
#include "io_probes/ring/abi.h"

/* The files that were registered with a ring, by slot. All zeros is none. */
struct fixed_files {
    struct buffer slots;
};

/* From `first` on, the slots hold these descriptors' files. They must be readable. */
void fixed_files_set(struct fixed_files *files, uint32_t first, const int *fds, uint32_t count);
void fixed_files_free(struct fixed_files *files);

struct request {
    struct request *next; /* these two are the ring's */
    struct request *next_in_batch;

    struct ring_submission sent;
    struct fd_call call;
    uint64_t size; /* that a read or write asks for */
    uintptr_t addresses;
    uint32_t depth; /* the ring's reads and writes in flight, once it was submitted */
    bool is_of_file;
    bool moves_bytes; /* of a file */

    /* The program may change a name once it has submitted it. */
    char *name;
    char short_name[168];
};

/* Fills in a request from its `sent`. False if it may do file I/O that can't be followed. */
bool request_begin(struct request *request, struct fixed_files *files, struct reach *reach);

/* Whether a result is just what it asks for; and whether it can be its result at all. */
bool request_expects(const struct request *request, int32_t result);
bool request_may_give(const struct request *request, int32_t result);

/* Whether it makes no difference to the counts which of the two gets a result. */
bool requests_are_alike(const struct request *a, const struct request *b);

/* Counts it, as having taken `ticks`. With `is_fresh` the program can't have acted on the result
 * yet. False if its file isn't known. */
bool request_count(struct request *request, struct fixed_files *files, int32_t result,
                   uint64_t ticks, bool is_fresh);

void request_free(struct request *request);

#endif
