/* The traits of HDF5's stubs, for C and the assembler alike. */
#ifndef IOTREE_IO_PROBES_HDF5_KINDS_H
#define IOTREE_IO_PROBES_HDF5_KINDS_H

/* The first: what the function does. */
#define HDF5_OPEN_FILE 0    /* its detail is the place of its access list */
#define HDF5_OPEN_DATASET 1 /* its detail is made of the flags below */
#define HDF5_LINK 2
#define HDF5_FLUSH_FILE 3
#define HDF5_FLUSH_DATASET 4
#define HDF5_CLOSE 5
#define HDF5_CLOSE_LIBRARY 6
#define HDF5_TRANSFER 7 /* the detail of these three is a direction */
#define HDF5_TRANSFER_MANY 8
#define HDF5_TRANSFER_CHUNK 9

/* The second: a detail. */
#define HDF5_READ 0
#define HDF5_WRITE 1

#define HDF5_CREATES 1
#define HDF5_IS_DEPRECATED 2
#define HDF5_BY_ADDRESS 4
#define HDF5_IS_ANONYMOUS 8

/* The third: the words that come before the plain form's, which name a place in the source. */
#define HDF5_ASYNC 3

/* The fourth: given no buffer, or too small a one, it only tells a size. */
#define HDF5_MAY_ONLY_MEASURE 1

#endif
