/* Where samples come from: this user's spools, or a collector. */
#ifndef IOTREE_CLI_TOP_FEED_H
#define IOTREE_CLI_TOP_FEED_H

#include "base/buffer.h"
#include "cli/top/model.h"

/* The first member of each kind of feed. */
struct feed {
    /* Takes a sample and calls `on_sample`, at once or from the loop. One runs at a time. */
    void (*sample)(struct feed *feed);
    void (*close)(struct feed *feed);
    const char *title;
    const char *when_empty;

    /* Set by the feed's user. */
    struct model *model;
    void (*on_sample)(struct feed *feed);
    void *context;

    /* Why the last sample left the model as it was, in words that aren't escaped; or empty. */
    struct buffer failure;
};

/* What the model is known to lack, valid until the next call; NULL if nothing. */
const char *feed_caveat(const struct feed *feed);

struct feed *feed_of_spools(const char *spool_dir);

/* NULL, with a `problem`, if it is no address. */
struct feed *feed_of_collector(const char *address, const char **problem);

#endif
