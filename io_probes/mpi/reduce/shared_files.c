#include "io_probes/mpi/reduce/team.h"

#include "base/hash.h"
#include "base/id_table.h"
#include "joblog/darshan/record.h"
#include "stats/schema/process.h"
#include "stats/schema/ranks.h"

#include <errno.h>

/* Rows in one reduction: they stay in the processor's cache. */
enum { BATCH = 128 };

/* Rank 0 offers its files in lots of a fixed size, so that no rank has to find room in between. */
enum { LOT = 1024 };

struct lot {
    uint64_t left; /* files, with this lot's */
    uint64_t keys[LOT];
};

struct reduction {
    struct team *team;
    struct id_table by_key; /* the files that this rank used */
    struct buffer keys;     /* of the same, in their order */
    mpi_handle op;
    int64_t batches; /* so far, of all modules */
    char *lifted;    /* the rows of a batch; NULL without memory */
    char *merged;

    /* Of the module being reduced. */
    struct role_columns columns;
    size_t row_size;
    mpi_handle type;
};

/* An MPI operation has no argument to say what its rows are. */
static const struct stats_class *class_being_reduced;

static void list_mount(struct reduction *work, struct stats_entry *mount)
{
    STATS_EACH_CHILD (file, mount) {
        const struct module *module = module_of_entry(file);

        if (!module || file->cls->count != module->cls->count ||
            row_is_zero(file->values, file->cls->count))
            continue;

        /* Equal keys must be of one module, on every rank. */
        uint64_t key = hash_text(0, file->name) / MODULE_IDS * MODULE_IDS + module_id(module);
        union id_value *place = id_table_place(&work->by_key, key);

        if (!place) {
            team_fail(work->team, ENOMEM);
        } else if (!place->pointer) {
            place->pointer = file;
            buffer_add(&work->keys, &key, sizeof key);
        }
    }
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

/* Those of the lot's files that belong to one module, and that all ranks have. */
static void reduce_module(struct reduction *work, const struct module *module,
                          const struct lot *lot, const uint8_t *is_common)
{
    struct team *team = work->team;
    const struct mpi *mpi = team->mpi;
    struct stats_entry *files[LOT];
    size_t count = 0;

    for (size_t i = 0; i < MIN(lot->left, LOT); i++)
        if (is_common[i] && lot->keys[i] % MODULE_IDS == module_id(module))
            files[count++] = id_table_get(&work->by_key, lot->keys[i]).pointer;
    if (count == 0)
        return;

    class_being_reduced = module->cls;
    work->columns = role_columns_of(module->cls);
    work->row_size = ranked_row_size(module->cls);
    work->type = 0;
    team_check(team, mpi->Type_contiguous((int)work->row_size, mpi->byte, &work->type));
    team_check(team, mpi->Type_commit(&work->type));

    for (size_t done = 0; done < count; done += BATCH)
        reduce_batch(work, files + done, MIN(count - done, BATCH));
    mpi->Type_free(&work->type);
}

/* What all ranks used is among rank 0's files. A rank that has failed says that it has none. False
 * after the last lot. */
static bool reduce_lot(struct reduction *work, size_t first)
{
    struct team *team = work->team;
    const struct mpi *mpi = team->mpi;
    struct lot lot = {0};
    uint8_t is_own[LOT] = {0};
    uint8_t is_common[LOT] = {0};

    if (team->job->rank == 0 && !team->error)
        lot.left = BUFFER_COUNT(uint64_t, &work->keys) - first;
    if (lot.left)
        memcpy(lot.keys, (uint64_t *)work->keys.bytes + first,
               MIN(lot.left, LOT) * sizeof *lot.keys);
    team_check(team, mpi->Bcast(&lot, sizeof lot, mpi->byte, 0, team->comm));

    for (size_t i = 0; !team->error && i < MIN(lot.left, LOT); i++)
        is_own[i] = id_table_get(&work->by_key, lot.keys[i]).pointer != NULL;
    team_check(team, mpi->Allreduce(is_own, is_common, LOT, mpi->byte, mpi->bit_and, team->comm));

    for (unsigned id = 0; id < MODULE_IDS; id++)
        reduce_module(work, &modules[id], &lot, is_common);
    return lot.left > LOT;
}

void shared_files_reduce(struct team *team, struct stats_entry *process)
{
    const size_t room =
        BATCH * (sizeof(struct ranked_row) + LAYER_MOST_COUNTERS * sizeof(uint64_t));
    struct buffer rows = {0};
    struct reduction work = {.team = team, .lifted = buffer_reserve(&rows, 2 * room)};

    if (process)
        STATS_EACH_CHILD (child, process)
            if (stats_entry_is(child, &mount_class))
                list_mount(&work, child);
    if (!work.lifted || work.keys.failed)
        team_fail(team, ENOMEM);
    else
        work.merged = work.lifted + room;

    team_check(team, team->mpi->Op_create(merge_rows, true, &work.op));
    for (size_t first = 0; reduce_lot(&work, first);)
        first += LOT;
    team->mpi->Op_free(&work.op);

    id_table_free(&work.by_key);
    buffer_free(&work.keys);
    buffer_free(&rows);
}
