#include "cli/page/save.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/listing.h"
#include "cli/command.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_and_close(int fd, const struct buffer *contents)
{
    return fd < 0 ? errno : log_file_close(fd, file_write_all(fd, contents->bytes, contents->size));
}

static int replace(const char *path, const struct buffer *contents)
{
    char draft[PATH_MAX];
    int folder_length = (int)(path_base(path) - path);

    if (snprintf(draft, sizeof draft, "%.*s.report-XXXXXX", folder_length, path) >= PATH_MAX)
        return ENAMETOOLONG;

    int fd = mkostemp(draft, O_CLOEXEC);
    int error = write_and_close(fd, contents);

    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error && fd >= 0)
        unlink(draft);
    return error;
}

/* Gives 0 or an error number. */
static int save_privately(const char *path, const struct buffer *contents)
{
    char target[PATH_MAX];
    struct stat status;

    if (strcmp(path, "-") == 0)
        return file_write_all(STDOUT_FILENO, contents->bytes, contents->size);
    if (stat(path, &status) != 0)
        return replace(path, contents);

    /* A link stays a link. One to a file without a name, as in /dev/fd, has no real path. */
    if (S_ISREG(status.st_mode) && realpath(path, target))
        return replace(target, contents);
    return write_and_close(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), contents);
}

int page_save(const struct buffer *page, const char *path)
{
    int error = page->failed ? ENOMEM : save_privately(path, page);

    return error ? command_error("can't write %s: %s", path, strerror(error)) : EXIT_SUCCESS;
}

int page_save_and_tell(const struct buffer *page, const char *path)
{
    struct buffer line = {0};
    int status = page_save(page, path);

    if (status == EXIT_SUCCESS)
        puts(escaped_line(&line, path));
    buffer_free(&line);
    return status;
}
