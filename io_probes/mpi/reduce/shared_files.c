#include "io_probes/mpi/reduce/team.h"

#include "base/hash.h"
#include "base/id_table.h"
#include "joblog/darshan/record.h"
#include "stats/schema/process.h"
#include "stats/schema/ranks.h"

#include <errno.h>

/* Rows in one reduction: they stay in the processor's cache. */
enum { BATCH = 256 };

/* The files that this rank used. */
struct files {
    struct id_table by_key;
    struct buffer keys;               /* rank 0's, once they are broadcast */
    struct buffer shared[MODULE_IDS]; /* pointers to entries, in the same order on every rank */
};

struct reduction {
    struct team *team;
    struct role_columns columns;
    size_t row_size;
    mpi_handle type;
    mpi_handle op;
    char *lifted;
    char *merged;
    int64_t batches; /* so far, of all modules */
};

/* An MPI operation has no argument to say what its rows are. */
static const struct stats_class *class_being_reduced;

static bool is_used(const struct stats_entry *file)
{
    for (uint32_t i = 0; i < file->cls->count; i++)
        if (file->values[i])
            return true;
    return false;
}

static void list_mount(struct team *team, struct files *files, struct stats_entry *mount)
{
    STATS_EACH_CHILD (file, mount) {
        const struct module *module = module_of_entry(file);

        if (!module || file->cls->count != module->cls->count || !is_used(file))
            continue;

        uint64_t key = hash_text(module_id(module), file->name);
        union id_value *place = id_table_place(&files->by_key, key);

        if (!place) {
            team_fail(team, ENOMEM);
        } else if (!place->pointer) {
            place->pointer = file;
            buffer_add(&files->keys, &key, sizeof key);
        }
    }
}

/* What all ranks used is among rank 0's files, so nobody needs more than its own and those. */
static void find_shared(struct team *team, struct files *files)
{
    const struct mpi *mpi = team->mpi;

    if (!team_broadcast(team, &files->keys, 0))
        return;

    const uint64_t *keys = (const void *)files->keys.bytes;
    size_t count = files->keys.size / sizeof *keys;
    size_t size = count / 8 + 1;
    struct buffer bits = {0};
    uint8_t *own = (uint8_t *)buffer_reserve(&bits, 2 * size);

    if (!own)
        team_fail(team, ENOMEM);
    if (team_agrees(team) && own) {
        uint8_t *common = own + size;

        memset(own, 0, size);
        for (size_t i = 0; i < count; i++)
            own[i / 8] |= (uint8_t)((id_table_get(&files->by_key, keys[i]).number != 0) << i % 8);
        team_check(team,
                   mpi->Allreduce(own, common, (int)size, mpi->byte, mpi->bit_and, team->comm));

        for (size_t i = 0; i < count; i++) {
            void *file =
                common[i / 8] >> i % 8 & 1 ? id_table_get(&files->by_key, keys[i]).pointer : NULL;

            if (file)
                buffer_add(&files->shared[module_id(module_of_entry(file))], &file, sizeof file);
        }
    }
    buffer_free(&bits);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature. */
static void merge_rows(void *from, void *into, int *count, void *type)
{
    size_t size = ranked_row_size(class_being_reduced);

    (void)type;
    for (size_t i = 0; i < (size_t)*count; i++)
        ranked_row_merge(class_being_reduced, (void *)((char *)into + i * size),
                         (const void *)((char *)from + i * size));
}

static void reduce_batch(struct reduction *work, struct stats_entry *const *files, size_t count)
{
    struct team *team = work->team;
    int root = (int)(work->batches++ % team->job->size);

    for (size_t i = 0; i < count; i++)
        ranked_row_lift(&work->columns, files[i]->values, team->job->rank,
                        (void *)(work->lifted + i * work->row_size));

    team_check(team, team->mpi->Reduce(work->lifted, work->merged, (int)count, work->type, work->op,
                                       root, team->comm));

    for (size_t i = 0; i < count; i++) {
        if (team->job->rank == root)
            ranked_row_lower(&work->columns, (const void *)(work->merged + i * work->row_size),
                             files[i]->values);
        else
            memset(files[i]->values, 0, files[i]->cls->count * sizeof(uint64_t));
    }
}

static void reduce_module(struct reduction *work, const struct module *module,
                          const struct buffer *list)
{
    struct team *team = work->team;
    const struct mpi *mpi = team->mpi;
    struct stats_entry *const *files = (const void *)list->bytes;
    size_t count = list->size / sizeof(struct stats_entry *);

    class_being_reduced = module->cls;
    work->columns = role_columns_of(module->cls);
    work->row_size = ranked_row_size(module->cls);
    work->type = 0;
    team_check(team, mpi->Type_contiguous((int)work->row_size, mpi->byte, &work->type));
    team_check(team, mpi->Type_commit(&work->type));

    for (size_t done = 0; done < count; done += BATCH)
        reduce_batch(work, files + done, count - done < BATCH ? count - done : BATCH);
    mpi->Type_free(&work->type);
}

static void reduce_all(struct team *team, const struct files *files)
{
    const size_t room =
        BATCH * (sizeof(struct ranked_row) + LAYER_MOST_COUNTERS * sizeof(uint64_t));
    struct reduction work = {.team = team};
    struct buffer rows = {0};

    work.lifted = buffer_reserve(&rows, 2 * room);
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (rows.failed || files->shared[id].failed)
            team_fail(team, ENOMEM);

    if (team_agrees(team)) {
        work.merged = work.lifted + room;
        team_check(team, team->mpi->Op_create(merge_rows, true, &work.op));
        for (unsigned id = 0; id < MODULE_IDS; id++)
            if (files->shared[id].size)
                reduce_module(&work, &modules[id], &files->shared[id]);
        team->mpi->Op_free(&work.op);
    }
    buffer_free(&rows);
}

void shared_files_reduce(struct team *team, struct stats_entry *process)
{
    struct files files = {0};

    if (process)
        STATS_EACH_CHILD (child, process)
            if (stats_entry_is(child, &mount_class))
                list_mount(team, &files, child);

    find_shared(team, &files);
    reduce_all(team, &files);

    id_table_free(&files.by_key);
    buffer_free(&files.keys);
    for (unsigned id = 0; id < MODULE_IDS; id++)
        buffer_free(&files.shared[id]);
}
