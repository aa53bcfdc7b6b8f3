#include "io_probes/hdf5/abi.h"

#include "base/buffer.h"
#include "base/glibc.h"
#include "base/warn.h"

#include <errno.h>

static void warn_of(const unsigned version[3])
{
    struct buffer text = {0};

    for (size_t i = 0; i < 3; i++) {
        buffer_add_text(&text, i ? "." : "");
        buffer_add_unsigned(&text, version[i]);
    }
    WARN("HDF5 ", buffer_text(&text),
         " is not a whole library of version 1.10 to 2.x: only the calls beneath it are counted");
    buffer_free(&text);
}

#define LOAD_FUNCTION(type, name, ...) hdf5->name = LIBDL(dlsym)(copy->handle, #name);
#define AND_HAS_FUNCTION(type, name, ...) &&hdf5->name

bool hdf5_load(struct library_copy *copy)
{
    struct hdf5 *hdf5 = (struct hdf5 *)copy;
    unsigned version[3] = {0};

    HDF5_FUNCTIONS(LOAD_FUNCTION)
    HDF5_OPTIONAL_FUNCTIONS(LOAD_FUNCTION)

    if (hdf5->H5get_libversion)
        hdf5->H5get_libversion(&version[0], &version[1], &version[2]);
    if (hdf5_is_known(version[0], version[1]) HDF5_FUNCTIONS(AND_HAS_FUNCTION))
        return true;

    warn_of(version);
    return false;
}

/* The order matters: counting the errors leaves them, but asking for the printer may not. */
struct hdf5_errors hdf5_set_errors_aside(const struct hdf5 *hdf5)
{
    struct hdf5_errors errors = {.number = errno};
    unsigned is_v2 = 1;

    if (hdf5->H5Eget_num(HDF5_DEFAULT) > 0)
        errors.stack = hdf5->H5Eget_current_stack();

    if (hdf5->H5Eget_auto1)
        hdf5->H5Eauto_is_v2(HDF5_DEFAULT, &is_v2);
    errors.is_old_printer = !is_v2;

    if (errors.is_old_printer)
        hdf5->H5Eget_auto1(&errors.printer, &errors.printer_data);
    else
        hdf5->H5Eget_auto2(HDF5_DEFAULT, &errors.printer, &errors.printer_data);

    if (errors.printer && errors.is_old_printer)
        hdf5->H5Eset_auto1(NULL, NULL);
    else if (errors.printer)
        hdf5->H5Eset_auto2(HDF5_DEFAULT, NULL, NULL);
    return errors;
}

void hdf5_restore_errors(const struct hdf5 *hdf5, const struct hdf5_errors *errors)
{
    if (errors->printer && errors->is_old_printer)
        hdf5->H5Eset_auto1(errors->printer, errors->printer_data);
    else if (errors->printer)
        hdf5->H5Eset_auto2(HDF5_DEFAULT, errors->printer, errors->printer_data);

    if (errors->stack > 0)
        hdf5->H5Eset_current_stack(errors->stack);
    else
        hdf5->H5Eclear2(HDF5_DEFAULT);
    errno = errors->number;
}
