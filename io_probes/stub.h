/* Standing in for hundreds of functions at a few bytes each. A table in assembly (stub.inc) exports
 * their names, and all of them enter one C function. Their arguments must be integers or pointers.
 */
#ifndef IOTREE_IO_PROBES_STUB_H
#define IOTREE_IO_PROBES_STUB_H

#define MOST_STUBS 1024

#ifndef __ASSEMBLER__

#include <stdint.h>

struct stub {
    uint16_t number; /* within its table */
    uint8_t traits[4];
    char name[];
};

/* Words past the function's last argument, and the bits above a narrower one, are noise. */
struct stub_call {
    const struct stub *stub;
    const void *caller;
    uintptr_t words[12];
};

typedef intptr_t stub_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                               uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* Makes the same call to another function. */
static inline intptr_t stub_forward(const struct stub_call *call, stub_function *next)
{
    const uintptr_t *w = call->words;

    return next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}

#endif
#endif
