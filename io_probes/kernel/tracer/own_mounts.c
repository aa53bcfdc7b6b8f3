#include "io_probes/kernel/tracer/own_mounts.h"

#include "base/listing.h"

#include <mntent.h>
#include <stdio.h>

static bool has_any;
static struct buffer earlier; /* strings: what `list_served` gave before the job's first mount */

/* An overlay may have FUSE beneath it, as a container's image has. */
static void list_served(struct proc_id id, struct buffer *points)
{
    FILE *table = setmntent(proc_path(id, "mounts", -1).text, "re");

    for (const struct mntent *mount; table && (mount = getmntent(table));)
        if (starts_with(mount->mnt_type, "fuse") || strcmp(mount->mnt_type, "overlay") == 0)
            strings_add(points, mount->mnt_dir);
    if (table)
        endmntent(table);
}

void own_mounts_note(const char *type)
{
    if (has_any || !starts_with(type, "fuse"))
        return;

    has_any = true;
    list_served((struct proc_id){getpid(), 0}, &earlier);
}

static bool has_our_root(const struct traced_thread *thread)
{
    struct stat ours = {0};
    struct stat theirs = {0};

    stat("/proc/self/ns/mnt", &ours);
    stat(proc_path(thread_proc_id(thread), "ns/mnt", -1).text, &theirs);
    return ours.st_ino == theirs.st_ino && !thread->process->root_length;
}

/* A container's root has the same name as ours. */
static bool was_there(const struct traced_thread *thread, const char *point)
{
    if (strcmp(point, "/") == 0 && !has_our_root(thread))
        return false;

    EACH_STRING (known, &earlier)
        if (strcmp(known, point) == 0)
            return true;
    return false;
}

bool own_mounts_may_hold(const struct traced_thread *thread, const char *path)
{
    struct buffer points = {0};
    bool may = has_any && *path != '/';

    if (has_any)
        list_served(thread_proc_id(thread), &points);
    EACH_STRING (point, &points)
        may |= path_is_under_mount(path, point) && !was_there(thread, point);

    buffer_free(&points);
    return may;
}
