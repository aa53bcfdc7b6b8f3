#include "io_probes/kernel/tracer/memory.h"

#include "base/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>

struct mirror {
    uintptr_t theirs;
    char *ours;
    size_t size;
};

typedef ssize_t copy_function(pid_t, const struct iovec *, unsigned long, const struct iovec *,
                              unsigned long, unsigned long);

static bool copy(copy_function *function, pid_t tid, uintptr_t address, void *bytes, size_t size)
{
    const struct iovec here = {bytes, size};
    const struct iovec there = {(void *)address, size};

    errno = EFAULT;
    return function(tid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

bool memory_read(const struct traced_thread *thread, uintptr_t address, void *bytes, size_t size)
{
    return copy(process_vm_readv, thread->tid, address, bytes, size);
}

bool memory_write(const struct traced_thread *thread, uintptr_t address, const void *bytes,
                  size_t size)
{
    return copy(process_vm_writev, thread->tid, address, (void *)bytes, size);
}

void memory_mirror(const struct traced_thread *thread, uintptr_t address, size_t size, int fd,
                   off_t offset)
{
    int ring = file_borrow(thread->process->pid, fd);
    struct mirror mirror = {address, mmap(NULL, size, PROT_READ, MAP_SHARED, ring, offset), size};

    if (mirror.ours != MAP_FAILED)
        buffer_add(&thread->process->mirrors, &mirror, sizeof mirror);
    if (ring >= 0)
        close(ring);
}

const void *memory_mirrored(const struct tracee *process, uintptr_t address, size_t size)
{
    BUFFER_EACH (const struct mirror, mirror, &process->mirrors)
        if (size <= mirror->size && address - mirror->theirs <= mirror->size - size)
            return mirror->ours + (address - mirror->theirs);
    return NULL;
}

void memory_drop_mirrors(struct tracee *process, uintptr_t address, size_t size)
{
    struct mirror *kept = (struct mirror *)process->mirrors.bytes;

    BUFFER_EACH (const struct mirror, mirror, &process->mirrors) {
        if (mirror->theirs - address < size || address - mirror->theirs < mirror->size)
            munmap(mirror->ours, mirror->size);
        else
            *kept++ = *mirror;
    }

    process->mirrors.size = (size_t)((char *)kept - process->mirrors.bytes);
    if (process->mirrors.size == 0)
        buffer_free(&process->mirrors);
}
