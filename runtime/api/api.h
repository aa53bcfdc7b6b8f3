/* The functions behind <iotree/iotree.h>, which says what each does. */
#ifndef IOTREE_RUNTIME_API_API_H
#define IOTREE_RUNTIME_API_API_H

#include <iotree/iotree.h>
#include <stdbool.h>

/* clang-format off */
/* Libraries of different releases share the tables that these lists make, which never change. */
#define API_FUNCTIONS(X) \
    X(iotree_status_t, update_, (iotree_node_t *node, unsigned counter, uint64_t value, enum iotree_update_ update), (node, counter, value, update)) \
    X(iotree_status_t, enable, (void), ()) \
    X(int, is_enabled, (void), ()) \
    X(iotree_status_t, class_register, (iotree_class_t **cls, const char *name, const char *help, const iotree_counter_t *counters, size_t count), (cls, name, help, counters, count)) \
    X(iotree_status_t, node_vcreate, (iotree_node_t **node, iotree_class_t *cls, iotree_node_t *parent, const char *format, va_list list), (node, cls, parent, format, list)) \
    X(iotree_status_t, node_free, (iotree_node_t *node), (node)) \
    X(iotree_status_t, dump, (void), ()) \
    X(iotree_status_t, walk, (iotree_visitor_t *visitor, void *argument), (visitor, argument)) \
    X(size_t, aggregate, (uint64_t *totals, size_t room), (totals, room)) \
    X(const iotree_total_t *, aggregate_index, (size_t offset), (offset)) \
    X(uint64_t, aggregate_of_thread, (size_t offset), (offset)) \
    X(iotree_status_t, aggregate_exclude, (const char *pattern), (pattern)) \
    X(iotree_status_t, epoch_begin, (const char *name), (name)) \
    X(iotree_status_t, epoch_end, (void), ())

/* An older library's table ends before these, so they have one of their own. */
#define API_PHASE_FUNCTIONS(X) \
    X(iotree_status_t, phase_begin, (const char *name), (name)) \
    X(iotree_status_t, phase_end, (void), ())
/* clang-format on */

#define API_DECLARATION(type, name, parameters, arguments) type api_##name parameters;
API_FUNCTIONS(API_DECLARATION)
API_PHASE_FUNCTIONS(API_DECLARATION)

/* Whether iotree_aggregate_exclude was given a pattern for this file. Any thread may call it. */
bool unsummed_covers(const char *path);

/* False in a libiotree that the preloaded library stands in for. */
bool api_is_in_charge(void);

#endif
