/* Version 1 of Score-P's metric plugin interface, declared here so that no Score-P is needed to
 * build. Only the values and callbacks that the plugin uses have names. */
#ifndef IOTREE_CONTRIB_SCOREP_ABI_H
#define IOTREE_CONTRIB_SCOREP_ABI_H

#include <stdint.h>

enum { SCOREP_INTERFACE = 1 };

enum scorep_scope { SCOREP_PER_THREAD = 0 };
enum scorep_timing { SCOREP_STRICTLY_SYNC = 0 };
enum scorep_mode { SCOREP_ACCUMULATED_START = 0 };
enum scorep_type { SCOREP_INT64 = 0, SCOREP_UINT64 = 1 };
enum scorep_base { SCOREP_DECIMAL = 1 };

/* Score-P may free each string, and the array, which ends with a NULL name. */
struct scorep_properties {
    char *name;
    char *description;
    enum scorep_mode mode;
    enum scorep_type type;
    enum scorep_base base;
    int64_t exponent;
    char *unit;
};

struct scorep_plugin {
    uint32_t interface;
    enum scorep_scope scope;
    enum scorep_timing timing;
    uint64_t least_gap;
    int32_t (*initialize)(void);
    void (*finalize)(void);
    struct scorep_properties *(*get_event_info)(char *token);
    int32_t (*add_counter)(char *name);
    uint64_t (*get_current_value)(int32_t id);
    void (*unused[4])(void);
    uint64_t reserved[92];
};

#endif
