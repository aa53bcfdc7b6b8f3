/* File systems, by the f_type that statfs gives. */
#ifndef IOTREE_BASE_FILESYSTEMS_H
#define IOTREE_BASE_FILESYSTEMS_H

#include <linux/magic.h>
#include <stdbool.h>

/* The parallel ones, which <linux/magic.h> lacks. */
enum { LUSTRE_MAGIC = 0x0bd00bd0, GPFS_MAGIC = 0x47504653, BEEGFS_MAGIC = 0x19830326 };

/* Whether it is known to be this host's alone, with no server behind it. */
static inline bool filesystem_is_local(long type)
{
    return type == TMPFS_MAGIC || type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC ||
           type == BTRFS_SUPER_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

#endif
