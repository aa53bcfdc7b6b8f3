/* Writes logs from the folders of jobs that have ended: for `iotree recover`, for `iotree finish`,
 * which the preloaded library runs, and in passing after another job. */
#include "base/escape.h"
#include "base/warn.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "config/settings.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/recovery.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char finish_help[] =
    "Usage: iotree finish FOLDER [KEY]\n"
    "Writes the log of the job in FOLDER; with KEY, that of the MPI ranks beside it that have the\n"
    "key. The preloaded library runs this. For jobs that were killed, use `iotree recover`.\n";

static int report_problems(const struct recovery *recovery)
{
    EACH_STRING (problem, &recovery->problems)
        WARN(problem);
    return recovery->problems.size > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int print_logs(const struct recovery *recovery)
{
    struct buffer text = {0};

    EACH_STRING (path, &recovery->result.logs) {
        escape_line(&text, path);
        buffer_add_char(&text, '\n');
    }

    if (recovery->result.logs.size == 0 && recovery->problems.size == 0)
        command_error("nothing to recover in %s (jobs still running: %zu)", recovery->home,
                      recovery->live_jobs);
    return output_finish(&text, stdout);
}

/* Jobs go there when the spool folder can't be used. */
static void search_other_places(struct recovery *recovery, const char *spool_dir)
{
    const char *places[JOB_FOLDER_PLACES];
    size_t count = job_folder_places(spool_dir, places);
    const struct recovery first = *recovery;
    struct buffer home = {0};

    for (size_t i = 1; i < count; i++) {
        home.size = 0;
        job_folder_add_home(&home, places[i]);
        recovery->home = buffer_text(&home);
        if (!job_folder_distrust(recovery->home))
            recovery_run(recovery);
    }

    recovery->home = first.home;
    recovery->live_jobs = first.live_jobs;
    buffer_free(&home);
}

static int recover(const char *spool_dir, bool is_named, const char *log_dir, const char *job_id)
{
    struct buffer home = {0};
    struct buffer logs = {0};

    if (is_named && access(spool_dir, X_OK) != 0)
        return command_error("%s: %s", spool_dir, strerror(errno));

    job_folder_add_home(&home, spool_dir);
    path_add_absolute(&logs, log_dir ? log_dir : ".");

    struct recovery recovery = {.home = buffer_text(&home),
                                .log_dir = log_dir ? buffer_text(&logs) : NULL,
                                .job_id = job_id};

    recovery_run(&recovery);
    if (!is_named)
        search_other_places(&recovery, spool_dir);

    int status = print_logs(&recovery) | report_problems(&recovery);

    recovery_free(&recovery);
    buffer_free(&home);
    buffer_free(&logs);
    return status;
}

int recover_command(int argc, char **argv)
{
    static struct settings settings;
    const char *spool_dir = NULL;
    const char *log_dir = NULL;
    const char *job_id = NULL;
    const struct flag flags[] = {
        {"spool-dir", 0, "DIR", flag_text, &spool_dir,
         "where the jobs kept their counters, if not in IOTREE_SPOOL_DIR, TMPDIR or /tmp"},
        {"log-dir", 0, "DIR", flag_text, &log_dir,
         "write the logs there, and not where each job would have"},
        {"job", 0, "ID", flag_text, &job_id, "only what the scheduler's job with this id has left"},
        {0},
    };
    const struct syntax syntax = {
        .name = "recover",
        .usage = "[--spool-dir DIR] [--log-dir DIR] [--job ID]",
        .about = "Writes the logs of your jobs on this host that died without one, and prints "
                 "their paths. It leaves alone a job of which any process still runs.",
        .flags = flags,
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (*operands)
        command_refuse("recover takes no argument, but got '%s'", *operands);
    if (job_id && !*job_id)
        command_refuse("--job needs a job's id");

    settings_read(&settings);
    return recover(spool_dir ? spool_dir : settings.spool_dir, spool_dir != NULL, log_dir, job_id);
}

/* Recovers in the home of the job in `folder`. Each log's path is told after `lead`, if any. */
static void recover_beside(struct recovery *recovery, const char *folder, const char *lead)
{
    struct buffer home = {0};

    job_folder_add_home_of(&home, folder);
    recovery->home = buffer_text(&home);
    recovery_run(recovery);
    buffer_free(&home);

    EACH_STRING (path, &recovery->result.logs)
        if (lead)
            WARN(lead, path);
}

void recover_in_passing(const char *folder, bool quiet)
{
    struct recovery recovery = {.is_in_passing = true};

    recover_beside(&recovery, folder,
                   quiet ? NULL : "the log of an earlier job that was killed is ");
    recovery_free(&recovery);
}

static int finish_ranks(const char *folder, uint64_t key)
{
    struct recovery recovery = {.key = key};

    recover_beside(&recovery, folder, "the log of the aborted job is ");

    int status = report_problems(&recovery);

    recovery_free(&recovery);
    return status;
}

static int finish_job(const char *folder)
{
    struct finish_result result = {0};
    struct buffer folders = {0};
    int status = EXIT_SUCCESS;

    strings_add(&folders, folder);
    if (!job_finish(&folders, NULL, &result))
        status = command_error("%s", buffer_text(&result.problem));
    else if (!result.is_follower)
        recover_in_passing(folder, true);

    finish_result_free(&result);
    buffer_free(&folders);
    return status;
}

int finish_command(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        fputs(finish_help, stdout);
        return EXIT_SUCCESS;
    }

    uint64_t key = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;

    command_name = argv[0];
    if (argc != (key ? 3 : 2) || !job_folder_maker(argv[1]))
        command_refuse("finish takes a job's folder, and perhaps its key");

    /* Its manifest and its plan tell us which files to write and to remove. */
    const char *distrust = access(argv[1], F_OK) == 0 ? job_folder_distrust(argv[1]) : NULL;

    if (distrust)
        return command_error("%s: %s", argv[1], distrust);
    return key ? finish_ranks(argv[1], key) : finish_job(argv[1]);
}
