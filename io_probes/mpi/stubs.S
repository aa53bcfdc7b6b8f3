/* MPI-IO's reads and writes, each under both of its names (call.h). */
#include "io_probes/mpi/kinds.h"
#include "io_probes/stub.h"
#include "io_probes/stub.inc"

stub_table mpi_enter_transfer

.macro both_names name, traits:vararg
stub MPI_File_\name, \traits
stub PMPI_File_\name, \traits
.endm

/* A read and a write, each also in its large-count form. */
.macro family reader, writer, manner, place
both_names \reader,      \manner, \place, MPIIO_READING
both_names \writer,      \manner, \place, MPIIO_WRITING
both_names \reader\()_c, \manner, \place, MPIIO_READING, 1
both_names \writer\()_c, \manner, \place, MPIIO_WRITING, 1
.endm

.macro split reader, writer, place
family \reader\()_begin, \writer\()_begin, MPIIO_SPLIT, \place
both_names \reader\()_end, MPIIO_SPLIT_END, 0, MPIIO_READING
both_names \writer\()_end, MPIIO_SPLIT_END, 0, MPIIO_WRITING
.endm

family read,         write,         MPIIO_INDEPENDENT, MPIIO_AT_OWN_POINTER
family read_shared,  write_shared,  MPIIO_INDEPENDENT, MPIIO_AT_SHARED_POINTER
family read_at,      write_at,      MPIIO_INDEPENDENT, MPIIO_AT_OFFSET
family read_all,     write_all,     MPIIO_COLLECTIVE,  MPIIO_AT_OWN_POINTER
family read_ordered, write_ordered, MPIIO_COLLECTIVE,  MPIIO_AT_SHARED_POINTER
family read_at_all,  write_at_all,  MPIIO_COLLECTIVE,  MPIIO_AT_OFFSET
family iread,        iwrite,        MPIIO_NONBLOCKING, MPIIO_AT_OWN_POINTER
family iread_shared, iwrite_shared, MPIIO_NONBLOCKING, MPIIO_AT_SHARED_POINTER
family iread_all,    iwrite_all,    MPIIO_NONBLOCKING, MPIIO_AT_OWN_POINTER
family iread_at,     iwrite_at,     MPIIO_NONBLOCKING, MPIIO_AT_OFFSET
family iread_at_all, iwrite_at_all, MPIIO_NONBLOCKING, MPIIO_AT_OFFSET
split  read_all,     write_all,     MPIIO_AT_OWN_POINTER
split  read_ordered, write_ordered, MPIIO_AT_SHARED_POINTER
split  read_at_all,  write_at_all,  MPIIO_AT_OFFSET

stub_table_end
