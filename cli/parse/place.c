/* The name, mount and file system that a record's rows show, by darshan-parser's rules. */
#include "cli/parse/parts.h"
#include "joblog/darshan/record.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_null_uuid(const uint8_t *uuid)
{
    static const uint8_t zeros[UUID_SIZE];

    return memcmp(uuid, zeros, UUID_SIZE) == 0;
}

static char *put_uuid(char *next, const uint8_t *uuid)
{
    for (int i = 0; i < UUID_SIZE; i++)
        next += sprintf(next, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", uuid[i]);
    return next;
}

/* A pool and a container stand in for the mount. */
static void find_daos_place(const struct record *record, struct record_place *place)
{
    const uint8_t *pool = record->tail;
    const uint8_t *container = pool + UUID_SIZE;

    put_uuid(stpcpy(put_uuid(place->container, pool), ":"), container);
    place->mount = place->container;
    place->type = "N/A";

    if (module_id(record->module) == LAYER_DAOS) {
        const uint64_t *object = ((const struct daos_tail *)record->tail)->object;

        snprintf(place->object, sizeof place->object, "%" PRIu64 ".%" PRIu64, object[0], object[1]);
        place->name = place->object;
    } else if (is_null_uuid(pool) || is_null_uuid(container)) {
        place->mount = "UNKNOWN";
    }
}

void parse_read_mounts(struct parsing *parsing)
{
    struct log_reader *log = &parsing->log;
    struct stats_tree tree = {0};
    bool fits = true;

    parsing->mounts = (struct mounts){log->job.mounts, .as_darshan = true};
    if (log_start_trailer(log))
        while (log_next_tree(log, &tree))
            STATS_EACH_CHILD (process, tree.root)
                fits &= mounts_add(&parsing->mounts, process);

    if (log_failed(log))
        mounts_free(&parsing->mounts);
    log_forget_failure(log);
    if (!fits)
        log_fail(log, "no memory for its mounts");
}

void parse_find_place(const struct log_reader *log, const struct mounts *mounts,
                      const struct record *record, struct record_place *place)
{
    unsigned id = module_id(record->module);
    const char *name = log_name(log, record->id);
    const struct job_mount *mount = name ? mounts_find(mounts, name) : NULL;

    place->name = name ? name : id == LAYER_BGQ ? "darshan-bgq-record" : "(null)";
    place->mount = mount ? mount->path : "UNKNOWN";
    place->type = mount ? mount->type : "UNKNOWN";
    if (id == LAYER_DFS || id == LAYER_DAOS)
        find_daos_place(record, place);
}
