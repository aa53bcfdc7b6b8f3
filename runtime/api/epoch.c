/* Epochs, also under Darshan's names and those that Fortran compilers give a subroutine. */
#include "runtime/epoch.h"
#include "runtime/api/api.h"
#include "runtime/runtime.h"

#include <string.h>

/* False if nothing is counted. */
static bool settle(void)
{
    if (!runtime_start())
        return false;

    runtime_hook_settle();
    return true;
}

iotree_status_t api_epoch_begin(const char *name)
{
    return settle() ? (iotree_status_t)epoch_begin(name ? name : "") : IOTREE_OK;
}

iotree_status_t api_epoch_end(void)
{
    return settle() ? (iotree_status_t)epoch_end() : IOTREE_OK;
}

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

/* Fortran passes a string's length after the arguments, and pads it with blanks. */
EXPORTED void iotree_epoch_begin_(const char *name, size_t length);

void iotree_epoch_begin_(const char *name, size_t length)
{
    char text[256];

    length = (uint32_t)length < sizeof text ? (uint32_t)length : sizeof text - 1;
    while (length > 0 && name[length - 1] == ' ')
        length--;
    memcpy(text, name, length);
    text[length] = '\0';
    iotree_epoch_begin(text);
}
