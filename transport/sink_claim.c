#include "transport/sink_claim.h"

#include "base/affix.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum owner { NOBODY, THIS_PROCESS, ANOTHER };

/* /dev/stderr and its kin may lead to a regular file, which isn't ours to empty. */
bool sink_claim_applies(const char *path)
{
    static const char *const descriptors[] = {"/dev/std", "/dev/fd/", "/proc/self/fd/"};
    struct stat status = {0};

    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (starts_with(path, descriptors[i]))
            return false;
    return SYSCALL(newfstatat, AT_FDCWD, path, &status, 0) < 0 || S_ISREG(status.st_mode) ||
           S_ISDIR(status.st_mode);
}

/* A link in the job's folder names the first process to ask, and outlasts it. */
static enum owner ask_job(const char *path, const char *job)
{
    struct buffer link = {0};
    struct buffer pid = {0};
    char owner[16] = "";

    buffer_add_text(&link, job);
    buffer_add_text(&link, "/dump-");
    buffer_add_unsigned(&link, hash_bytes(0, path, strlen(path)));
    buffer_add_signed(&pid, SYSCALL(getpid));

    if (SYSCALL(symlinkat, buffer_text(&pid), AT_FDCWD, buffer_text(&link)) == -EEXIST)
        SYSCALL(readlinkat, AT_FDCWD, buffer_text(&link), owner, sizeof owner - 1);

    bool is_ours = strcmp(owner, buffer_text(&pid)) == 0;

    buffer_free(&link);
    buffer_free(&pid);
    return !*owner ? NOBODY : is_ours ? THIS_PROCESS : ANOTHER;
}

/* A mapping keeps the lock, with no descriptor, and no child inherits it. */
static int hold(long fd)
{
    if (SYSCALL(flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK)
        return EBUSY;

    long address = SYSCALL(mmap, NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);

    if (address >= 0)
        SYSCALL(madvise, address, 1, MADV_DONTFORK);
    return 0;
}

int sink_claim(const char *path, const char *job)
{
    if (!sink_claim_applies(path))
        return 0;

    enum owner owner = *job ? ask_job(path, job) : NOBODY;
    if (owner == ANOTHER)
        return EBUSY;

    long fd = SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
    if (fd < 0)
        return (int)-fd;

    int error = hold(fd);

    if (!error && owner == NOBODY)
        error = (int)-SYSCALL(ftruncate, fd, 0);
    SYSCALL(close, fd);
    return error;
}

bool sink_claim_is_first(const char *path, const char *job)
{
    return !*job || ask_job(path, job) == NOBODY;
}
