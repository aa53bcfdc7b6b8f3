/* A frame of a stack that a log holds (stats/schema/stacks.h), and whose code it is. */
#ifndef IOTREE_JOBLOG_ANALYSIS_FRAMES_H
#define IOTREE_JOBLOG_ANALYSIS_FRAMES_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A call site is the innermost frame of the highest of these that its stack has. */
enum ownership {
    OF_THE_RUNTIME, /* libc, a language's runtime or standard library, MPI or HDF5 */
    OF_A_PACKAGE,   /* any other installed library */
    OF_THE_PROGRAM,
};

/* Its texts are "" where nothing is known. */
struct frame {
    const struct frame *caller; /* NULL for the outermost */
    const struct frame *site;   /* of the stack that ends here */
    uint64_t key;               /* equal for the same place in any stack */
    const char *function;       /* without a symbol, its object's base name and its offset */
    const char *file;           /* without lines, its object */
    uint64_t line;
    const char *object; /* "" for a frame of Python's */
    uint64_t offset;    /* 0 if it has a line */
    enum ownership ownership;
    bool is_under_python;
    bool is_in_linked_library;
    bool is_importing; /* the innermost frame of Python's is looking for a module, or reading one */
};

/* NULL when memory runs out. */
const struct frame *frame_make(struct arena *memory, const struct frame *caller, const char *name);

#endif
