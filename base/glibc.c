#include "base/glibc.h"

#include "base/symbols.h"

#include <errno.h>
#include <gnu/lib-names.h>

void *glibc_optional(const char *name)
{
    const struct link_map *object = symbol_owner_up_to_libc(_r_debug.r_map, name);

    return object ? symbol_address(object, name, NULL) : NULL;
}

static long give_nothing(void)
{
    return 0;
}

static long give_error(void)
{
    return ENOSYS;
}

static const struct {
    const char *file;
    long (*failing)(void);
} parts[] = {
    [GLIBC_LIBDL] = {LIBDL_SO, give_nothing},
    [GLIBC_LIBPTHREAD] = {LIBPTHREAD_SO, give_error},
};

/* Every glibc that has these libraries loads its own modules with this function. */
static const struct link_map *load(const char *file)
{
    const struct link_map *(*open_library)(const char *, int) =
        glibc_optional("__libc_dlopen_mode");
    int program_errno = errno;
    const struct link_map *object = open_library ? open_library(file, RTLD_NOW) : NULL;

    errno = program_errno;
    return object;
}

void *glibc_find(void **cache, enum glibc_part part, const char *name)
{
    const struct link_map *object = symbol_owner(_r_debug.r_map, name);

    if (!object)
        object = load(parts[part].file);

    void *function = object ? symbol_address(object, name, NULL) : NULL;

    PUBLISH(*cache, function ? function : (void *)parts[part].failing);
    return LOAD(*cache);
}
