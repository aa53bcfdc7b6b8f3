/* What a thread may forbid itself, and we would trip over: the cycle counter, and system calls. */
#ifndef IOTREE_IO_PROBES_LIFE_RESTRICTIONS_H
#define IOTREE_IO_PROBES_LIFE_RESTRICTIONS_H

/* Before a prctl with these first arguments. */
void restrictions_before_prctl(long option, long value);

/* Before strict seccomp, under which the kernel kills for any call but read, write and exit. */
void restrictions_before_strict_mode(void);

#endif
