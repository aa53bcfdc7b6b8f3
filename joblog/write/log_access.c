#include "joblog/write/log_access.h"

#include "base/clock.h"
#include "base/glibc.h"
#include "base/listing.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Making a folder that has its mode and group from the first moment that it has its name. glibc
 * exports stat only from 2.33 on, so its calls are raw. */

enum { STACK_SIZE = 64 << 10 };

struct wish {
    const char *path;
    mode_t mode;
    gid_t group;
};

static int make_in_child(void *argument)
{
    const struct wish *wish = argument;

    SYSCALL(umask, 0);
    return (int)-SYSCALL(mkdirat, AT_FDCWD, wish->path, wish->mode);
}

/* A chmod afterwards would clear the set-group-id bit for a user outside the group, and the umask
 * belongs to all of the program's threads. So a child makes the folder, and sends no signal as it
 * ends. Gives 0 or an error number, or -1 if there can be no child. */
static int make_without_umask(struct wish wish)
{
    char *stack = pages_map(STACK_SIZE);
    uint64_t signals = signals_block();
    int child =
        stack ? libc_clone(make_in_child, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, &wish) : -1;
    int status = 0;

    if (child > 0)
        SYSCALL(wait4, child, &status, __WALL, NULL);
    signals_restore(signals);
    pages_unmap(stack, STACK_SIZE);
    return child > 0 ? WEXITSTATUS(status) : -1;
}

/* What was meant for one group is not given to another. */
static mode_t as_for_others(mode_t mode)
{
    return (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3;
}

static int rename_unless_taken(const char *from, const char *to)
{
    long result = SYSCALL(renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);

    /* NFS has no such flag. A plain rename replaces at most an empty folder. */
    if (result == -EINVAL || result == -ENOSYS)
        result = SYSCALL(renameat, AT_FDCWD, from, AT_FDCWD, to);
    return (int)-result;
}

static int make_by_draft(struct wish wish, const char *parent)
{
    struct buffer draft = {0};

    BUFFER_JOIN(&draft, parent, "/.iotree-");
    buffer_add_unsigned(&draft, clock_unix_ns() ^ (uint64_t)getpid() << 40);

    const char *path = buffer_text(&draft);
    int error = (int)-SYSCALL(mkdirat, AT_FDCWD, path, S_IRWXU);
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int fd = error ? -error : (int)SYSCALL(openat, AT_FDCWD, path, flags);

    if (fd >= 0) {
        bool has_group = SYSCALL(fchown, fd, -1, wish.group) == 0;

        SYSCALL(fchmod, fd, has_group ? wish.mode : as_for_others(wish.mode));
    }
    error = fd < 0 ? -fd : rename_unless_taken(path, wish.path);
    if (error)
        SYSCALL(unlinkat, AT_FDCWD, path, AT_REMOVEDIR);

    listing_close(fd);
    buffer_free(&draft);
    return error;
}

static bool can_give(gid_t group)
{
    return geteuid() == 0 || getegid() == group || group_member(group);
}

/* Gives 0 or an error number. */
static int make_folder(struct wish wish)
{
    struct buffer parent = {0};
    struct stat above = {0};

    buffer_add(&parent, wish.path, (size_t)(path_base(wish.path) - wish.path));
    SYSCALL(newfstatat, AT_FDCWD, BUFFER_JOIN(&parent, "."), &above, 0);

    bool is_handed_down = above.st_mode & S_ISGID;
    bool gets_group = (is_handed_down ? above.st_gid : getegid()) == wish.group;
    bool comes_right = gets_group && (is_handed_down || !(wish.mode & S_ISGID));
    int error = -1;

    if (comes_right || !can_give(wish.group)) {
        wish.mode = gets_group ? wish.mode : as_for_others(wish.mode);
        error = make_without_umask(wish);
    }
    if (error < 0)
        error = make_by_draft(wish, buffer_text(&parent));

    buffer_free(&parent);
    return error;
}

/* The group that reads logs. */

/* Its entry lists all its members. */
enum { LARGEST_GROUP_ENTRY = 16 << 20 };

/* Not getgrnam, whose result the profiled program may be holding. */
struct log_group log_group_find(const char *name)
{
    uint64_t number = 0;

    if (!*name || quantity_whole(span_of(name), UINT32_MAX - 1, &number))
        return (struct log_group){*name != '\0', (gid_t)number};

    char *room = pages_map(LARGEST_GROUP_ENTRY);
    struct group entry = {0};
    struct group *found = NULL;

    if (room)
        getgrnam_r(name, &entry, room, LARGEST_GROUP_ENTRY, &found);
    if (!found)
        WARN("IOTREE_LOG_GROUP=", name, ": there is no such group, so logs stay private");

    pages_unmap(room, LARGEST_GROUP_ENTRY);
    return (struct log_group){found != NULL, entry.gr_gid};
}

/* An owner may always give a file the group that it has. */
void log_group_admit(struct log_group group, int fd)
{
    if (group.is_set && SYSCALL(fchown, fd, -1, group.id) == 0)
        SYSCALL(fchmod, fd, S_IRUSR | S_IWUSR | S_IRGRP);
}

bool log_group_reaches(struct log_group group, const char *folder)
{
    struct stat found = {0};

    SYSCALL(newfstatat, AT_FDCWD, folder, &found, 0);
    return can_give(group.id) || ((found.st_mode & S_ISGID) && found.st_gid == group.id);
}

int log_group_make_folder(struct log_group group, const char *path)
{
    if (!group.is_set)
        return (int)-SYSCALL(mkdirat, AT_FDCWD, path, S_IRWXU);
    return make_folder((struct wish){path, S_IRWXU | S_IRGRP | S_IXGRP, group.id});
}

/* Folders by date. */

/* A site may keep a year on another disk, so the links of those who run it are followed. */
static bool enter_or_make(const char *path, const struct stat *top)
{
    struct stat found = {0};

    if (SYSCALL(newfstatat, AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW) == -ENOENT) {
        make_folder((struct wish){path, (top->st_mode & ALLPERMS) | S_IRWXU, top->st_gid});
        SYSCALL(newfstatat, AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW);
    }

    if (S_ISLNK(found.st_mode) &&
        (found.st_uid == 0 || found.st_uid == top->st_uid || found.st_uid == geteuid()))
        SYSCALL(newfstatat, AT_FDCWD, path, &found, 0);
    return S_ISDIR(found.st_mode);
}

void log_add_date_folders(struct buffer *path, const struct tm *day)
{
    const int numbers[] = {day->tm_year + 1900, day->tm_mon + 1, day->tm_mday};
    size_t usable = path->size;
    struct stat top = {0};

    if (SYSCALL(newfstatat, AT_FDCWD, path->size ? buffer_text(path) : ".", &top, 0) != 0)
        return;

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_add_signed(path, numbers[i]);
        if (!enter_or_make(buffer_text(path), &top))
            break;

        buffer_add_char(path, '/');
        if (SYSCALL(faccessat, AT_FDCWD, buffer_text(path), W_OK | X_OK) == 0)
            usable = path->size;
    }
    path->size = usable;
}
