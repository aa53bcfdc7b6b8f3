/* The f_type that statfs gives for the parallel file systems, which <linux/magic.h> lacks. */
#ifndef IOTREE_BASE_FILESYSTEMS_H
#define IOTREE_BASE_FILESYSTEMS_H

enum { LUSTRE_MAGIC = 0x0bd00bd0, GPFS_MAGIC = 0x47504653, BEEGFS_MAGIC = 0x19830326 };

#endif
