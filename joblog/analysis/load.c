#include "joblog/analysis/load.h"

#include "base/escape.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

enum { SECONDS_PER_HOUR = 3600 };

struct mount_table {
    struct buffer *mounts;
    struct id_table by_path;
    struct load lost; /* takes the counts once memory has run out */
};

/* The ranks of a parallel job wait for each other, so all of them are held for the job's I/O time.
 * Any other process is held only for its own, however many threads it has. */
static double rank_seconds_of(const struct usage *usage)
{
    double ranks = 0;
    double own_seconds = 0;

    if (usage->processes.size == 0)
        return usage->io_seconds * (double)MAX(usage->reader->log.job.ranks, 1);

    BUFFER_EACH (struct worker *, each, &usage->workers) {
        const struct worker *worker = *each;

        ranks += worker->team == TEAM_OF_ALL_RANKS;
        own_seconds += fmin(worker->io_seconds, worker->end - worker->start);
    }
    return fmax(usage->io_seconds * fmax(ranks, 1), own_seconds);
}

static struct load *load_named(struct mount_table *table, const char *path, const char *type)
{
    struct mount_load *mount =
        id_table_element(&table->by_path, hash_text(0, path), table->mounts, sizeof *mount);

    if (!mount)
        return &table->lost;

    if (!mount->path)
        *mount = (struct mount_load){path, .type = type};
    return &mount->load;
}

static struct load *load_on(struct mount_table *table, const struct job_mount *mount)
{
    return mount ? load_named(table, mount->path, mount->type) : load_named(table, NO_MOUNT, "");
}

/* The mounts' paths are escaped, and a directory's may not be. */
static const struct job_mount *mount_holding(const struct usage *usage, const char *path)
{
    struct buffer name = {0};

    escape_line(&name, path);

    const struct job_mount *mount = mounts_find(&usage->reader->mounts, buffer_text(&name));

    buffer_free(&name);
    return mount;
}

/* The metadata calls that a file's record shows. A stream's flushes are no syncs. */
static uint64_t recorded_metadata_calls(const struct use *use)
{
    const uint64_t *totals = USE_TOTALS(use);

    return real_opens(totals) + totals[ROLE_STATS] + totals[ROLE_RENAMES] +
           (use->layer == LAYER_STDIO ? 0 : totals[ROLE_SYNCS]);
}

static void add_file(struct load *load, const struct file *file, double hours_per_second,
                     bool has_directories)
{
    EACH_USE (use, file) {
        load->rank_hours += use->is_top ? use->wall * hours_per_second : 0;
        if (!use->is_counted)
            continue;

        load->bytes[READING] += use_total(use, ROLE_BYTES_READ);
        load->bytes[WRITING] += use_total(use, ROLE_BYTES_WRITTEN);
        load->metadata_calls += has_directories || !file->mount ? 0 : recorded_metadata_calls(use);
    }
}

static void add_folder(struct mount_table *table, const struct usage *usage,
                       const struct folder *folder, double hours_per_second)
{
    uint64_t calls = folder->calls && !folder->is_system ? folder->calls->total.calls : 0;

    if (calls == 0 && folder->wall == 0)
        return;

    struct load *load = folder->is_system ? load_named(table, SYSTEM_MOUNT, "")
                                          : load_on(table, mount_holding(usage, folder->path));

    load->rank_hours += folder->wall * hours_per_second;
    load->metadata_calls += calls;
}

static int costliest_mount_first(const void *a, const void *b)
{
    const struct mount_load *x = a;
    const struct mount_load *y = b;

    if (x->load.rank_hours != y->load.rank_hours)
        return COMPARE(y->load.rank_hours, x->load.rank_hours);
    return strcmp(x->path, y->path);
}

bool load_find(struct job_load *load, const struct usage *usage, const struct call_profile *calls)
{
    struct mount_table table = {.mounts = &load->mounts};
    struct load *total = &load->total;

    total->rank_hours = rank_seconds_of(usage) / SECONDS_PER_HOUR;

    double hours_per_second = ratio(total->rank_hours, usage->io_seconds);

    BUFFER_EACH (struct file *, file, &usage->files)
        add_file(load_on(&table, (*file)->mount), *file, hours_per_second,
                 calls->directories.size > 0);
    BUFFER_EACH (struct folder *, folder, &usage->folders)
        add_folder(&table, usage, *folder, hours_per_second);

    BUFFER_EACH (const struct mount_load, mount, &load->mounts) {
        total->bytes[READING] += mount->load.bytes[READING];
        total->bytes[WRITING] += mount->load.bytes[WRITING];
        total->metadata_calls += mount->load.metadata_calls;
    }

    BUFFER_SORT(struct mount_load, &load->mounts, costliest_mount_first);
    id_table_free(&table.by_path);
    return !load->mounts.failed;
}

void load_free(struct job_load *load)
{
    buffer_free(&load->mounts);
}

const char *load_mount_of(const struct usage *usage, const char *path)
{
    const struct folder *folder = usage_find_folder(usage, path);
    const struct job_mount *mount = mount_holding(usage, path);

    if (folder && folder->is_system)
        return SYSTEM_MOUNT;
    return mount ? mount->path : NO_MOUNT;
}
