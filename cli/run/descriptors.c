#include "cli/run/descriptors.h"

#include "base/file.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

void descriptors_plug_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC); /* takes the lowest free number */
}

void descriptors_release(int kept)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    descriptors_plug_closed_streams();

    file_close_range(STDERR_FILENO + 1, kept - 1);
    file_close_range(kept + 1, UINT_MAX);
}
