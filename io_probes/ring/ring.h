/* Follows io_uring, whose requests pass through no call that could be counted.
 *
 * Before each call that submits, we read the new requests in the ring's own memory. Before and
 * after every call on the ring, we read the results that have come since we last did. The program
 * may have taken them already, but they stay in place until the queue has gone round. Nothing in
 * the ring is ever written. liburing.c and raw.c are the two ways to a ring, and request.c counts.
 *
 * Under a tracer, the probes follow only the rings that liburing sets up, and leave it the rest.
 *
 * What can't be followed is noted as a blind spot, once for each ring. Any thread or signal handler
 * may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_RING_RING_H
#define IOTREE_IO_PROBES_RING_RING_H

#include "base/arena.h"
#include "io_probes/ring/request.h"

/* Where the program has the queues. */
struct ring_memory {
    const uint32_t *sq_head;
    const uint32_t *sq_tail;
    const uint32_t *sq_array; /* NULL if the submissions are taken in their order */
    const char *submissions;
    const uint32_t *cq_head;
    const uint32_t *cq_tail;
    const char *completions;
};

/* A word of those queues. */
static inline uint32_t ring_word(const uint32_t *address)
{
    return FOLLOW(*(const uint32_t *)subject_bytes(address, sizeof *address));
}

struct ring {
    /* These may be read without holding it. */
    struct ring *next;
    uint64_t stamp; /* of the spool; 0 while it is spare */
    const void *holder;
    int fd;
    struct ring_memory memory;

    struct ring_parameters parameters;
    bool is_ready; /* all of its memory is known */
    bool is_named; /* as a blind spot */
    uint32_t sq_seen;
    uint32_t cq_seen;
    uint64_t looked_at; /* in ticks */

    struct fixed_files files;
    struct request_list *pending; /* by the hash of their user data */
    uint32_t transfers;           /* those among them that move a file's bytes */
    struct request *spares;
    struct arena requests;
};

/* Both give the ring held, or NULL. The second finds it by its completion queue's head. */
struct ring *ring_take_by_fd(int fd);
struct ring *ring_take_by_head(const uint32_t *cq_head);

/* A new ring, held; or NULL, having noted a blind spot. */
struct ring *ring_add(int fd, const struct ring_parameters *parameters);

/* Takes a ring again after a call. False if it is gone, or is NULL. */
bool ring_take(struct ring *ring);
void ring_release(struct ring *ring);

/* After the program's call on a ring that is not held, and may be NULL. */
void ring_after_call(struct ring *ring);

/* These need the ring held. */

/* Begins to follow a ring, once all of its `memory` is known. */
void ring_start(struct ring *ring);

/* Counts the results that have come. With `is_fresh`, they came during the call that has just
 * returned. */
void ring_read_results(struct ring *ring, bool is_fresh);

/* Notes the requests from `first` up to `end`, which the program is about to submit. Those that are
 * noted already are passed over. */
void ring_read_requests(struct ring *ring, uint32_t first, uint32_t end);

void ring_name_as_blind(struct ring *ring);

/* Before its memory goes. It releases the ring. */
void ring_end(struct ring *ring);

/* From here on no ring need be held. */

/* Ends the rings that have memory in a range. */
void rings_end_within(const void *address, size_t size);

/* Counts the results that have come on any ring. */
void rings_settle(void);

void rings_end(void);

/* At exit: ends all rings, and looks for any that this process has and we never saw. */
void rings_finish(void);

/* Notes a blind spot for a ring that has no entry, once in each spool. */
void ring_name_stranger(void);

/* Notes a blind spot if the descriptor is a ring that we don't know. */
void ring_suspect(int fd);

#endif
