#include "runtime/dumper.h"

#include "runtime/runtime.h"
#include "transport/dump.h"

#include <stdio.h>

static struct dump_sinks sinks;
static uint32_t requests_served;
static bool is_finished;

void dumper_start(void)
{
    dump_sinks_start(&sinks, &runtime_settings);
    STORE(requests_served, 0);
    is_finished = false;
}

bool dumper_uses(enum sink kind)
{
    for (size_t i = 0; i < sinks.count; i++)
        if (sinks.items[i].destination->sink == kind)
            return true;
    return false;
}

bool dumper_is_asked(void)
{
    return FOLLOW(spool_header()->dump_requests) != LOAD(requests_served);
}

ucs_status_t dumper_dump(void)
{
    if (!mutex_take(&spool.life->dumping))
        return UCS_ERR_BUSY;

    STORE(requests_served, FOLLOW(spool_header()->dump_requests));

    ucs_status_t status = is_finished ? UCS_OK : dump_send(&sinks, DUMP_RUNNING);

    mutex_release(&spool.life->dumping);
    return status;
}

void dumper_before_exec(void)
{
    const struct triggers *triggers = &runtime_settings.stats_trigger;

    /* A forked child's thread starts its spool, which exec would leave half made. */
    if (sinks.count && (triggers->timer_count || triggers->signals))
        runtime_start();
    if (!runtime_is_counting() || !dumper_uses(SINK_UDP) || !mutex_take(&spool.life->dumping))
        return;

    if (!is_finished && (triggers->exit || triggers->timer_count))
        dump_send(&sinks, DUMP_BEFORE_EXEC);
    mutex_release(&spool.life->dumping);
}

/* exit is about to do this, but the dump is not to land in the middle of the program's output. */
static void empty_buffer(FILE *stream)
{
    if (stream && ftrylockfile(stream) == 0) {
        if (stream->_mode < 0 && stream->_IO_write_ptr > stream->_IO_write_base)
            __overflow(stream, EOF);
        funlockfile(stream);
    }
}

void dumper_finish(bool orderly)
{
    const struct triggers *triggers = &runtime_settings.stats_trigger;

    if (!sinks.count || !mutex_take(&spool.life->dumping))
        return;

    if (triggers->exit || triggers->timer_count || dumper_is_asked()) {
        /* The two streams often lead to one place. */
        if (orderly && (dumper_uses(SINK_STDOUT) || dumper_uses(SINK_STDERR))) {
            empty_buffer(stderr);
            empty_buffer(stdout);
        }
        dump_send(&sinks, DUMP_LAST);
    }

    is_finished = true;
    mutex_release(&spool.life->dumping);
}
