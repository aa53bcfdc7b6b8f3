#include "cli/run/program.h"

#include "base/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char default_search_path[] = "/bin:/usr/bin";

/* Gives 0 or an error number. */
static int check_executable(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return errno;
    if (!S_ISREG(file.st_mode))
        return S_ISDIR(file.st_mode) ? EISDIR : EACCES;
    return access(path, X_OK) == 0 ? 0 : errno;
}

/* An empty folder is the current one. */
static int try_folder(char *path, const char *folder, int length, const char *name)
{
    if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, folder, length ? "" : ".", name) >= PATH_MAX)
        return ENAMETOOLONG;
    return check_executable(path);
}

static int search(char *path, const char *folders, const char *name)
{
    int failure = ENOENT;

    for (bool more = true; more;) {
        int length = (int)strcspn(folders, ":");
        int error = try_folder(path, folders, length, name);

        if (!error)
            return 0;

        /* A folder that we may not search gives EACCES too. */
        if (error == EACCES && access(path, F_OK) == 0)
            failure = error;

        more = folders[length] == ':';
        folders += length + 1;
    }
    return failure;
}

static int locate(char *path, const char *name)
{
    const char *folders = getenv("PATH");

    if (!strchr(name, '/'))
        return search(path, folders ? folders : default_search_path, name);
    if (snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX)
        return ENAMETOOLONG;
    return check_executable(path);
}

int program_find(struct program *program, const char *name)
{
    int error = locate(program->path, name);

    program->unprobed = error ? NULL : executable_inspect(AT_FDCWD, program->path).obstacle;
    program->rejects_probes =
        program->unprobed && strcmp(program->unprobed, OBSTACLE_OTHER_LIBC) == 0;
    return error;
}
