/* The API under -DIOTREE_COMPILE_OUT: it acts as if statistics were off, and leaves no code. */
#ifndef IOTREE_COMPILED_OUT_H
#define IOTREE_COMPILED_OUT_H

#define IOTREE_NOTHING_(type, name, parameters, result) \
    static inline type iotree_##name parameters         \
    {                                                   \
        return result;                                  \
    }

#define IOTREE_NO_UPDATE_(name)            \
    IOTREE_NOTHING_(iotree_status_t, name, \
                    (iotree_node_t * node, unsigned counter, uint64_t value), IOTREE_OK)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

IOTREE_NOTHING_(iotree_status_t, enable, (void), IOTREE_ERR_DISABLED)
IOTREE_NOTHING_(int, is_enabled, (void), 0)
IOTREE_NOTHING_(iotree_status_t, class_register,
                (iotree_class_t * *cls, const char *name, const char *help,
                 const iotree_counter_t *counters, size_t count),
                (*cls = NULL, IOTREE_OK))
IOTREE_NOTHING_(iotree_status_t, node_create,
                (iotree_node_t * *node, iotree_class_t *cls, iotree_node_t *parent,
                 const char *format, ...),
                (*node = NULL, IOTREE_OK))
IOTREE_NOTHING_(iotree_status_t, node_vcreate,
                (iotree_node_t * *node, iotree_class_t *cls, iotree_node_t *parent,
                 const char *format, va_list list),
                (*node = NULL, IOTREE_OK))
IOTREE_NOTHING_(iotree_status_t, node_free, (iotree_node_t * node), IOTREE_OK)
IOTREE_NO_UPDATE_(add)
IOTREE_NO_UPDATE_(set)
IOTREE_NO_UPDATE_(max)
IOTREE_NO_UPDATE_(min)
IOTREE_NO_UPDATE_(add_time)
IOTREE_NOTHING_(uint64_t, now, (void), 0)
IOTREE_NOTHING_(iotree_status_t, dump, (void), IOTREE_OK)
IOTREE_NOTHING_(iotree_status_t, walk, (iotree_visitor_t * visitor, void *argument), IOTREE_OK)
IOTREE_NOTHING_(size_t, aggregate, (uint64_t * totals, size_t room), 0)
IOTREE_NOTHING_(const iotree_total_t *, aggregate_index, (size_t offset), NULL)
IOTREE_NOTHING_(uint64_t, aggregate_of_thread, (size_t offset), 0)
IOTREE_NOTHING_(iotree_status_t, aggregate_exclude, (const char *pattern), IOTREE_OK)
IOTREE_NOTHING_(iotree_status_t, phase_begin, (const char *name), IOTREE_OK)
IOTREE_NOTHING_(iotree_status_t, phase_end, (void), IOTREE_OK)
IOTREE_NOTHING_(iotree_status_t, epoch_begin, (const char *name), IOTREE_OK)
IOTREE_NOTHING_(iotree_status_t, epoch_end, (void), IOTREE_OK)
IOTREE_NOTHING_(const char *, status_text, (iotree_status_t status),
                status == IOTREE_OK ? "success" : "statistics are off")

#pragma GCC diagnostic pop

#endif
