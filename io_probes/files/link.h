/* Notes the file that a record's name is a symbolic link to, as a `link_target` under the record.
 * The record keeps the name that the program used, as Darshan's would. */
#ifndef IOTREE_IO_PROBES_FILES_LINK_H
#define IOTREE_IO_PROBES_FILES_LINK_H

#include "stats/node.h"

/* For a new record of one file, which `fd` is open on. The lane is held. */
void link_note_target(struct stats_lane *lane, struct stats_node *record, int fd);

#endif
