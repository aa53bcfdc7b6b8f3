/* Notes in the tree what the probes can't see (stats/schema/blind_spot.h). Any thread or signal
 * handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_LIFE_BLIND_SPOT_H
#define IOTREE_IO_PROBES_LIFE_BLIND_SPOT_H

#include "stats/schema/blind_spot.h"

enum { BLIND_SPOT_NAME_ROOM = 72 };

struct blind_spot {
    unsigned place;                  /* a counter's NAME_AT */
    char name[BLIND_SPOT_NAME_ROOM]; /* empty if there is nothing to note */
};

/* `why` may be NULL. */
void blind_spot_describe(struct blind_spot *spot, unsigned place, const char *program,
                         const char *why);

/* `times` is 1, or -1 to take a note back. A child of vfork leaves one note for its parent, which
 * collects it on waking. */
void blind_spot_note(const struct blind_spot *spot, int times);
void blind_spot_collect(void);

/* One note about this program. */
void blind_spot_here(unsigned place);

#endif
