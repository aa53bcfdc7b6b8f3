#include "cli/command.h"

#include "base/warn.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MESSAGE = 8192 };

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

int command_usage_error(const char *command, const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    WARN(message, " (see `iotree ", command, *command ? " " : "", "--help`)");
    return EXIT_USAGE;
}

int command_flush(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error("can't write the output: %s", strerror(errno));
    return status;
}
