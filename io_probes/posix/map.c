/* The calls that make, move and drop mappings. */
#include "io_probes/calls/mapping.h"
#include "io_probes/interpose.h"

#include <stdarg.h>
#include <sys/mman.h>

#define MAP(name)                                                                            \
    INTERPOSE(void *, name,                                                                  \
              (void *address, size_t size, int protection, int flags, int fd, off_t offset)) \
    {                                                                                        \
        mapping_before_map(address, size, flags);                                            \
                                                                                             \
        void *mapped = COUNTED_WIDE(name)(address, size, protection, flags, fd, offset);     \
                                                                                             \
        if (mapped != MAP_FAILED)                                                            \
            mapping_after_map(mapped, size, protection, flags, fd, offset);                  \
        return mapped;                                                                       \
    }

MAP(mmap)
MAP(mmap64)

INTERPOSE(int, munmap, (void *address, size_t size))
{
    mapping_before_unmap(address, size);
    return REAL(munmap)(address, size);
}

INTERPOSE(int, madvise, (void *address, size_t size, int advice))
{
    mapping_before_advice(address, size, advice);
    return REAL(madvise)(address, size, advice);
}

INTERPOSE(void *, mremap, (void *address, size_t size, size_t new_size, int flags, ...))
{
    va_list list;

    va_start(list, flags);
    void *new_address = va_arg(list, void *);
    va_end(list);

    struct mapping *mapping = mapping_before_remap(address, size, new_size, flags, new_address);
    void *result = REAL(mremap)(address, size, new_size, flags, new_address);

    mapping_after_remap(mapping, result, new_size);
    return result;
}
