/* Reaching the functions of libraries that may be loaded late, or privately, as Python loads MPI
 * and HDF5. These take the loader's lock, so they are not for signal handlers; errno is kept. */
#ifndef IOTREE_IO_PROBES_LATE_BINDING_H
#define IOTREE_IO_PROBES_LATE_BINDING_H

/* The definition that code at `caller` would reach without us; NULL if there is none. */
void *late_find(const char *name, const void *caller);

/* The same by the loader's rules alone, versions included, for a name that we don't export. NULL if
 * the caller links no symbol that starts with `prefix`. It may change errno and dlerror. */
void *late_find_linked(const char *name, const char *prefix, const void *caller);

/* The path of the object that holds an address: "" for the program, and "?" if none does. It is fit
 * to be asked at every call. */
const char *late_file_of(const void *address);

/* A handle of the library that holds an address, which then stays loaded; or NULL. */
void *late_library_of(const void *address);

/* Loads a file whose path is given from the folder of this library. NULL, with dlerror set. */
void *late_load_beside(const char *path);

#endif
