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

bool spool_is_in_use(int fd)
{
    return SYSCALL(flock, fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;
}

static ucs_status_t map_file(struct spool_view *view, long fd)
{
    struct stat status = {0};
    struct spool_header header = {0};

    if (SYSCALL(fstat, fd, &status) < 0 || !S_ISREG(status.st_mode))
        return UCS_ERR_IO_ERROR;

    view->alive = spool_is_in_use((int)fd);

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
    if (view->is_copy)
        pages_return((void *)view->base, view->size);
    else if (view->mapped)
        pages_unmap((void *)view->base, view->size);
    *view = (struct spool_view){0};
}

void spool_request_dump(struct spool_header *header)
{
    __atomic_fetch_add(&header->dump_requests, 1, __ATOMIC_RELEASE);
    SYSCALL(futex, &header->dump_requests, FUTEX_WAKE, INT32_MAX);
}

int spool_view_join(struct spool_view *view, int directory_fd, const char *name)
{
    long fd = SYSCALL(openat, directory_fd, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    *view = (struct spool_view){0};
    if (fd < 0)
        return (int)fd;

    ucs_status_t status = map_file(view, fd);

    if (status == UCS_OK &&
        SYSCALL(mprotect, view->base, sizeof(struct spool_header), PROT_READ | PROT_WRITE) == 0)
        return (int)fd;

    spool_view_close(view);
    SYSCALL(close, fd);
    return status == UCS_OK || status == UCS_ERR_NO_MEMORY ? -ENOMEM : -EBADMSG;
}

void spool_request_dump_of(int directory_fd, const char *name)
{
    struct spool_view view;
    int fd = spool_view_join(&view, directory_fd, name);

    if (fd < 0)
        return;

    if (view.alive)
        spool_request_dump((struct spool_header *)view.base);
    spool_view_close(&view);
    SYSCALL(close, fd);
}

struct spool_view spool_view_of_self(void)
{
    return (struct spool_view){.base = spool.base, .size = spool.capacity, .alive = true};
}
