#include "joblog/api/log.h"

#include "base/escape.h"
#include "base/listing.h"
#include "base/syscall.h"
#include "base/warn.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Where this thread's warnings go while it opens a log. Later passes would only repeat them. */
static __thread struct buffer *warnings;

/* A library must not write to its program's stderr, so this is linked instead of base/warn.c. */
void warn_pieces(const char *const *pieces)
{
    if (!warnings)
        return;

    for (; *pieces; pieces++)
        escape_line(warnings, *pieces);
    buffer_add_char(warnings, '\n');
}

iotree_status_t log_refuse(iotree_log_t *log, iotree_status_t status, const char *cause)
{
    buffer_free(&log->error);
    escape_line(&log->error, buffer_text(&log->given_path));
    buffer_add_text(&log->error, ": ");
    escape_line(&log->error, cause);
    buffer_text(&log->error);
    return status;
}

iotree_status_t log_out_of_memory(iotree_log_t *log)
{
    return log_refuse(log, IOTREE_ERR_NO_MEMORY, "no memory to read it");
}

iotree_status_t log_admit(iotree_log_t *log, bool has_arguments)
{
    if (!log)
        return IOTREE_ERR_INVALID;

    /* The error goes on saying why it didn't open. */
    if (!log->is_open)
        return IOTREE_ERR_IO;
    return has_arguments ? IOTREE_OK : log_refuse(log, IOTREE_ERR_INVALID, "an argument is NULL");
}

/* glibc exports fstat only from 2.33 on. */
static struct stat identity_of(const struct job_reader *reader)
{
    struct stat status = {0};

    SYSCALL(fstat, reader->log.fd, &status);
    return status;
}

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return before->st_dev == now->st_dev && before->st_ino == now->st_ino &&
           before->st_size == now->st_size && before->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

iotree_status_t log_judge(iotree_log_t *log, const struct job_reader *reader)
{
    const struct stat now = identity_of(reader);

    if (now.st_ino && !is_unchanged(&log->identity, &now))
        return log_refuse(log, IOTREE_ERR_IO, "has changed since it was opened");
    if (log_failed(&reader->log))
        return log_refuse(log, IOTREE_ERR_IO, reader->log.problem);
    return IOTREE_OK;
}

/* NULL without memory. Any other failure is in the reader. */
static struct job_reader *open_reader(const iotree_log_t *log)
{
    struct job_reader *reader = malloc(sizeof *reader);

    if (reader)
        job_reader_open(reader, log->files.bytes, WITH_LATE_LOGS);
    return reader;
}

static void close_reader(struct job_reader *reader)
{
    if (reader)
        job_reader_close(reader);
    free(reader);
}

iotree_status_t log_pass(iotree_log_t *log, pass_function *read, void *context)
{
    struct job_reader *reader = log->unread ? log->unread : open_reader(log);

    log->unread = NULL;
    if (!reader)
        return log_out_of_memory(log);

    iotree_status_t status = log_judge(log, reader);

    if (status == IOTREE_OK) {
        read(reader, context);
        status = log_judge(log, reader);
    }
    close_reader(reader);
    return status;
}

/* Later passes must find the file after the program has changed its folder. Links stay as they are,
 * because late logs lie beside the name that was given. */
static iotree_status_t note_path(iotree_log_t *log, const char *path)
{
    buffer_add_text(&log->given_path, path);
    if (*path && *path != '/') {
        char *folder = getcwd(NULL, 0);

        if (!folder)
            return log_refuse(log, IOTREE_ERR_IO, strerror(errno));
        BUFFER_JOIN(&log->files, folder, "/");
        free(folder);
    }

    strings_add(&log->files, path);
    return log->files.failed || log->given_path.failed ? log_out_of_memory(log) : IOTREE_OK;
}

static iotree_status_t open_first_reader(iotree_log_t *log)
{
    warnings = &log->warnings;
    log->unread = open_reader(log);
    warnings = NULL;
    if (!log->unread)
        return log_out_of_memory(log);

    struct job_reader *reader = log->unread;

    /* The trailer comes last, so looking for it shows whether the file is whole. */
    log_start_trailer(&reader->log);
    log->identity = identity_of(reader);
    buffer_add(&log->files, reader->late_paths.bytes, reader->late_paths.size);
    buffer_text(&log->warnings);
    return log->files.failed || log->warnings.failed ? log_out_of_memory(log)
                                                     : log_judge(log, reader);
}

iotree_status_t iotree_log_open(iotree_log_t **result, const char *path)
{
    if (!result)
        return IOTREE_ERR_INVALID;

    iotree_log_t *log = *result = calloc(1, sizeof *log);

    if (!log)
        return IOTREE_ERR_NO_MEMORY;
    if (!path)
        return log_refuse(log, IOTREE_ERR_INVALID, "the path is NULL");

    iotree_status_t status = note_path(log, path);

    if (status == IOTREE_OK)
        status = open_first_reader(log);
    log->is_open = status == IOTREE_OK;
    return status;
}

void iotree_log_close(iotree_log_t *log)
{
    if (!log)
        return;

    if (log->analysis)
        analysis_close(log->analysis);
    free(log->analysis);
    close_reader(log->unread);
    log_forget_tables(log);

    for (size_t i = 0; i < LISTS; i++)
        buffer_free(&log->lists[i]);
    buffer_free(&log->summary);
    buffer_free(&log->traces);
    buffer_free(&log->warnings);
    buffer_free(&log->error);
    buffer_free(&log->files);
    buffer_free(&log->given_path);
    arena_free(&log->memory);
    free(log);
}

const char *iotree_log_error(const iotree_log_t *log)
{
    if (!log || log->error.failed)
        return "no memory to read the log";
    return log->error.size ? log->error.bytes : "";
}

const char *iotree_log_warnings(const iotree_log_t *log)
{
    return log && log->is_open && log->warnings.size ? log->warnings.bytes : "";
}

const char *iotree_log_file(const iotree_log_t *log, size_t index)
{
    if (!log || !log->is_open)
        return NULL;

    EACH_STRING (path, &log->files)
        if (index-- == 0)
            return path;
    return NULL;
}
