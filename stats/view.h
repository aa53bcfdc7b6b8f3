/* Reading a spool, this process's or another's, while it may still be written. Nothing in it is
 * trusted, and no writer is ever made to wait. A view has one user at a time. */
#ifndef IOTREE_STATS_VIEW_H
#define IOTREE_STATS_VIEW_H

#include "stats/layout.h"
#include "stats/period.h"

struct spool_view {
    const char *base;
    size_t size;
    bool alive;  /* its program was still running when the view was opened */
    bool mapped; /* by spool_view_open, or as a copy from pages_borrow */
    bool is_copy;
};

/* UCS_ERR_NO_ELEM if the spool was never set up, UCS_ERR_UNSUPPORTED if it isn't one of this
 * layout, UCS_ERR_NO_MEMORY for a lack of memory or descriptors, and else UCS_ERR_IO_ERROR. */
ucs_status_t spool_view_open(struct spool_view *view, int directory_fd, const char *name);
void spool_view_close(struct spool_view *view);

/* Opens a view whose header is writable. Gives a descriptor of the spool, which the caller closes;
 * or minus an error number. */
int spool_view_join(struct spool_view *view, int directory_fd, const char *name);

/* Whether the program of such a descriptor still runs. */
bool spool_is_in_use(int fd);

/* Asks the program that owns a spool to dump, which it does if it has a timer or signal trigger. */
void spool_request_dump_of(int directory_fd, const char *name);

/* The same for a header that is mapped for writing. Any signal handler may call it. */
void spool_request_dump(struct spool_header *header);

static inline bool spool_dump_is_asked(const struct spool_header *header)
{
    return FOLLOW(header->dump_requests) != LOAD(header->dumps_served);
}

/* This process's own spool, which must be ready. */
struct spool_view spool_view_of_self(void);

/* The object at `ref`, if `size` bytes of it lie in the spool; else NULL. */
static inline const void *spool_view_at(const struct spool_view *view, uint64_t ref, uint64_t size)
{
    uint64_t end = FOLLOW(((const struct spool_header *)view->base)->reserved);

    if (end > view->size)
        end = view->size;
    if (ref == 0 || ref > UINT32_MAX || size > end || ref * SPOOL_WORD > end - size)
        return NULL;
    return view->base + ref * SPOOL_WORD;
}

/* Merges every node's shards into an empty tree, with times in nanoseconds and children in the
 * order they were made. The caller frees the tree whatever the result; after
 * UCS_ERR_INVALID_PARAM (a damaged spool) it holds what could be read. */
ucs_status_t stats_snapshot(const struct spool_view *view, struct stats_tree *tree);

/* The same for some epochs only, and with events. A node without counts in them has a row of
 * zeros. */
ucs_status_t stats_snapshot_of(const struct spool_view *view, struct stats_scope scope,
                               struct stats_tree *tree);

#endif
