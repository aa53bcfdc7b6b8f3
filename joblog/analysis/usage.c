#include "joblog/analysis/usage.h"

#include "base/affix.h"
#include "joblog/analysis/processes.h"
#include "stats/schema/families.h"
#include "stats/schema/process.h"
#include "stats/schema/record_id.h"

#include <math.h>

void *usage_add_item(struct usage *usage, struct buffer *list, size_t size)
{
    void *item = arena_allocate(&usage->memory, size);

    if (item)
        buffer_add(list, &item, sizeof item);
    return list->failed ? NULL : item;
}

static struct folder *folder_of(struct usage *usage, const char *path, size_t length,
                                bool is_system)
{
    union id_value *known =
        id_table_place(&usage->folders_by_path, hash_bytes(is_system, path, length));

    if (!known || known->pointer)
        return known ? known->pointer : NULL;

    struct folder *folder = usage_add_item(usage, &usage->folders, sizeof *folder);
    if (!folder || !(folder->path = arena_copy_text(&usage->memory, path, length)))
        return NULL;

    folder->is_system = is_system;
    folder->index = id_table_count(&usage->folders_by_path) - 1;
    return known->pointer = folder;
}

struct file *usage_find_file(const struct usage *usage, const char *path)
{
    return id_table_get(&usage->files_by_id, record_id(path, strlen(path))).pointer;
}

struct folder *usage_find_folder(const struct usage *usage, const char *path)
{
    struct folder *prefix = id_table_get(&usage->folders_by_path, hash_text(true, path)).pointer;

    return prefix ? prefix : id_table_get(&usage->folders_by_path, hash_text(false, path)).pointer;
}

struct folder *usage_folder(struct usage *usage, const char *path)
{
    struct folder *folder = usage_find_folder(usage, path);

    return folder ? folder : folder_of(usage, path, strlen(path), false);
}

/* A process without a rank always gets a new worker. */
static struct worker *worker_of(struct usage *usage, int64_t rank)
{
    union id_value unranked = {0};
    union id_value *known =
        rank < 0 ? &unranked : id_table_place(&usage->workers_by_rank, (uint64_t)rank);

    if (!known || known->pointer)
        return known ? known->pointer : NULL;

    struct worker *worker = usage_add_item(usage, &usage->workers, sizeof *worker);
    if (worker)
        worker->rank = rank < 0 ? -1 : rank;
    return known->pointer = worker;
}

/* The caller has set the folder or the layer of `details`. `share` is how much of the time in the
 * totals is the portion's. */
static bool add_portion(struct usage *usage, struct portion portion, struct portion_details details,
                        const uint64_t *totals, double share)
{
    const struct use *use = portion.use;
    bool is_packed = use && !use->totals && portion.worker && details.layer == use->layer;

    portion.seconds = share * (double)roles_ns(totals) / NS_PER_SECOND;
    if (!is_packed) {
        struct portion_details *kept = arena_allocate(&usage->memory, sizeof *kept);

        if (!kept)
            return false;

        for (enum direction way = 0; way < DIRECTIONS; way++) {
            details.moving[way] = share * (double)totals[ROLE_READ_TIME + way] / NS_PER_SECOND;
            details.bytes[way] = totals[ROLE_BYTES_READ + way];
        }
        portion.details = memcpy(kept, &details, sizeof details);
    }

    buffer_add(&usage->portions, &portion, sizeof portion);
    return !usage->portions.failed;
}

double usage_seconds_at(const struct usage *usage, uint64_t unix_ns)
{
    return job_info_seconds_at(&usage->reader->log.job, unix_ns);
}

/* Outside MPI, a team is the children of one parent that run the same program. */
static void add_life(const struct usage *usage, struct worker *worker, struct process *process,
                     bool is_mpi_rank)
{
    double start = fmax(usage_seconds_at(usage, process->start_unix_ns), 0);
    double end = process->end_unix_ns ? usage_seconds_at(usage, process->end_unix_ns) : INFINITY;

    worker->start = worker->process ? fmin(worker->start, start) : start;
    worker->end = fmax(worker->end, end);
    if (!worker->process) {
        worker->process = process;
        worker->team = hash_text((uint64_t)process->parent, process->program);
        process->worker = worker;
    }
    if (is_mpi_rank)
        worker->team = TEAM_OF_ALL_RANKS;
}

/* Adds the time under a mount, or under `system`, that no row has. */
static bool add_place(struct usage *usage, struct worker *worker, const struct stats_entry *place,
                      const struct path_filter *filter)
{
    bool is_system = stats_entry_is(place, &system_class);
    double share = calls_share_of_one_rank(place, usage->reader->log.job.ranks);

    STATS_EACH_CHILD (child, place) {
        enum layer_id layer = is_system ? layer_of_class(child->cls) : LAYER_NONE;
        uint64_t totals[TOTALLED_ROLES] = {0};

        /* The calls beneath MPI-IO and the libraries are under the same prefix. */
        if (layer && !layers[layer].beneath)
            roles_add_entry(totals, layers[layer].cls, child);
        else if (stats_entry_is(child, &directory_class))
            totals[ROLE_META_TIME] =
                stats_entry_value(child, &directory_class, DIRECTORY_UNRECORDED_TIME);

        if (row_is_zero(totals, TOTALLED_ROLES) || !filter_accepts(filter, child->name))
            continue;

        struct folder *folder = folder_of(usage, child->name, strlen(child->name), is_system);
        if (!folder)
            return false;
        if (layer)
            roles_add_totals(folder->totals, totals);

        if (!add_portion(usage, (struct portion){.worker = worker},
                         (struct portion_details){.folder = folder}, totals, layer ? 1 : share))
            return false;
    }
    return true;
}

bool usage_add_process(struct usage *usage, const struct stats_entry *entry, int64_t rank,
                       const struct path_filter *filter)
{
    struct worker *worker = NULL;

    if (stats_entry_child(entry, &process_class)) {
        struct process *process = processes_add(usage, entry, rank);

        if (!process || !(worker = worker_of(usage, rank)))
            return false;
        add_life(usage, worker, process, stats_entry_child(entry, &rank_class));
    }

    STATS_EACH_CHILD (child, entry) {
        if ((stats_entry_is(child, &mount_class) || stats_entry_is(child, &system_class)) &&
            !add_place(usage, worker, child, filter))
            return false;
        if (stats_entry_is(child, &signalled_class) && !processes_add_signal(usage, child))
            return false;
    }
    return true;
}

/* The probes know any FUSE mount as "fuse", and Darshan most of them as "fuse.NAME". Its "fuseblk"
 * is a local disk. */
static bool is_remote(const struct job_mount *mount)
{
    static const char *const types[] = {"lustre", "gpfs", "nfs",   "beegfs", "panfs", "ceph",
                                        "cifs",   "smb",  "9p",    "wekafs", "dvs",   "pvfs2",
                                        "afs",    "gfs2", "ocfs2", "fuse."};

    for (size_t i = 0; mount && i < COUNT_OF(types); i++)
        if (starts_with(mount->type, types[i]))
            return true;
    return mount && strcmp(mount->type, "fuse") == 0;
}

static struct file *file_of(struct usage *usage, uint64_t id, const char *path,
                            const struct job_mount *mount)
{
    union id_value *known = id_table_place(&usage->files_by_id, id);

    if (!known || known->pointer)
        return known ? known->pointer : NULL;

    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash - path) + (slash == path) : strlen(path);
    struct folder *folder = folder_of(usage, path, length, false);
    struct file *file = folder ? usage_add_item(usage, &usage->files, sizeof *file) : NULL;

    if (mount != usage->last_mount) {
        usage->last_mount = mount;
        usage->is_last_mount_remote = is_remote(mount);
    }
    if (file)
        *file = (struct file){path, id, mount, folder, .is_remote = usage->is_last_mount_remote};
    return known->pointer = file;
}

struct use *file_use(const struct file *file, enum layer_id layer)
{
    EACH_USE (use, file)
        if (use->layer == layer)
            return use;
    return NULL;
}

const uint64_t *use_unpack(const struct use *use, uint64_t *zeros)
{
    const uint32_t *value = use->packed;

    if (use->totals)
        return use->totals;

    for (uint64_t roles = use->packed_roles; roles; roles &= roles - 1)
        zeros[__builtin_ctzll(roles)] = *value++;
    return zeros;
}

/* Gives the use its `totals`, unless it has them, and adds to those. */
static bool add_totals(struct usage *usage, struct use *use, const uint64_t *totals)
{
    if (!use->totals) {
        uint64_t *zeros = arena_allocate(&usage->memory, TOTALLED_ROLES * sizeof *zeros);

        if (!zeros)
            return false;
        use_unpack(use, zeros);
        use->totals = zeros;
    }

    roles_add_totals(use->totals, totals);
    return true;
}

/* A use that has nothing yet but these totals, which are packed if they can be. */
static struct use *make_use(struct usage *usage, const uint64_t *totals)
{
    uint32_t packed[TOTALLED_ROLES];
    uint64_t roles = 0;
    size_t count = 0;
    bool packs = !usage->never_packs;

    for (enum role role = 0; role < TOTALLED_ROLES; role++) {
        if (totals[role]) {
            packs &= totals[role] <= UINT32_MAX;
            packed[count++] = (uint32_t)totals[role];
            roles |= UINT64_C(1) << role;
        }
    }

    size_t size = packs ? count * sizeof *packed : 0;
    struct use *use = arena_allocate(&usage->memory, sizeof *use + size);

    if (!use || !packs)
        return use && add_totals(usage, use, totals) ? use : NULL;

    use->packed_roles = roles;
    memcpy(use->packed, packed, size);
    return use;
}

/* Adds a row's totals to the file's use of a layer, and gives that. NULL when memory runs out. */
static struct use *add_to_use(struct usage *usage, struct file *file, enum layer_id layer,
                              const uint64_t *totals)
{
    struct use *use = file_use(file, layer);

    if (use)
        return add_totals(usage, use, totals) ? use : NULL;
    if (!(use = make_use(usage, totals)))
        return NULL;

    use->next = file->uses;
    use->file = file;
    use->layer = layer;
    use->slowest_rank = -1;
    file->uses = use;
    file->is_remote |= layer_bottom(layer) == LAYER_DAOS;
    file->folder->has_stacked_files |= layers[layer].beneath != LAYER_NONE;
    return use;
}

static bool give_ranks(struct usage *usage, struct use *use)
{
    if (!use->ranks && (use->ranks = arena_allocate(&usage->memory, sizeof *use->ranks)))
        use->ranks->fastest_rank = -1;
    return use->ranks != NULL;
}

/* The time of a shared row's slowest rank. If the row doesn't say, all ranks took equally long. */
static uint64_t slowest_ns_of(uint64_t said, uint64_t ns, uint64_t ranks)
{
    if (!slowest_is_told(said, ns))
        return ns / ranks;
    return MIN(said, ns);
}

/* A library has a row for each dataset, so a rank's time is known only as they add up. */
static bool add_rank(struct usage *usage, struct use *use, int64_t rank, const uint64_t *totals)
{
    union id_value alone = {0};
    union id_value *ns =
        layer_has_parts(use->layer)
            ? id_table_place(&usage->library_times, record_key((uintptr_t)use, rank))
            : &alone;
    if (!ns)
        return false;

    uint64_t shared_ns = use->is_shared ? use->ranks->shared_ns : 0;

    use->users += !use->is_shared && ns->number == 0;
    ns->number += roles_ns(totals);
    if (shared_ns + ns->number > use->slowest_ns) {
        use->slowest_ns = shared_ns + ns->number;
        use->slowest_bytes = roles_bytes(totals);
        use->slowest_rank = rank;
    }
    return true;
}

/* How long all ranks of a shared row would have taken if each call were as short as the shortest of
 * its size. The bins of reads and of writes each begin with their first small one. */
static double unhindered_ns(const uint64_t *values, const struct role_columns *columns)
{
    const int16_t *of = columns->of;
    double ns = 0;

    for (unsigned bin = 0; of[ROLE_SHORTEST_CALLS] >= 0 && bin < SIZE_BINS; bin++)
        ns += (double)values[of[ROLE_SHORTEST_CALLS] + bin] *
              (double)(values[of[ROLE_SMALL_READS] + bin] + values[of[ROLE_SMALL_WRITES] + bin]);
    return ns > 0 ? ns + (double)role_get(columns, values, ROLE_META_TIME) : 0;
}

/* A shared row that doesn't name its extreme ranks has zeros in their place. */
static void add_shared(struct use *use, const struct job_row *row,
                       const struct role_columns *columns, uint64_t slowest_ns)
{
    bool has_extremes = role_get(columns, row->values, ROLE_SLOWEST_TIME) > 0;
    uint64_t fastest_ns = role_get(columns, row->values, ROLE_FASTEST_TIME);

    if (has_extremes && slowest_ns > use->ranks->shared_ns / 2) {
        use->slowest_rank = (int64_t)role_get(columns, row->values, ROLE_SLOWEST_RANK);
        use->ranks->fastest_rank = (int64_t)role_get(columns, row->values, ROLE_FASTEST_RANK);
    }

    use->is_shared = true;
    use->ranks->unhindered_ns += (uint64_t)fmin(
        unhindered_ns(row->values, columns) / (double)use->users, (double)slowest_ns);
    use->ranks->shared_ns += slowest_ns;
    use->slowest_ns += slowest_ns;
    use->slowest_bytes += role_get(columns, row->values, ROLE_SLOWEST_BYTES);
    use->ranks->fastest_ns += has_extremes ? MIN(fastest_ns, slowest_ns) : slowest_ns;
}

static bool add_shared_row(struct usage *usage, struct portion portion, const struct job_row *row,
                           const uint64_t *totals, const struct role_columns *columns)
{
    uint64_t ranks = (uint64_t)MAX(usage->reader->log.job.ranks, 1);
    uint64_t slowest =
        slowest_ns_of(role_get(columns, row->values, ROLE_SLOWEST_TIME), roles_ns(totals), ranks);

    /* If a row doesn't say how many ranks moved its bytes, all did. */
    for (enum direction way = 0; portion.use && way < DIRECTIONS; way++) {
        uint64_t said = role_get(columns, row->values, ROLE_READING_RANKS + way);
        uint32_t *movers = &portion.use->ranks->movers[way];

        if (totals[ROLE_BYTES_READ + way] > 0)
            *movers = MAX(*movers, (uint32_t)(said ? said : ranks));
    }
    if (portion.use) {
        portion.use->users = ranks;
        add_shared(portion.use, row, columns, slowest);
    }
    return add_portion(usage, portion, (struct portion_details){.layer = row->layer}, totals,
                       ratio((double)slowest, (double)roles_ns(totals)));
}

bool usage_add_row(struct usage *usage, const struct job_row *row, const uint64_t *totals,
                   const struct role_columns *columns, struct use **added_to)
{
    const struct log_reader *log = &usage->reader->log;
    bool is_part = layers[row->layer].part_of;
    uint64_t id = is_part ? role_get(columns, row->values, ROLE_FILE_ID) : row->id;
    const char *path = is_part ? log_name(log, id) : row->name ? row->name : UNNAMED_ROW;
    struct file *file = path ? file_of(usage, id, path, row->mount) : NULL;
    struct use *use = file ? add_to_use(usage, file, layer_whole(row->layer), totals) : NULL;
    struct portion portion = {.use = use};

    *added_to = use;
    if (path && !use)
        return false;
    if (use) {
        uint64_t reread_ns = role_get(columns, row->values, ROLE_REREAD_TIME);

        if ((row->rank == RANK_SHARED || layers[use->layer].beneath) && !give_ranks(usage, use))
            return false;

        use->keeps_offsets = columns->of[ROLE_LAST_BYTE_READ] >= 0;
        use->first_pass_ns = MAX(use->first_pass_ns, excess(totals[ROLE_READ_TIME], reread_ns));
        usage->mapped_bytes += totals[ROLE_BYTES_MAPPED];
    }

    if (row->rank == RANK_SHARED)
        return add_shared_row(usage, portion, row, totals, columns);
    return (portion.worker = worker_of(usage, row->rank)) &&
           (!use || add_rank(usage, use, row->rank, totals)) &&
           add_portion(usage, portion, (struct portion_details){.layer = row->layer}, totals, 1);
}

/* Of the uses that have no shared row, once each rank's time is whole. */
static void find_fastest_ranks(const struct usage *usage)
{
    BUFFER_EACH (const struct portion, portion, &usage->portions) {
        struct use *use = portion->use;

        if (!use || use->is_shared || !layers[use->layer].beneath)
            continue;

        int64_t rank = portion->worker->rank;
        uint64_t ns =
            layer_has_parts(use->layer)
                ? id_table_get(&usage->library_times, record_key((uintptr_t)use, rank)).number
                : record_ns_of(portion->seconds);

        if (use->ranks->fastest_rank < 0 || ns < use->ranks->fastest_ns) {
            use->ranks->fastest_ns = ns;
            use->ranks->fastest_rank = rank;
        }
    }
}

/* A lower layer lacks bytes if Darshan dropped its records, or if they went by a way that it
 * doesn't see. Yet a library may compress them, and ranks may have the same bytes read once for
 * all. */
static bool has_all_bytes(const struct usage *usage, const struct use *lower,
                          const struct use *upper)
{
    const uint64_t *below = USE_TOTALS(lower);
    const uint64_t *above = USE_TOTALS(upper);
    bool is_partial = log_module_is_partial(&usage->reader->log, lower->layer);

    if (layer_has_parts(upper->layer))
        return !is_partial || roles_bytes(below) >= roles_bytes(above) / 2;
    if (is_partial && roles_bytes(below) < roles_bytes(above) / 100 * 99)
        return false;
    return below[ROLE_BYTES_WRITTEN] >= above[ROLE_BYTES_WRITTEN] / 2 &&
           below[ROLE_BYTES_READ] >= above[ROLE_BYTES_READ] / 2 / upper->users;
}

/* Among equals, the higher layer. */
static bool took_longer(const struct use *a, const struct use *b)
{
    if (a->slowest_ns != b->slowest_ns)
        return a->slowest_ns > b->slowest_ns;
    return layer_is_above(a->layer, b->layer);
}

struct use *file_top(const struct file *file, enum layer_id layer)
{
    struct use *top = NULL;

    EACH_USE (use, file)
        if (layer_bottom(use->layer) == layer_bottom(layer) && (!top || took_longer(use, top)))
            top = use;
    return top;
}

static void mark_stacks(const struct usage *usage, const struct file *file)
{
    EACH_USE (use, file) {
        use->is_top = use == file_top(file, use->layer);
        EACH_USE (lower, file)
            use->is_seen_beneath |=
                layer_is_above(use->layer, lower->layer) && has_all_bytes(usage, lower, use);
    }

    EACH_USE (use, file) {
        use->is_counted = !use->is_seen_beneath;
        EACH_USE (upper, file)
            use->is_counted &= upper->is_seen_beneath || !layer_is_above(upper->layer, use->layer);
    }
}

double use_own_seconds(const struct use *use, enum use_seconds kind)
{
    double beneath = 0;

    EACH_USE (lower, use->file)
        if (layer_is_above(use->layer, lower->layer))
            beneath = fmax(beneath, kind == WALL ? lower->wall : lower->needed);
    return fmax((kind == WALL ? use->wall : use->needed) - beneath, 0);
}

uint64_t folder_own_calls(const struct folder *folder)
{
    const struct directory_calls *calls = folder->calls;

    if (!calls || folder->is_system)
        return folder->is_system ? roles_calls(folder->totals) : 0;

    uint64_t in_rows = folder->totals[ROLE_STATS] + folder->totals[ROLE_SYNCS] +
                       calls_that_found(calls, CALL_OPEN) + calls->kinds[CALL_CLOSE].calls +
                       calls->kinds[CALL_RENAME].calls;

    return excess(calls->total.calls, in_rows);
}

/* Of a layout in several parts, the part that holds the middle of the file stands for all. */
static void find_stripes(const struct usage *usage, struct file *file)
{
    const struct lustre_tail *layout = job_reader_layout(usage->reader, file->id, RANK_NONE);
    const struct use *posix = file_use(file, LAYER_POSIX);
    const struct use *top = layout ? file_top(file, LAYER_POSIX) : NULL;

    if (!top)
        return;

    /* Where POSIX has only some of the ranks' rows, the bytes above it say more. */
    uint64_t size = posix && posix->is_counted ? use_extent(posix) : roles_bytes(USE_TOTALS(top));

    for (int64_t i = 0; i < layout->component_count; i++) {
        const int64_t *counters = layout->components[i].counters;

        if (counters[LUSTRE_COMP_STRIPE_COUNT] > 0 &&
            (uint64_t)counters[LUSTRE_COMP_EXT_START] <= size / 2)
            file->stripes = (uint64_t)counters[LUSTRE_COMP_STRIPE_COUNT];
    }
}

static void relate_to_folders(const struct usage *usage, struct file *file)
{
    const struct use *use = file_use(file, LAYER_POSIX);

    if (!use)
        return;

    const uint64_t *totals = USE_TOTALS(use);

    roles_add_totals(file->folder->totals, totals);
    if (roles_bytes(totals) > 0 || totals[ROLE_SYNCS] > 0)
        return;

    const struct folder *itself =
        id_table_get(&usage->folders_by_path, hash_text(false, file->path)).pointer;

    file->is_listed = itself && itself->calls && itself->calls->kinds[CALL_LISTING].calls > 0;
}

bool usage_finish(struct usage *usage, const struct call_profile *calls)
{
    BUFFER_EACH (const struct directory_calls, directory, &calls->directories) {
        struct folder *folder =
            folder_of(usage, directory->path, strlen(directory->path), directory->is_system);

        if (!folder)
            return false;
        folder->calls = directory;
    }

    BUFFER_EACH (const struct call_latency, latency, &calls->latencies) {
        bool is_write = strcmp(latency->kind, call_kind_words[CALL_WRITE]) == 0;

        if (is_write && latency->median_ns > usage->median_write_ns)
            usage->median_write_ns = latency->median_ns;
        if (is_write || strcmp(latency->kind, call_kind_words[CALL_READ]) == 0)
            usage->kernel_transfers += latency->calls;
    }

    processes_find_endings(usage);
    find_fastest_ranks(usage);

    BUFFER_EACH (struct file *, file, &usage->files) {
        mark_stacks(usage, *file);
        find_stripes(usage, *file);
        relate_to_folders(usage, *file);
    }
    return true;
}

void usage_free(struct usage *usage)
{
    buffer_free(&usage->files);
    buffer_free(&usage->folders);
    buffer_free(&usage->workers);
    buffer_free(&usage->processes);
    buffer_free(&usage->datasets);
    buffer_free(&usage->portions);
    id_table_free(&usage->datasets_by_id);
    id_table_free(&usage->files_by_id);
    id_table_free(&usage->folders_by_path);
    id_table_free(&usage->workers_by_rank);
    id_table_free(&usage->signals);
    id_table_free(&usage->library_times);
    arena_free(&usage->memory);
}
