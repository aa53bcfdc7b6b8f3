#include "transport/dump.h"

#include "bytes/warn.h"
#include "os/file.h"
#include "os/syscall.h"
#include "stats/view.h"
#include "transport/text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int deliver(const char *destination, const struct buffer *text)
{
    static const char file_prefix[] = "file:";

    if (strcmp(destination, "stderr") == 0)
        return file_write_all(STDERR_FILENO, text->bytes, text->size);
    if (strncmp(destination, file_prefix, strlen(file_prefix)) != 0)
        return EINVAL;

    long fd = SYSCALL(openat, AT_FDCWD, destination + strlen(file_prefix),
                      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600);
    if (fd < 0)
        return (int)-fd;

    int error = file_write_all((int)fd, text->bytes, text->size);

    SYSCALL(close, fd);
    return error;
}

void dump_to(const char *destination)
{
    struct spool_view view = spool_view_of_self();
    struct stats_tree tree = {0};
    struct buffer text = {0};
    int error = ENOMEM;

    if (stats_snapshot(&view, &tree) == UCS_OK) {
        text_encode(&tree, &text);
        if (!text.failed)
            error = deliver(destination, &text);
    }
    if (error)
        WARN("can't dump to ", destination, ": ", file_error_text(error));

    buffer_free(&text);
    stats_tree_free(&tree);
}
