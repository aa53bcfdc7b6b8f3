#include "joblog/read/late.h"

#include "base/listing.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "joblog/darshan/header.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void late_add_folder(struct buffer *out, const char *log_path)
{
    buffer_add(out, log_path, log_file_stem_length(log_path));
    buffer_add_text(out, LATE_SUFFIX);
}

bool late_is_path(const char *path)
{
    const char *name = path_base(path);
    size_t length = strlen(LATE_SUFFIX "/");

    return (size_t)(name - path) >= length && starts_with(name - length, LATE_SUFFIX "/");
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

/* In a site's log folder, anyone can plant something beside a log. glibc exports stat only from
 * 2.33 on. */
static bool is_planted(const char *folder, const char *log_path)
{
    struct stat late = {0};
    struct stat log = {0};

    return SYSCALL(newfstatat, AT_FDCWD, folder, &late, AT_SYMLINK_NOFOLLOW) == 0 &&
           SYSCALL(newfstatat, AT_FDCWD, log_path, &log, 0) == 0 && late.st_uid != log.st_uid &&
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
