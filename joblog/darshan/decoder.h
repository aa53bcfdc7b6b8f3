/* The ways in which a log's streams are stored, behind one interface. libbz2 and ISA-L are loaded
 * on first use, so that they add nothing to the start of a job. */
#ifndef IOTREE_JOBLOG_DARSHAN_DECODER_H
#define IOTREE_JOBLOG_DARSHAN_DECODER_H

#include <stdbool.h>
#include <stdint.h>
#include <ucs/type/status.h>

/* A step can give back this many bytes that an earlier step took. */
enum { DECODER_HISTORY = 8 };

/* A step moves `in` and `out` on, and sets `at_boundary` if it leaves no stream unfinished. */
struct decoder_step {
    uint8_t *in;
    uint8_t *in_end;
    uint8_t *out;
    uint8_t *out_end;
    bool at_boundary;
};

/* A state has one user at a time. */
struct decoder {
    /* No real region of some size inflates to more times its stored size than this. */
    uint32_t most_ratio;
    void *(*create)(void); /* NULL when memory runs out */
    void (*destroy)(void *state);

    /* A step that begins `at_boundary` starts a stream. UCS_ERR_INVALID_PARAM is a corrupt one. */
    ucs_status_t (*step)(void *state, struct decoder_step *step);
};

/* The best one for a region of this many stored bytes; NULL if its library is missing. */
const struct decoder *decoder_for(uint8_t compression, uint64_t stored);

#endif
