#include "runtime/dumps.h"

#include "base/names.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/variables.h"
#include "runtime/runtime.h"
#include "stats/node.h"
#include "transport/dump_order.h"

#include <stdio.h>

/* All but its constant part is guarded by the dumping mutex. */
PER_PROCESS struct dumper own_dumper;

static bool is_tended;
static PER_PROCESS bool is_finished;

/* Only the classes that the library counts with, which it holds anyway. */
static const struct stats_class *find_class(const char *name)
{
    const struct stats_kind *kind;

    for (size_t i = 0; (kind = runtime_hook_kind(i)); i++)
        if (strcmp(kind->cls->name, name) == 0)
            return kind->cls;
    return NULL;
}

/* The job is named at the start, since the program may change its environment. */
static void open_sinks(const struct settings *settings)
{
    const struct destinations *wanted = &settings->stats_dest;
    const char *folder = strrchr(settings->job, '/');
    struct dumper *dumper = &own_dumper;

    is_tended = job_if_tended(settings->job);
    *dumper = (struct dumper){
        .sinks = pages_keep(wanted->count * sizeof *dumper->sinks),
        .triggers = settings->stats_trigger,
        .form = {.grouping = settings->stats_format, .filter = settings->stats_filter},
        .find_class = find_class,
    };
    identity_name_job(&dumper->digest.identity, "", folder ? folder + 1 : stats_root()->name);
    identity_learn(&dumper->digest.identity, variables_all(), settings->job_id_variable);

    for (; dumper->sinks && dumper->sink_count < wanted->count; dumper->sink_count++)
        sink_open(&dumper->sinks[dumper->sink_count], &wanted->items[dumper->sink_count], settings);
    if (dumper_sends_to(dumper, SINK_UDP))
        job_labels_learn(&dumper->digest.identity.labels, variables_all(),
                         (uint32_t)SYSCALL(geteuid));
}

void dumps_start(const struct settings *settings)
{
    /* A forked child can't free its parent's, which another thread may have been changing. */
    own_dumper.digest = (struct digest){.identity = own_dumper.digest.identity};
    own_dumper.outgrew_datagrams = false;
    is_finished = false;
    for (size_t i = 0; i < own_dumper.sink_count; i++)
        sink_forked(&own_dumper.sinks[i]);

    if (!own_dumper.sinks && settings->stats_dest.count)
        open_sinks(settings);
}

enum dump_maker dumps_maker(void)
{
    if (!own_dumper.sink_count || !triggers_fire_before_exit(&own_dumper.triggers))
        return DUMPS_NEED_NOBODY;
    return is_tended ? DUMPS_BY_RUN : DUMPS_BY_THREAD;
}

void dumps_order(struct buffer *spool_path)
{
    if (dumps_maker() != DUMPS_BY_RUN)
        return;

    for (size_t i = 0; i < own_dumper.sink_count; i++)
        sink_settle(&own_dumper.sinks[i]);

    int error = dump_order_store(&own_dumper, BUFFER_JOIN(spool_path, DUMP_ORDER_SUFFIX));

    if (error)
        WARN("can't leave an order for dumps in the job's folder (", error_text(error),
             "): some programs get none on a timer or signal");
}

static ucs_status_t send_own(enum occasion occasion)
{
    struct spool_view view = spool_view_of_self();

    return dumper_send(&own_dumper, &view, occasion);
}

ucs_status_t dumps_make(void)
{
    if (!mutex_take(&spool.life->dumping))
        return UCS_ERR_BUSY;

    ucs_status_t status = is_finished || !own_dumper.sink_count ? UCS_OK : send_own(DUMP_RUNNING);

    mutex_release(&spool.life->dumping);
    return status;
}

static bool last_dump_is_due(void)
{
    return own_dumper.triggers.exit || own_dumper.triggers.timer_count;
}

void dumps_before_exec(void)
{
    if (!dumper_sends_to(&own_dumper, SINK_UDP) || !mutex_take(&spool.life->dumping))
        return;

    STORE(spool_header()->is_in_exec, true);
    if (!is_finished && last_dump_is_due())
        send_own(DUMP_BEFORE_EXEC);
    mutex_release(&spool.life->dumping);
}

void dumps_exec_failed(void)
{
    STORE(spool_header()->is_in_exec, false);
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

void dumps_finish(bool orderly)
{
    if (!own_dumper.sink_count || !mutex_take(&spool.life->dumping))
        return;

    if (last_dump_is_due() || spool_dump_is_asked(spool_header())) {
        /* The two streams often lead to one place. */
        if (orderly && (dumper_sends_to(&own_dumper, SINK_STDOUT) ||
                        dumper_sends_to(&own_dumper, SINK_STDERR))) {
            empty_buffer(stderr);
            empty_buffer(stdout);
        }
        send_own(DUMP_LAST);
    }

    is_finished = true;
    mutex_release(&spool.life->dumping);
}

void dumps_free(void)
{
    for (size_t i = 0; i < own_dumper.sink_count; i++)
        buffer_free(&own_dumper.sinks[i].directory);
    digest_free(&own_dumper.digest);
}
