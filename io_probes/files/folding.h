/* Which files count into one record for their prefix, and not into records of their own. */
#ifndef IOTREE_IO_PROBES_FILES_FOLDING_H
#define IOTREE_IO_PROBES_FILES_FOLDING_H

/* Notes the working directory: a job that starts under a system prefix has its own files there. */
void folding_start(void);

/* The system prefix or IOTREE_EXCLUDE pattern that takes a resolved path; NULL if none does. */
const char *folding_prefix(const char *path);

#endif
