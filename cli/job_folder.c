#include "cli/job_folder.h"

#include "cli/command.h"
#include "os/syscall.h"
#include "stats/view.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOB_TEMPLATE "/job-XXXXXX"

/* Processes that outlive the job may add spools while the folder is emptied. */
enum { REMOVAL_ATTEMPTS = 10 };

/* Users and owners come from the kernel, since preloads such as fakeroot change libc's answers. */
static uid_t user_id(void)
{
    return (uid_t)SYSCALL(geteuid);
}

/* Anyone can plant something of this name in a shared place. NULL if it is ours alone. */
static const char *reason_to_distrust(const char *path)
{
    struct stat found = {0};
    long result = SYSCALL(newfstatat, AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW);

    if (result < 0)
        return strerror((int)-result);
    if (S_ISLNK(found.st_mode))
        return "it is a symbolic link";
    if (!S_ISDIR(found.st_mode))
        return strerror(ENOTDIR);
    if (found.st_uid != user_id())
        return "it belongs to another user";
    if (found.st_mode & (S_IRWXG | S_IRWXO))
        return "it is open to other users";
    return NULL;
}

/* Gives what went wrong, or NULL. Either way `path` is the folder that it got to. */
static const char *make_folders(char *path, const char *spool_dir)
{
    char base[PATH_MAX];

    snprintf(path, PATH_MAX, "%s", spool_dir);
    if (!realpath(spool_dir, base))
        return strerror(errno);

    size_t length = (size_t)snprintf(path, PATH_MAX, "%s/iotree-%u", base, user_id());
    if (length + sizeof JOB_TEMPLATE > PATH_MAX)
        return strerror(ENAMETOOLONG);
    if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return strerror(errno);

    const char *reason = reason_to_distrust(path);
    if (reason)
        return reason;

    memcpy(path + length, JOB_TEMPLATE, sizeof JOB_TEMPLATE);
    return mkdtemp(path) ? NULL : strerror(errno);
}

bool job_folder_create(struct job_folder *folder, const char *spool_dir)
{
    mode_t users_mask = umask(S_IRWXG | S_IRWXO);
    const char *problem = make_folders(folder->path, spool_dir);

    umask(users_mask);
    if (problem)
        command_error("can't keep counters in %s: %s (choose another folder with IOTREE_SPOOL_DIR)",
                      folder->path, problem);
    return !problem;
}

static void remove_files(const char *path)
{
    DIR *listing = opendir(path);

    if (!listing)
        return;

    for (const struct dirent *entry; (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

void job_folder_remove(const struct job_folder *folder)
{
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS; attempt++) {
        remove_files(folder->path);
        if (rmdir(folder->path) == 0 || errno == ENOENT)
            return;
    }
    command_error("can't remove %s: %s", folder->path, strerror(errno));
}

void job_folder_request_dumps(const struct job_folder *folder, pid_t except)
{
    DIR *listing = opendir(folder->path);

    if (!listing)
        return;

    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strtol(entry->d_name, NULL, 10) != except)
            spool_request_dump_of(dirfd(listing), entry->d_name);
    closedir(listing);
}
