/* A program's order to `iotree run` for its dumps on a timer or signal: a file beside its spool,
 * with all that the program has worked out from its own settings, names and streams.
 *
 * It isn't kept in the spool, since a program that gives up its privileges can still write there,
 * and could then name any file for `run` to write to. */
#ifndef IOTREE_TRANSPORT_DUMP_ORDER_H
#define IOTREE_TRANSPORT_DUMP_ORDER_H

#include "transport/dumper.h"

/* Gives 0 or an error number. The sinks' files must have been chosen (sink_settle). */
int dump_order_store(const struct dumper *dumper, const char *path);

/* All zeros before it is loaded. */
struct dump_order {
    int pid;
    struct dumper dumper;
    uint64_t *deadlines; /* zeros, for its timers */

    struct buffer bytes;
    struct arena memory;
};

/* Gives 0 or an error number. The caller frees the order in either case. */
int dump_order_load(struct dump_order *order, int folder, const char *name);
void dump_order_free(struct dump_order *order);

#endif
