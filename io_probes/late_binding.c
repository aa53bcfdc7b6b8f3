#include "io_probes/late_binding.h"

#include "base/buffer.h"
#include "base/symbols.h"
#include "io_probes/interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>

static bool is_ours(const void *address)
{
    Dl_info theirs;
    Dl_info ours;

    return dladdr(address, &theirs) && dladdr((void *)is_ours, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

static void *open_loaded(const char *name)
{
    return name && *name ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static const struct link_map *object_at(const void *address)
{
    struct link_map *object = NULL;
    Dl_info found;

    return address && dladdr1(address, &found, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

void *late_library_of(const void *address)
{
    const struct link_map *object = object_at(address);

    return object ? open_loaded(object->l_name) : NULL;
}

static void *find_in(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;

    if (library)
        dlclose(library);
    return function && !is_ours(function) ? function : NULL;
}

static int add_name(struct dl_phdr_info *object, size_t size, void *names)
{
    (void)size;
    buffer_add(names, object->dlpi_name, strlen(object->dlpi_name) + 1);
    return 0;
}

/* For a caller that was reached by a tail call, or that doesn't link what it calls. */
static void *find_anywhere(const char *name)
{
    struct buffer names = {0};
    void *function = NULL;

    dl_iterate_phdr(add_name, &names);
    for (size_t at = 0; !function && at < names.size; at += strlen(names.bytes + at) + 1)
        function = find_in(open_loaded(names.bytes + at), name);

    buffer_free(&names);
    return function;
}

static const char *version_of(const void *function, const char *name)
{
    const struct link_map *object = object_at(function);

    return object ? symbol_version(object, name) : NULL;
}

/* As the loader does: the global scope comes first, but not a definition of another version than
 * the caller was linked with. */
void *late_find_linked(const char *name, const char *prefix, const void *caller)
{
    const struct link_map *object = object_at(caller);

    if (!object || !symbols_have_prefix(object, prefix))
        return NULL;

    void *global = dlsym(RTLD_NEXT, name);
    void *own = find_in(late_library_of(caller), name);
    const char *version = own != global ? version_of(own, name) : NULL;

    if (version && version_of(global, name))
        global = dlvsym(RTLD_NEXT, name, version);
    return global ? global : own;
}

void *late_find(const char *name, const void *caller)
{
    int program_errno = errno;
    void *function = dlsym(RTLD_NEXT, name);

    if (!function)
        function = find_in(late_library_of(caller), name);
    if (!function)
        function = find_anywhere(name);

    /* Its address is kept, so it must stay. */
    late_library_of(function);
    dlerror();
    errno = program_errno;
    return function;
}

void *late_load_beside(const char *path)
{
    struct buffer full = {0};
    char *own_path = realpath(own_object_path(), NULL);

    if (own_path)
        buffer_add(&full, own_path, (size_t)(strrchr(own_path, '/') + 1 - own_path));
    buffer_add_text(&full, path);

    void *library = dlopen(buffer_text(&full), RTLD_NOW | RTLD_LOCAL);

    free(own_path);
    buffer_free(&full);
    return library;
}
