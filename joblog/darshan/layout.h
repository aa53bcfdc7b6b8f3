/* A file's Lustre layout, between the children of its entry (stats/schema/lustre.h) and a LUSTRE
 * record. */
#ifndef IOTREE_JOBLOG_DARSHAN_LAYOUT_H
#define IOTREE_JOBLOG_DARSHAN_LAYOUT_H

#include "joblog/darshan/record.h"

/* Appends the record, if the entry has a layout. */
void layout_encode(const struct stats_entry *file, uint64_t id, int64_t rank, struct buffer *out);

/* Gives an entry the components of a tail that a reader has checked. False without memory. */
bool layout_attach(struct stats_tree *tree, struct stats_entry *file,
                   const struct lustre_tail *layout);

#endif
