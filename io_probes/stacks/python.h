/* Reads the calling thread's frames in CPython 3.9 to 3.14, without its lock.
 *
 * No other thread changes them, but an interpreter that is ending frees those of its daemon
 * threads. So every byte is copied by the kernel, which answers a bad address with an error. */
#ifndef IOTREE_IO_PROBES_STACKS_PYTHON_H
#define IOTREE_IO_PROBES_STACKS_PYTHON_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The offsets of what we read, in a thread's state, a frame, a code object, and any object. */
struct python_layout {
    uint16_t top_frame;
    uint16_t top_frame_within; /* in 3.11 and 3.12, the first offset leads to a record of it */
    uint16_t caller;
    uint16_t code;
    uint16_t instruction;
    uint16_t owner;
    uint16_t file;
    uint16_t name;
    uint16_t lines;
    uint16_t first_line;
    uint16_t instructions;
    uint16_t type;
    uint16_t ascii_size; /* of the header of a string of ASCII */
};

struct python {
    unsigned minor; /* of its version; 0 for none that we know */
    bool is_free_threaded;
    void *(*state_of_thread)(void);
    const void *code_type;
    struct python_layout at;
};

/* Enough to tell two frames apart, and to name one later in the same call. */
struct python_frame {
    uintptr_t name;
    uintptr_t file;
    uintptr_t lines;
    int32_t first_line;
    int32_t offset; /* of its instruction, in bytes */
};

/* Fills in a zeroed `python` if the object is such an interpreter. */
void python_recognize(struct python *python, const struct link_map *object);

/* Begins a walk, of which there is one at a time. Gives the address of this thread's innermost
 * frame, or 0. */
uintptr_t python_top_frame(const struct python *python);

/* Reads the frame at `*next`, or the first beyond it that runs Python code, and moves on to its
 * caller. False if there is none. */
bool python_read_frame(const struct python *python, uintptr_t *next, struct python_frame *frame);

/* Writes a string as UTF-8 without a NUL, cut to `room` bytes. Gives the end. */
char *python_put_text(const struct python *python, uintptr_t string, char *text, size_t room);

uint32_t python_line(const struct python *python, const struct python_frame *frame);

#endif
