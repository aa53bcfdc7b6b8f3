/* The functions of PnetCDF that we stand in for. */
#include "io_probes/pnetcdf/kinds.h"
#include "io_probes/stub.h"
#include "io_probes/stub.inc"

stub_table pnetcdf_enter

stub ncmpi_create,    PNETCDF_CREATE
stub ncmpi_open,      PNETCDF_OPEN
stub ncmpi_redef,     PNETCDF_REDEF
stub ncmpi_enddef,    PNETCDF_ENDDEF
stub ncmpi__enddef,   PNETCDF_ENDDEF
stub ncmpi_sync,      PNETCDF_SYNC
stub ncmpi_wait,      PNETCDF_WAIT
stub ncmpi_wait_all,  PNETCDF_WAIT_ALL
stub ncmpi_close,     PNETCDF_CLOSE
stub ncmpi_abort,     PNETCDF_CLOSE
stub ncmpi_def_var,   PNETCDF_NAME_VARIABLE, 5
stub ncmpi_inq_varid, PNETCDF_NAME_VARIABLE, 2

.macro typed name, type, verb, form, flags, ending
stub \name\()_\type\ending, \verb, \form, \flags
.endm

/* The flexible function, and one for each type. */
.macro types name, verb, form, flags, ending
stub \name\ending, \verb, \form, \flags|PNETCDF_IS_FLEXIBLE
.irp type, text, schar, uchar, short, ushort, int, uint, long, float, double, longlong, ulonglong
typed \name, \type, \verb, \form, \flags, \ending
.endr
.endm

.macro forms name, verb, flags, ending
types \name\()_var,  \verb, PNETCDF_WHOLE,    \flags, \ending
types \name\()_var1, \verb, PNETCDF_ELEMENT,  \flags, \ending
types \name\()_vara, \verb, PNETCDF_SUBARRAY, \flags, \ending
types \name\()_vars, \verb, PNETCDF_STRIDED,  \flags, \ending
types \name\()_varm, \verb, PNETCDF_MAPPED,   \flags, \ending
.endm

.macro blocking word, verb, flags, ending
forms ncmpi_\word,              \verb, \flags, \ending
forms ncmpi_m\word,             \verb, \flags|PNETCDF_IS_OF_MANY, \ending
types ncmpi_\word\()_varn,      \verb, PNETCDF_LIST, \flags, \ending
stub ncmpi_\word\()_vard\ending, \verb, PNETCDF_FILE_TYPE, \flags|PNETCDF_IS_FLEXIBLE
.endm

.macro posting word, verb
forms ncmpi_\word,         \verb, 0
types ncmpi_\word\()_varn, \verb, PNETCDF_LIST, 0
.endm

blocking put, PNETCDF_PUT, 0
blocking put, PNETCDF_PUT, PNETCDF_IS_COLLECTIVE, _all
blocking get, PNETCDF_GET, 0
blocking get, PNETCDF_GET, PNETCDF_IS_COLLECTIVE, _all
posting iput, PNETCDF_IPUT
posting iget, PNETCDF_IGET
posting bput, PNETCDF_BPUT

stub_table_end
