#include "cli/command.h"

#include "base/buffer.h"
#include "base/prefix.h"
#include "base/warn.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 8192 };

const char *command_name = "";

int command_error(const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    fflush(stdout);
    WARN(message);
    return EXIT_FAILURE;
}

void command_refuse(const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    WARN(message, " (see `iotree ", command_name, *command_name ? " " : "", "--help`)");
    exit(EXIT_USAGE);
}

int command_flush(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error("can't write the output: %s", strerror(errno));
    return status;
}

bool command_add_prefix(struct buffer *path)
{
    if (prefix_add(path))
        return true;

    command_error("can't find where iotree is installed: %s", strerror(errno));
    return false;
}

bool companion_is_left_out(const char *name)
{
    return strstr(IOTREE_LEFT_OUT, name);
}

static int explain_absence(const char *name)
{
    char option[NAME_MAX] = "";

    for (size_t i = 0; name[i]; i++)
        option[i] = (char)toupper(name[i]);
    return command_error("this installation was built without `iotree %s`; one that is built with "
                         "-DIOTREE_%s=ON has it, and may run on another machine",
                         name, option);
}

/* Commands that need heavy libraries are programs of their own, so that `iotree run` loads none. */
int companion_command(int argc, char **argv)
{
    struct buffer path = {0};

    (void)argc;
    if (companion_is_left_out(argv[0]))
        return explain_absence(argv[0]);
    if (!command_add_prefix(&path))
        return EXIT_FAILURE;

    execv(BUFFER_JOIN(&path, "/lib/iotree/", argv[0]), argv);

    int status = command_error("can't start %s: %s", buffer_text(&path), strerror(errno));

    buffer_free(&path);
    return status;
}
