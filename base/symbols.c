#include "base/symbols.h"

#include "base/affix.h"

#include <string.h>
#include <sys/auxv.h>

enum { VERSION_IS_OLD = 0x8000 };

/* A better match wins. An old version serves if there is no other. */
enum match { NO_MATCH, OLD_VERSION, DEFAULT_VERSION, WANTED_VERSION };

/* A search of one object's dynamic symbols. */
struct search {
    const char *name;
    const char *version; /* or NULL */
    const Elf64_Sym *symbols;
    const char *strings;
    const Elf64_Half *versions;
    const Elf64_Verdef *definitions;
    const Elf64_Sym *found;
    enum match match;
};

/* 0 if the object has no such entry. */
static Elf64_Xword dynamic_value(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader leaves some entries unrelocated, and all of a read-only section such as the vDSO's. */
static const void *dynamic_table(const struct link_map *object, Elf64_Sxword tag)
{
    Elf64_Addr address = dynamic_value(object, tag);

    return (const void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

/* A sanitizer that is still starting may make a wrapped call, and its strcmp doesn't work yet. */
static bool is_same_name(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

static const char *version_of(const struct search *search, size_t index)
{
    const Elf64_Verdef *version = search->definitions;

    if (!search->versions || !version)
        return NULL;

    unsigned number = search->versions[index] & ~VERSION_IS_OLD;

    while (version->vd_ndx != number && version->vd_next)
        version = (const void *)((const char *)version + version->vd_next);
    if (version->vd_ndx != number || (version->vd_flags & VER_FLG_BASE))
        return NULL;

    const Elf64_Verdaux *names = (const void *)((const char *)version + version->vd_aux);

    return search->strings + names->vda_name;
}

static enum match match_of(const struct search *search, uint32_t index)
{
    const Elf64_Sym *symbol = &search->symbols[index];

    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        !is_same_name(search->strings + symbol->st_name, search->name))
        return NO_MATCH;

    const char *version = search->version ? version_of(search, index) : NULL;

    if (version && is_same_name(version, search->version))
        return WANTED_VERSION;
    return search->versions && (search->versions[index] & VERSION_IS_OLD) ? OLD_VERSION
                                                                          : DEFAULT_VERSION;
}

static void consider(struct search *search, uint32_t index)
{
    enum match match = match_of(search, index);

    if (match > search->match) {
        search->match = match;
        search->found = &search->symbols[index];
    }
}

static void search_gnu_hash(struct search *search, const uint32_t *table)
{
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * table[2];
    const uint32_t *hashes = buckets + bucket_count;
    uint32_t hash = 5381;

    for (const char *c = search->name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;

    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t held = hashes[index - first_hashed];

        if ((held | 1) == (hash | 1))
            consider(search, index);
        if (held & 1)
            break;
    }
}

static struct search search_in(const struct link_map *object, const char *name, const char *version)
{
    struct search search = {.name = name,
                            .version = version,
                            .symbols = dynamic_table(object, DT_SYMTAB),
                            .strings = dynamic_table(object, DT_STRTAB),
                            .versions = dynamic_table(object, DT_VERSYM),
                            .definitions = version ? dynamic_table(object, DT_VERDEF) : NULL};
    const uint32_t *table = dynamic_table(object, DT_GNU_HASH);

    if (!search.symbols || !search.strings)
        return search;

    if (table)
        search_gnu_hash(&search, table);
    else if ((table = dynamic_table(object, DT_HASH)))
        for (uint32_t index = 1; index < table[1]; index++)
            consider(&search, index);
    return search;
}

void *symbol_address(const struct link_map *object, const char *name, const char *version)
{
    struct search search = search_in(object, name, version);

    if (!search.found)
        return NULL;

    void *address = (void *)(object->l_addr + search.found->st_value);

    if (ELF64_ST_TYPE(search.found->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return address;
}

const char *symbol_version(const struct link_map *object, const char *name)
{
    struct search search = search_in(object, name, "");

    return search.found ? version_of(&search, (size_t)(search.found - search.symbols)) : NULL;
}

const struct link_map *symbol_owner_up_to_libc(const struct link_map *first, const char *name)
{
    for (const struct link_map *object = first; object; object = object->l_next) {
        if (search_in(object, name, NULL).found)
            return object;
        if (search_in(object, "gnu_get_libc_version", NULL).found)
            break;
    }
    return NULL;
}

struct walk {
    const struct link_map *object;
    const char *name;
};

/* dl_iterate_phdr serves only to hold the lock, so the first call does all the work. */
static int walk_to_owner(struct dl_phdr_info *unused, size_t size, void *state)
{
    struct walk *walk = state;

    (void)unused, (void)size;
    while (walk->object && !search_in(walk->object, walk->name, NULL).found)
        walk->object = walk->object->l_next;
    return 1;
}

const struct link_map *symbol_owner(const struct link_map *first, const char *name)
{
    const struct link_map *owner = symbol_owner_up_to_libc(first, name);
    struct walk walk = {first, name};

    if (owner)
        return owner;

    dl_iterate_phdr(walk_to_owner, &walk);
    return walk.object;
}

bool symbols_have_prefix(const struct link_map *object, const char *prefix)
{
    const char *strings = dynamic_table(object, DT_STRTAB);
    size_t size = strings ? dynamic_value(object, DT_STRSZ) : 0;

    for (size_t at = 0; at < size; at += strlen(strings + at) + 1)
        if (starts_with(strings + at, prefix))
            return true;
    return false;
}

bool symbols_stay_loaded(const struct link_map *object)
{
    return dynamic_value(object, DT_FLAGS_1) & DF_1_NODELETE;
}

const struct link_map *symbols_own_object(void)
{
    const struct link_map *object = _r_debug.r_map;

    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    return object;
}
