/* A call into PnetCDF that has returned, and is to be counted. */
#ifndef IOTREE_IO_PROBES_PNETCDF_CALL_H
#define IOTREE_IO_PROBES_PNETCDF_CALL_H

#include "io_probes/pnetcdf/ids.h"

struct pnetcdf_call {
    const struct pnetcdf *pnetcdf;
    const uint8_t *traits;
    const uintptr_t *words;
    int result;
    uint64_t start;
    uint64_t end;
};

/* Where every stub of stubs.S leads. */
INTERNAL intptr_t pnetcdf_enter(const struct stub_call *entered);

/* Calls on variables. */
void pnetcdf_count_naming(const struct pnetcdf_call *call);
void pnetcdf_count_transfer(const struct pnetcdf_call *call);

#endif
