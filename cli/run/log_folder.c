#include "cli/run/log_folder.h"

#include "base/clock.h"
#include "base/listing.h"
#include "cli/command.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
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

int log_folder_try(const struct settings *settings, struct buffer *folder)
{
    const struct job_facts facts = {
        .program = "",
        .start_unix_ns = clock_unix_ns(),
        .exact_name = settings->log_name,
        .by_date = settings->log_by_date,
    };

    log_file_add_stem(folder, &facts, settings->log_dir);
    folder->size -= strlen(path_base(buffer_text(folder)));
    folder->size -= folder->size > 1;
    return try_making_file(buffer_text(folder));
}

bool log_folder_check(const struct settings *settings)
{
    struct buffer folder = {0};
    int error = log_folder_try(settings, &folder);

    if (error)
        command_error("can't write a log in %s: %s (choose another folder with --log-dir)",
                      buffer_text(&folder), strerror(error));
    buffer_free(&folder);
    return !error;
}
