#include "joblog/jobs/outputs.h"

#include "base/affix.h"
#include "base/listing.h"
#include "joblog/jobs/join.h"
#include "joblog/read/late.h"
#include "joblog/write/log_file.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* How a job learns of an MPI log whose ranks all ran on other hosts: rank 0 leaves the log's path
 * in the log folder, in a hidden file that is named after the job's folder. */

static const char *notice_path(struct buffer *out, const char *log_dir, const char *job)
{
    return BUFFER_JOIN(out, log_dir, "/.", job, ".logs");
}

static void remote_announce_log(const char *log_dir, const char *outer_job, const char *log_path)
{
    struct buffer notice = {0};
    struct buffer entry = {0};

    strings_add(&entry, log_path);
    listing_append(AT_FDCWD, notice_path(&notice, log_dir, outer_job), &entry);
    buffer_free(&notice);
    buffer_free(&entry);
}

/* Others may write to a site's log folder. `type` is S_IFREG or S_IFDIR. */
static bool is_own(const char *path, mode_t type)
{
    struct stat found;

    return lstat(path, &found) == 0 && (found.st_mode & S_IFMT) == type &&
           found.st_uid == geteuid();
}

/* Adds a job without ranks for each log that is new to the census, and plans the file's removal.
 * False without memory. */
static bool remote_add_logs(struct census *census, const char *log_dir, struct plan *plan)
{
    struct buffer notice = {0};
    struct buffer paths = {0};
    bool fits = true;

    if (is_own(notice_path(&notice, log_dir, path_base(plan->path)), S_IFREG)) {
        listing_load(AT_FDCWD, notice.bytes, &paths);
        buffer_text(&paths);
        plan_add_removal(plan, REMOVE_FILE, notice.bytes);
    }

    EACH_STRING (path, &paths)
        fits = fits && census_add_log(census, path);

    buffer_free(&notice);
    buffer_free(&paths);
    return fits;
}

/* Choosing the logs. These functions give 0 or an error number. */

enum { SUFFIX_ROOM = 32 };

/* A log, and the logs of its epochs. */
struct output {
    struct job_facts facts;
    struct roster *roster;
    const char *directory;
    char suffix[SUFFIX_ROOM]; /* keeps its name apart from others' */
    bool takes_others;
};

static int plan_log(struct finishing *work, struct job_writer *writer, const struct output *output,
                    bool is_announced)
{
    struct buffer stem = {0};
    struct buffer path = {0};
    bool is_exact = log_file_add_stem(&stem, &output->facts, output->directory);
    size_t length = is_exact ? log_file_stem_length(buffer_text(&stem)) : stem.size;

    buffer_add(&path, stem.bytes, length);
    buffer_add_text(&path, output->suffix);
    strings_add(&path, is_exact ? buffer_text(&stem) + length : "_1.darshan");

    int error = stem.failed || path.failed
                    ? ENOMEM
                    : plan_add_log(&work->plan, writer, &output->facts, path.bytes);

    if (is_announced)
        buffer_add(&work->result->logs, path.bytes, path.size);
    buffer_free(&stem);
    buffer_free(&path);
    return error;
}

/* The others come after the job's ranks. NULL without memory. */
static struct job_writer *write_ranks(struct finishing *work, const struct output *output)
{
    struct job_writer *writer = job_writer_create(output->facts.start_unix_ns);
    struct others others = {writer, output->roster->size, .epochal = output->roster};
    bool fits = writer && roster_write(output->roster, output->facts.epoch, writer);

    for (size_t i = 0; fits && output->takes_others && i < work->count; i++)
        fits = census_repeat_others(&work->folders[i], &others);

    if (!fits)
        job_writer_destroy(writer);
    return fits ? writer : NULL;
}

static int plan_ranks(struct finishing *work, const struct output *output, bool is_announced)
{
    struct job_writer *writer = write_ranks(work, output);
    int error = writer ? plan_log(work, writer, output, is_announced) : ENOMEM;

    job_writer_destroy(writer);
    return error;
}

static int plan_epochs(struct finishing *work, const struct output *whole)
{
    uint32_t count = roster_epoch_count(whole->roster);
    int error = 0;

    for (uint32_t number = 1; !error && number <= count; number++) {
        struct output epoch = *whole;

        epoch.takes_others = false;
        roster_describe_epoch(epoch.roster, number, &epoch.facts);
        error = plan_ranks(work, &epoch, false);
    }
    return error;
}

/* With `has_log` false, another log has the others, and only their epochs are left. */
static int plan_others(struct finishing *work, bool has_log)
{
    struct output output = {.facts = work->facts, &work->epochal, work->log_dir};

    output.facts.key = log_file_new_key();
    output.roster->size = work->others.ranks;
    output.roster->keeps_own_rows = true;
    if (work->census.job_count > 0)
        snprintf(output.suffix, SUFFIX_ROOM, "_rest");

    int error = has_log ? plan_log(work, work->others.writer, &output, true) : 0;

    return error ? error : plan_epochs(work, &output);
}

static struct output output_of(const struct finishing *work, struct parallel_job *job,
                               char program[NAME_MAX])
{
    struct output output = {.facts = work->facts, &job->roster, work->log_dir};
    struct job_facts *facts = &output.facts;

    if (job->command) {
        const char *name = command_program(job->command);

        snprintf(program, NAME_MAX, "%.*s", (int)strcspn(name, " "), name);
        facts->command = job->command;
        facts->program = program;
    }

    if (job->start_unix_ns &&
        (job->start_unix_ns < facts->start_unix_ns || work->census.job_count > 1))
        facts->start_unix_ns = job->start_unix_ns;
    facts->key = job->key;
    facts->pid = job->first_pid;
    facts->is_partial_job = job->roster.ranks_present != job->roster.size;

    job->roster.keeps_own_rows = !work->folders[0].manifest.head.shares_records;
    if (facts->is_partial_job)
        snprintf(output.suffix, SUFFIX_ROOM, "_rank%" PRId64, job->lowest_rank);
    else if (work->census.job_count > 1 && *facts->exact_name)
        snprintf(output.suffix, SUFFIX_ROOM, "_%" PRId64, job->first_pid);
    return output;
}

static int plan_unlogged(struct finishing *work, struct parallel_job *job, bool takes_others)
{
    char program[NAME_MAX];
    struct output output = output_of(work, job, program);

    output.takes_others = takes_others;

    int error = plan_ranks(work, &output, true);

    return error ? error : plan_epochs(work, &output);
}

static bool has_late_counts(const struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        const struct stats_tree *process = &roster->members[i]->trees.whole;

        if (job_process_has_records(process, RECORD_WITH_PATH) ||
            census_has_own_counters(process) || phases_any_began(process->root))
            return true;
    }
    return false;
}

static bool others_have_counts(const struct finishing *work)
{
    return work->others.ranks > 0 || work->others.has_own_counters;
}

static int plan_late(struct finishing *work, struct parallel_job *job)
{
    char program[NAME_MAX];
    struct output output = output_of(work, job, program);
    struct buffer folder = {0};

    if (!has_late_counts(&job->roster))
        return 0;

    late_add_folder(&folder, job->log_path);
    output.directory = buffer_text(&folder);
    output.facts.exact_name = NULL;
    output.facts.by_date = false;
    output.facts.is_partial_job = true;
    job->roster.keeps_own_rows = true;

    int error = log_group_make_folder(output.facts.group, output.directory);

    if (is_own(output.directory, S_IFDIR))
        error = plan_ranks(work, &output, false);
    else if (!error || error == EEXIST)
        error = EPERM;

    buffer_free(&folder);
    return error;
}

static bool any_failed(const struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        const struct stats_entry *program =
            job_process_last_program(&roster->members[i]->trees.whole);

        if (stats_entry_value(program, &process_class, PROCESS_STATUS))
            return true;
    }
    return false;
}

static int plan_rewrite(struct finishing *work, struct parallel_job *job, struct joined_job *joined,
                        bool takes_others)
{
    struct output output = {joined->facts, &joined->roster, .takes_others = takes_others};
    struct job_facts *facts = &output.facts;

    for (size_t i = 0; i < job->roster.count; i++)
        if (!roster_add(output.roster, job->roster.members[i]->rank,
                        &job->roster.members[i]->trees))
            return ENOMEM;

    facts->group = work->facts.group;
    if (takes_others && work->others.ranks > 0 && work->facts.start_unix_ns < facts->start_unix_ns)
        facts->start_unix_ns = work->facts.start_unix_ns;
    if (work->census.job_count == 1 && work->facts.end_unix_ns > facts->end_unix_ns)
        facts->end_unix_ns = work->facts.end_unix_ns;
    facts->end_unix_ns = MAX(facts->end_unix_ns, job->last_seen_unix_ns);

    struct job_writer *writer = write_ranks(work, &output);
    int error = writer ? plan_add_log(&work->plan, writer, facts, job->log_path) : ENOMEM;

    job_writer_destroy(writer);
    return error;
}

/* ENOTSUP if the log can't be read back whole; nothing is planned then. */
static int plan_folding(struct finishing *work, struct parallel_job *job, bool takes_others)
{
    struct joined_job joined = {.roster.keeps_own_rows = true};
    struct buffer paths = {0};
    struct buffer folder = {0};
    int error = 0;

    strings_add(&paths, job->log_path);
    late_list(&paths, job->log_path);
    late_add_folder(&folder, job->log_path);

    bool has_news = paths.size > strlen(job->log_path) + 1 || has_late_counts(&job->roster) ||
                    any_failed(&job->roster) || (takes_others && others_have_counts(work));

    if (has_news)
        error = join_logs(&joined, &paths, JOIN_KEEP) && joined.losses.size == 0
                    ? plan_rewrite(work, job, &joined, takes_others)
                    : ENOTSUP;

    if (has_news && !error) {
        EACH_STRING (path, &paths)
            if (path != paths.bytes)
                plan_add_removal(&work->plan, REMOVE_FILE, path);
        plan_add_removal(&work->plan, REMOVE_EMPTY_FOLDER, buffer_text(&folder));
    }

    join_free(&joined);
    buffer_free(&paths);
    buffer_free(&folder);
    return error;
}

/* Only one may change a log: `iotree run` outside the launcher, or whoever has all its ranks. */
static bool may_fold(const struct finishing *work, const struct parallel_job *job)
{
    const struct manifest_head *head = &work->folders[0].manifest.head;

    if (head->is_launched)
        return job->roster.size > 1 && job->roster.ranks_present == job->roster.size;
    return head->owner != head->life.pid || job->roster.ranks_present == job->roster.size;
}

/* Clears `takes_others` if they are in no log after all. */
static int plan_logged(struct finishing *work, struct parallel_job *job, bool *takes_others)
{
    const char *outer_job = work->folders[0].manifest.texts[MANIFEST_OUTER_JOB];
    int error = may_fold(work, job) ? plan_folding(work, job, *takes_others) : ENOTSUP;

    strings_add(&work->result->logs, job->log_path);
    if (*outer_job && job->lowest_rank == 0)
        remote_announce_log(work->log_dir, outer_job, job->log_path);
    if (error != ENOTSUP)
        return error;

    *takes_others = false;
    return plan_late(work, job);
}

int outputs_plan(struct finishing *work)
{
    struct census *census = &work->census;
    int error = remote_add_logs(census, work->log_dir, &work->plan) ? 0 : ENOMEM;
    bool takes_others = census->job_count == 1;

    for (struct parallel_job *job = census->jobs; job && !error; job = job->next)
        error = job->log_path ? plan_logged(work, job, &takes_others)
                              : plan_unlogged(work, job, takes_others);

    if (error || (takes_others && census->jobs && !census->jobs->log_path))
        return error;
    return plan_others(work, census->jobs ? !takes_others && others_have_counts(work)
                                          : census->processes > 0);
}
