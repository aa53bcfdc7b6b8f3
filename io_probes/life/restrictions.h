/* What a thread may forbid itself, and we would trip over: the cycle counter, and system calls. */
#ifndef IOTREE_IO_PROBES_LIFE_RESTRICTIONS_H
#define IOTREE_IO_PROBES_LIFE_RESTRICTIONS_H

/* Before a prctl or a seccomp with these first arguments. */
void restrictions_before_prctl(long option, long value);
void restrictions_before_seccomp(unsigned operation, unsigned flags, long filter);

#endif
