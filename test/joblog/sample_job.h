/* Builds the logs of made-up jobs, in a temporary folder. */
#ifndef IOTREE_TEST_SAMPLE_JOB_H
#define IOTREE_TEST_SAMPLE_JOB_H

#include "base/clock.h"
#include "joblog/darshan/reader.h"
#include "joblog/write/log_file.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "stats/schema/stdio.h"
#include "test/unit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SAMPLE_START (UINT64_C(1700000000) * NS_PER_SECOND + 250)

struct sample_job {
    struct job_writer *writer;
    struct job_facts facts;
    struct stats_tree process; /* the one being built */
    struct stats_entry *program;
    struct stats_entry *mount;
    int64_t ranks; /* each process that has a mount takes the next */
    char directory[PATH_MAX];
    char path[PATH_MAX];
};

/* A job of ten seconds. */
static inline void sample_begin(struct sample_job *job)
{
    const char *temporary = getenv("TMPDIR");

    *job = (struct sample_job){
        .writer = job_writer_create(SAMPLE_START),
        .facts = {.command = "./app -n 3",
                  .program = "app",
                  .labels.texts[LABEL_USER] = "ada",
                  .uid = 1000,
                  .pid = 77,
                  .start_unix_ns = SAMPLE_START,
                  .end_unix_ns = SAMPLE_START + 10 * NS_PER_SECOND},
    };
    snprintf(job->directory, PATH_MAX, "%s/iotree-test-XXXXXX", temporary ? temporary : "/tmp");
    REQUIRE(job->writer && mkdtemp(job->directory));
}

static inline struct stats_entry *sample_add(struct sample_job *job, struct stats_entry *parent,
                                             const struct stats_class *cls, const char *name)
{
    struct stats_entry *entry = stats_tree_add(&job->process, parent, cls, name);

    REQUIRE(entry);
    return entry;
}

/* Later files go under this mount. */
static inline void sample_mount(struct sample_job *job, const char *path, const char *type)
{
    job->mount = sample_add(job, job->process.root, &mount_class, path);
    sample_add(job, job->mount, &filesystem_class, type);
}

static inline void sample_end_process(struct sample_job *job)
{
    int64_t rank = job->mount ? job->ranks++ : -1;

    if (job->process.root)
        REQUIRE(job_writer_add_rank(job->writer, job->process.root, rank, 0) == UCS_OK);
    stats_tree_free(&job->process);
    job->mount = NULL;
}

/* Ends the process before, and starts one that exits with status 0. */
static inline void sample_process(struct sample_job *job, uint64_t pid, const char *command)
{
    sample_end_process(job);
    sample_add(job, NULL, &stats_root_class, "host:1");
    job->program = sample_add(job, job->process.root, &process_class, command);
    job->program->values[PROCESS_ID] = pid;
    job->program->values[PROCESS_ENDING] = PROCESS_EXITED;
}

/* The row of a file that was opened once. */
static inline uint64_t *sample_file(struct sample_job *job, const struct stats_class *cls,
                                    const char *name)
{
    _Static_assert(POSIX_OPENS == 0 && STDIO_OPENS == 0, "every layer's row starts with its opens");

    if (!job->mount)
        sample_mount(job, "/", "ext4");

    uint64_t *row = sample_add(job, job->mount, cls, name)->values;

    row[0] = 1;
    return row;
}

static inline void sample_save(struct sample_job *job)
{
    struct log_file file;
    int fd = log_file_begin(&file, &job->facts, job->directory);

    /* The writer makes its file itself. */
    REQUIRE(fd >= 0 && close(fd) == 0 && unlink(file.partial) == 0);
    sample_end_process(job);

    int error = job_writer_save(job->writer, &job->facts, file.partial);

    REQUIRE(log_file_end(&file, error, job->path, PATH_MAX) == 0);
}

/* Also checks that nothing but the log was left in the folder. */
static inline void sample_remove(struct sample_job *job)
{
    job_writer_destroy(job->writer);
    unlink(job->path);
    CHECK_NUMBER(rmdir(job->directory), 0);
}

/* Saves the job, opens its log and removes the file. */
static inline void sample_open(struct sample_job *job, struct log_reader *log)
{
    sample_save(job);
    log_open(log, job->path);
    sample_remove(job);
    CHECK_TEXT(log->problem, "");
    REQUIRE(!log_failed(log));
}

#endif
