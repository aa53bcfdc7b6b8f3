/* Finds or makes the node that a directory's calls count into. Directories are folded as files
 * are, and these give what the functions of record.h give. They need the lane held. */
#ifndef IOTREE_IO_PROBES_FILES_DIRECTORY_H
#define IOTREE_IO_PROBES_FILES_DIRECTORY_H

#include "io_probes/files/record.h"

/* The one that holds a record's file; and the one that the record itself stands for. */
struct stats_node *directory_of_record(struct stats_lane *lane, const struct stats_node *record);
struct stats_node *directory_behind_record(struct stats_lane *lane,
                                           const struct stats_node *record);

/* The one that holds `name`, as for openat, or with `itself` the one that it names. Neither has to
 * exist: after some hundreds that don't, the nearest that does stands in. */
struct stats_node *directory_of_name(struct stats_lane *lane, int at, const char *name,
                                     bool itself);

#endif
