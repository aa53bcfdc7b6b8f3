#include "io_probes/stacks/loaded.h"

#include "base/reach.h"
#include "base/syscall.h"
#include "stats/schema/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/auxv.h>

/* The list is given up after so many steps, since a freed link may lead round in a circle. */
enum { LONGEST_LIST = 8192 };

void loaded_begin_walk(struct loaded_objects *known)
{
    known->walk++;
    if (known->count > MOST_LOADED * 3 / 4 || known->paths_used > LOADED_PATHS_ROOM - 2 * PATH_MAX)
        known->count = known->paths_used = 0;
}

/* A library's code lies between its header and its dynamic section. The first link is the program,
 * which may be laid out in any way. */
static const struct link_map *library_around(uintptr_t address)
{
    const struct link_map *link = _r_debug.r_map ? _r_debug.r_map->l_next : NULL;
    struct reach reach = {0};

    for (size_t steps = 0; link && steps < LONGEST_LIST; steps++, link = LOAD(link->l_next)) {
        if (!reach_has(&reach, link, sizeof *link))
            return NULL;
        if (link->l_addr <= address && address < (uintptr_t)link->l_ld)
            return link;
    }
    return NULL;
}

/* Fills in what the object's segments tell. False if none of them has code at the address. */
static bool read_segments(struct loaded_object *object, const Elf64_Phdr *segments, size_t count,
                          uintptr_t address)
{
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        uintptr_t start = object->bias + segment->p_vaddr;

        if (segment->p_type == PT_GNU_EH_FRAME)
            object->unwind_index = (const uint8_t *)start;
        if (segment->p_type != PT_LOAD)
            continue;

        if (segment->p_offset == 0)
            object->header = (const void *)start;
        if ((segment->p_flags & PF_X) && address - start < segment->p_memsz) {
            object->start = start;
            object->end = start + segment->p_memsz;
        }
    }
    return object->end && object->header;
}

static const struct link_map *find_in_program(struct loaded_object *object, uintptr_t address)
{
    const struct link_map *program = _r_debug.r_map;

    *object = (struct loaded_object){.bias = program ? program->l_addr : 0};
    return read_segments(object, (const void *)getauxval(AT_PHDR), getauxval(AT_PHNUM), address)
               ? program
               : NULL;
}

static const struct link_map *find_in_library(struct loaded_object *object, uintptr_t address)
{
    const struct link_map *link = library_around(address);
    const Elf64_Ehdr *header = link ? (const void *)link->l_addr : NULL;
    struct reach reach = {0};

    if (!header || !reach_has(&reach, header, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;

    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);

    *object = (struct loaded_object){.bias = link->l_addr};
    if (!reach_has(&reach, segments, header->e_phnum * sizeof *segments))
        return NULL;
    return read_segments(object, segments, header->e_phnum, address) ? link : NULL;
}

/* The loader keeps a library's path as it was asked for, and none of the program's. */
static const char *keep_path(struct loaded_objects *known, const char *name)
{
    char *path = known->paths + known->paths_used;
    size_t room = LOADED_PATHS_ROOM - known->paths_used;
    long length = 0;

    /* A program that was given to the loader as an argument is not what /proc names. */
    if (!*name && !getauxval(AT_BASE))
        name = program_invocation_name;
    if (room <= PATH_MAX + strlen(name))
        return NULL;

    if (!*name)
        length = SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, PATH_MAX);
    else if (*name != '/' && (length = SYSCALL(getcwd, path, PATH_MAX)) > 0)
        path[length - 1] = '/';

    known->paths_used = (size_t)(stpcpy(path + MAX(length, 0), name) + 1 - known->paths);
    return path;
}

static bool read_mark(const struct loaded_object *object, uint64_t *mark)
{
    if (!reach_has(&(struct reach){0}, object->header, OBJECT_MARKED_BYTES))
        return false;

    *mark = object_mark(object->header);
    return true;
}

static const struct loaded_object *add(struct loaded_objects *known, uintptr_t address)
{
    if (known->count == MOST_LOADED)
        return NULL;

    struct loaded_object *object = &known->objects[known->count];
    const struct link_map *link = find_in_program(object, address);

    if (!link)
        link = find_in_library(object, address);
    if (!link || !read_mark(object, &object->mark) ||
        !(object->path = keep_path(known, link->l_name)))
        return NULL;

    object->is_ours = link->l_ld == _DYNAMIC;
    object->checked = known->walk;
    python_recognize(&object->python, link);
    known->count++;
    return object;
}

const struct loaded_object *loaded_find(struct loaded_objects *known, uintptr_t address)
{
    for (struct loaded_object *object = known->objects; object < known->objects + known->count;
         object++) {
        uint64_t mark = 0;

        if (address < object->start || address >= object->end)
            continue;
        if (object->is_ours || object->checked == known->walk ||
            (read_mark(object, &mark) && mark == object->mark)) {
            object->checked = known->walk;
            return object;
        }

        /* It was unloaded, and other code has its place. */
        object->end = 0;
    }
    return add(known, address);
}
