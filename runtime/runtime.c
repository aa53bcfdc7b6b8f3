#include "runtime/runtime.h"

#include "base/buffer.h"
#include "base/digits.h"
#include "base/names.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/variables.h"
#include "runtime/dumps.h"
#include "runtime/phase.h"
#include "stats/node.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LONGEST_LOST_NAME = 30 };

/* Past the limit a thread still needs a few kilobytes, for its totals and for folded records. */
enum { ROOM_FOR_THREADS = 64 << 20 };

struct settings runtime_settings;
THREAD_LOCAL long runtime_lender;
bool runtime_is_constructed;
const struct runtime_other *runtime_other;

static bool configured;
static PER_PROCESS bool switched_off;
static PER_PROCESS bool
    is_wanted;                 /* by the program itself, or by a job that it may have to finish */
static PER_PROCESS long owner; /* the process that the spool belongs to */
static bool is_outside_job;    /* its spool is no file */
static uint64_t finished_generation;
static PER_PROCESS uint64_t named_ns; /* in the name of the spool's file */

static size_t spool_limit(void)
{
    const struct settings *settings = &runtime_settings;

    return settings->memory_limit + (settings->trace.count ? settings->trace_limit : 0);
}

static void start_name_in_job(struct buffer *path)
{
    path->size = 0;
    BUFFER_JOIN(path, runtime_settings.job, "/");
    buffer_add_signed(path, owner);
}

/* JOB/PID-NANOSECONDS.SUFFIX: the programs that one process runs sort in their order. */
static const char *name_in_job(struct buffer *path, const char *suffix)
{
    start_name_in_job(path);
    buffer_add_char(path, '-');
    buffer_add_padded(path, named_ns, 20);
    buffer_add_text(path, suffix);
    return buffer_text(path);
}

/* For the log. A short link needs no descriptor and no block, and is under no limit on size. */
static void note_loss(struct buffer *path, int error)
{
    const char *name = runtime_other ? runtime_other->program : program_invocation_short_name;
    struct buffer text = {0};

    buffer_add(&text, name, strnlen(name, LONGEST_LOST_NAME));
    BUFFER_JOIN(&text, " (", error_text(error), ")");
    if (SYSCALL(symlinkat, buffer_text(&text), AT_FDCWD, name_in_job(path, ".lost")) < 0)
        WARN("can't keep counters in ", runtime_settings.job, " (", error_text(error), "): ", name,
             " will be missing from the log");
    buffer_free(&text);
}

/* Leaves `text` with the spool's path, or empty if it is no file. */
static bool open_spool(struct buffer *text)
{
    if (*runtime_settings.job) {
        int error = spool_open_file(name_in_job(text, ".spool"), spool_limit(), ROOM_FOR_THREADS);

        if (error == ENOENT && runtime_hook_awaits_folder())
            error = spool_open_file(buffer_text(text), spool_limit(), ROOM_FOR_THREADS);
        if (!error)
            return true;

        /* Its folder is gone when this process has outlived the job. A parent that has changed its
         * user says so in the log. */
        if (error != ENOENT && error != EACCES && error != ENOTDIR) {
            note_loss(text, error);
            is_wanted = true;
        }
    }

    text->size = 0;
    return (runtime_settings.stats_dest.count || is_wanted) &&
           spool_open_anonymous(spool_limit(), ROOM_FOR_THREADS) == 0;
}

static bool plant_root(void)
{
    static struct utsname system;
    char name[sizeof system.nodename + 1 + DECIMAL_ROOM];

    SYSCALL(uname, &system);

    char *end = mempcpy(name, system.nodename, strcspn(system.nodename, "."));

    *put_decimal(stpcpy(end, ":"), (uint64_t)owner) = '\0';
    return stats_plant_root(name);
}

void runtime_configure(void)
{
    warn_from_program(job_if_tended(variable_value(JOB_VARIABLE)));
    settings_read(&runtime_settings);
    clock_choose();
    runtime_hook_configured(&runtime_settings);
    warn_from_program(job_if_tended(runtime_settings.job));
    configured = true;
}

static bool start_tree(void)
{
    struct buffer path = {0};

    if (!configured)
        runtime_configure();

    owner = runtime_other ? runtime_other->id : SYSCALL(getpid);
    named_ns = runtime_other ? runtime_other->start_ns : clock_steady_ns();

    bool started = !runtime_settings.disable && open_spool(&path);

    STORE(is_outside_job, path.size == 0);

    /* What follows takes the same page for its own buffers. */
    buffer_free(&path);
    started = started && plant_root();
    if (started && runtime_other) {
        spool_header()->parent_id = runtime_other->parent_id;
        spool_header()->birth = runtime_other->birth;
    }
    if (started) {
        dumps_start(&runtime_settings);
        spool_publish();
        runtime_hook_started();
        phases_resume();
    }
    if (started && !is_outside_job && !runtime_other)
        runtime_order_dumps();

    return started;
}

bool runtime_start(void)
{
    if (runtime_in_vfork_child() || LOAD(switched_off))
        return false;
    if (spool_generation())
        return true;

    /* The loader and early allocators call us before libc has its environment. */
    if ((!environ && !runtime_is_constructed) || !spool_prepare())
        return false;

    int program_errno = errno;

    spool_lock();
    if (!spool_generation() && !switched_off && !start_tree())
        STORE(switched_off, true);
    spool_unlock();

    errno = program_errno;
    return spool_generation() != 0;
}

void runtime_order_dumps(void)
{
    struct buffer path = {0};

    name_in_job(&path, ".spool");
    dumps_order(&path);
    buffer_free(&path);
}

long runtime_owner(void)
{
    return owner;
}

bool runtime_lets_calls_pass(void)
{
    return runtime_in_vfork_child() ||
           ((LOAD(switched_off) || LOAD(is_outside_job)) && !runtime_settings.disable);
}

struct stats_lane *runtime_enter_slowly(uintptr_t mark)
{
    return runtime_start() ? stats_lane_claim(mark) : NULL;
}

/* In a forked child our thread may be making the spool, which must not be left half made. */
static void forestall_start(void)
{
    if (dumps_maker() != DUMPS_BY_THREAD || spool_generation() || runtime_in_vfork_child())
        return;

    spool_lock();
    if (!spool_generation())
        STORE(switched_off, true);
    spool_unlock();
}

void runtime_finish(int status, bool orderly)
{
    runtime_hook_ending();
    forestall_start();

    uint64_t generation = spool_generation();

    if (!runtime_is_counting() || owner != SYSCALL(getpid) ||
        __atomic_exchange_n(&finished_generation, generation, __ATOMIC_RELAXED) == generation)
        return;

    int program_errno = errno;

    runtime_hook_finishing(status, orderly);
    dumps_finish(orderly);
    runtime_hook_finished();
    errno = program_errno;
}

void runtime_link_spool(const char *suffix)
{
    struct buffer target = {0};
    struct buffer link = {0};

    if (!job_if_tended(runtime_settings.job))
        return;

    start_name_in_job(&link);
    SYSCALL(unlinkat, AT_FDCWD, BUFFER_JOIN(&link, suffix), 0);
    SYSCALL(symlinkat, name_in_job(&target, ".spool"), AT_FDCWD, buffer_text(&link));
    buffer_free(&target);
    buffer_free(&link);
}

void runtime_stop(void)
{
    STORE(switched_off, true);
    PUBLISH(spool.life->generation, 0);
}

void runtime_before_exec(void)
{
    /* A forked child's thread starts its spool, which exec would leave half made. */
    if (dumps_maker() == DUMPS_BY_THREAD)
        runtime_start();
    if (runtime_is_counting())
        dumps_before_exec();
}

void runtime_exec_failed(void)
{
    if (runtime_is_counting())
        dumps_exec_failed();
}

bool runtime_insist(void)
{
    if (!runtime_start() && spool_prepare()) {
        spool_lock();
        is_wanted = true;
        STORE(switched_off, false);
        spool_unlock();
    }
    return runtime_start();
}
