#include "base/warn.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/syscall.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <unistd.h>

struct warn_route warn_route;

void warn_from_program(const char *folder)
{
    if (!warn_route.guards_stderr)
        warn_route.first_stderr = file_id_of(STDERR_FILENO);
    warn_route.guards_stderr = true;
    warn_route.folder = folder;
}

bool warn_has_first_stderr(void)
{
    return !warn_route.guards_stderr || file_is_open_on(STDERR_FILENO, warn_route.first_stderr);
}

/* A link needs no descriptor, and is under no limit on the size of files. */
static void leave_in_folder(const char *folder, struct buffer *line)
{
    struct buffer name = {0};
    struct buffer text = {0};

    BUFFER_JOIN(&name, folder, "/" WARNING_PREFIX);
    buffer_add_unsigned(&name, hash_text(0, buffer_text(line)));
    buffer_add_padded(&text, clock_steady_ns(), WARNING_TIME_DIGITS);
    buffer_add(&text, line->bytes, MIN(line->size, PATH_MAX - 1 - WARNING_TIME_DIGITS));
    SYSCALL(symlinkat, buffer_text(&text), AT_FDCWD, buffer_text(&name));

    buffer_free(&name);
    buffer_free(&text);
}

void warn_pieces(const char *const *pieces)
{
    const char *folder = warn_route.folder;
    struct buffer line = {0};

    buffer_add_text(&line, "iotree: ");
    for (; *pieces; pieces++)
        escape_line(&line, *pieces);

    if (folder) {
        leave_in_folder(folder, &line);
    } else if (warn_has_first_stderr()) {
        buffer_add_char(&line, '\n');
        file_write_all(STDERR_FILENO, line.bytes, line.size);
    }
    buffer_free(&line);
}
