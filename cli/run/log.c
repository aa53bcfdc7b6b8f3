#include "cli/run/log.h"

#include "base/clock.h"
#include "base/warn.h"
#include "cli/command.h"
#include "cli/summary/short_form.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/recovery.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a real attempt tells: access() lets root write to /proc, and knows nothing of quotas. */
static int try_making_file(const char *directory)
{
    char path[PATH_MAX];
    int unnamed = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

    /* Where there are such files, a kill leaves nothing behind. */
    if (unnamed >= 0)
        return close(unnamed) == 0 ? 0 : errno;

    if ((size_t)snprintf(path, sizeof path, "%s/.iotree-XXXXXX", directory) >= sizeof path)
        return ENAMETOOLONG;

    int fd = mkstemp(path);
    if (fd < 0)
        return errno;

    close(fd);
    unlink(path);
    return 0;
}

bool run_log_check_folder(const struct settings *settings)
{
    const struct job_facts facts = {
        .program = "",
        .start_unix_ns = clock_unix_ns(),
        .exact_name = settings->log_name,
        .by_date = settings->log_by_date,
    };
    struct buffer folder = {0};

    log_file_add_stem(&folder, &facts, settings->log_dir);
    folder.size -= strlen(path_base(buffer_text(&folder)));
    folder.size -= folder.size > 1;

    int error = try_making_file(buffer_text(&folder));

    if (error)
        command_error("can't write a log in %s: %s (choose another folder with --log-dir)",
                      buffer_text(&folder), strerror(error));
    buffer_free(&folder);
    return !error;
}

void run_log_save(const char *folder, const struct manifest_head *manifest, bool quiet)
{
    struct finish_result result = {0};
    struct buffer folders = {0};

    strings_add(&folders, folder);
    if (!job_finish(&folders, NULL, &result))
        WARN(buffer_text(&result.problem));
    else if (!manifest->is_finished)
        WARN("there is no log: the job's counters in ", folder, " were removed while it ran");

    EACH_STRING (path, &result.logs) {
        if (quiet || result.is_follower)
            break;

        summary_print_brief(stderr, path);
        WARN("the log is ", path);
    }

    finish_result_free(&result);
    buffer_free(&folders);
}

void run_log_recover_others(const char *folder, bool quiet)
{
    struct buffer home = {0};

    job_folder_add_home_of(&home, folder);

    struct recovery recovery = {.home = buffer_text(&home), .is_in_passing = true};

    recovery_run(&recovery);
    EACH_STRING (path, &recovery.result.logs)
        if (!quiet)
            WARN("the log of an earlier job that was killed is ", path);

    recovery_free(&recovery);
    buffer_free(&home);
}
