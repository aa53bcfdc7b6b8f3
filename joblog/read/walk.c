#include "joblog/read/walk.h"

#include "base/hash.h"
#include "base/id_table.h"
#include "base/listing.h"
#include "joblog/darshan/header.h"
#include "joblog/read/late.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

struct folder_entries {
    int fd;
    int count;
    struct dirent **entries;
    struct id_table late_names; /* by the hash of their stems */
};

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Some file systems leave the types out of their listings. */
static void learn_type(int folder, struct dirent *entry)
{
    struct stat status;

    if (entry->d_type == DT_UNKNOWN &&
        fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        entry->d_type = IFTODT(status.st_mode);
}

/* Gives 0 or an error number. */
static int read_entries(struct folder_entries *folder, const char *path, bool is_in_order)
{
    folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd < 0)
        return errno;

    folder->count =
        scandirat(folder->fd, ".", &folder->entries, is_visible, is_in_order ? versionsort : NULL);
    if (folder->count < 0)
        return errno;

    for (int i = 0; i < folder->count; i++) {
        char *name = folder->entries[i]->d_name;

        learn_type(folder->fd, folder->entries[i]);
        if (!ends_with(name, LATE_SUFFIX))
            continue;

        union id_value *late = id_table_place(
            &folder->late_names, hash_bytes(0, name, strlen(name) - strlen(LATE_SUFFIX)));

        if (!late)
            return ENOMEM;
        late->pointer = name;
    }
    return 0;
}

static void free_entries(struct folder_entries *folder)
{
    for (int i = 0; i < folder->count; i++)
        free(folder->entries[i]);
    free(folder->entries);
    id_table_free(&folder->late_names);
    listing_close(folder->fd);
}

static bool visit_file(const struct log_walk *walk, const struct folder_entries *folder,
                       const struct dirent *entry, const char *path)
{
    const char *name = entry->d_name;
    size_t stem = log_file_stem_length(name);

    if (name[stem]) {
        const char *late = id_table_get(&folder->late_names, hash_bytes(0, name, stem)).pointer;

        return walk->visit(walk->context, &(struct found_log){path, name, late, folder->fd});
    }

    if (ends_with(name, LOG_SUFFIX ".gz"))
        walk->skip(walk->context, path, "is compressed as a whole, as Darshan 2.x logs are");
    else if (entry->d_type == DT_LNK && path_is_folder(path))
        walk->skip(walk->context, path, "is a link to a folder, which is not followed");
    return true;
}

static int walk_folder(const struct log_walk *walk, struct buffer *path);

static bool visit_subfolder(const struct log_walk *walk, struct buffer *path)
{
    size_t size = path->size;
    int error = ends_with(buffer_text(path), LATE_SUFFIX) ? 0 : walk_folder(walk, path);

    path->size = size;
    if (error && error != ECANCELED)
        walk->skip(walk->context, buffer_text(path), strerror(error));
    return error != ECANCELED;
}

/* It adds to `path`. */
static int walk_folder(const struct log_walk *walk, struct buffer *path)
{
    struct folder_entries folder = {0};
    int error = read_entries(&folder, buffer_text(path), walk->is_in_order);

    if (!ends_with(buffer_text(path), "/"))
        buffer_add_char(path, '/');

    size_t size = path->size;

    for (int of_folders = 0; of_folders <= 1; of_folders++) {
        for (int i = 0; i < folder.count && !error; i++) {
            const struct dirent *entry = folder.entries[i];

            if ((entry->d_type == DT_DIR) != of_folders)
                continue;

            path->size = size;
            buffer_add_text(path, entry->d_name);
            if (!(of_folders ? visit_subfolder(walk, path)
                             : visit_file(walk, &folder, entry, buffer_text(path))))
                error = ECANCELED;
        }
    }

    free_entries(&folder);
    return path->failed ? ENOMEM : error;
}

int logs_walk(const char *top, const struct log_walk *walk)
{
    struct buffer path = {0};

    buffer_add_text(&path, top);

    int error = walk_folder(walk, &path);

    buffer_free(&path);
    return error;
}
