#include "io_probes/kernel/observer/nodes.h"

#include "base/hash.h"
#include "base/listing.h"
#include "config/system_paths.h"
#include "stats/schema/time_bins.h"

#include <stdio.h>
#include <stdlib.h>

/* Past MOST_FILES, a process's new files count as their directories. Past MOST_PLACES, they count
 * under the empty name. */
enum { MOST_FILES = 256, MOST_PLACES = 512 };

static struct stats_kind time_bins_kind = {.cls = &time_bins_class};
struct stats_kind waited_kind = {.cls = &waited_class};

struct stats_node *watch_add_node(struct watch *watch, struct stats_kind *kind,
                                  struct stats_node *parent, const char *name)
{
    if (!parent || !watch->lane || spool.crowded)
        return NULL;
    return stats_node_add(watch->lane, kind, parent, name, strlen(name), NULL);
}

uint64_t *watch_cells_of(struct watch *watch, struct stats_node *node)
{
    struct stats_shard *shard = node ? stats_shard_shared(watch->lane, node) : NULL;

    return shard ? shard->cells : NULL;
}

void watch_place_round(struct watch *watch, struct stats_node *parent, const char *name,
                       uint64_t start_unix_ns)
{
    struct stats_node *node =
        spool.crowded ? NULL : stats_node_child(watch->lane, &time_bins_kind, parent, name);
    uint64_t *cells = watch_cells_of(watch, node);

    if (!cells)
        return;

    if (!cells[BINS_START])
        cells[BINS_START] = start_unix_ns;
    time_bins_add(cells, watch->unix_ns, watch->round_ns);
}

struct waited_file *watched_file(struct watch *watch, struct watched *process, const char *path)
{
    const char *prefix = system_prefix_of(path, watch->settings, watch->first_directory);
    const char *name = prefix ? prefix : path;
    struct waited_file *file = id_table_get(&process->files, hash_text(0, name)).pointer;
    size_t count = id_table_count(&process->files);
    char directory[PATH_MAX];

    if (!file && count >= MOST_FILES && !prefix && *name == '/') {
        snprintf(directory, sizeof directory, "%.*s", (int)(path_base(name) - name - 1), name);
        name = directory;
        file = id_table_get(&process->files, hash_text(0, name)).pointer;
    }
    if (file)
        return file;
    if (count >= MOST_PLACES && *name)
        return watched_file(watch, process, "");

    struct stats_node *node = watch_add_node(watch, &waited_kind, process->node, name);
    uint64_t *cells = watch_cells_of(watch, node);
    union id_value *place = cells ? id_table_place(&process->files, hash_text(0, name)) : NULL;

    if (place && (file = calloc(1, sizeof *file))) {
        file->cells = cells;
        file->path = node->name;
        place->pointer = file;
    }
    return file;
}
