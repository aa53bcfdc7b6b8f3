/* Which of the processes that were given one file name for their dumps may use it. */
#ifndef IOTREE_TRANSPORT_SINK_CLAIM_H
#define IOTREE_TRANSPORT_SINK_CLAIM_H

#include <stdbool.h>

/* False for a device or a pipe, such as /dev/null, which all may share. */
bool sink_claim_applies(const char *path);

/* Makes the file this program's until it ends, and empties it unless this process wrote it. `job`
 * is the job's folder or "". Gives 0, EBUSY if it is another process's, or another error number. */
int sink_claim(const char *path, const char *job);

/* For a name with a process id in it, which needs no lock. False if this job has used it before,
 * as a process does that dumps and then calls exec. */
bool sink_claim_is_first(const char *path, const char *job);

#endif
