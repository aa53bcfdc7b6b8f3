#include "base/warn.h"

#include "base/escape.h"
#include "base/file.h"

#include <unistd.h>

void warn_pieces(const char *const *pieces)
{
    struct buffer line = {0};

    buffer_add_text(&line, "iotree: ");
    for (; *pieces; pieces++)
        escape_line(&line, *pieces);
    buffer_add_char(&line, '\n');

    file_write_all(STDERR_FILENO, line.bytes, line.size);
    buffer_free(&line);
}
