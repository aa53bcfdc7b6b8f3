/* Commands that need heavy libraries are programs of their own, so that `iotree run` loads none. */
#include "bytes/buffer.h"
#include "cli/command.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int companion_command(int argc, char **argv)
{
    struct buffer path = {0};

    (void)argc;
    if (!command_add_prefix(&path))
        return EXIT_FAILURE;

    buffer_add_text(&path, "/lib/iotree/");
    buffer_add_text(&path, argv[0]);
    execv(buffer_text(&path), argv);

    int status = command_error("can't start %s: %s", buffer_text(&path), strerror(errno));

    buffer_free(&path);
    return status;
}
