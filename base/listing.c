#include "base/listing.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/syscall.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 32 << 10 };

#define COARSEST_STAMP_NS (20 * NS_PER_MS)

int listing_open(int at, const char *path)
{
    return (int)SYSCALL(openat, at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void listing_close(int folder)
{
    if (folder >= 0)
        SYSCALL(close, folder);
}

/* The kernel's stamps are coarse, so a change just after a recent one may leave the same stamp. */
bool folder_has_changed(struct folder_watch *watch, int folder)
{
    struct folder_watch before = *watch;
    struct stat found = {0};

    SYSCALL(fstat, folder, &found);

    uint64_t changed_ns = clock_ns_of(found.st_mtim);

    *watch = (struct folder_watch){changed_ns, clock_unix_ns() - changed_ns < COARSEST_STAMP_NS};
    return before.is_fresh || changed_ns != before.changed_ns;
}

int listing_read(int folder, struct buffer *names)
{
    struct buffer room = {0};
    char *chunk = buffer_reserve(&room, CHUNK);
    long size = chunk ? SYSCALL(lseek, folder, 0, SEEK_SET) : -ENOMEM;

    while (size >= 0 && (size = SYSCALL(getdents64, folder, chunk, CHUNK)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(chunk + at);

            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                strings_add(names, entry->d_name);
            at += entry->d_reclen;
        }
    }

    buffer_free(&room);
    return names->failed ? ENOMEM : (int)-size;
}

int listing_read_path(const char *path, struct buffer *names)
{
    int folder = listing_open(AT_FDCWD, path);
    int error = folder < 0 ? -folder : listing_read(folder, names);

    listing_close(folder);
    return error;
}

int listing_load(int folder, const char *name, struct buffer *contents)
{
    return buffer_add_file_at(contents, folder, name, O_NOFOLLOW | O_NONBLOCK);
}

static int write_file(int folder, const char *name, int flags, const struct buffer *contents)
{
    flags |= O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

    long fd = contents->failed ? -ENOMEM : SYSCALL(openat, folder, name, flags, 0600);

    if (fd < 0)
        return (int)-fd;

    SYSCALL(fchmod, fd, 0600); /* whatever the program's umask */

    int error = file_write_all((int)fd, contents->bytes, contents->size);

    SYSCALL(close, fd);
    return error;
}

int listing_store(int folder, const char *name, const struct buffer *contents)
{
    struct buffer draft = {0};

    BUFFER_JOIN(&draft, name, ".new");

    int error = draft.failed ? ENOMEM : write_file(folder, draft.bytes, O_TRUNC, contents);

    if (!error)
        error = (int)-SYSCALL(renameat, folder, draft.bytes, folder, name);
    buffer_free(&draft);
    return error;
}

int listing_append(int folder, const char *name, const struct buffer *contents)
{
    return write_file(folder, name, O_APPEND, contents);
}

void path_add_absolute(struct buffer *out, const char *path)
{
    char *here = path[0] == '/' ? NULL : buffer_reserve(out, PATH_MAX);

    if (here && SYSCALL(getcwd, here, PATH_MAX) > 0 && here[0] == '/') {
        out->size += strlen(here);
        if (strcmp(path, ".") == 0)
            return;
        if (here[1])
            buffer_add_char(out, '/');
        if (strncmp(path, "./", 2) == 0)
            path += 2;
    }
    buffer_add_text(out, path);
}

bool path_is_folder(const char *path)
{
    struct stat found = {0};

    return SYSCALL(newfstatat, AT_FDCWD, path, &found, 0) == 0 && S_ISDIR(found.st_mode);
}

bool path_is_same_file(const char *a, const char *b)
{
    struct stat x = {0};
    struct stat y = {0};

    return SYSCALL(newfstatat, AT_FDCWD, a, &x, 0) == 0 &&
           SYSCALL(newfstatat, AT_FDCWD, b, &y, 0) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

const char *own_command_line(struct buffer *line)
{
    buffer_add_file(line, "/proc/self/cmdline");
    for (size_t i = 0; i + 1 < line->size; i++)
        if (!line->bytes[i])
            line->bytes[i] = ' ';
    return line->size ? buffer_text(line) : program_invocation_name;
}
