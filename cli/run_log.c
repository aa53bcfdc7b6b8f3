#include "cli/run_log.h"

#include "bytes/buffer.h"
#include "bytes/warn.h"
#include "cli/command.h"
#include "cli/job_spools.h"
#include "cli/summary.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const scheduler_variables[] = {
    "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID",
};

/* Only a real attempt tells: access() lets root write to /proc, and knows nothing of quotas. */
static int try_making_file(const char *directory)
{
    char path[PATH_MAX];

    if ((size_t)snprintf(path, sizeof path, "%s/.iotree-XXXXXX", directory) >= sizeof path)
        return ENAMETOOLONG;

    int fd = mkstemp(path);
    if (fd < 0)
        return errno;

    close(fd);
    unlink(path);
    return 0;
}

bool run_log_check_folder(const char *directory)
{
    int error = try_making_file(directory);

    if (error)
        command_error("can't write a log in %s: %s (choose another folder with --log-dir)",
                      directory, strerror(error));
    return !error;
}

/* NULL if it is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static const char *job_id(const struct settings *settings)
{
    const char *id = variable(settings->job_id_variable);

    for (size_t i = 0; !id && i < COUNT_OF(scheduler_variables); i++)
        id = variable(scheduler_variables[i]);
    return id;
}

static const char *user_name(void)
{
    const char *name = variable("LOGNAME");
    const struct passwd *account = name ? NULL : getpwuid(getuid());

    return account ? account->pw_name : name;
}

static const char *joined(struct buffer *line, char **words)
{
    for (char **word = words; *word; word++) {
        if (word != words)
            buffer_add_char(line, ' ');
        buffer_add_text(line, *word);
    }
    return buffer_text(line);
}

/* Gives 0 and the log's path, or an error number. */
static int write_log(const struct run_log *log, const struct job_folder *folder, char *path)
{
    struct job_writer *writer = job_writer_create(log->life->start_unix_ns);
    struct buffer line = {0};
    const struct job_facts facts = {
        .command = joined(&line, log->command),
        .program = basename(log->command[0]),
        .user = user_name(),
        .job_id = job_id(log->settings),
        .unprobed = log->unprobed,
        .uid = getuid(),
        .pid = log->life->pid,
        .start_unix_ns = log->life->start_unix_ns,
        .end_unix_ns = log->life->end_unix_ns,
    };
    int error = writer ? job_spools_merge(writer, folder, log->life, facts.command) : ENOMEM;

    if (!error)
        error = job_writer_save(writer, &facts, log->settings->log_dir, path, PATH_MAX);

    buffer_free(&line);
    job_writer_destroy(writer);
    return error;
}

void run_log_save(const struct run_log *log, const struct job_folder *folder)
{
    char path[PATH_MAX];
    int error = write_log(log, folder, path);

    if (error) {
        command_error("can't write the log in %s: %s; the job's counters are kept in %s",
                      log->settings->log_dir, strerror(error), folder->path);
        return;
    }

    job_folder_remove(folder);
    if (!log->quiet) {
        summary_print_brief(stderr, path);
        WARN("the log is ", path);
    }
}
