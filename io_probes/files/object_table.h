/* Finds an object by the id that its library gave it. Any thread may call these, and a search takes
 * no lock. It finds nothing that was entered before a fork or is being changed, so a caller must be
 * able to ask the library again. */
#ifndef IOTREE_IO_PROBES_FILES_OBJECT_TABLE_H
#define IOTREE_IO_PROBES_FILES_OBJECT_TABLE_H

#include "io_probes/files/object.h"

struct object_key {
    const void *owner; /* whatever keeps equal ids apart; not NULL */
    uint64_t words[2];
};

bool object_find(struct object_key key, struct object *found);

/* Replaces any entry of that key. Without memory it does nothing. */
void object_enter(struct object_key key, const struct object *object);

void object_forget(struct object_key key);

#endif
