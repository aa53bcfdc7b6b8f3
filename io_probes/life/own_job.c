#include "io_probes/life/own_job.h"

#include "base/affix.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/glibc.h"
#include "base/listing.h"
#include "base/lock.h"
#include "base/names.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/path_patterns.h"
#include "config/table.h"
#include "config/variables.h"
#include "io_probes/files/path.h"
#include "io_probes/interpose.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/life/admission.h"
#include "io_probes/threads.h"
#include "io_probes/traced.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/manifest.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/prctl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

/* The variables that this process hands on. For start-up, before there are threads; no malloc. */

/* The first can't be combined with -x. Up to release 4 there is the second, which can: it is where
 * the -x lines of a --tune file end up. */
#define FORWARDED "OMPI_MCA_mca_base_env_list"
#define FORWARDED_BY_FILE FORWARDED "_internal"

static bool is_entry_of(const char *entry, const char *name)
{
    return starts_with(entry, name) && entry[strlen(name)] == '=';
}

static void environment_set(const char *name, const char *value)
{
    struct buffer entry = {0}; /* the environment keeps it */
    size_t count = 0;

    BUFFER_JOIN(&entry, name, "=");
    strings_add(&entry, value);
    if (entry.failed)
        return;

    for (; environ && environ[count]; count++) {
        if (is_entry_of(environ[count], name)) {
            environ[count] = entry.bytes;
            return;
        }
    }

    char **entries = pages_map((count + 2) * sizeof *entries);
    if (!entries)
        return;

    for (size_t i = 0; i < count; i++)
        entries[i] = environ[i];
    entries[count] = entry.bytes;
    environ = entries;
}

/* The processes that follow may start in other folders. Links in absolute patterns are followed
 * only once for the job. */
static void environment_anchor_patterns(struct settings *settings, bool begins_job)
{
    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];
        struct text_list *patterns = setting_field(setting, settings);
        struct buffer text = {0};

        if (!setting->type->has_path_patterns || patterns->count == 0 ||
            !(begins_job || path_patterns_are_relative(patterns)))
            continue;

        path_patterns_spell(&text, patterns);
        if (!text.failed) {
            setting->type->parse(buffer_text(&text), patterns, &settings->memory);
            environment_set(setting->variable, text.bytes);
        }
        buffer_free(&text);
    }
}

static bool has_option(const char *name)
{
    struct buffer arguments = {0};
    bool is_given = false;

    listing_load(AT_FDCWD, "/proc/self/cmdline", &arguments);
    buffer_text(&arguments);
    EACH_STRING (word, &arguments)
        is_given |= word[0] == '-' && strcmp(word + strspn(word, "-"), name) == 0;

    buffer_free(&arguments);
    return is_given;
}

/* By its file, since `mpirun` may be any MPI's. */
static bool is_program(const char *name)
{
    struct buffer path = {0};
    char *room = buffer_reserve(&path, PATH_MAX);
    long length = room ? SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", room, PATH_MAX) : 0;

    path.size = length > 0 ? (size_t)length : 0;

    bool is_it = strcmp(path_base(buffer_text(&path)), name) == 0;

    buffer_free(&path);
    return is_it;
}

/* NULL if this is not that launcher, or no list can be used without undoing the user's. */
static const char *list_to_extend(void)
{
    static const char *const launchers[] = {"mpi", "orterun", "prte", "oshrun", "shmemrun"};
    bool may_be_launcher = false;

    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        may_be_launcher |= starts_with(program_invocation_short_name, launchers[i]);
    if (!may_be_launcher)
        return NULL;

    bool is_old = is_program("orterun");

    if (!is_old && !is_program("prte") && !is_program("prterun"))
        return NULL;
    if (is_old && !has_option("tune") && !*variable_value("OMPI_MCA_mca_base_envar_file_prefix"))
        return FORWARDED_BY_FILE;
    return has_option("x") || has_option("app") ? NULL : FORWARDED;
}

/* In Open MPI's launcher, which forwards only the variables that it is told to: adds ours. A rank
 * without them would leave the others waiting in our collectives. */
static void environment_reach_remote_ranks(void)
{
    const char *variable = list_to_extend();
    const char *delimiter = variable_value(FORWARDED "_delimiter");
    struct buffer list = {0};

    if (!variable)
        return;

    buffer_add_text(&list, variable_value(variable));
    for (char *const *entry = variables_all(); *entry; entry++) {
        if (!starts_with(*entry, SETTING_PREFIX) && !is_entry_of(*entry, "LD_PRELOAD"))
            continue;

        if (list.size > 0)
            buffer_add_text(&list,
                            *delimiter && strcmp(variable, FORWARDED) == 0 ? delimiter : ";");
        buffer_add(&list, *entry, strcspn(*entry, "="));
    }

    if (!list.failed)
        environment_set(variable, buffer_text(&list));
    buffer_free(&list);
}

/* Has `iotree finish` write a job's log, without the program noticing. */

enum { STACK_SIZE = 64 << 10 };

struct errand {
    const char *arguments[5];
    const char *variables[4];
    char *stacks;
    bool keeps_stderr;
    int error;
};

static struct buffer command;

/* LD_PRELOAD may name a link to the library. */
static void add_real_path(struct buffer *out, const char *path)
{
    long fd = SYSCALL(openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
    char *room = buffer_reserve(out, PATH_MAX);
    long length = room && fd >= 0 ? subject_descriptor_link((int)fd, room, PATH_MAX) : 0;

    if (length > 0)
        out->size += (size_t)length;
    else
        path_add_absolute(out, path);

    if (fd >= 0)
        SYSCALL(close, fd);
}

/* Finds that command beside this library. */
static void finisher_prepare(void)
{
    command.size = 0;
    add_real_path(&command, own_object_path());
    command.size -= strlen(path_base(buffer_text(&command)));
    buffer_add_text(&command, "../bin/iotree");
}

static int become_command(void *argument)
{
    struct errand *errand = argument;

    errand->error =
        (int)-SYSCALL(execve, errand->arguments[0], errand->arguments, errand->variables);
    return 1;
}

/* Gives 0 or an error number. */
static int run_to_end(int (*function)(void *), char *stack, int signal, struct errand *errand)
{
    int child = libc_clone(function, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | signal, errand);

    if (child < 0)
        return errno;

    SYSCALL(wait4, child, NULL, __WALL, NULL);
    return errand->error;
}

/* A child that calls exec sends SIGCHLD whatever it was made with, so this one stands between. Its
 * own session keeps a launcher's kill from the command. */
static int stand_between(void *argument)
{
    struct errand *errand = argument;

    SYSCALL(setsid);
    SYSCALL(prctl, PR_SET_TSC, PR_TSC_ENABLE); /* the loader reads the cycle counter */
    file_close_range(STDERR_FILENO + 1, UINT_MAX);
    for (int fd = 0; fd < STDERR_FILENO + !errand->keeps_stderr; fd++) {
        SYSCALL(close, fd);
        SYSCALL(openat, AT_FDCWD, "/dev/null", O_RDWR);
    }

    errand->error = run_to_end(become_command, errand->stacks + STACK_SIZE, SIGCHLD, errand);
    return 0;
}

static void choose_variables(const char **variables)
{
    static const char *const kept[] = {"TZ", "LD_LIBRARY_PATH"};

    *variables++ = "IOTREE_DISABLE=yes"; /* /etc/ld.so.preload may name us */
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = variable_value(kept[i]);

        if (*value)
            *variables++ = value - strlen(kept[i]) - 1;
    }
}

/* Waits for it. `key` may be NULL. Any thread or signal handler may call this; errno is kept. */
static void finisher_run(const char *folder, const char *key)
{
    int program_errno = errno;
    uint64_t signals = signals_block();
    size_t size = 2 * (size_t)STACK_SIZE;
    struct errand errand = {
        .arguments = {buffer_text(&command), "finish", folder, key},
        .stacks = pages_map(size),
        .keeps_stderr = warn_has_first_stderr(),
    };

    choose_variables(errand.variables);

    int error = errand.stacks ? run_to_end(stand_between, errand.stacks, 0, &errand) : ENOMEM;

    if (error)
        WARN("can't run ", errand.arguments[0], ": ", error_text(error),
             "; `iotree recover` writes the log from ", folder);

    pages_unmap(errand.stacks, size);
    signals_restore(signals);
    errno = program_errno;
}

/* Beginning a job, or taking charge of one, and ending it. */

static long owner; /* this process, if the job is its own */
static const struct manifest_head *manifest;

/* The owner may have called exec. */
static bool is_ours(const char *folder)
{
    struct manifest found;
    struct machine here;

    if (job_folder_maker(folder) != SYSCALL(getpid))
        return false;

    machine_describe(&here);

    bool is_owner = manifest_read(&found, folder) == 0 && found.head.life.pid == found.head.owner &&
                    machine_shares_pids(&here, &found.head.machine);

    manifest_free(&found);
    return is_owner;
}

static void take_charge(const char *folder)
{
    owner = SYSCALL(getpid);
    manifest = manifest_hold(folder, NULL);
    finisher_prepare();
}

static bool is_elsewhere(const char *folder)
{
    return SYSCALL(faccessat, AT_FDCWD, folder, F_OK) == -ENOENT && !job_folder_is_local(folder);
}

static void begin_job(struct settings *settings)
{
    static struct buffer folder;
    struct buffer line = {0};
    const struct manifest_request request = {
        .command = own_command_line(&line),
        .program = program_invocation_short_name,
        .outer_job = job_folder_maker(settings->job) ? path_base(settings->job) : NULL,
        .owner_is_command = true,
    };

    warn_from_program(NULL);
    settings->job = manifest_begin_job(&folder, &request, settings) ? buffer_text(&folder) : "";
    if (*settings->job)
        take_charge(settings->job);
    environment_set(JOB_VARIABLE, *settings->job ? settings->job : NO_JOB_FOLDER);
    buffer_free(&line);
}

/* Our own commands are no job, and a set-user-id program must not start one for its caller. */
static bool may_begin_job(const struct settings *settings)
{
    return !settings->disable && !getauxval(AT_SECURE) &&
           strcmp(program_invocation_short_name, "iotree") != 0;
}

/* All that a large enough job starts is counted. A job that is too small only has nowhere to count:
 * its ranks still answer the others in MPI_Init, in case those were judged differently. */
static void begin_job_if_large(struct settings *settings)
{
    if (settings->min_ranks > 1 && job_size_in_ranks() < settings->min_ranks) {
        settings->job = "";
        settings->stats_dest.count = 0;
        return;
    }

    if (settings->min_ranks > 1)
        environment_set(SETTING_PREFIX "MIN_RANKS", "1");
    begin_job(settings);
}

void runtime_hook_configured(struct settings *settings)
{
    threads_find_marks();
    traced_meet(job_if_tended(settings->job));
    settings->disable = settings->disable || admission_is_slurm_script();
    if (settings->disable)
        return;

    settings->disable = admission_skips_program(settings);
    if (strcmp(settings->job, NO_JOB_FOLDER) == 0)
        settings->job = "";
    else if (*settings->job && is_ours(settings->job))
        take_charge(settings->job);
    else if ((!*settings->job || is_elsewhere(settings->job)) && may_begin_job(settings))
        begin_job_if_large(settings);

    /* Even a launcher that is skipped must hand us to all of its ranks, or to none. */
    if (!settings->disable)
        environment_anchor_patterns(settings, owner != 0);
    environment_reach_remote_ranks();
}

bool runtime_hook_awaits_folder(void)
{
    return job_folder_await(runtime_settings.job);
}

void runtime_hook_finished(void)
{
    const char *folder = runtime_settings.job;

    /* The parent would otherwise be charged with the bytes of the last dump. */
    if (runtime_settings.stats_dest.count)
        ledger_take();
    if (owner != SYSCALL(getpid))
        return;

    if (manifest && !manifest->is_finished && job_folder_is_local(folder) &&
        SYSCALL(faccessat, AT_FDCWD, folder, F_OK) == -ENOENT)
        WARN("there is no log: the job's counters in ", folder,
             " were removed while it ran; `iotree run` would have kept them");
    else
        finisher_run(folder, NULL);
}

void own_job_end_if_skipped(void)
{
    static bool has_ended;

    if (runtime_settings.disable && owner && owner == SYSCALL(getpid) &&
        !__atomic_exchange_n(&has_ended, true, __ATOMIC_RELAXED))
        finisher_run(runtime_settings.job, NULL);
}

/* The runtime watches the end of only those processes that it counts. */
__attribute__((constructor)) static void watch_skipped_owner(void)
{
    if (!runtime_start() && owner)
        atexit(own_job_end_if_skipped);
}

void own_job_save_node(uint64_t key)
{
    struct buffer digits = {0};

    if (!key || !runtime_is_counting() || !*runtime_settings.job)
        return;

    if (!owner)
        finisher_prepare();
    buffer_add_unsigned(&digits, key);
    finisher_run(runtime_settings.job, buffer_text(&digits));
    buffer_free(&digits);
}
