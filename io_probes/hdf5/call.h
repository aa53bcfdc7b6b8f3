/* A call into HDF5 that has succeeded. It is counted afterwards, with HDF5's errors set aside. */
#ifndef IOTREE_IO_PROBES_HDF5_CALL_H
#define IOTREE_IO_PROBES_HDF5_CALL_H

#include "io_probes/hdf5/ids.h"

struct hdf5_call {
    const struct hdf5 *hdf5;
    const uintptr_t *words; /* those of the plain form, if it is an asynchronous one */
    unsigned detail;
    hdf5_id result;
    uint64_t start;
    uint64_t end;
};

/* Where every stub of stubs.S leads. */
INTERNAL intptr_t hdf5_enter(const struct stub_call *entered);

void hdf5_count_transfer(const struct hdf5_call *call);
void hdf5_count_transfers(const struct hdf5_call *call);
void hdf5_count_chunk(const struct hdf5_call *call);

#endif
