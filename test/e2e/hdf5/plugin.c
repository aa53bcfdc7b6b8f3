/* A library that links one copy of HDF5. Each copy gives out the same ids. */
#include "arrays.h"

void begin(const char *name, int count);
void finish(void);

static hid_t file;
static hid_t dataset;

void begin(const char *name, int count)
{
    file = new_file(name);
    dataset = new_ints(file, "d", (hsize_t)count);
}

void finish(void)
{
    write_all(dataset);
    OK(H5Dclose(dataset));
    H5Fclose(file); /* a tail call, which returns to a caller that knows no HDF5 */
}
