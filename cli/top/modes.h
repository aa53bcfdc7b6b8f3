/* The two ways in which `top` runs. Each gives the exit status. */
#ifndef IOTREE_CLI_TOP_MODES_H
#define IOTREE_CLI_TOP_MODES_H

#include "cli/top/feed.h"
#include "cli/top/order.h"

struct top_options {
    double interval; /* in seconds */
    struct order order;
};

/* Draws on the terminal until the user quits. */
int top_watch(struct feed *feed, const struct top_options *options);

/* Takes two samples and prints the second. */
int top_print_once(struct feed *feed, const struct top_options *options);

#endif
