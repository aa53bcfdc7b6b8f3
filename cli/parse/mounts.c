#include "cli/parse/mounts.h"

#include "base/escape.h"
#include "stats/schema/process.h"
#include "stats/schema/record_id.h"

#include <limits.h>

/* `path` is escaped, as the names of records are. The first type that a path has stays. */
static bool add_mount(struct mount_table *table, const struct buffer *path, const char *type)
{
    union id_value *place = id_table_place(&table->by_path, record_id(path->bytes, path->size));

    if (!place || place->pointer)
        return place != NULL;

    struct job_mount *mount = arena_allocate(&table->memory, sizeof *mount);

    if (!mount)
        return false;

    mount->path = arena_copy_text(&table->memory, path->bytes, path->size);
    mount->path_length = path->size;
    mount->type = arena_copy_text(&table->memory, type, strlen(type));
    place->pointer = mount;
    return mount->path && mount->type;
}

static bool add_mounts_of(struct mount_table *table, const struct stats_entry *process)
{
    struct buffer path = {0};
    bool has_room = true;

    STATS_EACH_CHILD (entry, process) {
        if (!stats_entry_is(entry, &mount_class) || entry->name[0] != '/')
            continue;

        const struct stats_entry *type = stats_entry_child(entry, &filesystem_class);

        path.size = 0;
        escape_line(&path, entry->name);
        has_room &= !path.failed && add_mount(table, &path, type ? type->name : "unknown");
    }
    buffer_free(&path);
    return has_room;
}

void mount_table_read(struct mount_table *table, struct log_reader *log)
{
    struct stats_tree tree = {0};
    bool has_room = true;

    if (log_start_trailer(log))
        while (log_next_tree(log, &tree))
            STATS_EACH_CHILD (process, tree.root)
                has_room &= add_mounts_of(table, process);

    if (log_failed(log))
        mount_table_free(table);
    log_forget_failure(log);
    if (!has_room)
        log_fail(log, "no memory for its mounts");
}

const struct job_mount *mount_table_find(const struct mount_table *table, const char *name)
{
    if (name[0] != '/')
        return NULL;

    for (size_t length = strnlen(name, PATH_MAX); length > 0; length--) {
        if (length > 1 && name[length] != '/' && name[length] != '\0')
            continue;

        const struct job_mount *mount =
            id_table_get(&table->by_path, record_id(name, length)).pointer;

        if (mount)
            return mount;
    }
    return NULL;
}

void mount_table_free(struct mount_table *table)
{
    id_table_free(&table->by_path);
    arena_free(&table->memory);
    *table = (struct mount_table){0};
}
