#include "io_probes/kernel/observer/live_stall.h"

#include "base/affix.h"
#include "base/listing.h"
#include "base/syscall.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

/* A lead without probes never has a spool, so searches that find none get rarer. */
#define SHORTEST_PAUSE_NS (20 * NS_PER_MS)
#define LONGEST_PAUSE_NS (5 * NS_PER_SECOND)

void live_stall_free(struct watched *process)
{
    struct live_stall *stall = &process->live_stall;

    if (stall->view.base)
        SYSCALL(close, stall->spool_fd);
    spool_view_close(&stall->view);
}

/* In another namespace, a process may have the same id. A program locks its spool before it gives
 * it a size, and must never find our lock in its way. */
static void try_spool(struct watched *lead, int folder, const char *name)
{
    struct live_stall *stall = &lead->live_stall;
    struct stat found = {0};

    SYSCALL(newfstatat, folder, name, &found, AT_SYMLINK_NOFOLLOW);
    if (found.st_size > 0)
        stall->spool_fd = spool_view_join(&stall->view, folder, name);

    const struct spool_header *header = (const struct spool_header *)stall->view.base;

    if (header && (!stall->view.alive || header->birth != lead->cells[WATCHED_BIRTH]))
        live_stall_free(lead);
}

/* Under the tracer a program may have two. The probes' one has the later name, and is always sent
 * to collectors. */
static void find_spool(const struct watch *watch, struct watched *lead)
{
    int folder = listing_open(AT_FDCWD, watch->folder);
    struct buffer names = {0};
    const char *newest = "";
    char start[DECIMAL_ROOM + 2];

    snprintf(start, sizeof start, "%" PRIu64 "-", lead->cells[WATCHED_ID]);
    if (folder >= 0)
        listing_read(folder, &names);
    EACH_STRING (name, &names)
        if (starts_with(name, start) && ends_with(name, ".spool") && strcmp(name, newest) > 0)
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

    if (stall->view.base && !spool_is_in_use(stall->spool_fd))
        live_stall_free(lead);
    if (!stall->view.base && !stall->pause_left_ns) {
        find_spool(watch, lead);
        stall->pause_ns =
            stall->view.base ? 0 : MIN(2 * stall->pause_ns + SHORTEST_PAUSE_NS, LONGEST_PAUSE_NS);
        stall->pause_left_ns = stall->pause_ns;
    }

    struct spool_header *header = (struct spool_header *)stall->view.base;

    if (header) {
        STORE(header->stall_ns, LOAD(header->stall_ns) + stall->untold_ns);
        stall->untold_ns = 0;
    }
}
