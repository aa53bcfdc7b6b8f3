#include "joblog/jobs/pack.h"

#include "base/file.h"
#include "base/filesystems.h"
#include "base/hash.h"
#include "base/listing.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "joblog/jobs/machine.h"
#include "joblog/jobs/spool_name.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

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

    uint64_t *words = pages_borrow(size);
    const struct pack_extent *end = (const void *)&pack->words[place];

    if (!words)
        return UCS_ERR_NO_MEMORY;

    *view = (struct spool_view){(const char *)words, size, .mapped = true, .is_copy = true};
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

/* The packer. */

enum {
    FEWEST_FILES = 64, /* below this, packing isn't worth its time */
    MOST_IN_ROUND = 256,
    SPARE_ROOM = 128 << 10, /* lets packing go on when spools have filled the file system */
    DICTIONARY_WORDS = 1 << 16,
    PLACES = 2 * DICTIONARY_WORDS,
    SHORTEST_MATCH = 3,
};

/* In seconds. Files that stay make each round longer, so they also make rounds rarer. */
#define SHORTEST_PAUSE 0.05
#define LONGEST_IDLE_PAUSE 1.0
#define PAUSE_FOR_FILE 0.0001

static uint32_t *place_of(const struct packer *packer, const uint64_t *pair)
{
    return &packer->places[hash_pair(pair[0], pair[1]) % PLACES];
}

static struct pack_extent find_match(const struct packer *packer, const uint64_t *words, size_t at,
                                     size_t size)
{
    const uint64_t *known = (const void *)packer->dictionary.bytes;
    size_t known_size = packer->dictionary.size / SPOOL_WORD;
    size_t from = at + 1 < size ? *place_of(packer, &words[at]) : 0;
    size_t length = 0;

    while (at + length < size && from + length < known_size &&
           words[at + length] == known[from + length])
        length++;
    return (struct pack_extent){(uint16_t)at, (uint16_t)length, (uint32_t)from};
}

static void end_extent(struct packer *packer, struct pack_extent *extent)
{
    if (extent->size)
        buffer_add(&packer->extents, extent, sizeof *extent);
    extent->size = 0;
}

static void encode(struct packer *packer, const struct spool_name *name, const uint64_t *words,
                   size_t size)
{
    struct buffer *out = &packer->entry;
    struct pack_entry entry = {name->start_ns, name->pid, .spool_size = (uint32_t)size};
    struct pack_extent fresh = {0};

    out->size = packer->extents.size = 0;
    buffer_add(out, &entry, sizeof entry);

    for (size_t at = 0; at < size; at++) {
        if (!words[at]) {
            end_extent(packer, &fresh);
            continue;
        }

        struct pack_extent match = find_match(packer, words, at, size);

        if (match.size >= SHORTEST_MATCH) {
            at += match.size - 1U;
            end_extent(packer, &fresh);
            end_extent(packer, &match);
            continue;
        }

        if (fresh.size++ == 0) {
            fresh.to = (uint16_t)at;
            fresh.from = (uint32_t)(packer->size + PACK_ENTRY_WORDS + entry.new_words);
        }
        buffer_add(out, &words[at], sizeof *words);
        entry.new_words++;
    }
    end_extent(packer, &fresh);

    entry.extents = (uint32_t)(packer->extents.size / sizeof fresh);
    buffer_add(out, packer->extents.bytes, packer->extents.size);
    out->failed |= packer->extents.failed;
    if (!out->failed)
        memcpy(out->bytes, &entry, sizeof entry);
}

/* The earliest place stays, since the longest stretches are there. */
static void learn_entry(struct packer *packer)
{
    const uint64_t *words = (const void *)packer->entry.bytes;
    size_t end = (packer->entry.size - packer->extents.size) / SPOOL_WORD;

    if (packer->size >= DICTIONARY_WORDS || packer->dictionary.failed)
        return;

    buffer_add(&packer->dictionary, words, packer->entry.size);
    for (size_t at = PACK_ENTRY_WORDS; at + 1 < end; at++)
        if (!*place_of(packer, &words[at]))
            *place_of(packer, &words[at]) = (uint32_t)(packer->size + at);
}

/* Past the limit on file size we would get SIGXFSZ, and pass it on to the program. */
static bool make_room(const struct packer *packer, long fd, size_t bytes)
{
    struct rlimit limit = {0};
    size_t start = packer->size * SPOOL_WORD;

    SYSCALL(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (start + bytes > limit.rlim_cur || (start + bytes) / SPOOL_WORD > UINT32_MAX)
        return false;

    long result = SYSCALL(fallocate, fd, FALLOC_FL_KEEP_SIZE, start, bytes);

    return result == 0 || result == -EOPNOTSUPP;
}

/* Nothing can follow an entry that was cut short. */
static bool append_entry(struct packer *packer, long fd)
{
    const struct buffer *entry = &packer->entry;

    if (entry->failed || !make_room(packer, fd, entry->size))
        return false;

    packer->has_stopped = file_write_all((int)fd, entry->bytes, entry->size) != 0;
    if (packer->has_stopped)
        return false;

    learn_entry(packer);
    packer->size += entry->size / SPOOL_WORD;
    return true;
}

static bool pack_spool(struct packer *packer, int folder, long fd, const char *text)
{
    struct spool_name name;
    struct spool_view view = {0};
    bool is_fit = spool_name_parse(&name, text) && name.kind == SPOOL_COUNTERS && name.pid > 0 &&
                  spool_view_open(&view, folder, text) == UCS_OK && !view.alive &&
                  view.size / SPOOL_WORD <= PACK_LARGEST_SPOOL &&
                  !machine_runs(name.pid, name.start_ns);

    if (is_fit)
        encode(packer, &name, (const void *)view.base, view.size / SPOOL_WORD);
    spool_view_close(&view);
    return is_fit && append_entry(packer, fd);
}

/* Gives the pause. */
static double pack_folder(struct packer *packer, int folder, long fd)
{
    struct buffer names = {0};
    size_t files = 0;
    size_t count = 0;

    listing_read(folder, &names);
    EACH_STRING (name, &names)
        files++;

    EACH_STRING (name, &names) {
        if (files < FEWEST_FILES || count == MOST_IN_ROUND || packer->has_stopped)
            break;
        if (pack_spool(packer, folder, fd, name)) {
            strings_add(&packer->packed, name);
            count++;
        }
    }

    packer->has_stopped |= count > 0 && SYSCALL(fdatasync, fd) < 0;
    if (packer->has_stopped)
        packer->packed.size = 0;
    EACH_STRING (name, &packer->packed)
        SYSCALL(unlinkat, folder, name, 0);
    make_room(packer, fd, SPARE_ROOM);

    buffer_free(&names);
    return count == MOST_IN_ROUND ? 0 : SHORTEST_PAUSE + PAUSE_FOR_FILE * (double)(files - count);
}

/* Elsewhere a spool that we can lock may still be in use, on another host. */
static bool is_local(int folder)
{
    struct statfs system = {0};

    SYSCALL(fstatfs, folder, &system);
    return filesystem_is_local(system.f_type);
}

static long open_pack(struct packer *packer, int folder)
{
    if (!packer->places)
        packer->places = pages_map(PLACES * sizeof *packer->places);
    packer->has_stopped |= !packer->places || !is_local(folder);
    if (packer->has_stopped)
        return -1;

    /* If it was removed, entries can only follow a whole copy of it. */
    int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    long fd = SYSCALL(openat, folder, PACK_NAME, packer->size ? flags : flags | O_CREAT, 0600);

    packer->has_stopped =
        fd >= 0 && SYSCALL(lseek, fd, 0, SEEK_END) != (long)(packer->size * SPOOL_WORD);

    SYSCALL(fchmod, fd, 0600); /* whatever the umask */
    return fd;
}

double packer_round(struct packer *packer)
{
    int folder = listing_open(AT_FDCWD, packer->path);
    bool is_due = folder >= 0 && (folder_has_changed(&packer->watch, folder) || packer->pause == 0);
    long fd = is_due ? open_pack(packer, folder) : -1;

    packer->packed.size = 0;
    if (fd >= 0) {
        packer->pause = pack_folder(packer, folder, fd);
        SYSCALL(close, fd);
    } else {
        packer->pause += SHORTEST_PAUSE;
        packer->pause = MIN(packer->pause, LONGEST_IDLE_PAUSE);
    }

    listing_close(folder);
    return packer->pause;
}

void packer_free(struct packer *packer)
{
    pages_unmap(packer->places, PLACES * sizeof *packer->places);
    buffer_free(&packer->dictionary);
    buffer_free(&packer->packed);
    buffer_free(&packer->entry);
    buffer_free(&packer->extents);
}
