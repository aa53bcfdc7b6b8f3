/* Has `iotree finish` write a job's log, without the program noticing. */
#ifndef IOTREE_IO_PROBES_LIFE_FINISHER_H
#define IOTREE_IO_PROBES_LIFE_FINISHER_H

/* Finds that command beside this library, and notes which file stderr is. */
void finisher_prepare(void);

/* Waits for it. `key` may be NULL. Any thread or signal handler may call this; errno is kept. */
void finisher_run(const char *folder, const char *key);

#endif
