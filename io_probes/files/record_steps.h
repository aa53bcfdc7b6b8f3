/* The steps of finding a record, for the code that finds directories in the same way. They give
 * what the functions of record.h give. */
#ifndef IOTREE_IO_PROBES_FILES_RECORD_STEPS_H
#define IOTREE_IO_PROBES_FILES_RECORD_STEPS_H

#include "io_probes/files/mount.h"
#include "io_probes/files/path.h"
#include "io_probes/files/record.h"

/* Absolute, but otherwise as it is spelled. */
bool record_absolute_path(struct stats_lane *lane, int directory, const char *name,
                          struct path *path);

/* One that exists, or NULL. Here the path needn't end with a NUL. */
struct stats_node *record_find(enum layer_id layer, struct path path);

/* A new one under a mount, or the mount's folded one if the spool is crowded. */
struct stats_node *record_under(struct stats_lane *lane, enum layer_id layer,
                                struct stats_node *mount, struct path path);

/* The same under the mount that `facts` name. `fd` is open on the file, or is -1. */
struct stats_node *record_on_its_mount(struct stats_lane *lane, enum layer_id layer,
                                       const struct inode_facts *facts, struct path path, int fd);

struct stats_node *record_of_prefix(struct stats_lane *lane, enum layer_id layer,
                                    const char *prefix);

/* For a file whose name can't be had: without /proc, or longer than PATH_MAX. */
struct stats_node *record_without_name(struct stats_lane *lane, enum layer_id layer);

/* Of the same name and place as a record of another layer. */
struct stats_node *record_beside(struct stats_lane *lane, enum layer_id layer,
                                 const struct stats_node *other);

#endif
