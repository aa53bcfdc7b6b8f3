#include "io_probes/kernel/observer/mapped.h"

#include "base/affix.h"
#include "config/code_paths.h"
#include "config/system_paths.h"
#include "io_probes/kernel/counts.h"
#include "io_probes/kernel/observer/nodes.h"

#include <stdlib.h>

/* A younger process may be a child of vfork, which shows its parent's mappings. */
#define SHORTEST_PAUSE_NS (40 * NS_PER_MS)

enum { BEFORE, NOW };

/* How a file is mapped. A loader makes private mappings of both kinds, even an emulator's, which
 * leaves none of them executable. */
enum { EXECUTED = 1, PRIVATELY_READ = 2, PRIVATELY_WRITTEN = 4 };

/* A line of /proc/PID/maps. */
struct region {
    uint64_t start;
    uint64_t end;
    unsigned uses;
    const char *path;
};

/* `permissions` is as " r-xp". */
static unsigned uses_of(const char *permissions)
{
    if (strlen(permissions) < sizeof " r-xp")
        return 0;
    if (permissions[3] == 'x')
        return EXECUTED;
    if (permissions[4] != 'p')
        return 0;
    return permissions[2] == 'w' ? PRIVATELY_WRITTEN : PRIVATELY_READ;
}

static bool is_data(const struct watch *watch, const char *path, uint64_t uses)
{
    return !(uses & EXECUTED) && uses != (PRIVATELY_READ | PRIVATELY_WRITTEN) &&
           !path_is_library(path) &&
           !system_prefix_of(path, watch->settings, watch->first_directory);
}

/* Cuts the text into lines. Shared memory and our own spools are no files of the job's. */
static void list_regions(const struct watch *watch, char *text, struct buffer *regions)
{
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        struct region region = {.start = strtoull(line, &line, 16), .path = strchr(line, '/')};

        region.end = strtoull(line + (*line == '-'), &line, 16);
        region.uses = uses_of(line);
        if (region.path && !path_is_within(region.path, "/dev") &&
            !path_is_within(region.path, watch->folder) && !ends_with(region.path, " (deleted)"))
            buffer_add(regions, &region, sizeof region);
    }
}

static void count_regions(struct watch *watch, struct watched *process, struct buffer *regions)
{
    int pagemap = proc_open((struct proc_id){process->pid, 0}, "pagemap");
    struct id_table uses = {0};

    BUFFER_EACH (const struct region, region, regions) {
        union id_value *of_file = id_table_place(&uses, hash_text(0, region->path));

        if (of_file)
            of_file->number |= region->uses;
    }

    BUFFER_EACH (const struct region, region, regions) {
        bool has_data =
            is_data(watch, region->path, id_table_get(&uses, hash_text(0, region->path)).number);
        int64_t present =
            kernel_present_bytes(pagemap, region->start,
                                 kernel_end_within_file(region->path, region->start, region->end));
        struct waited_file *file =
            present > 0 ? watched_file(watch, process, has_data ? region->path : WAITED_LIBRARIES)
                        : NULL;

        if (file) {
            file->present[NOW] += (uint64_t)present;
            file->is_data = has_data;
        }
    }

    id_table_free(&uses);
    proc_close(&pagemap);
}

/* Code is mostly in the page cache, and at the first look all of it is new. So data comes before
 * it. */
static void note_changes(const struct watch *watch, struct watched *process, bool is_first)
{
    enum { AROUND_A_FAULT = 64 << 10 };
    uint64_t largest = 0;
    union id_value value;
    uint64_t hash;

    for (size_t at = 0; id_table_next(&process->files, &at, &hash, &value);) {
        struct waited_file *file = value.pointer;

        if (!file)
            continue;

        uint64_t common = MIN(file->present[BEFORE], file->present[NOW]);
        uint64_t change = file->present[BEFORE] + file->present[NOW] - 2 * common;

        if (file->is_data && !watch->is_under_way)
            file->cells[WAITED_MAPPED_BYTES] += file->present[NOW] - common;
        if (!file->is_data)
            change = MIN(change, is_first ? 1 : AROUND_A_FAULT);
        if (file->present[NOW] && change > largest) {
            largest = change;
            process->faulting = file;
        }
        file->present[BEFORE] = file->present[NOW];
        file->present[NOW] = 0;
    }
}

/* The third number of statm is the pages of files that are present, and is cheap to ask for. */
static void look_at(struct watch *watch, struct watched *process)
{
    const struct proc_id id = {process->pid, 0};
    struct buffer regions = {0};
    char sizes[128] = "";
    char *next = sizes;
    uint64_t pages = 0;

    proc_read(NULL, id, "statm", sizes, sizeof sizes);
    for (int field = 0; field < 3; field++)
        pages = strtoull(next, &next, 10);

    process->mapped_ns = watch->unix_ns;
    process->faults_when_mapped = process->faults_seen;
    process->used_ns_when_mapped = process->used_ns;
    if (!pages || pages == process->shared_pages)
        return;

    proc_load(&watch->text, id, "maps", -1);
    if (watch->text.size > 0 && !watch->text.failed) {
        list_regions(watch, watch->text.bytes, &regions);
        count_regions(watch, process, &regions);
        note_changes(watch, process, !process->shared_pages);
    }
    process->shared_pages = pages;
    buffer_free(&regions);
}

/* Each time that the faults which were seen have doubled, it is worth asking whose they are. */
static bool is_urgent(const struct watched *process)
{
    return process->faults_seen > 2 * process->faults_when_mapped;
}

bool mapped_look_at_one(struct watch *watch, bool is_time)
{
    struct watched *chosen = NULL;

    EACH_WATCHED (each, watch) {
        struct watched *process = *each;
        bool is_due = is_time && process->used_ns != process->used_ns_when_mapped &&
                      process->mapped_ns + SHORTEST_PAUSE_NS <= watch->unix_ns;

        if ((is_due || is_urgent(process)) && (!chosen || process->mapped_ns < chosen->mapped_ns))
            chosen = process;
    }

    if (chosen)
        look_at(watch, chosen);
    return chosen != NULL;
}

void mapped_look_at_all(struct watch *watch)
{
    EACH_WATCHED (each, watch)
        look_at(watch, *each);
}
