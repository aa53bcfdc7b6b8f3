#include "joblog/jobs/sharing.h"

#include "base/escape.h"
#include "base/hash.h"
#include "base/id_table.h"
#include "joblog/darshan/record.h"
#include "stats/schema/lustre.h"
#include "stats/schema/process.h"
#include "stats/schema/ranks.h"

struct row {
    struct row *next; /* of the same file: the lower ranks' */
    uint64_t *values;
    struct stats_entry *entry;
    const struct sharer *sharer;
};

/* One module's rows of one name. */
struct file {
    struct file *next;
    const struct module *module;
    const struct role_columns *columns;
    struct row *own;
    struct row *shared;
};

struct reduction {
    struct arena memory;
    struct id_table by_name;
    struct file *files;
    struct role_columns columns[MODULE_IDS];
    struct buffer name;
    const struct stats_class *last_class;
    const struct module *last_module;
};

/* NULL if its rows are not a module's, as this release has them. */
static const struct module *module_of(struct reduction *reduction, const struct stats_entry *entry)
{
    if (entry->cls != reduction->last_class) {
        const struct module *module = module_of_entry(entry);

        reduction->last_class = entry->cls;
        reduction->last_module =
            module && stats_class_equal(entry->cls, module->cls) ? module : NULL;
    }
    return reduction->last_module;
}

/* By the escaped name, which is all that a log may have of it. */
static struct file *file_of(struct reduction *reduction, const struct module *module,
                            const char *name)
{
    struct role_columns *columns = &reduction->columns[module_id(module)];
    struct buffer *text = &reduction->name;

    text->size = 0;
    escape_line(text, name);

    union id_value *known = id_table_place(
        &reduction->by_name, hash_bytes(module_id(module), buffer_text(text), text->size));

    if (!known || text->failed)
        return NULL;
    if (known->pointer)
        return known->pointer;

    struct file *file = arena_allocate(&reduction->memory, sizeof *file);
    if (!file)
        return NULL;

    if (!columns->cls)
        *columns = role_columns_of(module->cls);
    *file = (struct file){.next = reduction->files, .module = module, .columns = columns};
    return known->pointer = reduction->files = file;
}

static void clear(const struct file *file, uint64_t *values)
{
    memset(values, 0, file->columns->cls->count * sizeof *values);
}

/* Only a row that makes a record has its layout written. The children stay in their own tree. */
static void lend_layout(struct stats_entry *into, const struct stats_entry *from)
{
    if (!into->first_child && stats_entry_child(from, &lustre_comp_class)) {
        into->first_child = from->first_child;
        into->last_child = from->last_child;
    }
}

static struct row *row_to_join(const struct file *file, const struct sharer *sharer)
{
    for (struct row *row = file->shared; row; row = row->next)
        if (row->sharer->team == sharer->team)
            return row;
    return file->own && file->own->sharer->rank == sharer->rank ? file->own : NULL;
}

static bool add_row(struct reduction *reduction, const struct sharer *sharer,
                    struct stats_entry *entry)
{
    const struct module *module = module_of(reduction, entry);

    if (!module || row_is_zero(entry->values, module->cls->count))
        return true;

    struct file *file = file_of(reduction, module, entry->name);
    struct row *row = file ? row_to_join(file, sharer) : NULL;

    if (row) {
        ranks_add_counts(file->columns, row->values, entry->values);
        clear(file, entry->values);
        lend_layout(row->entry, entry);
        return true;
    }

    row = file ? arena_allocate(&reduction->memory, sizeof *row) : NULL;
    if (!row)
        return false;

    struct row **list = sharer->rank == RANK_SHARED ? &file->shared : &file->own;

    *row = (struct row){*list, entry->values, entry, sharer};
    *list = row;
    return true;
}

static bool add_sharer(struct reduction *reduction, const struct sharer *sharer)
{
    STATS_EACH_CHILD (mount, sharer->process) {
        if (!stats_entry_is(mount, &mount_class))
            continue;

        STATS_EACH_CHILD (entry, mount)
            if (!add_row(reduction, sharer, entry))
                return false;
    }
    return true;
}

static uint64_t ranks_using(const struct file *file)
{
    uint64_t ranks = 0;

    for (const struct row *row = file->shared; row; row = row->next)
        ranks += row->values[file->columns->of[ROLE_SHARED_RANKS]];
    for (const struct row *row = file->own; row; row = row->next)
        ranks += !row_is_zero(row->values, module_columns(file->module));
    return ranks;
}

static const struct row *survivor(const struct file *file)
{
    return file->shared ? file->shared : file->own;
}

static void take_rows(const struct file *file, const struct row *row, struct ranked_row *sum,
                      struct ranked_row *lifted)
{
    for (; row; row = row->next) {
        ranked_row_lift(file->columns, row->values, row->sharer->rank, lifted);
        ranked_row_merge(file->columns->cls, sum, lifted);
        clear(file, row->values);
        lend_layout(survivor(file)->entry, row->entry);
    }
}

/* A log has one shared record of a file at most, even if not all its ranks are in it. */
static void reduce_file(const struct file *file, int64_t ranks, struct ranked_row *sum,
                        struct ranked_row *lifted)
{
    if (file->columns->of[ROLE_SHARED_RANKS] < 0)
        return;

    bool takes_own = file->own && ranks > 1 && ranks_using(file) >= (uint64_t)ranks;

    if (!takes_own && !(file->shared && file->shared->next))
        return;

    memset(sum, 0, ranked_row_size(file->columns->cls));
    take_rows(file, file->shared, sum, lifted);
    take_rows(file, takes_own ? file->own : NULL, sum, lifted);
    ranked_row_lower(file->columns, sum, survivor(file)->values);
}

bool sharing_reduce(const struct sharer *sharers, size_t count, int64_t ranks)
{
    size_t row_size = sizeof(struct ranked_row) + LAYER_MOST_COUNTERS * sizeof(uint64_t);
    struct reduction reduction = {0};
    struct ranked_row *sum = arena_allocate(&reduction.memory, row_size);
    struct ranked_row *lifted = arena_allocate(&reduction.memory, row_size);
    bool fits = sum && lifted;

    for (size_t i = 0; fits && i < count; i++)
        fits = add_sharer(&reduction, &sharers[i]);
    for (const struct file *file = reduction.files; fits && file; file = file->next)
        reduce_file(file, ranks, sum, lifted);

    buffer_free(&reduction.name);
    id_table_free(&reduction.by_name);
    arena_free(&reduction.memory);
    return fits;
}
