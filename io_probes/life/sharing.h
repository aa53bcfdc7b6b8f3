/* The descriptor table and the working directory that we keep track of are those of this process's
 * memory. These calls give some thread others, or let another process change ours. */
#ifndef IOTREE_IO_PROBES_LIFE_SHARING_H
#define IOTREE_IO_PROBES_LIFE_SHARING_H

#include "io_probes/files/descriptor.h"
#include "io_probes/files/path.h"
#include "io_probes/threads.h"

#include <sched.h>

/* `passes_through` if the child is marked as one of vfork, whose calls change no table of ours. */
static inline void sharing_before_clone(uint64_t flags, bool passes_through)
{
    bool shares_tables = (flags & CLONE_VM) && !passes_through;

    if (!(flags & CLONE_THREAD))
        descriptions_share();
    if (shares_tables != !!(flags & CLONE_FILES))
        descriptors_distrust();
    if (shares_tables != !!(flags & CLONE_FS))
        path_working_directory_wanders();
}

/* Each thread keeps track of its working directory by itself. */
static inline void sharing_before_unshare(uint64_t flags)
{
    if ((flags & CLONE_FILES) && !is_single_threaded())
        descriptors_distrust();
}

#endif
