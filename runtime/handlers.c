/* Ties the runtime to the process: its constructor, exit and fork handlers, and triggers. */
#include "runtime/dumps.h"
#include "runtime/runtime.h"
#include "runtime/triggers.h"

#include <pthread.h>
#include <stdlib.h>

static void at_exit(int status, void *unused)
{
    (void)unused;
    runtime_finish(status, true);
}

static void install_handlers(void)
{
    static bool has_handlers;

    if (__atomic_exchange_n(&has_handlers, true, __ATOMIC_RELAXED))
        return;

    /* Registered before libc registers the loader's own handler, this runs after every library's
     * destructors. */
    on_exit(at_exit, NULL);
    pthread_atfork(stats_lanes_forking, stats_lanes_stayed, stats_lanes_forked);

    if (dumps_maker() != DUMPS_NEED_NOBODY)
        triggers_start();
}

bool runtime_enable(void)
{
    if (!runtime_insist())
        return false;

    install_handlers();
    return true;
}

__attribute__((constructor)) static void construct(void)
{
    runtime_is_constructed = true;
    if (runtime_hook_is_in_charge() && runtime_start())
        install_handlers();
}
