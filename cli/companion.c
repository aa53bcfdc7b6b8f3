/* Commands that need heavy libraries are programs of their own, so that `iotree run` loads none. */
#include "base/buffer.h"
#include "cli/command.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

bool command_add_prefix(struct buffer *path)
{
    char self[PATH_MAX];

    if (!realpath("/proc/self/exe", self) && !realpath((const char *)getauxval(AT_EXECFN), self)) {
        command_error("can't find where iotree is installed: %s", strerror(errno));
        return false;
    }

    buffer_add_text(path, dirname(dirname(self)));
    return true;
}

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
