/* The runtime's hooks in libiotree, which has no probes. */
#include "runtime/api/api.h"
#include "runtime/runtime.h"

bool runtime_hook_is_in_charge(void)
{
    return api_is_in_charge();
}

void runtime_hook_configured(struct settings *settings)
{
    (void)settings;
}

void runtime_hook_finished(void)
{
}

bool runtime_hook_awaits_folder(void)
{
    return false;
}

void runtime_hook_started(void)
{
}

void runtime_hook_ending(void)
{
}

void runtime_hook_settle(void)
{
}

void runtime_hook_settle_quickly(void)
{
}

void runtime_hook_finishing(int status, bool orderly)
{
    (void)status;
    (void)orderly;
}

struct stats_kind *runtime_hook_kind(size_t number)
{
    (void)number;
    return NULL;
}
