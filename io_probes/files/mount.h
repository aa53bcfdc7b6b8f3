/* The mounts that hold a process's files. They are found as files are met, without reading the
 * mount table or touching any other mount, so a dead file server elsewhere can't hang us. */
#ifndef IOTREE_IO_PROBES_FILES_MOUNT_H
#define IOTREE_IO_PROBES_FILES_MOUNT_H

#include "io_probes/files/path.h"

struct inode_facts {
    unsigned type;  /* the S_IFMT bits */
    uint64_t mount; /* equal for the files of one mount */
};

/* Of `path` within `directory`, or of that descriptor itself if `path` is "". */
bool inode_inspect(int directory, const char *path, struct inode_facts *facts);

/* The node of the mount that inode_inspect gave as `mount`, or NULL if it has none yet. */
struct stats_node *mount_find(uint64_t mount);

/* Makes it, from a path on that mount. Needs the lane held; NULL when there is no room. */
struct stats_node *mount_add(struct stats_lane *lane, uint64_t mount, struct path path);

/* Whether any file or directory outside the system prefixes has been met. */
bool mounts_are_met(void);

bool mount_is_lustre(const struct stats_node *mount);
bool mount_is_local(const struct stats_node *mount);
uint64_t mount_block_size(const struct stats_node *mount);

#endif
