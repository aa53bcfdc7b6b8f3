#include "io_probes/late_binding.h"

#include "base/glibc.h"
#include "base/listing.h"
#include "base/symbols.h"
#include "io_probes/interpose.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>

static bool is_ours(const void *address)
{
    Dl_info theirs;
    Dl_info ours;

    return LIBDL(dladdr)(address, &theirs) && LIBDL(dladdr)((void *)is_ours, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

static void *open_loaded(const char *name)
{
    return name && *name ? LIBDL(dlopen)(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static const struct link_map *object_at(const void *address)
{
    struct link_map *object = NULL;
    Dl_info found;

    return address && LIBDL(dladdr1)(address, &found, (void **)&object, RTLD_DL_LINKMAP) ? object
                                                                                         : NULL;
}

struct holder {
    uintptr_t address;
    const char *file;
};

static int find_holder(struct dl_phdr_info *object, size_t size, void *state)
{
    struct holder *holder = state;
    uintptr_t offset = holder->address - object->dlpi_addr;

    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
            holder->file = object->dlpi_name;
            return 1;
        }
    }
    return 0;
}

/* glibc's struct dl_find_object, with room to spare. */
struct found_object {
    uint64_t flags;
    void *start;
    void *end;
    const struct link_map *object;
    uint64_t rest[12];
};

/* _dl_find_object, for a glibc before 2.35. */
static int find_no_object(void)
{
    return -1;
}

/* dladdr would go through all of the object's symbols. */
const char *late_file_of(const void *address)
{
    static void *cache;
    int (*find_object)(const void *, struct found_object *) = LOAD(cache);
    struct holder holder = {(uintptr_t)address, "?"};
    struct found_object found;

    if (UNLIKELY(!find_object)) {
        void *function = glibc_optional("_dl_find_object");

        STORE(cache, function ? function : (void *)find_no_object);
    } else if (find_object(address, &found) == 0) {
        return found.object->l_name;
    }

    dl_iterate_phdr(find_holder, &holder);
    return holder.file;
}

void *late_library_of(const void *address)
{
    const struct link_map *object = object_at(address);

    return object ? open_loaded(object->l_name) : NULL;
}

static void *find_in(void *library, const char *name)
{
    void *function = library ? LIBDL(dlsym)(library, name) : NULL;

    if (library)
        LIBDL(dlclose)(library);
    return function && !is_ours(function) ? function : NULL;
}

static int add_name(struct dl_phdr_info *object, size_t size, void *names)
{
    (void)size;
    strings_add(names, object->dlpi_name);
    return 0;
}

/* For a caller that was reached by a tail call, or that doesn't link what it calls. */
static void *find_anywhere(const char *name)
{
    struct buffer names = {0};
    void *function = NULL;

    dl_iterate_phdr(add_name, &names);
    EACH_STRING (file, &names)
        if ((function = find_in(open_loaded(file), name)))
            break;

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

    void *global = LIBDL(dlsym)(RTLD_NEXT, name);
    void *own = find_in(late_library_of(caller), name);
    const char *version = own != global ? version_of(own, name) : NULL;

    if (version && version_of(global, name))
        global = LIBDL(dlvsym)(RTLD_NEXT, name, version);
    return global ? global : own;
}

void *late_find(const char *name, const void *caller)
{
    int program_errno = errno;
    void *function = LIBDL(dlsym)(RTLD_NEXT, name);

    if (!function)
        function = find_in(late_library_of(caller), name);
    if (!function)
        function = find_anywhere(name);

    /* Its address is kept, so it must stay. */
    late_library_of(function);
    LIBDL(dlerror)();
    errno = program_errno;
    return function;
}

void *late_load_beside(const char *path)
{
    struct buffer full = {0};
    char *own_path = realpath(own_object_path(), NULL);

    if (own_path)
        buffer_add(&full, own_path, (size_t)(path_base(own_path) - own_path));
    buffer_add_text(&full, path);

    void *library = LIBDL(dlopen)(buffer_text(&full), RTLD_NOW | RTLD_LOCAL);

    free(own_path);
    buffer_free(&full);
    return library;
}
