#include "joblog/jobs/late.h"

#include "base/listing.h"
#include "base/warn.h"
#include "joblog/jobs/join.h"
#include "joblog/write/log_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void late_add_folder(struct buffer *out, const char *log_path)
{
    buffer_add(out, log_path, log_file_stem_length(log_path));
    buffer_add_text(out, ".late");
}

static int is_log(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_name[log_file_stem_length(entry->d_name)];
}

int logs_list_folder(struct buffer *paths, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_log, versionsort);

    if (count < 0)
        return errno;

    for (int i = 0; i < count; i++) {
        buffer_add_text(paths, folder);
        if (folder[strlen(folder) - 1] != '/')
            buffer_add_char(paths, '/');
        strings_add(paths, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return 0;
}

/* In a site's log folder, anyone can plant something beside a log. */
static bool is_planted(const char *folder, const char *log_path)
{
    struct stat late;
    struct stat log;

    return lstat(folder, &late) == 0 && stat(log_path, &log) == 0 && late.st_uid != log.st_uid &&
           late.st_uid != geteuid();
}

void late_list(struct buffer *paths, const char *log_path)
{
    struct buffer folder = {0};

    late_add_folder(&folder, log_path);

    int error = 0;

    if (is_planted(buffer_text(&folder), log_path))
        WARN(buffer_text(&folder), " is left out: it belongs to another user than the log does");
    else
        error = logs_list_folder(paths, buffer_text(&folder));

    if (error && error != ENOENT && error != ENOTDIR && error != ENAMETOOLONG)
        WARN(buffer_text(&folder), ": ", strerror(error), ": late I/O is left out");
    buffer_free(&folder);
}

/* A reader needs a file, but not its name. Gives 0 or an error number. */
static int open_joined(struct log_reader *log, struct joined_job *job)
{
    const char *scratch = getenv("TMPDIR");
    char folder[PATH_MAX];
    char path[sizeof folder + sizeof "/log"];

    snprintf(folder, sizeof folder, "%s/iotree-XXXXXX", scratch && *scratch ? scratch : P_tmpdir);
    if (!mkdtemp(folder))
        return errno;

    snprintf(path, sizeof path, "%s/log", folder);

    int error = join_save(job, path);

    if (!error) {
        log_close(log);
        log_open(log, path);
    }
    unlink(path);
    rmdir(folder);
    return error;
}

static void include_late(struct log_reader *log, const struct buffer *paths)
{
    struct joined_job job = {.roster.keeps_own_rows = true};
    bool is_joined = join_logs(&job, paths, JOIN_KEEP);
    int error = is_joined ? open_joined(log, &job) : 0;

    if (!is_joined)
        WARN(job.problem, "; late I/O is left out");
    else if (error)
        WARN("can't write a temporary file: ", strerror(error), "; late I/O is left out");
    else
        EACH_STRING (loss, &job.losses)
            WARN(loss);
    join_free(&job);
}

bool log_open_with_late(struct log_reader *log, const char *path)
{
    struct buffer paths = {0};

    if (!log_open(log, path))
        return false;

    strings_add(&paths, path);
    late_list(&paths, path);
    if (paths.size > strlen(path) + 1)
        include_late(log, &paths);

    buffer_free(&paths);
    return !log_failed(log);
}
