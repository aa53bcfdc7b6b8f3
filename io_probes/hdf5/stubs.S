/* The functions of HDF5 that we stand in for. No one version has them all. */
#include "io_probes/hdf5/kinds.h"
#include "io_probes/stub.h"
#include "io_probes/stub.inc"

stub_table hdf5_enter

stub H5Fcreate,             HDF5_OPEN_FILE, 3
stub H5Fcreate_async,       HDF5_OPEN_FILE, 3, HDF5_ASYNC
stub H5Fopen,               HDF5_OPEN_FILE, 2
stub H5Fopen_async,         HDF5_OPEN_FILE, 2, HDF5_ASYNC
stub H5Fflush,              HDF5_FLUSH_FILE
stub H5Fflush_async,        HDF5_FLUSH_FILE, 0, HDF5_ASYNC

stub H5Dcreate1,            HDF5_OPEN_DATASET, HDF5_CREATES|HDF5_IS_DEPRECATED
stub H5Dcreate2,            HDF5_OPEN_DATASET, HDF5_CREATES
stub H5Dcreate_async,       HDF5_OPEN_DATASET, HDF5_CREATES
stub H5Dcreate_anon,        HDF5_OPEN_DATASET, HDF5_CREATES|HDF5_IS_ANONYMOUS
stub H5Dopen1,              HDF5_OPEN_DATASET, HDF5_IS_DEPRECATED
.irp name, H5Dopen2, H5Dopen_async, H5Oopen, H5Oopen_async, H5Oopen_by_idx, H5Oopen_by_idx_async
stub \name,                 HDF5_OPEN_DATASET
.endr
.irp name, H5Oopen_by_addr, H5Oopen_by_token, H5Rdereference1, H5Rdereference2
stub \name,                 HDF5_OPEN_DATASET, HDF5_BY_ADDRESS
.endr
stub H5Ropen_object,        HDF5_OPEN_DATASET, HDF5_BY_ADDRESS
stub H5Ropen_object_async,  HDF5_OPEN_DATASET, HDF5_BY_ADDRESS
stub H5Olink,               HDF5_LINK
stub H5Dflush,              HDF5_FLUSH_DATASET
stub H5Oflush,              HDF5_FLUSH_DATASET
stub H5Oflush_async,        HDF5_FLUSH_DATASET, 0, HDF5_ASYNC

.irp name, H5Fclose, H5Dclose, H5Oclose
stub \name,                 HDF5_CLOSE
stub \name\()_async,        HDF5_CLOSE, 0, HDF5_ASYNC
.endr
stub H5Idec_ref,            HDF5_CLOSE
stub H5close,               HDF5_CLOSE_LIBRARY

.macro transfers name, direction
stub \name,                 HDF5_TRANSFER, \direction
stub \name\()_async,        HDF5_TRANSFER, \direction, HDF5_ASYNC
stub \name\()_multi,        HDF5_TRANSFER_MANY, \direction
stub \name\()_multi_async,  HDF5_TRANSFER_MANY, \direction, HDF5_ASYNC
stub \name\()_chunk,        HDF5_TRANSFER_CHUNK, \direction
.endm

transfers H5Dread, HDF5_READ
transfers H5Dwrite, HDF5_WRITE
stub H5Dread_chunk1,        HDF5_TRANSFER_CHUNK, HDF5_READ
stub H5Dread_chunk2,        HDF5_TRANSFER_CHUNK, HDF5_READ, 0, HDF5_MAY_ONLY_MEASURE

stub_table_end
