#include "base/symbols.h"

#include "base/affix.h"

#include <string.h>
#include <sys/auxv.h>

enum { VERSION_IS_OLD = 0x8000 };

/* A search of one object's dynamic symbols. */
struct search {
    const char *name;
    const Elf64_Sym *symbols;
    const char *strings;
    const Elf64_Half *versions;
    const Elf64_Sym *found;
};

static const void *dynamic_table(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        Elf64_Addr address = entry->d_un.d_ptr;

        /* The loader leaves a read-only section, such as the vDSO's, unrelocated. */
        if (entry->d_tag == tag)
            return (const void *)(address < object->l_addr ? address + object->l_addr : address);
    }
    return NULL;
}

/* A sanitizer that is still starting may make a wrapped call, and its strcmp doesn't work yet. */
static bool is_same_name(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

/* The default version wins; an old one serves if there is no other. */
static void consider(struct search *search, uint32_t index)
{
    const Elf64_Sym *symbol = &search->symbols[index];
    bool is_old = search->versions && (search->versions[index] & VERSION_IS_OLD);

    if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
        is_same_name(search->strings + symbol->st_name, search->name) && !(search->found && is_old))
        search->found = symbol;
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

static struct search search_in(const struct link_map *object, const char *name)
{
    struct search search = {.name = name,
                            .symbols = dynamic_table(object, DT_SYMTAB),
                            .strings = dynamic_table(object, DT_STRTAB),
                            .versions = dynamic_table(object, DT_VERSYM)};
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

bool symbols_have_prefix(const struct link_map *object, const char *prefix)
{
    const char *strings = dynamic_table(object, DT_STRTAB);
    size_t size = 0;

    for (const Elf64_Dyn *entry = object->l_ld; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;

    for (size_t at = 0; at < size; at += strlen(strings + at) + 1)
        if (starts_with(strings + at, prefix))
            return true;
    return false;
}

const char *symbol_version(const struct link_map *object, const char *name)
{
    struct search search = search_in(object, name);
    const Elf64_Verdef *version = dynamic_table(object, DT_VERDEF);

    if (!search.found || !search.versions || !version)
        return NULL;

    unsigned number = search.versions[search.found - search.symbols] & ~VERSION_IS_OLD;

    while (version->vd_ndx != number && version->vd_next)
        version = (const void *)((const char *)version + version->vd_next);
    if (version->vd_ndx != number || (version->vd_flags & VER_FLG_BASE))
        return NULL;

    const Elf64_Verdaux *names = (const void *)((const char *)version + version->vd_aux);

    return search.strings + names->vda_name;
}

void *symbol_address(const struct link_map *object, const char *name)
{
    struct search search = search_in(object, name);

    if (!search.found)
        return NULL;

    void *address = (void *)(object->l_addr + search.found->st_value);

    if (ELF64_ST_TYPE(search.found->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return address;
}
