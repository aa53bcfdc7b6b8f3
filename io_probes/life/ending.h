/* The ways to end a process that pass by exit's handlers. */
#ifndef IOTREE_IO_PROBES_LIFE_ENDING_H
#define IOTREE_IO_PROBES_LIFE_ENDING_H

/* Call just before the process ends so. */
void finish_at_once(int status);

#endif
