/* `iotree attach`: gives a job that is running already a folder and an observer, as `iotree run`
 * would have, and then writes its log. */
#include "base/birth.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/listing.h"
#include "base/warn.h"
#include "cli/flags.h"
#include "cli/run/log_folder.h"
#include "cli/summary/text.h"
#include "config/quantity.h"
#include "io_probes/kernel/observer/observer.h"
#include "io_probes/kernel/proc.h"
#include "joblog/darshan/trailer.h"
#include "joblog/jobs/finish.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/manifest.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct attachment {
    struct proc_id id;
    uint32_t uid;
    uint64_t length_ns; /* 0 is until the job ends */
    bool quiet;
    struct settings settings;
    struct buffer folder;
};

/* A thread's id stands for its process. */
static int check_process(struct attachment *attachment)
{
    char path[PROC_PATH_ROOM];
    char text[4096] = "";
    pid_t pid = attachment->id.pid;

    if (!proc_is_ours())
        return command_error("can't attach: /proc is missing, or is another pid namespace's");
    if (!birth_read(file_proc_path(path, (uint64_t)pid, "stat")))
        return command_error(kill(pid, 0) != 0 && errno == EPERM
                                 ? "can't attach to process %d: it is another user's"
                                 : "there is no process %d",
                             pid);

    proc_read(NULL, attachment->id, "status", text, sizeof text);
    attachment->id.pid = (pid_t)proc_value(text, "\nTgid:", (uint64_t)pid);
    attachment->uid = (uint32_t)proc_value(text, "\nUid:", getuid());

    long error = -proc_read(NULL, attachment->id, "io", text, sizeof text);

    if (error > 0)
        return command_error("can't attach to process %d: /proc refuses its figures (%s); it must "
                             "be your own, and not set-user-id",
                             pid, strerror((int)error));
    if (attachment->id.pid == getpid())
        return command_error("can't attach to itself");
    return EXIT_SUCCESS;
}

static struct manifest_head *begin_job(struct attachment *attachment)
{
    struct buffer command = {0};
    struct process_variables variables = {0};
    struct proc_stat stat;

    proc_read_stat(NULL, attachment->id, &stat);
    proc_load(&command, attachment->id, "cmdline", -1);
    for (size_t i = 0; i + 1 < command.size; i++)
        if (!command.bytes[i])
            command.bytes[i] = ' ';

    const struct manifest_request request = {
        .command = command.size ? buffer_text(&command) : stat.name,
        .program = stat.name,
        .unprobed = UNPROBED_BY_ATTACHING,
        .variables = variables_of_process(&variables, (uint64_t)attachment->id.pid),
        .uid = attachment->uid,
    };
    struct manifest_head *manifest =
        manifest_begin_job(&attachment->folder, &request, &attachment->settings)
            ? manifest_hold(buffer_text(&attachment->folder), NULL)
            : NULL;

    buffer_free(&command);
    process_variables_free(&variables);
    if (manifest) {
        manifest->life.pid = attachment->id.pid;
        manifest->is_launched = manifest->rank = manifest->size = 0;
    }
    return manifest;
}

static void on_jobs_end(void)
{
    kill(getpid(), SIGALRM);
}

/* Gives 0 or an error number. */
static int observe(const struct attachment *attachment, const sigset_t *ends)
{
    const struct observer_request request = {.command = attachment->id.pid,
                                             .is_under_way = true,
                                             .folder = attachment->folder.bytes,
                                             .settings = &attachment->settings,
                                             .on_end = on_jobs_end};
    uint64_t end_ns =
        attachment->length_ns ? clock_steady_ns() + attachment->length_ns : UINT64_MAX;
    int error = observer_start(&request);

    if (!error && !attachment->quiet && !attachment->length_ns)
        WARN("watching until the job ends; Ctrl-C stops only the watching");

    for (uint64_t now = clock_steady_ns(); !error && now < end_ns; now = clock_steady_ns()) {
        const struct timespec left = clock_timespec(MIN(end_ns - now, NS_PER_SECOND));

        if (sigtimedwait(ends, NULL, &left) > 0)
            break;
    }
    observer_stop();
    return error;
}

static int save_log(const struct attachment *attachment)
{
    struct finish_result result = {0};
    struct buffer folders = {0};
    int status = EXIT_SUCCESS;

    strings_add(&folders, attachment->folder.bytes);
    if (!job_finish(&folders, NULL, &result))
        status = command_error("%s", buffer_text(&result.problem));

    EACH_STRING (path, &result.logs) {
        if (attachment->quiet)
            break;
        status |= summary_print(stdout, path, summary_as_screen);
        fflush(stdout);
        WARN("the log is ", path);
    }
    finish_result_free(&result);
    buffer_free(&folders);
    return status;
}

static int attach(struct attachment *attachment)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM};
    sigset_t ends;

    if (check_process(attachment) != EXIT_SUCCESS || !log_folder_check(&attachment->settings))
        return EXIT_FAILURE;

    sigemptyset(&ends);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&ends, numbers[i]);
    sigprocmask(SIG_BLOCK, &ends, NULL);

    struct manifest_head *manifest = begin_job(attachment);

    if (!manifest)
        return command_error("can't attach without a folder for the counters");

    int error = observe(attachment, &ends);

    manifest->life.end_unix_ns = clock_unix_ns();
    if (!error)
        return save_log(attachment);

    job_folder_remove(attachment->folder.bytes);
    return command_error("can't attach: %s", strerror(error));
}

int attach_command(int argc, char **argv)
{
    static struct attachment attachment;
    struct settings *settings = &attachment.settings;
    const char *log_dir = NULL;
    const char *log_name = NULL;
    const struct flag flags[] = {
        {"for", 0, "TIME", flag_interval, &attachment.length_ns,
         "how long to watch, such as 30s or 5m"},
        {"log-dir", 0, "FOLDER", flag_text, &log_dir,
         "where the log goes, in place of IOTREE_LOG_DIR"},
        {"log-name", 0, "NAME", flag_text, &log_name,
         "its exact name, in place of IOTREE_LOG_NAME"},
        {"quiet", 0, NULL, flag_switch, &attachment.quiet, "write only the log"},
        {0},
    };
    const struct syntax syntax = {
        .name = "attach",
        .usage = "[FLAG...] PID",
        .about = "Watches a job that is running already, with all its descendants, and tells how "
                 "many bytes each process moved and which files it waited for. It prints a summary "
                 "and writes a log when the job ends, the time is over, or it is interrupted.",
        .flags = flags,
        .notes = "It only reads /proc, and never stops the job. So it can't count calls, or bytes "
                 "by file: those take `iotree run`.",
    };
    char **operands = flags_read(&syntax, argc, argv);
    uint64_t pid = 0;

    if (!operands[0] || operands[1])
        command_refuse("attach needs one process id");
    if (!quantity_whole(span_of(operands[0]), INT32_MAX, &pid) || pid == 0)
        command_refuse("'%s' is no process id", operands[0]);

    settings_read(settings);
    settings->log_dir = log_dir ? log_dir : settings->log_dir;
    settings->log_name = log_name ? log_name : settings->log_name;
    attachment.id.pid = (pid_t)pid;
    return attach(&attachment);
}
