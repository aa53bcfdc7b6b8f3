/* The traits of PnetCDF's stubs, for C and the assembler alike. */
#ifndef IOTREE_IO_PROBES_PNETCDF_KINDS_H
#define IOTREE_IO_PROBES_PNETCDF_KINDS_H

/* The first: what the function does. */
#define PNETCDF_PUT 0
#define PNETCDF_GET 1
#define PNETCDF_IPUT 2
#define PNETCDF_IGET 3
#define PNETCDF_BPUT 4
#define PNETCDF_NAME_VARIABLE 5 /* its second trait is the place of the id that it fills in */
#define PNETCDF_CREATE 6
#define PNETCDF_OPEN 7
#define PNETCDF_REDEF 8
#define PNETCDF_ENDDEF 9
#define PNETCDF_SYNC 10
#define PNETCDF_WAIT 11
#define PNETCDF_WAIT_ALL 12
#define PNETCDF_CLOSE 13

/* The second, of a read or write: its form, in the order of the counters. */
#define PNETCDF_WHOLE 0
#define PNETCDF_ELEMENT 1
#define PNETCDF_SUBARRAY 2
#define PNETCDF_STRIDED 3
#define PNETCDF_MAPPED 4
#define PNETCDF_LIST 5
#define PNETCDF_FILE_TYPE 6

/* The third is made of these. */
#define PNETCDF_IS_COLLECTIVE 1
#define PNETCDF_IS_FLEXIBLE 2
#define PNETCDF_IS_OF_MANY 4

#endif
