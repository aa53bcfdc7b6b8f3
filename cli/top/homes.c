#include "cli/top/homes.h"

#include "base/affix.h"
#include "config/quantity.h"
#include "joblog/jobs/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* It holds a command line. */
enum { LARGEST_MANIFEST = 8 << 20 };

static int open_private(int at, const char *path, uid_t owner)
{
    int fd = openat(at, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat found;

    if (fd >= 0 && fstat(fd, &found) == 0 && found.st_uid == owner &&
        !(found.st_mode & (S_IRWXG | S_IRWXO)))
        return fd;

    listing_close(fd);
    return -1;
}

int homes_open_folder(const char *path, uid_t owner)
{
    struct buffer home = {0};

    job_folder_add_home_of(&home, path);

    int at = open_private(AT_FDCWD, buffer_text(&home), owner);
    int fd = at < 0 ? -1 : open_private(at, path_base(path), owner);

    listing_close(at);
    buffer_free(&home);
    return fd;
}

static bool list_home(const char *home, uid_t owner, void (*found)(const char *path, uid_t owner))
{
    int fd = open_private(AT_FDCWD, home, owner);
    struct buffer names = {0};
    struct buffer path = {0};
    bool is_listed = fd >= 0 && listing_read(fd, &names) == 0;

    EACH_STRING (name, &names) {
        path.size = 0;
        if (starts_with(name, JOB_FOLDER_PREFIX))
            found(BUFFER_JOIN(&path, home, "/", name), owner);
    }

    buffer_free(&path);
    buffer_free(&names);
    listing_close(fd);
    return is_listed;
}

/* Gives how many it refused. */
static size_t list_other_homes(const char *own_home, void (*found)(const char *path, uid_t owner))
{
    struct buffer path = {0};
    struct buffer names = {0};
    size_t start = (size_t)(path_base(own_home) - own_home);
    size_t refused = 0;
    uint64_t owner;

    buffer_add(&path, own_home, start);
    listing_read_path(buffer_text(&path), &names);

    EACH_STRING (name, &names) {
        path.size = MIN(path.size, start);
        if (starts_with(name, HOME_PREFIX) &&
            quantity_whole(span_of(name + strlen(HOME_PREFIX)), UINT32_MAX, &owner) && owner != 0)
            refused += !list_home(BUFFER_JOIN(&path, name), (uid_t)owner, found);
    }

    buffer_free(&names);
    buffer_free(&path);
    return refused;
}

/* Until a user's first job there is no home, which is no failure. */
const char *homes_list(const char *own_home, void (*found)(const char *path, uid_t owner),
                       size_t *refused)
{
    struct stat home;
    bool exists = lstat(own_home, &home) == 0 || errno != ENOENT;
    const char *problem = exists ? job_folder_distrust(own_home) : NULL;

    if (problem)
        return problem;
    if (exists && !list_home(own_home, geteuid(), found))
        return "it can't be listed";

    *refused = geteuid() == 0 ? list_other_homes(own_home, found) : 0;
    return NULL;
}

bool homes_read_manifest(struct manifest *manifest, int folder)
{
    int fd = openat(folder, MANIFEST_NAME, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat found;
    bool is_plain = fd >= 0 && fstat(fd, &found) == 0 && S_ISREG(found.st_mode) &&
                    found.st_size <= LARGEST_MANIFEST;

    *manifest = (struct manifest){0};

    char *room = is_plain ? buffer_reserve(&manifest->memory, (size_t)found.st_size) : NULL;
    ssize_t size = room ? read(fd, room, (size_t)found.st_size) : 0;

    listing_close(fd);
    manifest->memory.size = size > 0 ? (size_t)size : 0;
    return manifest_decode(manifest);
}
