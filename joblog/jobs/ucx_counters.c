#include "joblog/jobs/ucx_counters.h"

#include "base/hash.h"
#include "base/listing.h"
#include "base/warn.h"
#include "stats/codec.h"

#include <errno.h>
#include <fcntl.h>

#define FILE_NAME "ucx"

int ucx_counters_store(const char *folder, const struct stats_tree *tree)
{
    struct buffer bytes = {0};
    struct buffer path = {0};

    if (!tree->failed)
        stats_encode(tree, &bytes);

    int error = tree->failed || bytes.failed
                    ? ENOMEM
                    : listing_store(AT_FDCWD, BUFFER_JOIN(&path, folder, "/" FILE_NAME), &bytes);

    buffer_free(&bytes);
    buffer_free(&path);
    return error;
}

static bool list_processes(struct ucx_counters *counters)
{
    STATS_EACH_CHILD (process, counters->tree.root) {
        union id_value *place = id_table_place(&counters->untaken, hash_text(0, process->name));

        if (!place)
            return false;
        place->pointer = process->first_child ? process : NULL;
    }
    return true;
}

bool ucx_counters_read(struct ucx_counters *counters, int folder)
{
    struct buffer bytes = {0};
    int error = listing_load(folder, FILE_NAME, &bytes);
    struct cursor in = cursor_over(bytes.bytes, bytes.size);

    *counters = (struct ucx_counters){0};

    ucs_status_t status = error ? UCS_ERR_IO_ERROR : stats_decode(&in, &counters->tree);

    buffer_free(&bytes);
    if (status == UCS_OK)
        return list_processes(counters);

    stats_tree_free(&counters->tree);
    if (error == ENOMEM || status == UCS_ERR_NO_MEMORY)
        return false;
    if (error != ENOENT)
        WARN("UCX's counters are missing from the log: their file can't be read");
    return true;
}

void ucx_counters_free(struct ucx_counters *counters)
{
    stats_tree_free(&counters->tree);
    id_table_free(&counters->untaken);
}

const struct stats_entry *ucx_counters_take(struct ucx_counters *counters, const char *name)
{
    uint64_t id = hash_text(0, name);
    const struct stats_entry *process = id_table_get(&counters->untaken, id).pointer;

    id_table_remove(&counters->untaken, id);
    return process;
}
