/* Where, when and in what form the tree is dumped: the parsed IOTREE_STATS_ settings. */
#ifndef IOTREE_CONFIG_DUMPS_H
#define IOTREE_CONFIG_DUMPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* After a spool's name, for its program's order to `iotree run` (transport/dump_order.h). */
#define DUMP_ORDER_SUFFIX ".dumps"

enum sink { SINK_STDOUT, SINK_STDERR, SINK_FILE, SINK_UDP };

enum { DEFAULT_UDP_PORT = 37873 }; /* UCX's too */

enum encoding { ENCODING_TEXT, ENCODING_JSON, ENCODING_BINARY, ENCODING_UCX };

/* Every node; one for each path of class names; one for each class. */
enum grouping { GROUPING_FULL, GROUPING_AGG, GROUPING_SUMMARY };

struct destination {
    enum sink sink;
    enum encoding encoding;
    const char *name; /* a file's name template, or a host without brackets; else "" */
    uint16_t port;
};

struct destinations {
    const struct destination *items;
    size_t count;
};

enum { LAST_SIGNAL = 64 };

/* A signal's bit in a set, as the kernel has them too. */
static inline uint64_t signal_bit(int number)
{
    return UINT64_C(1) << (number - 1);
}

struct triggers {
    bool exit;
    const uint64_t *timers_ns; /* each above 0 */
    size_t timer_count;
    uint64_t signals; /* made of signal_bit */
};

static inline bool triggers_fire_before_exit(const struct triggers *triggers)
{
    return triggers->timer_count || triggers->signals;
}

struct text_list {
    const char **items;
    size_t count;
};

#endif
