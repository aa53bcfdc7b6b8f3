#include "stats/view.h"

#include "base/pages.h"
#include "base/syscall.h"
#include "stats/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

static ucs_status_t failure_of(long result)
{
    return result == -ENOMEM || result == -EMFILE || result == -ENFILE ? UCS_ERR_NO_MEMORY
                                                                       : UCS_ERR_IO_ERROR;
}

static ucs_status_t map_file(struct spool_view *view, long fd)
{
    struct stat status = {0};
    struct spool_header header = {0};

    if (SYSCALL(fstat, fd, &status) < 0 || !S_ISREG(status.st_mode))
        return UCS_ERR_IO_ERROR;

    view->alive = SYSCALL(flock, fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;

    /* Not through the mapping: on a full file system, touching a hole would raise SIGBUS. */
    SYSCALL(pread64, fd, &header, sizeof header, 0);

    size_t size = (size_t)status.st_size;

    if (header.magic == 0)
        return UCS_ERR_NO_ELEM;
    if (header.magic != SPOOL_MAGIC || size < sizeof header)
        return UCS_ERR_UNSUPPORTED;
    if (!view->alive && header.reserved >= sizeof header && header.reserved < size)
        size = header.reserved;

    long address = SYSCALL(mmap, NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (address < 0)
        return failure_of(address);

    view->base = (const char *)address;
    view->size = size;
    view->mapped = true;
    return UCS_OK;
}

ucs_status_t spool_view_open(struct spool_view *view, int directory_fd, const char *name)
{
    long fd = SYSCALL(openat, directory_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    *view = (struct spool_view){0};
    if (fd < 0)
        return failure_of(fd);

    ucs_status_t status = map_file(view, fd);

    SYSCALL(close, fd);
    return status;
}

void spool_view_close(struct spool_view *view)
{
    if (view->mapped)
        pages_unmap((void *)view->base, view->size);
    *view = (struct spool_view){0};
}

void spool_request_dump(struct spool_header *header)
{
    __atomic_fetch_add(&header->dump_requests, 1, __ATOMIC_RELEASE);
    SYSCALL(futex, &header->dump_requests, FUTEX_WAKE, INT32_MAX);
}

void spool_request_dump_of(int directory_fd, const char *name)
{
    long fd = SYSCALL(openat, directory_fd, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct spool_view view = {0};

    if (fd < 0)
        return;

    if (map_file(&view, fd) == UCS_OK && view.alive &&
        SYSCALL(mprotect, view.base, sizeof(struct spool_header), PROT_READ | PROT_WRITE) == 0)
        spool_request_dump((struct spool_header *)view.base);

    spool_view_close(&view);
    SYSCALL(close, fd);
}

struct spool_view spool_view_of_self(void)
{
    return (struct spool_view){.base = spool.base, .size = spool.capacity, .alive = true};
}
