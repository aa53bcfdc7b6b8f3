/* Gathers a usage's files from a log's records. */
#include "joblog/analysis/usage.h"

#include "base/affix.h"
#include "base/clock.h"
#include "base/hash.h"
#include "joblog/darshan/tail.h"

#define SUM(member) offsetof(struct layer_use, member), false
#define LARGEST(member) offsetof(struct layer_use, member), true

/* clang-format off */
#define FLOW_SOURCES(way, WAY, DONE) \
    {#WAY "S",                  SUM(flows[way].calls)}, \
    {"INDEP_" #WAY "S",         SUM(flows[way].calls)}, \
    {"NB_" #WAY "S",            SUM(flows[way].calls)}, \
    {"COLL_" #WAY "S",          SUM(flows[way].calls)}, \
    {"SPLIT_" #WAY "S",         SUM(flows[way].calls)}, \
    {"COLL_" #WAY "S",          SUM(flows[way].collective_calls)}, \
    {"SPLIT_" #WAY "S",         SUM(flows[way].collective_calls)}, \
    {"SIZE_" #WAY "_0_100",     SUM(flows[way].calls_to_10k)}, \
    {"SIZE_" #WAY "_100_1K",    SUM(flows[way].calls_to_10k)}, \
    {"SIZE_" #WAY "_1K_10K",    SUM(flows[way].calls_to_10k)}, \
    {"SIZE_" #WAY "_10K_100K",  SUM(flows[way].calls_to_100k)}, \
    {"SEQ_" #WAY "S",           SUM(flows[way].forward_calls)}, \
    {"BYTES_" #DONE,            SUM(flows[way].bytes)}, \
    {"MAX_BYTE_" #DONE,         LARGEST(flows[way].last_byte)}, \
    {"F_" #WAY "_TIME",         SUM(flows[way].ns)}

/* Layers name their counters alike, after their prefixes. Each has some of these. */
static const struct source {
    const char *name;
    size_t offset;
    bool keeps_largest;
} sources[] = {
    FLOW_SOURCES(FLOW_READ, READ, READ),
    FLOW_SOURCES(FLOW_WRITE, WRITE, WRITTEN),
    {"OPENS",            SUM(opens)},
    {"INDEP_OPENS",      SUM(opens)},
    {"COLL_OPENS",       SUM(opens)},
    {"DUPS",             SUM(copies)},
    {"FILENOS",          SUM(copies)},
    {"STATS",            SUM(stats)},
    {"SEEKS",            SUM(seeks)},
    {"RENAME_SOURCES",   SUM(renames)},
    {"FSYNCS",           SUM(syncs)},
    {"FDSYNCS",          SUM(syncs)},
    {"FLUSHES",          SUM(syncs)},
    {"FILE_NOT_ALIGNED", SUM(misaligned)},
    {"FILE_ALIGNMENT",   LARGEST(alignment)},
    {"F_META_TIME",      SUM(meta_ns)},
    {"F_WAIT_TIME",      SUM(meta_ns)},
};
/* clang-format on */

/* Where one module has them, or -1. */
struct use_columns {
    int of_sources[COUNT_OF(sources)];
    int slowest_time;
    int slowest_bytes;
};

static enum use_layer layer_of(unsigned module)
{
    switch (module) {
    case LAYER_POSIX:
    case LAYER_DFS:
        return USE_POSIX;
    case LAYER_STDIO:
        return USE_STDIO;
    case LAYER_MPIIO:
        return USE_MPIIO;
    case LAYER_H5F:
    case LAYER_H5D:
    case LAYER_PNETCDF_FILE:
    case LAYER_PNETCDF_VAR:
        return USE_LIBRARY;
    default:
        return USE_LAYERS;
    }
}

static int column_of(const struct module *module, const char *name)
{
    int column = module_find(module, name);

    return column < (int)module_columns(module) ? column : -1;
}

static const struct use_columns *columns_of(struct usage *usage, const struct module *module)
{
    struct use_columns **known = &usage->columns[module_id(module)];

    if (*known || !(*known = arena_allocate(&usage->memory, sizeof **known)))
        return *known;

    for (size_t i = 0; i < COUNT_OF(sources); i++)
        (*known)->of_sources[i] = column_of(module, sources[i].name);
    (*known)->slowest_time = column_of(module, "F_SLOWEST_RANK_TIME");
    (*known)->slowest_bytes = column_of(module, "SLOWEST_RANK_BYTES");
    return *known;
}

static bool is_remote(const struct job_mount *mount)
{
    static const char *const types[] = {"lustre", "gpfs",  "nfs", "beegfs", "panfs",
                                        "ceph",   "cifs",  "smb", "fuse.",  "wekafs",
                                        "dvs",    "pvfs2", "9p",  "afs"};

    for (size_t i = 0; mount && i < COUNT_OF(types); i++)
        if (starts_with(mount->type, types[i]))
            return true;
    return false;
}

static struct file_use *file_of(struct usage *usage, const struct job_info *job, uint64_t id,
                                const char *path)
{
    union id_value *known = id_table_place(&usage->files_by_id, id);

    if (!known || known->pointer)
        return known ? known->pointer : NULL;

    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash - path) + (slash == path) : strlen(path);
    struct folder_use *folder = usage_folder(usage, path, length, false);
    struct file_use *file = arena_allocate(&usage->memory, sizeof *file);

    if (!folder || !file)
        return NULL;

    if (!usage->files || usage->files->folder != folder)
        folder->is_remote = is_remote(job_info_mount_of(job, path));
    *file = (struct file_use){.path = path, .folder = folder, .next = usage->files};
    return known->pointer = usage->files = file;
}

static void add_columns(struct layer_use *use, const struct use_columns *columns,
                        const struct record *record)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        uint64_t *sum = (uint64_t *)((char *)use + sources[i].offset);
        uint64_t value = record_value_or_0(record, columns->of_sources[i]);

        if (!sources[i].keeps_largest)
            *sum += value;
        else if (value > *sum)
            *sum = value;
    }
}

/* A shared record stands for its slowest rank. Without that rank's time, all took as long. */
static void add_shared(struct layer_use *use, const struct use_columns *columns,
                       const struct record *record, uint64_t ranks, struct portion *portion,
                       uint64_t ns)
{
    uint64_t slowest = record_value_or_0(record, columns->slowest_time);

    if (slowest == 0 || slowest > ns)
        slowest = ns / ranks;

    use->users = ranks;
    use->shared_ns += slowest;
    use->slowest_ns += slowest;
    use->slowest_bytes += record_value_or_0(record, columns->slowest_bytes);
    portion->seconds = (double)slowest / NS_PER_SECOND;
}

/* A library has a record for each dataset, so a rank's time is known only as they add up. */
static bool add_unshared(struct usage *usage, struct layer_use *use, int64_t rank,
                         struct portion *portion, uint64_t ns)
{
    union id_value alone = {0};
    union id_value *total = &alone;

    if (use == portion->file->layers[USE_LIBRARY])
        total = id_table_place(&usage->library_times,
                               hash_mix(hash_mix(0, (uintptr_t)use), (uint64_t)rank));
    if (!total)
        return false;

    use->users += total->number == 0;
    total->number += ns;
    if (use->shared_ns + total->number > use->slowest_ns) {
        use->slowest_ns = use->shared_ns + total->number;
        use->slowest_bytes = portion->bytes;
    }

    portion->seconds = (double)ns / NS_PER_SECOND;
    portion->worker = usage_worker(usage, rank);
    return portion->worker != NULL;
}

bool usage_add_record(struct usage *usage, const struct log_reader *log,
                      const struct record *record, const char *name)
{
    const struct module *module = record->module;
    enum use_layer layer = layer_of(module_id(module));
    uint64_t id = record->id;

    if (module->has_file_id && layer == USE_LIBRARY)
        name = log_name(log, id = (uint64_t)record->columns[module_columns(module) - 1].integer);
    if (layer == USE_LAYERS || !name)
        return true;

    const struct use_columns *columns = columns_of(usage, module);
    struct file_use *file = file_of(usage, &log->job, id, name);

    if (file && !file->layers[layer])
        file->layers[layer] = arena_allocate(&usage->memory, sizeof(struct layer_use));
    if (!columns || !file || !file->layers[layer])
        return false;

    struct layer_use *use = file->layers[layer];
    uint64_t ns = use_ns(use);
    uint64_t bytes = use_bytes(use);

    add_columns(use, columns, record);
    ns = use_ns(use) - ns;
    file->folder->has_stacked_files |= layer < USE_POSIX;
    if (layer == USE_LIBRARY)
        file->library = module_id(module);

    struct portion portion = {.file = file, .wall = &use->wall, .bytes = use_bytes(use) - bytes};

    if (record->rank < 0)
        add_shared(use, columns, record, log->job.ranks > 0 ? (uint64_t)log->job.ranks : 1,
                   &portion, ns);
    else if (!add_unshared(usage, use, record->rank, &portion, ns))
        return false;

    buffer_add(&usage->portions, &portion, sizeof portion);
    return !usage->portions.failed;
}

static uint64_t last_byte_of(const struct file_use *file)
{
    const struct layer_use *use = file->layers[USE_POSIX];
    const struct layer_use *top = file_use_top(file);
    uint64_t last = top ? use_bytes(top) : 0;

    /* Where POSIX has only some of the ranks' records, the bytes above it say more. */
    if (use && use_bytes(use) >= last / 2)
        last = use_extent(use);
    return last;
}

/* Of a layout in several parts, the part that holds the middle of the file stands for all. */
void usage_add_layouts(struct usage *usage, struct log_reader *log)
{
    struct record record;

    if (!log_can_decode_module(log, MODULE_LUSTRE))
        return;

    log_start_module(log, MODULE_LUSTRE);
    while (log_next_record(log, &record)) {
        struct file_use *file = id_table_get(&usage->files_by_id, record.id).pointer;
        const struct lustre_tail *layout = record.tail;

        for (int64_t i = 0; file && i < layout->component_count; i++) {
            const int64_t *counters = layout->components[i].counters;

            if (counters[LUSTRE_COMP_STRIPE_COUNT] > 0 &&
                (uint64_t)counters[LUSTRE_COMP_EXT_START] <= last_byte_of(file) / 2)
                file->stripes = (uint64_t)counters[LUSTRE_COMP_STRIPE_COUNT];
        }
    }
}
