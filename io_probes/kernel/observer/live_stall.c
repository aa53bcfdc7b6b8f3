#include "io_probes/kernel/observer/live_stall.h"

#include "base/listing.h"
#include "base/syscall.h"
#include "joblog/jobs/spool_name.h"

#include <fcntl.h>
#include <sys/stat.h>

/* A lead without probes never has a spool, so searches that find none get rarer. */
#define SHORTEST_PAUSE_NS (20 * NS_PER_MS)
#define LONGEST_PAUSE_NS (5 * NS_PER_SECOND)

/* In another namespace, a process may have the same id. A program locks its spool before it gives
 * it a size, and must never find our lock in its way. */
static void try_spool(struct watched *lead, int folder, const char *name)
{
    struct joined_spool *joined = &lead->live_stall.spool;
    struct stat found = {0};

    SYSCALL(newfstatat, folder, name, &found, AT_SYMLINK_NOFOLLOW);
    if (found.st_size > 0)
        joined->fd = spool_view_join(&joined->view, folder, name);

    const struct spool_header *header = joined_header(joined);

    if (header && (!joined->view.alive || header->birth != lead->cells[WATCHED_BIRTH]))
        joined_close(joined);
}

static bool is_spool_of(const struct watched *lead, const char *text)
{
    struct spool_name name;

    return spool_name_parse(&name, text) && name.kind == SPOOL_COUNTERS &&
           (uint64_t)name.pid == lead->cells[WATCHED_ID];
}

/* Under the tracer a program may have two. The probes' one has the later name, and is always sent
 * to collectors. */
static void find_spool(const struct watch *watch, struct watched *lead)
{
    int folder = listing_open(AT_FDCWD, watch->folder);
    struct buffer names = {0};
    const char *newest = "";

    if (folder >= 0)
        listing_read(folder, &names);
    EACH_STRING (name, &names)
        if (is_spool_of(lead, name) && strcmp(name, newest) > 0)
            newest = name;

    if (*newest)
        try_spool(lead, folder, newest);
    buffer_free(&names);
    listing_close(folder);
}

void live_stall_add(const struct watch *watch, struct watched *lead, uint64_t ns)
{
    struct live_stall *stall = &lead->live_stall;

    stall->untold_ns += ns;
    stall->pause_left_ns -= MIN(stall->pause_left_ns, watch->round_ns);
    if (!stall->untold_ns)
        return;

    if (joined_has_ended(&stall->spool))
        joined_close(&stall->spool);
    if (!joined_header(&stall->spool) && !stall->pause_left_ns) {
        uint64_t longer_ns = MIN(2 * stall->pause_ns + SHORTEST_PAUSE_NS, LONGEST_PAUSE_NS);

        find_spool(watch, lead);
        stall->pause_ns = joined_header(&stall->spool) ? 0 : longer_ns;
        stall->pause_left_ns = stall->pause_ns;
    }

    struct spool_header *header = joined_header(&stall->spool);

    if (header) {
        STORE(header->stall_ns, LOAD(header->stall_ns) + stall->untold_ns);
        stall->untold_ns = 0;
    }
}
