#include "joblog/names/debug_info.h"

#include "base/affix.h"
#include "base/compiler.h"
#include "joblog/names/plain_name.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* From the Itanium C++ ABI, section 3.4. Its header is for C++ only. */
char *demangle(const char *symbol, char *room, size_t *size, int *status) __asm__("__cxa_demangle");

struct object {
    Dwfl *session;
    Dwfl_Module *module;
    bool has_lines;
};

static int find_nothing(Dwfl_Module *module, void **own, const char *name, Dwarf_Addr base,
                        const char *path, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)own, (void)name, (void)base, (void)path, (void)link, (void)checksum;
    *found = NULL;
    return -1;
}

static void close_object(void *opened)
{
    struct object *object = opened;

    if (object)
        dwfl_end(object->session);
    free(object);
}

/* libdw's standard search for debug files would go on to the network. */
static void *open_object(const char *path, int fd, bool has_lines)
{
    static const Dwfl_Callbacks searches[] = {{.find_debuginfo = find_nothing},
                                              {.find_debuginfo = dwfl_build_id_find_debuginfo}};
    struct object *object = calloc(1, sizeof *object);

    if (object && (object->session = dwfl_begin(&searches[has_lines])))
        object->module = dwfl_report_elf(object->session, path, path, fd, 0, true);
    if (!object || !object->module) {
        close(fd);
        close_object(object);
        return NULL;
    }

    dwfl_report_end(object->session, NULL, NULL);
    object->has_lines = has_lines;
    return object;
}

static void set_function(struct source_place *place, const char *symbol)
{
    int status = 0;
    char *whole = starts_with(symbol, "_Z") ? demangle(symbol, NULL, NULL, &status) : NULL;

    plain_name(place->function, sizeof place->function, whole ? whole : symbol);
    free(whole);
}

/* A stripped function has no symbol, and must not get that of the one before it. */
static const char *symbol_at(const struct object *object, uint64_t offset)
{
    GElf_Off within = 0;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(object->module, offset, &within, &symbol, NULL, NULL, NULL);

    return name && within < symbol.st_size ? name : "";
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static void set_source(struct source_place *place, Dwarf_Die *unit, const char *file,
                       Dwarf_Word line)
{
    const char *folder = file && *file != '/' ? text_of(unit, DW_AT_comp_dir) : NULL;

    snprintf(place->file, sizeof place->file, "%s%s%s", folder ? folder : "", folder ? "/" : "",
             file ? file : "");
    place->line = file ? (unsigned)line : 0;
}

/* clang writes no index of its units' addresses, so they are asked one by one. */
static Dwarf_Die *unit_at(const struct object *object, uint64_t offset, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;

    while ((unit = dwfl_module_nextcu(object->module, unit, bias)))
        if (dwarf_haspc(unit, offset - *bias) > 0)
            break;
    return unit;
}

/* The child of a scope that has the address. Namespaces and modules have no addresses themselves,
 * and a procedure of Fortran may stand inside one that doesn't have it. */
static bool find_inner(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *inner, unsigned depth)
{
    enum { DEEPEST = 32 };
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (dwarf_haspc(&child, address) > 0) {
            *inner = child;
            return true;
        }
        if ((tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram) &&
            depth < DEEPEST && find_inner(&child, address, inner, depth + 1))
            return true;
    }
    return false;
}

/* Lists the functions that were inlined at the address, outermost first. Of more than there is room
 * for, the innermost count as their caller. `host` gets the name of the one that they are in. */
static size_t list_inlined(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *list, const char **host)
{
    Dwarf_Die scope = *unit;
    size_t count = 0;

    while (count < MOST_INLINED && find_inner(&scope, address, &scope, 0)) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            list[count++] = scope;
        else if (dwarf_tag(&scope) == DW_TAG_subprogram)
            *host = text_of(&scope, DW_AT_name);
    }
    return count;
}

static void name_inlined(struct source_place *place, Dwarf_Die *function)
{
    const char *name = text_of(function, DW_AT_linkage_name);

    if (!name)
        name = text_of(function, DW_AT_name);
    set_function(place, name ? name : "");
}

static void set_caller(struct source_place *place, Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    size_t count = 0;

    dwarf_getsrcfiles(unit, &files, &count);
    set_source(place, unit, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL),
               number_of(inlined, DW_AT_call_line));
}

static size_t find_places(void *opened, uint64_t offset, struct source_place places[MOST_INLINED])
{
    const struct object *object = opened;
    const char *symbol = symbol_at(object, offset);
    const char *host = NULL;
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = object->has_lines ? unit_at(object, offset, &bias) : NULL;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, offset - bias) : NULL;
    Dwarf_Die inlined[MOST_INLINED];
    size_t left = unit ? list_inlined(unit, offset - bias, inlined, &host) : 0;
    struct source_place *place = places;
    int number = 0;

    dwarf_lineno(line, &number);
    set_source(place, unit, dwarf_linesrc(line, NULL, NULL), (Dwarf_Word)number);
    if (left == MOST_INLINED)
        set_caller(place, unit, &inlined[--left]);

    for (; left > 0; left--) {
        name_inlined(place, &inlined[left - 1]);
        set_caller(++place, unit, &inlined[left - 1]);
    }

    /* Only the symbol has the qualified name. Fortran's other symbols differ from their sources. */
    set_function(place, host && !plain_name_is_qualified(symbol) ? host : symbol);
    return (size_t)(place - places) + 1;
}

EXPORTED const struct debug_info_reader iotree_debug_info_reader = {open_object, close_object,
                                                                    find_places};
