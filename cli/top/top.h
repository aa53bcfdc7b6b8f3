/* The parts of `top`. A feed takes samples, from this machine's spools (spools.c) or from a
 * collector (cluster.c), and reports each program into its model (cli/live/model.h). The model is
 * drawn on a terminal (screen.c) or printed (once.c), as columns.h lays it out. */
#ifndef IOTREE_CLI_TOP_TOP_H
#define IOTREE_CLI_TOP_TOP_H

#include "cli/live/program.h"
#include "cli/top/columns.h"

/* There is one, which lasts until the program ends. */
struct feed {
    /* Works on a sample for no longer than a key may wait. False if it needs another call. */
    bool (*sample)(void);
    const char *title;
    const char *when_empty;
    struct model model;

    /* Why the last sample left the model as it was, in words that aren't escaped; or empty. */
    struct buffer failure;
};

struct feed *feed_of_spools(const char *spool_dir);

struct collector_request {
    const char *address; /* HOST:PORT or an HTTP URL */
    const char *token;   /* these two may be NULL */
    const char *ca_file;
};

/* NULL, with a `problem`, if the address is none. */
struct feed *feed_of_collector(const struct collector_request *request, const char **problem);

struct top_wishes {
    uint64_t interval_ns;
    struct order order;
    enum view view; /* VIEWS if none was asked for */
};

/* Both give the exit status. The first draws until the user quits, and the second takes two samples
 * and prints the last. */
int top_watch(struct feed *feed, const struct top_wishes *wishes);
int top_print_once(struct feed *feed, const struct top_wishes *wishes);

#endif
