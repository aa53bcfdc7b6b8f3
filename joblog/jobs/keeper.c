#include "joblog/jobs/keeper.h"

#include "base/hash.h"
#include "base/syscall.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/plan.h"
#include "joblog/jobs/spool_name.h"
#include "stats/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* System calls are raw here, so that an enclosing `iotree run` doesn't count them. */

/* Descriptors that are left for other work. */
enum { SPARE_DESCRIPTORS = 32 };

struct kept {
    int fd; /* -1 for a link, whose target follows the name */
    char name[];
};

static bool has_spare_descriptors(long fd)
{
    struct rlimit limit = {0};

    SYSCALL(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    return (rlim_t)fd + SPARE_DESCRIPTORS < limit.rlim_cur;
}

static long open_to_keep(int folder, const char *name)
{
    return SYSCALL(openat, folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static void free_kept(struct kept *kept)
{
    if (kept)
        listing_close(kept->fd);
    free(kept);
}

/* NULL if it is gone already. A file that can't be held is only remembered. */
static struct kept *take_hold(int folder, const char *name)
{
    char target[PATH_MAX];
    long fd = open_to_keep(folder, name);
    long length = fd == -ELOOP ? SYSCALL(readlinkat, folder, name, target, sizeof target - 1) : 0;
    struct kept *kept =
        fd == -ENOENT || length < 0 ? NULL : calloc(1, sizeof *kept + strlen(name) + length + 2);

    if (fd >= 0 && (!kept || !has_spare_descriptors(fd))) {
        listing_close((int)fd);
        fd = -1;
    }
    if (kept) {
        kept->fd = fd < 0 ? -1 : (int)fd;
        memcpy(stpcpy(kept->name, name) + 1, target, (size_t)length);
    }
    return kept;
}

/* Drafts and plans are about to be renamed, and orders removed. NFS hides a removed file that is
 * open under a name with a dot. */
static bool is_worth_keeping(const char *name)
{
    return name[0] != '.' && !ends_with(name, ".new") && !starts_with(name, PLAN_NAME) &&
           !ends_with(name, DUMP_ORDER_SUFFIX);
}

static void hold_news(struct keeper *keeper, int folder, struct buffer *news)
{
    struct buffer names = {0};

    listing_read(folder, &names);
    EACH_STRING (name, &names) {
        uint64_t id = hash_text(0, name);

        if (id_table_get(&keeper->kept, id).pointer)
            continue;

        struct kept *kept = is_worth_keeping(name) ? take_hold(folder, name) : NULL;
        union id_value *place = kept ? id_table_place(&keeper->kept, id) : NULL;

        if (place)
            place->pointer = kept;
        else
            free_kept(kept);
        strings_add(news, name);
    }
    buffer_free(&names);
}

static bool is_spool(const struct kept *kept)
{
    return ends_with(kept->name, ".spool") || strcmp(kept->name, OBSERVER_SPOOL_NAME) == 0;
}

/* A spool's file is far longer than the part that is in use. */
static size_t size_to_copy(const struct kept *kept)
{
    struct spool_header header = {0};
    struct stat found = {0};

    SYSCALL(fstat, kept->fd, &found);
    if (!is_spool(kept))
        return (size_t)found.st_size;

    SYSCALL(pread64, kept->fd, &header, sizeof header, 0);
    return MIN(header.reserved, (size_t)found.st_size);
}

/* The copy is what is held from now on, since others may add to it. */
static void copy_back(struct kept *kept, int folder)
{
    long copy = SYSCALL(openat, folder, kept->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    size_t size = size_to_copy(kept);
    off_t at = 0;

    if (copy < 0)
        return;

    SYSCALL(fchmod, copy, 0600); /* whatever the umask */
    while ((size_t)at < size && SYSCALL(sendfile, copy, kept->fd, &at, size - (size_t)at) > 0)
        continue;

    listing_close(kept->fd);
    kept->fd = (int)copy;
}

static bool is_missing(int folder, const char *name)
{
    struct stat found = {0};

    return SYSCALL(newfstatat, folder, name, &found, AT_SYMLINK_NOFOLLOW) == -ENOENT;
}

/* A copy of a spool would miss what its program counts later. Gives how many were missing. */
static size_t put_back(struct keeper *keeper, int folder, bool with_spools)
{
    union id_value value;
    size_t missing = 0;
    uint64_t id;

    for (size_t at = 0; id_table_next(&keeper->kept, &at, &id, &value);) {
        struct kept *kept = value.pointer;
        const char *target = kept->name + strlen(kept->name) + 1;

        if ((!with_spools && is_spool(kept)) || !is_missing(folder, kept->name))
            continue;

        missing++;
        if (*target)
            SYSCALL(symlinkat, target, folder, kept->name);
        else if (kept->fd >= 0)
            copy_back(kept, folder);
        if (strcmp(kept->name, MANIFEST_NAME) == 0)
            manifest_hold(keeper->path, keeper->manifest);
    }
    return missing;
}

int keeper_manifest_descriptor(const struct keeper *keeper)
{
    const struct kept *kept = id_table_get(&keeper->kept, hash_text(0, MANIFEST_NAME)).pointer;

    return kept ? kept->fd : -1;
}

/* A folder is also gone once another has written the job's log, as an aborting rank does. */
static int open_or_restore(struct keeper *keeper)
{
    int folder = listing_open(AT_FDCWD, keeper->path);

    if (folder != -ENOENT || LOAD(keeper->manifest->is_finished) ||
        keeper_manifest_descriptor(keeper) < 0 || !job_folder_recreate(keeper->path))
        return folder;

    folder = listing_open(AT_FDCWD, keeper->path);
    keeper->removals++;
    put_back(keeper, folder, false);
    return folder;
}

void keeper_look(struct keeper *keeper, struct buffer *news)
{
    int folder = open_or_restore(keeper);

    if (folder >= 0 && folder_has_changed(&keeper->watch, folder))
        hold_news(keeper, folder, news);
    listing_close(folder);
}

void keeper_let_go(struct keeper *keeper, const char *name)
{
    uint64_t id = hash_text(0, name);

    free_kept(id_table_get(&keeper->kept, id).pointer);
    id_table_remove(&keeper->kept, id);
}

/* Ranks remove the spools that their log holds, and list them. */
static void let_go_of_logged(struct keeper *keeper, int folder)
{
    struct buffer names = {0};

    listing_load(folder, LOGGED_SPOOLS_NAME, &names);
    buffer_text(&names);
    EACH_STRING (name, &names)
        keeper_let_go(keeper, name);
    buffer_free(&names);
}

static void note_removal(const struct keeper *keeper, int folder)
{
    const struct spool_name note = {clock_steady_ns(), keeper->manifest->owner, SPOOL_REMOVAL};
    char name[SPOOL_NAME_ROOM];
    struct buffer home = {0};

    spool_name_format(&note, name);
    job_folder_add_home_of(&home, keeper->path);
    SYSCALL(symlinkat, buffer_text(&home), folder, name);
    buffer_free(&home);
}

void keeper_finish(struct keeper *keeper)
{
    int folder = open_or_restore(keeper);
    union id_value value;
    uint64_t id;

    if (folder >= 0 && !LOAD(keeper->manifest->is_finished)) {
        let_go_of_logged(keeper, folder);
        if (put_back(keeper, folder, true) > 0 || keeper->removals > 0)
            note_removal(keeper, folder);
    }

    for (size_t at = 0; id_table_next(&keeper->kept, &at, &id, &value);)
        free_kept(value.pointer);
    id_table_free(&keeper->kept);
    listing_close(folder);
}
