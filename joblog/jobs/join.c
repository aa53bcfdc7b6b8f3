#include "joblog/jobs/join.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/human.h"
#include "base/listing.h"
#include "joblog/jobs/import.h"
#include "joblog/read/late.h"
#include "joblog/write/log_file.h"
#include "stats/schema/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct survey {
    struct team_log *inputs;
    size_t count;
    struct id_table seen; /* by inode */
};

static const char *keep(struct joined_job *job, const char *text)
{
    return text ? arena_copy_string(&job->roster.memory, text) : NULL;
}

static uint64_t number_under(const struct job_info *info, const char *key)
{
    const char *text = job_info_value(info, key);

    return text ? strtoull(text, NULL, 10) : 0;
}

/* The log of a whole MPI job has its key only in its ranks. */
static bool note_process(void *context, const struct stats_entry *process, int64_t rank)
{
    struct team_log *input = context;

    if (!input->key)
        input->key =
            stats_entry_value(stats_entry_child(process, &rank_class), &rank_class, RANK_JOB_KEY);
    if (rank >= 0)
        input->lowest_rank = MIN(input->lowest_rank, rank);
    return true;
}

/* 0 if the id is only a pid, which Darshan's logs don't tell. */
static uint64_t job_id_of(const struct job_info *info)
{
    bool is_known =
        job_info_value(info, JOB_KEY_SPELLED_ID) || !job_info_value(info, JOB_KEY_RELEASE);

    return is_known ? hash_pair((uint64_t)info->id + 1, (uint64_t)info->uid + 1) : 0;
}

static struct team_log input_of(struct job_reader *reader, const char *path)
{
    const struct job_info *info = &reader->log.job;
    struct team_log input = {
        .path = path,
        .key = number_under(info, JOB_KEY_PARTIAL_JOB),
        .job = job_id_of(info),
        .start_ns = job_info_start_unix_ns(info),
        .end_ns = (uint64_t)info->end_seconds * NS_PER_SECOND + (uint64_t)info->end_nanoseconds,
        .lowest_rank = INT64_MAX,
        .is_late = late_is_path(path),
        .ranks = info->ranks,
    };

    job_read_processes(reader, note_process, &input);
    if (input.lowest_rank == INT64_MAX)
        input.lowest_rank = 0;
    return input;
}

static void take_facts(struct joined_job *job, const struct job_info *info, uint64_t key)
{
    job->facts = (struct job_facts){
        .command = keep(job, info->command),
        .program = "",
        .job_id = keep(job, job_info_value(info, JOB_KEY_SPELLED_ID)),
        .uid = info->uid,
        .pid = info->id,
        .start_unix_ns = UINT64_MAX,
        .key = key,
        .is_partial_job = true,
        .epoch = (uint32_t)number_under(info, JOB_KEY_EPOCH),
        .epoch_name = keep(job, job_info_value(info, JOB_KEY_EPOCH_NAME)),
        .hints = keep(job, job_info_value(info, "h")),
        .labels = job_info_labels(info),
    };
}

static void widen_facts(struct job_facts *facts, const struct job_info *info,
                        const struct team_log *input)
{
    facts->start_unix_ns = MIN(facts->start_unix_ns, input->start_ns);
    facts->end_unix_ns = MAX(facts->end_unix_ns, input->end_ns);
    job_info_narrow_labels(info, &facts->labels);
    if (input->key != facts->key || !job_info_value(info, JOB_KEY_PARTIAL_JOB))
        facts->is_partial_job = false;
    if (number_under(info, JOB_KEY_EPOCH) != facts->epoch) {
        facts->epoch = 0;
        facts->epoch_name = NULL;
    }
}

static void note_losses(struct joined_job *job, const struct log_reader *log, const char *path)
{
    bool counts_its_gaps = job_info_value(&log->job, JOB_KEY_UNTRACED) != NULL;

    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        bool is_skipped = log_module_is_skipped(log, id);

        if (!is_skipped && (!log_module_is_partial(log, id) || counts_its_gaps))
            continue;

        BUFFER_JOIN(&job->losses, path, ": its ", id < MODULE_IDS ? modules[id].name : "unknown");
        strings_add(&job->losses, is_skipped
                                      ? " records can't be carried over"
                                      : " records are incomplete, and the new log won't say so");
    }
}

static bool is_new(struct survey *survey, const struct log_reader *log)
{
    struct stat found;

    if (fstat(log->fd, &found) != 0)
        return true;

    union id_value *times = id_table_place(
        &survey->seen, hash_bytes(found.st_dev, (const char *)&found.st_ino, sizeof found.st_ino));

    return !times || times->number++ == 0;
}

static void survey_log(struct joined_job *job, struct survey *survey, struct job_reader *reader,
                       const char *path)
{
    struct log_reader *log = &reader->log;
    struct team_log *input = &survey->inputs[survey->count];

    *input = input_of(reader, path);
    if (log->job.ranks < 1 || log->job.ranks > INT32_MAX) {
        log_fail(log, "has an impossible number of ranks: the file is damaged");
        return;
    }

    if (survey->count++ == 0)
        take_facts(job, &log->job, input->key);
    widen_facts(&job->facts, &log->job, input);
    note_losses(job, log, path);

    if (!job->facts.command)
        log_fail(log, "no memory to merge it");
}

static bool close_log(struct joined_job *job, struct job_reader *reader, const char *path)
{
    bool is_sound = !log_failed(&reader->log);

    if (!is_sound)
        snprintf(job->problem, sizeof job->problem, "%s: %s", path, reader->log.problem);
    job_reader_close(reader);
    return is_sound;
}

static bool survey_logs(struct joined_job *job, struct survey *survey, const struct buffer *paths)
{
    struct job_reader reader;

    EACH_STRING (path, paths) {
        if (job_reader_open(&reader, path, WITHOUT_LATE_LOGS) && is_new(survey, &reader.log))
            survey_log(job, survey, &reader, path);
        if (!close_log(job, &reader, path))
            return false;
    }
    return true;
}

static bool import_logs(struct joined_job *job, const struct survey *survey)
{
    for (struct team_log *input = survey->inputs; input < survey->inputs + survey->count; input++) {
        if (input->leader == input) {
            input->first_rank = job->roster.size;
            job->roster.size += input->ranks;
        }

        const struct placement placement = {input->leader->first_rank,
                                            (uint32_t)(input->leader - survey->inputs)};

        struct job_reader reader;

        if (job_reader_open(&reader, input->path, WITHOUT_LATE_LOGS) &&
            import_log(&job->roster, &reader, placement) && !job->facts.unprobed)
            job->facts.unprobed = keep(job, reader.unprobed);
        if (!close_log(job, &reader, input->path))
            return false;
    }
    return true;
}

bool join_logs(struct joined_job *job, const struct buffer *paths, enum join_ranks ranks)
{
    struct survey survey = {0};
    size_t count = 0;

    EACH_STRING (path, paths)
        count++;

    survey.inputs = paths->failed ? NULL : calloc(count + 1, sizeof *survey.inputs);
    snprintf(job->problem, sizeof job->problem, count ? "no memory for the logs" : "no logs");

    bool is_joined = count && survey.inputs && survey_logs(job, &survey, paths) &&
                     teams_form(survey.inputs, survey.count, ranks, &job->overlapping) &&
                     import_logs(job, &survey);

    job->facts.is_partial_job &= job->roster.ranks_present < job->roster.size;
    id_table_free(&survey.seen);
    free(survey.inputs);
    return is_joined;
}

int join_save(struct joined_job *job, const char *path)
{
    struct job_writer *writer = job_writer_create(job->facts.start_unix_ns);
    int error = writer && roster_write(&job->roster, 0, writer) ? 0 : ENOMEM;
    struct buffer draft = {0};

    buffer_format(&draft, "%s-%u_partial", path, (unsigned)log_file_new_key());
    if (!error)
        error = job_writer_save(writer, &job->facts, buffer_text(&draft));
    if (!error && rename(buffer_text(&draft), path) != 0)
        error = errno;
    if (error)
        remove(buffer_text(&draft));

    buffer_free(&draft);
    job_writer_destroy(writer);
    return error;
}

void join_free(struct joined_job *job)
{
    roster_free(&job->roster);
    buffer_free(&job->losses);
}
