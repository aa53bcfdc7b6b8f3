/* Gives the record of a file on Lustre its layout. Any thread or signal handler may call these;
 * errno is kept. */
#ifndef IOTREE_IO_PROBES_LUSTRE_LAYOUT_H
#define IOTREE_IO_PROBES_LUSTRE_LAYOUT_H

#include "io_probes/files/record.h"

void lustre_read_layout(struct stats_node *record, uint64_t stamp, int fd);

/* A component gets its targets when it is first written to, so the layout is read as late as it
 * can be. `record` may be NULL, and was looked up under `stamp`. */
HOT_INLINE void lustre_before_close(struct stats_node *record, uint64_t stamp, int fd)
{
    if (record && UNLIKELY(LOAD(record->flags) & NODE_AWAITS_LAYOUT))
        lustre_read_layout(record, stamp, fd);
}

#endif
