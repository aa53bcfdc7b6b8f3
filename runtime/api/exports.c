/* The exported functions. libiotree and the preloaded library both hold all of the API, and a
 * process is to have one tree, so each call goes through whichever table the loader found first. */
#include "base/clock.h"
#include "runtime/api/api.h"

#include <string.h>

#define TABLE_FIELD(type, name, parameters, arguments) __typeof__(&api_##name) name;
#define TABLE_VALUE(type, name, parameters, arguments) api_##name,

struct entry_points {
    API_FUNCTIONS(TABLE_FIELD)
};

struct phase_entry_points {
    API_PHASE_FUNCTIONS(TABLE_FIELD)
};

/* Not const, or the compiler would take this library's own for the one in use. */
EXPORTED struct entry_points iotree_entry_points_ = {API_FUNCTIONS(TABLE_VALUE)};
EXPORTED struct phase_entry_points iotree_phase_entry_points_ = {API_PHASE_FUNCTIONS(TABLE_VALUE)};

#define FORWARD(type, name, parameters, arguments)  \
    EXPORTED type iotree_##name parameters          \
    {                                               \
        return iotree_entry_points_.name arguments; \
    }

API_FUNCTIONS(FORWARD)

bool api_is_in_charge(void)
{
    return iotree_entry_points_.enable == api_enable;
}

/* Under the probes of a release without phases, these do nothing. */
#define FORWARD_PHASE(type, name, parameters, arguments)                          \
    EXPORTED type iotree_##name parameters                                        \
    {                                                                             \
        if (iotree_phase_entry_points_.name == api_##name && !api_is_in_charge()) \
            return IOTREE_OK;                                                     \
        return iotree_phase_entry_points_.name arguments;                         \
    }

API_PHASE_FUNCTIONS(FORWARD_PHASE)

iotree_status_t iotree_node_create(iotree_node_t **node, iotree_class_t *cls, iotree_node_t *parent,
                                   const char *format, ...)
{
    va_list list;

    va_start(list, format);
    iotree_status_t status = iotree_entry_points_.node_vcreate(node, cls, parent, format, list);
    va_end(list);
    return status;
}

uint64_t iotree_now(void)
{
    return clock_steady_ns();
}

const char *iotree_status_text(iotree_status_t status)
{
    switch (status) {
    case IOTREE_OK:
        return "success";
    case IOTREE_ERR_IO:
        return "a dump didn't reach its destination";
    case IOTREE_ERR_NO_MEMORY:
        return "no room for more counters";
    case IOTREE_ERR_INVALID:
        return "invalid argument";
    case IOTREE_ERR_BUSY:
        return "called from a signal handler that interrupted iotree";
    case IOTREE_ERR_EXISTS:
        return "another class has this name";
    case IOTREE_ERR_LIMIT:
        return "too many counters or phases, too long a name or too deep a tree";
    case IOTREE_ERR_DISABLED:
        return "statistics are off";
    }
    return "unknown status";
}

/* Epochs under Darshan's names, and the names that Fortran compilers give subroutines. */
#define ALIAS(name, call)     \
    EXPORTED void name(void); \
    void name(void)           \
    {                         \
        (void)(call);         \
    }

ALIAS(darshan_start_epoch, iotree_epoch_begin(NULL))
ALIAS(darshan_start_epoch_, iotree_epoch_begin(NULL))
ALIAS(darshan_end_epoch, iotree_epoch_end())
ALIAS(darshan_end_epoch_, iotree_epoch_end())
ALIAS(iotree_epoch_end_, iotree_epoch_end())
ALIAS(iotree_phase_end_, iotree_phase_end())

/* Fortran passes a string's length after the arguments, and pads it with blanks. */
static void begin_in_fortran(iotree_status_t (*begin)(const char *), const char *name,
                             size_t length)
{
    char text[256];

    length = MIN((uint32_t)length, sizeof text - 1);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    memcpy(text, name, length);
    text[length] = '\0';
    begin(text);
}

EXPORTED void iotree_epoch_begin_(const char *name, size_t length);
EXPORTED void iotree_phase_begin_(const char *name, size_t length);

void iotree_epoch_begin_(const char *name, size_t length)
{
    begin_in_fortran(iotree_epoch_begin, name, length);
}

void iotree_phase_begin_(const char *name, size_t length)
{
    begin_in_fortran(iotree_phase_begin, name, length);
}
