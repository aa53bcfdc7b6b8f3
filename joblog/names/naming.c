#include "joblog/names/naming.h"

#include "base/buffer.h"
#include "base/glibc.h"
#include "base/listing.h"
#include "base/prefix.h"
#include "base/symbols.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/code_paths.h"
#include "joblog/names/debug_info.h"
#include "stats/schema/stacks.h"

#include <fcntl.h>
#include <stdlib.h>

/* Inlined functions get frames only up to this depth, which leaves room for the sampled ones. */
enum { DEEPEST_INLINED = STATS_DEEPEST / 2 };

/* Each open object holds a descriptor, so after this many all are closed. */
enum { MOST_OPEN = 64 };

/* We are a part of bin/iotree, or of a module that lies beside the one that is wanted. */
static const struct debug_info_reader *load_reader(void)
{
    const struct link_map *own = symbols_own_object();
    struct buffer path = {0};

    if (own && *own->l_name)
        buffer_add(&path, own->l_name, (size_t)(path_base(own->l_name) - own->l_name));
    else if (prefix_add(&path))
        buffer_add_text(&path, "/lib/iotree/");

    void *module = LIBDL(dlopen)(BUFFER_JOIN(&path, DEBUG_INFO_MODULE), RTLD_LAZY | RTLD_LOCAL);
    void *reader = module ? LIBDL(dlsym)(module, DEBUG_INFO_READER) : NULL;

    if (!reader)
        WARN("call sites get only addresses: ", LIBDL(dlerror)());
    buffer_free(&path);
    return reader;
}

static void close_objects(struct naming *naming)
{
    union id_value object;
    uint64_t id;

    for (size_t at = 0; id_table_next(&naming->objects, &at, &id, &object);)
        naming->reader->close(object.pointer);
    id_table_free(&naming->objects);
}

/* The lines of installed libraries are of no use to a program's author, and slow to read. */
static void *open_object(struct naming *naming, const char *path, const char *mark)
{
    char first[OBJECT_MARKED_BYTES];
    int fd = (int)SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (fd < 0)
        return NULL;
    if (SYSCALL(pread64, fd, first, sizeof first, 0) == sizeof first &&
        object_mark(first) == strtoull(mark, NULL, 10))
        return naming->reader->open(path, fd, !path_is_installed(path));

    SYSCALL(close, fd);
    return NULL;
}

static void *object_of(struct naming *naming, const char *const *fields)
{
    uint64_t id = hash_text(hash_text(0, fields[FRAME_OBJECT]), fields[FRAME_MARK]);

    if (!naming->has_tried_loading)
        naming->reader = load_reader();
    naming->has_tried_loading = true;

    void *object = id_table_get(&naming->objects, id).pointer;

    if (object || !naming->reader)
        return object;

    if (id_table_count(&naming->objects) == MOST_OPEN)
        close_objects(naming);

    union id_value *known = id_table_place(&naming->objects, id);

    if (known)
        known->pointer = open_object(naming, fields[FRAME_OBJECT], fields[FRAME_MARK]);
    return known ? known->pointer : NULL;
}

static void add_field(struct buffer *names, const char *text)
{
    for (; *text; text++)
        buffer_add_char(names, (char)(*text == '\n' ? ' ' : *text));
    buffer_add_char(names, '\n');
}

/* A frame keeps its offset only if it has no line, so that the calls of one line come together. */
static void add_name(struct buffer *names, const struct source_place *place,
                     const char *const *fields)
{
    add_field(names, place->function);
    add_field(names, place->file);
    if (place->line)
        buffer_add_unsigned(names, place->line);
    BUFFER_JOIN(names, "\n", fields[FRAME_OBJECT], "\n", place->line ? "" : fields[FRAME_OFFSET]);
    buffer_add_char(names, '\0');
}

/* The names of the frames that one stands for, outermost first. NULL when memory runs out. */
static const char *make_names(struct naming *naming, const char *name)
{
    char *copy = strdup(name);
    struct source_place *places = calloc(MOST_INLINED, sizeof *places);
    const char *fields[FRAME_FIELDS];
    struct buffer names = {0};

    stacks_split_name(copy, fields, FRAME_FIELDS);
    if (places && *fields[FRAME_MARK]) {
        void *object = object_of(naming, fields);
        uint64_t offset = strtoull(fields[FRAME_OFFSET], NULL, 10);

        for (size_t i = object ? naming->reader->find(object, offset, places) : 1; i-- > 0;)
            add_name(&names, &places[i], fields);
    } else {
        strings_add(&names, name);
    }

    const char *kept = copy && places && !names.failed
                           ? arena_copy_text(&naming->memory, names.bytes, names.size)
                           : NULL;

    free(copy);
    free(places);
    buffer_free(&names);
    return kept;
}

static const char *names_of(struct naming *naming, const char *name)
{
    union id_value *known = id_table_place(&naming->frames, hash_text(0, name));

    if (known && !known->pointer)
        known->pointer = (void *)make_names(naming, name);
    return known ? known->pointer : NULL;
}

static bool has_samples(const struct stats_entry *entry)
{
    STATS_EACH_CHILD (child, entry)
        if (has_samples(child))
            return true;
    return stats_entry_is(entry, &sample_class) &&
           stats_entry_value(entry, &sample_class, SAMPLE_COUNT) > 0;
}

static void copy_children(struct naming *naming, struct stats_tree *tree, struct stats_entry *into,
                          const struct stats_entry *from, unsigned depth)
{
    STATS_EACH_CHILD (child, from) {
        if (!into || !has_samples(child))
            continue;
        if (!stats_entry_is(child, &frame_class)) {
            stats_tree_merge_under(tree, into, child);
            continue;
        }

        const char *name = names_of(naming, child->name);
        struct stats_entry *frame = into;
        unsigned deeper = depth;

        tree->failed |= !name;
        for (; name && *name && frame && (frame == into || deeper < DEEPEST_INLINED); deeper++) {
            frame = stats_tree_find_or_add(tree, frame, stats_tree_adopt(tree, child->cls), name);
            name += strlen(name) + 1;
        }
        copy_children(naming, tree, frame, child, deeper);
    }
}

void naming_copy_stacks(struct naming *naming, struct stats_tree *tree, struct stats_entry *parent,
                        const struct stats_entry *stacks)
{
    if (stats_entry_value(stacks, &stacks_class, STACKS_TAKEN) > 0)
        copy_children(naming, tree, stats_tree_copy(tree, parent, stacks), stacks, 0);
}

void naming_free(struct naming *naming)
{
    close_objects(naming);
    id_table_free(&naming->frames);
    arena_free(&naming->memory);
}
