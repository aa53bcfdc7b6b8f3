#include "io_probes/interpose.h"

#include "base/symbols.h"
#include "io_probes/substitutes.h"
#include "io_probes/traced.h"

#include <errno.h>

static long not_implemented(void)
{
    errno = ENOSYS;
    return -1;
}

const char *own_object_path(void)
{
    const struct link_map *object = symbols_own_object();

    return object ? object->l_name : "";
}

/* Before glibc 2.34 some functions are in librt and libutil, which dlopen may bring later. What is
 * missing, or might be unloaded, is therefore looked up at each call. */
void *real_find(void **cache, const char *name, const char *version)
{
    const struct link_map *own = symbols_own_object();
    const struct link_map *first = own ? own->l_next : NULL;
    const struct link_map *owner = symbol_owner_up_to_libc(first, name);
    bool is_lasting = owner != NULL;

    if (!owner) {
        owner = symbol_owner(first, name);
        is_lasting = !owner || symbols_stay_loaded(owner);
    }

    void *function = owner ? symbol_address(owner, name, version) : substitute_for(name);

    if (function && is_lasting)
        STORE(*cache, function);
    return function ? function : (void *)not_implemented;
}

void *counted_find(void **cache, const char *name, bool is_wide)
{
    bool may_keep = traced_is_known();
    void *lasting = NULL;
    void *function = real_find(&lasting, name, NULL);

    if (traced_is_so())
        function = traced_stub(function, is_wide);
    if (lasting && may_keep)
        STORE(*cache, function);
    return function;
}
