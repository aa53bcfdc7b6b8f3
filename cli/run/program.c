#include "cli/run/program.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on "#!" lines. */
enum { LONGEST_FIRST_LINE = 256, MOST_INTERPRETERS = 5 };

enum { OUR_ELF_CLASS = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32 };

static const char default_search_path[] = "/bin:/usr/bin";

static bool read_at(int fd, void *object, size_t size, size_t offset)
{
    return pread(fd, object, size, (off_t)offset) == (ssize_t)size;
}

static bool has_soname(int fd, const ElfW(Phdr) * dynamic)
{
    ElfW(Dyn) entry;

    for (size_t at = 0; at < dynamic->p_filesz; at += sizeof entry) {
        if (!read_at(fd, &entry, sizeof entry, dynamic->p_offset + at))
            return false;
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

/* The loader names no interpreter either, yet it preloads when it is run as a command. Its soname
 * tells it from a static program that is position-independent. */
static bool is_static(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;

    for (size_t i = 0; i < header->e_phnum; i++) {
        if (!read_at(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment))
            return false;
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
            return false;
    }
    return true;
}

static const char *linking_obstacle(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *obstacle = NULL;
    ElfW(Ehdr) header;

    if (fd < 0)
        return NULL;

    if (read_at(fd, &header, sizeof header, 0) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        if (header.e_ident[EI_CLASS] != OUR_ELF_CLASS)
            obstacle = "built for another word size";
        else if (is_static(fd, &header))
            obstacle = "statically linked";
    }
    close(fd);
    return obstacle;
}

static bool may_gain_privileges(const char *path)
{
    struct statvfs mount;

    if (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID))
        return false;
    return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
}

/* The loader ignores our LD_PRELOAD in a program that starts with other rights than its caller. */
static const char *privilege_obstacle(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0 || !may_gain_privileges(path))
        return NULL;

    if ((file.st_mode & S_ISUID) && file.st_uid != getuid())
        return "setuid";
    if ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP) && file.st_gid != getgid())
        return "setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "given file capabilities";
    return NULL;
}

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

/* Of a script, only its interpreter matters. */
static const char *obstacle_in(const char *path, int interpreters)
{
    char line[LONGEST_FIRST_LINE + 1];

    if (interpreters > MOST_INTERPRETERS || check_executable(path) != 0)
        return NULL;

    file_read_text(path, line, sizeof line);
    if (strncmp(line, "#!", 2) == 0) {
        char *interpreter = line + 2 + strspn(line + 2, " \t");

        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return obstacle_in(interpreter, interpreters + 1);
    }

    const char *obstacle = privilege_obstacle(path);

    return obstacle ? obstacle : linking_obstacle(path);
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

    program->unprobed = error ? NULL : obstacle_in(program->path, 0);
    return error;
}
