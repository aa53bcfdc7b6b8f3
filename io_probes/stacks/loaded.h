/* Finds the loaded program or library that holds an address, without the loader's lock.
 *
 * Another thread may load or unload others meanwhile, so each step along the loader's list is
 * checked before it is taken. An object that has a frame on this thread's stack stays. */
#ifndef IOTREE_IO_PROBES_STACKS_LOADED_H
#define IOTREE_IO_PROBES_STACKS_LOADED_H

#include "io_probes/stacks/python.h"

enum { MOST_LOADED = 64, LOADED_PATHS_ROOM = 16 << 10 };

struct loaded_object {
    uintptr_t start; /* of its code */
    uintptr_t end;
    uintptr_t bias; /* what the loader added to the addresses in its file */
    const void *header;
    const uint8_t *unwind_index; /* its .eh_frame_hdr, or NULL */
    uint64_t mark;               /* stats/schema/stacks.h */
    uint64_t checked;            /* the walk in which it was last found to be still there */
    const char *path;
    bool is_ours;
    struct python python; /* all zeros unless it is an interpreter that we can read */
};

/* The objects that were found so far. It starts as zeros, and has one user at a time. */
struct loaded_objects {
    uint64_t walk;
    size_t count;
    size_t paths_used;
    struct loaded_object objects[MOST_LOADED];
    char paths[LOADED_PATHS_ROOM];
};

/* Begins a walk of a stack. The objects that are given during it last until the next. */
void loaded_begin_walk(struct loaded_objects *known);

/* NULL for code that no object has, such as a just-in-time compiler's. */
const struct loaded_object *loaded_find(struct loaded_objects *known, uintptr_t address);

#endif
