#include "io_probes/kernel/counts.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/syscall.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

bool kernel_parse_io(const char *text, uint64_t *ledger)
{
    static const char *const keys[] = {
        [LEDGER_READ] = "rchar: ",
        [LEDGER_WRITTEN] = "\nwchar: ",
        [LEDGER_STORAGE_READ] = "\nread_bytes: ",
        [LEDGER_STORAGE_WRITTEN] = "\nwrite_bytes: ",
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!(text = strstr(text, keys[i])))
            return false;

        ledger[i] = 0;
        for (text += strlen(keys[i]); *text >= '0' && *text <= '9'; text++)
            ledger[i] = ledger[i] * 10 + (uint64_t)(*text - '0');
    }
    ledger[LEDGER_HAS_BYTES] = true;
    return true;
}

static uint64_t ns_of(struct timeval time)
{
    return clock_ns_of((struct timespec){time.tv_sec, time.tv_usec * 1000});
}

void kernel_add_usage(const struct rusage *usage, uint64_t *ledger)
{
    ledger[LEDGER_MAJOR_FAULTS] += (uint64_t)usage->ru_majflt;
    ledger[LEDGER_USER_TIME] += ns_of(usage->ru_utime);
    ledger[LEDGER_SYSTEM_TIME] += ns_of(usage->ru_stime);
}

/* Pages that are present. The caller's stack may be tiny, so the batches are small. */

enum { REGIONS = 32, ENTRIES = 128, SHORT_RANGE = 64 << 20 };

/* The kernel's struct pm_scan_arg and struct page_region, which older headers lack. */
struct page_scan {
    uint64_t size;
    uint64_t flags;
    uint64_t start;
    uint64_t end;
    uint64_t walk_end;
    uint64_t regions;
    uint64_t room;
    uint64_t most_pages;
    uint64_t inverted;
    uint64_t all_of;
    uint64_t any_of;
    uint64_t returned;
};

struct page_stretch {
    uint64_t start;
    uint64_t end;
    uint64_t categories;
};

#define SCAN_PAGES _IOWR('f', 16, struct page_scan)
enum { SCAN_PRESENT = 1 << 3 };

#define ENTRY_PRESENT (UINT64_C(1) << 63)

int64_t kernel_present_bytes_by_reading(int pagemap, uint64_t start, uint64_t end)
{
    uint64_t page_size = getauxval(AT_PAGESZ);
    uint64_t entries[ENTRIES] = {0};
    uint64_t present = 0;

    for (uint64_t page = start / page_size; page < end / page_size;) {
        size_t wanted = MIN(end / page_size - page, ENTRIES) * sizeof *entries;
        long got =
            file_own(OWN_READ, SYSCALL(pread64, pagemap, entries, wanted, page * sizeof *entries));

        if (got <= 0)
            return -1;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, page++)
            present += (entries[i] & ENTRY_PRESENT) != 0;
    }
    return (int64_t)(present * page_size);
}

int64_t kernel_present_bytes(int pagemap, uint64_t start, uint64_t end)
{
    struct page_stretch found[REGIONS] = {0};
    struct page_scan scan = {sizeof scan,
                             .start = start,
                             .end = end,
                             .regions = (uintptr_t)found,
                             .room = REGIONS,
                             .all_of = SCAN_PRESENT,
                             .returned = SCAN_PRESENT};
    uint64_t present = 0;

    for (;;) {
        long count = SYSCALL(ioctl, pagemap, SCAN_PAGES, &scan);

        if (count < 0)
            return kernel_present_bytes_by_reading(pagemap, start, end);
        for (long i = 0; i < count; i++)
            present += found[i].end - found[i].start;
        if (count < REGIONS || found[REGIONS - 1].end >= end)
            return (int64_t)present;

        scan.start = found[REGIONS - 1].end;
    }
}

uint64_t kernel_end_within_file(const char *path, uint64_t start, uint64_t end)
{
    uint64_t page_size = getauxval(AT_PAGESZ);
    struct statx status = {0};

    if (end - start <= SHORT_RANGE ||
        SYSCALL(statx, AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_SIZE, &status) < 0 ||
        !S_ISREG(status.stx_mode))
        return end;

    /* The file may have shrunk, or another may have its name, so there is a margin. */
    uint64_t reach = (2 * status.stx_size + SHORT_RANGE) / page_size * page_size;

    return start + MIN(end - start, reach);
}
