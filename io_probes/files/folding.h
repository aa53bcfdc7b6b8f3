/* Which files count into one record for their prefix, and not into records of their own. */
#ifndef IOTREE_IO_PROBES_FILES_FOLDING_H
#define IOTREE_IO_PROBES_FILES_FOLDING_H

#include <stdbool.h>

/* Notes the working directory, since a job that starts under a system prefix has its own files
 * there, and whether this program is an MPI launcher. */
void folding_start(void);

/* Whether the files that this thread meets from now on are the MPI library's own. */
void folding_within_mpi(bool is_within);

/* The system prefix, IOTREE_EXCLUDE pattern, "<MPI>", "<launcher>" or "<iotree>" that takes a
 * resolved path; NULL if none does. `fd` is open on it, or is -1. */
const char *folding_prefix(const char *path, int fd);

#endif
