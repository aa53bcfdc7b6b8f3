/* Counts a system call by its number, as the wrapper of its function would. It serves syscall() and
 * the tracer. Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_SYSTEM_CALL_H
#define IOTREE_IO_PROBES_CALLS_SYSTEM_CALL_H

#include "io_probes/calls/count.h"

/* What a call's arguments and result mean. */
enum call_shape {
    SHAPE_UNCOUNTED,
    SHAPE_TRANSFER,
    SHAPE_VECTOR,
    SHAPE_SEND,
    SHAPE_COPY,
    SHAPE_SEEK,
    SHAPE_SYNC,
    SHAPE_MAP,
    SHAPE_UNMAP,
    SHAPE_REMAP,
    SHAPE_ADVICE,
    SHAPE_OPEN,
    SHAPE_CREATE,
    SHAPE_OPEN_HOW,
    SHAPE_CLOSE,
    SHAPE_CLOSE_RANGE,
    SHAPE_DUPLICATE,
    SHAPE_CONTROL,
    SHAPE_STATUS,
    SHAPE_EXTENDED_STATUS,
    SHAPE_RENAME,
    SHAPE_ENTRIES,
    SHAPE_METADATA,
    SHAPE_SUBMIT,
    SHAPE_REAP,
    SHAPE_MAKES_ONE,
    SHAPE_MAKES_TWO,
    SHAPE_MAKES_RING,
    SHAPE_ENTERS_RING,
    SHAPE_REGISTERS,
    SHAPE_MOVES_ABOUT,
};

struct call_route {
    uint8_t shape;
    uint8_t naming;
    uint8_t kind; /* a call_kind, or a transfer's direction */
    uint8_t first;
};

enum { SYSTEM_CALL_NUMBERS = 512 };

/* By number, on this processor. */
extern INTERNAL const struct call_route call_routes[SYSTEM_CALL_NUMBERS];

static inline enum call_shape system_call_shape(long number)
{
    return (unsigned long)number < SYSTEM_CALL_NUMBERS ? call_routes[number].shape
                                                       : SHAPE_UNCOUNTED;
}

static inline bool shape_is_on_memory(enum call_shape shape)
{
    return shape >= SHAPE_MAP && shape <= SHAPE_ADVICE;
}

static inline bool shape_is_on_ring(enum call_shape shape)
{
    return shape >= SHAPE_MAKES_RING && shape <= SHAPE_REGISTERS;
}

/* The caller sets `number` and `arguments`, for a call that is counted. */
struct system_call {
    long number;
    long arguments[6];

    struct fd_call on; /* for a call on a name, only its start */
    union {
        struct fd_call target;  /* of a copy */
        struct ring *ring;      /* that is entered, or registered with */
        struct mapping *moving; /* by mremap */
        long submitted;
    };
};

/* Before the call is made, and after it. A failure is -1 and errno. */
void system_call_begin(struct system_call *call);
void system_call_end(struct system_call *call, long result);

/* Whether it may carry the pass (base/pass.h): its sixth argument is free, and the tracer needn't
 * see it to keep track of its own mappings. */
bool system_call_may_pass(long number);

/* Whether it may move a descriptor's position, copy the descriptor, or make it append. */
bool system_call_may_move_position(long number);

#endif
