#include "joblog/jobs/folder.h"

#include "base/affix.h"
#include "base/digits.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/names.h"
#include "base/syscall.h"
#include "config/quantity.h"
#include "config/settings.h"
#include "config/variables.h"
#include "joblog/jobs/machine.h"
#include "stats/view.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum { PLACE_DIGITS = 10, RANDOM_DIGITS = 10 };

/* For a manifest and a few spools. */
enum { LEAST_ROOM = 128 << 10 };

/* A process that outlives the job may be adding a spool. */
enum { REMOVAL_ATTEMPTS = 10 };

/* Many times what `iotree run` takes to notice that its folder is gone. */
enum { LONGEST_WAIT_MS = 500 };

/* Users and owners come from the kernel, since preloads such as fakeroot change libc's answers. */
static uid_t user_id(void)
{
    return (uid_t)SYSCALL(geteuid);
}

void job_folder_add_home(struct buffer *path, const char *spool_dir)
{
    path_add_absolute(path, spool_dir);
    while (path->size > 0 && path->bytes[path->size - 1] == '/')
        path->size--;
    buffer_add_text(path, "/" HOME_PREFIX);
    buffer_add_unsigned(path, user_id());
}

void job_folder_add_home_of(struct buffer *path, const char *folder)
{
    size_t length = (size_t)(path_base(folder) - folder);

    buffer_add(path, folder, length - (length > 1));
}

const char *job_folder_distrust(const char *path)
{
    struct stat found = {0};
    long result = SYSCALL(newfstatat, AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW);

    if (result < 0)
        return error_text((int)-result);
    if (S_ISLNK(found.st_mode))
        return "it is a symbolic link";
    if (!S_ISDIR(found.st_mode))
        return error_text(ENOTDIR);
    if (found.st_uid != user_id())
        return "it belongs to another user";
    if (found.st_mode & (S_IRWXG | S_IRWXO))
        return "it is open to other users";
    return NULL;
}

static int make_private(const char *path)
{
    long result = SYSCALL(mkdirat, AT_FDCWD, path, S_IRWXU);

    if (result == 0)
        SYSCALL(fchmodat, AT_FDCWD, path, S_IRWXU); /* whatever the program's umask */
    return (int)-result;
}

/* The start of the names in `home`, which differs between hosts and between containers. It comes
 * from the folder above, which outlasts a removal of all that a user has there. */
static void add_name_start(struct buffer *name, const char *home)
{
    struct buffer above = {0};
    struct stat found = {0};
    char boot[BOOT_ID_ROOM];

    job_folder_add_home_of(&above, home);
    SYSCALL(newfstatat, AT_FDCWD, buffer_text(&above), &found, 0);
    buffer_free(&above);
    machine_boot_id(boot);

    uint64_t place = hash_text(hash_mix(found.st_dev, found.st_ino), boot);

    buffer_add_text(name, JOB_FOLDER_PREFIX);
    buffer_add_padded(name, (uint32_t)place, PLACE_DIGITS);
    buffer_add_char(name, '-');
}

static const char *unfitness_of(const char *spool_dir)
{
    struct stat found = {0};
    struct statfs system = {0};

    SYSCALL(newfstatat, AT_FDCWD, spool_dir, &found, 0);
    if (S_ISDIR(found.st_mode) && (found.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH)
        return "other users could replace it, for its folder lacks the sticky bit";

    SYSCALL(statfs, spool_dir, &system);
    if (system.f_blocks && system.f_bavail * (uint64_t)system.f_bsize < LEAST_ROOM)
        return error_text(ENOSPC);
    return NULL;
}

static const char *make_trusted(const char *path)
{
    int error = make_private(path);

    return error && error != EEXIST ? error_text(error) : job_folder_distrust(path);
}

static const char *make_folders(struct buffer *path, const char *spool_dir, const char *suffix,
                                struct buffer *name)
{
    const char *reason = unfitness_of(spool_dir);

    job_folder_add_home(path, spool_dir);
    if (reason || (reason = make_trusted(buffer_text(path))))
        return reason;

    add_name_start(name, buffer_text(path));
    buffer_add_signed(name, SYSCALL(getpid));
    buffer_add_char(name, '-');
    buffer_add_padded(name, (uint32_t)hash_mix(clock_unix_ns(), (uintptr_t)name), RANDOM_DIGITS);
    buffer_add_text(name, suffix);
    buffer_add_char(path, '/');
    buffer_add(path, name->bytes, name->size);

    int error = name->failed ? ENOMEM : make_private(buffer_text(path));
    return error ? error_text(error) : NULL;
}

const char *job_folder_create(struct buffer *path, const char *spool_dir, bool is_tended)
{
    struct buffer name = {0};
    const char *problem = make_folders(path, spool_dir, is_tended ? TENDED_JOB_SUFFIX : "", &name);

    buffer_free(&name);
    return problem;
}

bool job_folder_recreate(const char *path)
{
    struct buffer home = {0};
    struct buffer place = {0};

    job_folder_add_home_of(&home, path);
    job_folder_add_home_of(&place, buffer_text(&home));
    make_private(buffer_text(&place));

    bool is_made = !make_trusted(buffer_text(&home)) && !make_trusted(path);

    buffer_free(&home);
    buffer_free(&place);
    return is_made;
}

size_t job_folder_places(const char *spool_dir, const char *places[JOB_FOLDER_PLACES])
{
    const char *const choices[JOB_FOLDER_PLACES] = {spool_dir, variable_value("TMPDIR"), "/tmp"};
    size_t count = 0;

    for (size_t i = 0; i < JOB_FOLDER_PLACES; i++) {
        bool is_new = *choices[i];

        for (size_t earlier = 0; earlier < count; earlier++)
            is_new &= strcmp(places[earlier], choices[i]) != 0;
        if (is_new)
            places[count++] = choices[i];
    }
    return count;
}

static pid_t leading_pid(const char *text)
{
    uint64_t pid;

    return quantity_whole((struct span){text, strcspn(text, "-")}, INT32_MAX, &pid) ? (pid_t)pid
                                                                                    : 0;
}

pid_t job_folder_maker(const char *path)
{
    const char *name = path_base(path);
    size_t start = strlen(JOB_FOLDER_PREFIX) + PLACE_DIGITS + 1;

    if (strlen(name) <= start || !starts_with(name, JOB_FOLDER_PREFIX))
        return 0;
    return leading_pid(name + start);
}

bool job_folder_is_local(const char *path)
{
    const char *name = path_base(path);
    struct buffer home = {0};
    struct buffer start = {0};

    job_folder_add_home_of(&home, path);
    add_name_start(&start, buffer_text(&home));

    bool is_local = strncmp(name, buffer_text(&start), start.size) == 0;

    buffer_free(&home);
    buffer_free(&start);
    return is_local;
}

static bool is_iotree(pid_t pid)
{
    char path[PROC_PATH_ROOM];
    char start[64];

    file_read_text(file_proc_path(path, (uint64_t)pid, "stat"), start, sizeof start);
    return strstr(start, " (iotree) ") && !strstr(start, ") Z ");
}

bool job_folder_await(const char *path)
{
    if (!job_if_tended(path) || !job_folder_is_local(path))
        return false;

    for (int waited_ms = 0; SYSCALL(faccessat, AT_FDCWD, path, F_OK) == -ENOENT; waited_ms++) {
        if (waited_ms == LONGEST_WAIT_MS || !is_iotree(job_folder_maker(path)))
            return false;
        clock_sleep(NS_PER_MS);
    }
    return true;
}

static int remove_with_files(const char *path)
{
    int folder = listing_open(AT_FDCWD, path);
    struct buffer names = {0};

    listing_read(folder, &names);
    EACH_STRING (name, &names)
        SYSCALL(unlinkat, folder, name, 0);

    buffer_free(&names);
    listing_close(folder);
    return (int)-SYSCALL(unlinkat, AT_FDCWD, path, AT_REMOVEDIR);
}

int job_folder_remove(const char *path)
{
    const char *name = path_base(path);
    struct buffer done = {0};
    int error = ENOTEMPTY;

    buffer_add(&done, path, (size_t)(name - path));
    BUFFER_JOIN(&done, DONE_FOLDER_PREFIX, name);
    if (job_folder_maker(path) &&
        SYSCALL(renameat, AT_FDCWD, path, AT_FDCWD, buffer_text(&done)) == 0)
        path = done.bytes;

    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && error == ENOTEMPTY; attempt++)
        error = remove_with_files(path);

    buffer_free(&done);
    return error == ENOENT ? 0 : error;
}

void job_folder_request_dumps(const char *path, pid_t except)
{
    int folder = listing_open(AT_FDCWD, path);
    struct buffer names = {0};

    listing_read(folder, &names);
    EACH_STRING (name, &names)
        if (leading_pid(name) && leading_pid(name) != except)
            spool_request_dump_of(folder, name);

    buffer_free(&names);
    listing_close(folder);
}
