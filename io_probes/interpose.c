#include "io_probes/interpose.h"

#include "base/symbols.h"

#include <errno.h>

static long not_implemented(void)
{
    errno = ENOSYS;
    return -1;
}

static const struct link_map *own_object(void)
{
    const struct link_map *object = _r_debug.r_map;

    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    return object;
}

const char *own_object_path(void)
{
    const struct link_map *object = own_object();

    return object ? object->l_name : "";
}

/* The walk ends at libc, before the part of the list that dlopen and dlclose change. */
void *real_find(void **cache, const char *name)
{
    const struct link_map *object = own_object();
    void *function = NULL;
    bool is_libc = false;

    while (object && !function && !is_libc && (object = object->l_next)) {
        function = symbol_address(object, name);
        is_libc = !function && symbol_address(object, "gnu_get_libc_version");
    }

    STORE(*cache, function ? function : (void *)not_implemented);
    return LOAD(*cache);
}
