/* The traits of the stubs of MPI-IO's reads and writes, for C and the assembler alike. */
#ifndef IOTREE_IO_PROBES_MPI_KINDS_H
#define IOTREE_IO_PROBES_MPI_KINDS_H

/* The first: its manner, in the order of the counters; or the end of a split collective. */
#define MPIIO_INDEPENDENT 0
#define MPIIO_COLLECTIVE 1
#define MPIIO_SPLIT 2
#define MPIIO_NONBLOCKING 3
#define MPIIO_SPLIT_END 4

/* The second: where in the file. */
#define MPIIO_AT_OWN_POINTER 0
#define MPIIO_AT_SHARED_POINTER 1
#define MPIIO_AT_OFFSET 2

/* The third is its direction, and the fourth is 1 if its count has 64 bits. */
#define MPIIO_READING 0
#define MPIIO_WRITING 1

#endif
