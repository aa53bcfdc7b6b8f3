#include "io_probes/life/own_job.h"

#include "io_probes/life/environment.h"
#include "io_probes/life/finisher.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/manifest.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

static long owner; /* this process, if the job is its own */

/* The owner may have called exec. */
static bool is_ours(const char *folder)
{
    struct manifest manifest;
    struct machine here;

    if (job_folder_maker(folder) != SYSCALL(getpid))
        return false;

    machine_describe(&here);

    bool is_owner = manifest_read(&manifest, folder) == 0 &&
                    manifest.head.life.pid == manifest.head.owner &&
                    machine_shares_pids(&here, &manifest.head.machine);

    manifest_free(&manifest);
    return is_owner;
}

static void take_charge(const char *folder)
{
    owner = SYSCALL(getpid);
    manifest_hold(folder);
    finisher_prepare();
}

static bool is_elsewhere(const char *folder)
{
    return SYSCALL(faccessat, AT_FDCWD, folder, F_OK) == -ENOENT && !job_folder_is_local(folder);
}

static const char *command_line(struct buffer *line)
{
    environment_add_arguments(line);
    for (size_t i = 0; i + 1 < line->size; i++)
        if (!line->bytes[i])
            line->bytes[i] = ' ';
    return line->size ? buffer_text(line) : program_invocation_name;
}

static void begin_job(struct settings *settings)
{
    static struct buffer folder;
    struct buffer line = {0};
    const struct manifest_request request = {
        .command = command_line(&line),
        .program = program_invocation_short_name,
        .outer_job = job_folder_maker(settings->job) ? path_base(settings->job) : NULL,
        .owner_is_command = true,
    };

    settings->job = manifest_begin_job(&folder, &request, settings) ? buffer_text(&folder) : "";
    if (*settings->job)
        take_charge(settings->job);
    environment_set(JOB_VARIABLE, *settings->job ? settings->job : NO_JOB_FOLDER);
    buffer_free(&line);
}

/* Our own commands are no job, and a set-user-id program must not start one for its caller. */
static bool may_begin_job(void)
{
    return !getauxval(AT_SECURE) && strcmp(program_invocation_short_name, "iotree") != 0;
}

void runtime_hook_configured(struct settings *settings)
{
    if (settings->disable)
        return;

    if (strcmp(settings->job, NO_JOB_FOLDER) == 0)
        settings->job = "";
    else if (*settings->job && is_ours(settings->job))
        take_charge(settings->job);
    else if ((!*settings->job || is_elsewhere(settings->job)) && may_begin_job())
        begin_job(settings);

    environment_reach_remote_ranks();
}

void runtime_hook_finished(void)
{
    if (owner == SYSCALL(getpid))
        finisher_run(runtime_settings.job, NULL);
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
