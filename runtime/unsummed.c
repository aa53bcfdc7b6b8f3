#include "runtime/unsummed.h"

#include "base/arena.h"
#include "config/glob.h"
#include "stats/spool.h"

#include <string.h>

struct pattern {
    const struct pattern *next;
    char text[];
};

static const struct pattern *patterns;
static struct arena memory;

bool unsummed_add(const char *pattern)
{
    size_t size = strlen(pattern) + 1;

    spool_lock();

    struct pattern *copy = arena_allocate(&memory, sizeof *copy + size);

    if (copy) {
        memcpy(copy->text, pattern, size);
        copy->next = patterns;
        PUBLISH(patterns, copy);
    }
    spool_unlock();
    return copy != NULL;
}

bool unsummed_covers(const char *path)
{
    for (const struct pattern *pattern = FOLLOW(patterns); pattern; pattern = pattern->next)
        if (glob_covers_path(pattern->text, path))
            return true;
    return false;
}
