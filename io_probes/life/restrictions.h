/* What a thread may forbid itself, and we would trip over: the cycle counter, and system calls. */
#ifndef IOTREE_IO_PROBES_LIFE_RESTRICTIONS_H
#define IOTREE_IO_PROBES_LIFE_RESTRICTIONS_H

#include <stdbool.h>

/* Before a prctl or a seccomp with these first arguments. */
void restrictions_before_prctl(long option, long value);
void restrictions_before_seccomp(unsigned operation, unsigned flags, long filter);

/* Whether the program has set a seccomp filter, which may kill it for a call that it doesn't make
 * itself. We then do without the figures in /proc. */
bool restrictions_may_forbid_calls(void);

#endif
