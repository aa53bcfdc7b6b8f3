#include "joblog/jobs/pack.h"

#include "base/pages.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

static int map_file(struct pack *pack, long fd)
{
    struct stat found = {0};

    SYSCALL(fstat, fd, &found);

    size_t size = (size_t)found.st_size / SPOOL_WORD;
    if (size <= pack->size)
        return 0;

    long address = SYSCALL(mmap, NULL, size * SPOOL_WORD, PROT_READ, MAP_SHARED, fd, 0);
    if (address < 0)
        return (int)-address;

    pack_close(pack);
    *pack = (struct pack){(const uint64_t *)address, size};
    return 0;
}

int pack_refresh(struct pack *pack, int folder)
{
    long fd = SYSCALL(openat, folder, PACK_NAME, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return fd == -ENOENT ? 0 : (int)-fd;

    int error = map_file(pack, fd);

    SYSCALL(close, fd);
    return error;
}

void pack_close(struct pack *pack)
{
    pages_unmap((void *)pack->words, pack->size * SPOOL_WORD);
    *pack = (struct pack){0};
}

const struct pack_entry *pack_next(const struct pack *pack, size_t *place)
{
    if (*place + PACK_ENTRY_WORDS > pack->size)
        return NULL;

    const struct pack_entry *entry = (const void *)&pack->words[*place];
    size_t end = *place + PACK_ENTRY_WORDS + entry->new_words + entry->extents;

    if (end > pack->size || entry->pid <= 0)
        return NULL;

    *place = end;
    return entry;
}

ucs_status_t pack_view(const struct pack *pack, size_t place, struct spool_view *view)
{
    const struct pack_entry *entry = pack_next(pack, &place);
    size_t size = entry ? (size_t)entry->spool_size * SPOOL_WORD : 0;

    *view = (struct spool_view){0};
    if (size < sizeof(struct spool_header) || entry->spool_size > PACK_LARGEST_SPOOL)
        return UCS_ERR_UNSUPPORTED;

    uint64_t *words = pages_map(size);
    const struct pack_extent *end = (const void *)&pack->words[place];

    if (!words)
        return UCS_ERR_NO_MEMORY;

    *view = (struct spool_view){(const char *)words, size, .mapped = true};
    for (const struct pack_extent *extent = end - entry->extents; extent < end; extent++) {
        if ((size_t)extent->to + extent->size > entry->spool_size ||
            (size_t)extent->from + extent->size > place) {
            words[0] = 0;
            break;
        }
        memcpy(&words[extent->to], &pack->words[extent->from], extent->size * sizeof *words);
    }

    if (words[0] == SPOOL_MAGIC)
        return UCS_OK;

    spool_view_close(view);
    return UCS_ERR_UNSUPPORTED;
}
