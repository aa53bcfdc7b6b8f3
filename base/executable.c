#include "base/executable.h"

#include "base/file.h"
#include "base/syscall.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define OBSTACLE_STATIC "statically linked"

/* The kernel's limits on "#!" lines. */
enum { LONGEST_FIRST_LINE = 256, MOST_INTERPRETERS = 5 };

enum { SEGMENTS_AT_ONCE = 4, LONGEST_LOADER = 128 };

/* The linker defines it: the header of the object that this code is in. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

union first_bytes {
    Elf64_Ehdr header;
    char line[LONGEST_FIRST_LINE + 1];
};

static long read_at(long fd, void *bytes, size_t size, uint64_t offset)
{
    return file_own(OWN_READ, SYSCALL(pread64, fd, bytes, size, offset));
}

static bool has_soname(int fd, const Elf64_Phdr *dynamic)
{
    Elf64_Dyn entry = {0};

    for (size_t at = 0; at < dynamic->p_filesz; at += sizeof entry) {
        if (read_at(fd, &entry, sizeof entry, dynamic->p_offset + at) != sizeof entry ||
            entry.d_tag == DT_NULL)
            return false;
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

/* Room for the path of a program's loader. It starts as zeros. */
struct loader_room {
    char *path;
    size_t size;
};

static void inspect_loader(struct executable *program, int fd, const Elf64_Phdr *segment,
                           struct loader_room room)
{
    const char *loader = room.path;

    read_at(fd, room.path, room.size - 1, segment->p_offset);
    if (strstr(loader, "ld-musl") || strstr(loader, "uClibc")) {
        program->obstacle = OBSTACLE_OTHER_LIBC;
        program->rejects_preload = true;
    }
}

/* The loader names no interpreter either, yet it preloads when it is run as a command. Its soname
 * tells it from a static program that is position-independent. */
static void inspect_linking(struct executable *program, int fd, const Elf64_Ehdr *header,
                            struct loader_room room)
{
    Elf64_Phdr segments[SEGMENTS_AT_ONCE] = {0};

    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != own_header.e_machine) {
        program->obstacle = "built for another architecture";
        program->rejects_preload = true;
        return;
    }

    for (size_t i = 0; i < header->e_phnum; i++) {
        const Elf64_Phdr *segment = &segments[i % SEGMENTS_AT_ONCE];

        if (segment == segments &&
            read_at(fd, segments, sizeof segments, header->e_phoff + i * sizeof *segment) <
                (long)sizeof *segment)
            return;
        if (segment->p_type == PT_INTERP) {
            inspect_loader(program, fd, segment, room);
            return;
        }
        if (segment->p_type == PT_DYNAMIC && has_soname(fd, segment))
            return;
    }
    program->obstacle = OBSTACLE_STATIC;
}

static bool may_gain_privileges(int fd)
{
    struct statfs mount = {0};

    SYSCALL(fstatfs, fd, &mount);
    return !(mount.f_flags & ST_NOSUID) && SYSCALL(prctl, PR_GET_NO_NEW_PRIVS) != 1;
}

/* The loader ignores LD_PRELOAD in a program whose effective ids are not its real ones. */
static const char *privilege_obstacle(int fd, const struct stat *file)
{
    bool sets_user = (file->st_mode & S_ISUID) && may_gain_privileges(fd);
    bool sets_group =
        (file->st_mode & S_ISGID) && (file->st_mode & S_IXGRP) && may_gain_privileges(fd);
    long user = SYSCALL(getuid);

    if ((sets_user ? file->st_uid : SYSCALL(geteuid)) != user)
        return "setuid";
    if ((sets_group ? file->st_gid : SYSCALL(getegid)) != SYSCALL(getgid))
        return "setgid";
    if (user != 0 && SYSCALL(fgetxattr, fd, "security.capability") > 0 && may_gain_privileges(fd))
        return "given file capabilities";
    return NULL;
}

/* Gives the interpreter of a script, which lies in `first`; else NULL. */
static const char *inspect_file(struct executable *program, int at, const char *path,
                                union first_bytes *first)
{
    struct stat file = {0};

    if (SYSCALL(newfstatat, at, path, &file, AT_EMPTY_PATH) < 0 || !S_ISREG(file.st_mode) ||
        (*path && SYSCALL(faccessat, at, path, X_OK) < 0))
        return NULL;

    int fd = *path ? (int)SYSCALL(openat, at, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : at;
    long size = read_at(fd, first, LONGEST_FIRST_LINE, 0);
    char *interpreter = NULL;

    program->exists = true;
    first->line[size > 0 ? size : 0] = '\0';
    if (strncmp(first->line, "#!", 2) == 0) {
        interpreter = first->line + 2 + strspn(first->line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
    } else {
        char loader[LONGEST_LOADER] = "";

        if (size >= (long)sizeof first->header && memcmp(first->line, ELFMAG, SELFMAG) == 0)
            inspect_linking(program, fd, &first->header,
                            (struct loader_room){loader, sizeof loader});
        if (!program->obstacle)
            program->obstacle = privilege_obstacle(fd, &file);
    }

    if (fd >= 0 && fd != at)
        SYSCALL(close, fd);
    return interpreter;
}

/* Of a script, only its interpreter matters. */
struct executable executable_inspect(int at, const char *path)
{
    struct executable program = {0};
    union first_bytes first = {0};

    for (int depth = 0; path && depth <= MOST_INTERPRETERS; depth++, at = AT_FDCWD)
        path = inspect_file(&program, at, path, &first);
    return program;
}

bool obstacle_yields_to_tracer(const char *text)
{
    return text && (strstr(text, OBSTACLE_STATIC) || strstr(text, OBSTACLE_OTHER_LIBC));
}

void executable_read_loader(int fd, char *path, size_t size)
{
    Elf64_Ehdr header = {0};

    memset(path, 0, size);
    read_at(fd, &header, sizeof header, 0);
    inspect_linking(&(struct executable){0}, fd, &header, (struct loader_room){path, size});
}

/* An empty folder is the current one. */
static struct executable inspect_within(const char *folder, size_t length, const char *name)
{
    size_t name_size = strlen(name) + 1;

    if (length + name_size >= PATH_MAX)
        return (struct executable){0};

    char path[length + 1 + name_size];

    memcpy(path, folder, length);
    path[length] = '/';
    memcpy(path + length + (length > 0), name, name_size);
    return executable_inspect(AT_FDCWD, path);
}

struct executable executable_search(const char *folders, const char *name)
{
    if (strchr(name, '/'))
        return executable_inspect(AT_FDCWD, name);

    for (const char *folder = *folders ? folders : "/bin:/usr/bin";;) {
        size_t length = strcspn(folder, ":");
        struct executable program = inspect_within(folder, length, name);

        if (program.exists || !folder[length])
            return program;
        folder += length + 1;
    }
}
