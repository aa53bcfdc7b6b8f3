#include "joblog/analysis/listings.h"

#include "base/clock.h"
#include "joblog/analysis/datasets.h"
#include "joblog/analysis/document.h"

#include <stdlib.h>

/* One thing to be listed. Among equals, the earlier comes first. */
struct ranked {
    double seconds;
    size_t arrival;
    const void *thing;
};

typedef void item_maker(json_object *item, const void *thing, const void *context);

static void add_ranked(struct buffer *list, const void *thing, double seconds)
{
    const struct ranked ranked = {seconds, list->size, thing};

    buffer_add(list, &ranked, sizeof ranked);
}

static int longest_first(const void *a, const void *b)
{
    const struct ranked *x = a;
    const struct ranked *y = b;

    return x->seconds != y->seconds ? COMPARE(y->seconds, x->seconds)
                                    : COMPARE(x->arrival, y->arrival);
}

/* It frees the list. */
static size_t visit_all(struct buffer *list, item_maker *make, const void *for_making,
                        item_visitor *visit, void *context)
{
    size_t count = list->failed ? SIZE_MAX : BUFFER_COUNT(struct ranked, list);

    BUFFER_SORT(struct ranked, list, longest_first);
    BUFFER_EACH (const struct ranked, each, list) {
        json_object *item = json_put_object(NULL, NULL);

        make(item, each->thing, for_making);
        if (!visit(context, item))
            break;
    }
    buffer_free(list);
    return count;
}

/* Processes. */

static void put_worker(json_object *item, const struct worker *worker)
{
    json_put_number(item, "rank", worker->rank);
    json_put_number(item, "pid", worker->process ? worker->process->pid : 0);
    json_put_text(item, "program", worker->process ? worker->process->program : "");
}

/* Without a worker, it is of the records that all ranks share. */
static void make_process(json_object *item, const void *thing, const void *shared)
{
    const struct worker *worker = thing;
    const struct process *process = worker->process;

    put_worker(item, worker);
    json_put_flag(item, "is_shared", worker == shared);
    json_put_number(item, "parent_pid", process ? process->parent : 0);
    json_put_text(item, "command", process ? process->command : "");
    json_put_real(item, "run_time", worker->end - worker->start);
    json_put_count(item, "bytes_read", worker->bytes[READING]);
    json_put_count(item, "bytes_written", worker->bytes[WRITING]);
    json_put_real(item, "io_time", worker->io_seconds);
}

size_t list_processes(const struct analysis *analysis, item_visitor *visit, void *context)
{
    const struct usage *usage = &analysis->usage;
    struct worker shared = {
        .rank = -1, .end = usage->run_seconds, .io_seconds = usage->shared_seconds};
    struct buffer list = {0};

    BUFFER_EACH (const struct portion, portion, &usage->portions)
        for (enum direction way = 0; !portion->worker && way < DIRECTIONS; way++)
            shared.bytes[way] +=
                portion->use && portion->use->is_counted ? portion_details(portion).bytes[way] : 0;

    if (shared.io_seconds > 0 || shared.bytes[READING] || shared.bytes[WRITING])
        add_ranked(&list, &shared, shared.io_seconds);
    BUFFER_EACH (struct worker *, worker, &usage->workers)
        add_ranked(&list, *worker, (*worker)->io_seconds);
    return visit_all(&list, make_process, &shared, visit, context);
}

/* Files, with their readers and writers. */

enum { NAMED_USERS = 8 };

struct users {
    uint64_t counts[DIRECTIONS];
    uint64_t shared[DIRECTIONS]; /* ranks whose rows were merged, and so have no names */
    const struct worker *named[DIRECTIONS][NAMED_USERS];
};

struct users_table {
    struct id_table by_entry;
    struct id_table seen;
    struct arena memory;
    bool has_failed;
};

static void add_users(struct users_table *table, const struct stats_entry *entry)
{
    table->has_failed |=
        !id_table_item(&table->by_entry, (uintptr_t)entry, &table->memory, sizeof(struct users));
}

static void add_user(struct users_table *table, struct users *users, const struct portion *portion,
                     enum direction way)
{
    if (!portion->worker) {
        users->shared[way] = MAX(users->shared[way], portion->use->ranks->movers[way]);
        return;
    }

    union id_value *seen =
        id_table_place(&table->seen, hash_pair((uintptr_t)users + way, (uintptr_t)portion->worker));

    table->has_failed |= !seen;
    if (!seen || seen->number++)
        return;
    if (users->counts[way] < NAMED_USERS)
        users->named[way][users->counts[way]] = portion->worker;
    users->counts[way]++;
}

/* Of the entries that the table has. It goes by the layer that has the time, in which aggregators
 * don't stand for the others. */
static void find_users(struct users_table *table, const struct usage *usage)
{
    BUFFER_EACH (const struct portion, portion, &usage->portions) {
        struct users *users =
            portion->use && portion->use->is_top
                ? id_table_get(&table->by_entry, (uintptr_t)portion->use->file->entry).pointer
                : NULL;

        for (enum direction way = 0; users && way < DIRECTIONS; way++)
            if (portion_details(portion).bytes[way] > 0)
                add_user(table, users, portion, way);
    }
}

static void put_users(json_object *item, const struct users_table *table,
                      const struct stats_entry *entry)
{
    const struct users *users = id_table_get(&table->by_entry, (uintptr_t)entry).pointer;

    for (enum direction way = 0; users && way < DIRECTIONS; way++) {
        json_object *named = json_put_array(item, way == READING ? "readers" : "writers");

        for (size_t i = 0; i < MIN(users->counts[way], NAMED_USERS); i++)
            put_worker(json_put_object(named, NULL), users->named[way][i]);
        json_put_count(item, way == READING ? "reader_count" : "writer_count",
                       MAX(users->counts[way], users->shared[way]));
    }
}

static void free_users(struct users_table *table)
{
    id_table_free(&table->by_entry);
    id_table_free(&table->seen);
    arena_free(&table->memory);
}

void listings_put_users(json_object *list, const struct busiest *files, const struct usage *usage)
{
    struct users_table table = {0};

    for (size_t i = 0; i < files->count; i++)
        add_users(&table, files->paths[i].entry);
    find_users(&table, usage);
    JSON_EACH (item, list)
        put_users(item, &table, files->paths[item_at].entry);
    free_users(&table);
}

static void make_file(json_object *item, const void *thing, const void *table)
{
    const struct stats_entry *entry = thing;

    document_put_path(item, entry);
    document_put_traffic(item, entry->values);
    put_users(item, table, entry);
}

size_t list_files(const struct analysis *analysis, item_visitor *visit, void *context)
{
    struct users_table table = {0};
    struct buffer list = {0};

    STATS_EACH_BELOW (entry, analysis->files.root) {
        if (directories_is_file(entry)) {
            add_users(&table, entry);
            add_ranked(&list, entry, (double)entry->values[TRAFFIC_IO_TIME]);
        }
    }
    find_users(&table, &analysis->usage);
    list.failed |= table.has_failed;

    size_t count = visit_all(&list, make_file, &table, visit, context);

    free_users(&table);
    return count;
}

/* Datasets. */

static void put_shape(json_object *item, const char *key, const struct shape *shape)
{
    json_object *lengths = json_put_array(item, key);

    for (size_t i = 0; i < shape->count; i++)
        json_put_count(lengths, NULL, shape->lengths[i]);
}

static void make_dataset(json_object *item, const void *thing, const void *unused)
{
    const struct dataset *dataset = thing;
    const uint64_t *totals = dataset->totals;

    (void)unused;
    json_put_text(item, "name", dataset->name);
    json_put_text(item, "path", dataset->file ? dataset->file->path : NULL);
    json_put_text(item, "layer", layers[dataset->layer].title);
    json_put_count(item, "reads", totals[ROLE_READ_CALLS]);
    json_put_count(item, "writes", totals[ROLE_WRITE_CALLS]);
    json_put_count(item, "bytes_read", totals[ROLE_BYTES_READ]);
    json_put_count(item, "bytes_written", totals[ROLE_BYTES_WRITTEN]);
    json_put_ns(item, "call_time", roles_ns(totals));
    json_put_count(item, "size", dataset->size);
    put_shape(item, "chunk_shape", &dataset->chunk);
    put_shape(item, "access_shape", &dataset->access);
}

size_t list_datasets(const struct analysis *analysis, item_visitor *visit, void *context)
{
    struct buffer list = {0};

    BUFFER_EACH (struct dataset *, dataset, &analysis->usage.datasets)
        add_ranked(&list, *dataset, (double)roles_ns((*dataset)->totals));
    return visit_all(&list, make_dataset, NULL, visit, context);
}

/* Call sites. */

void listings_put_frame(json_object *item, const struct frame *frame)
{
    json_put_text(item, "function", frame->function);
    json_put_text(item, "file", frame->file);
    json_put_count(item, "line", frame->line);
    json_put_text(item, "object", *frame->object ? frame->object : NULL);
    json_put_count(item, "offset", frame->offset);
}

static double call_seconds(const struct sample *sample, const void *unused)
{
    (void)unused;
    return (double)sample->ns / NS_PER_SECOND;
}

static double lost_seconds(const struct sample *sample, const void *unused)
{
    (void)unused;
    return sample_lost_seconds(sample);
}

static void make_site(json_object *item, const void *thing, const void *lost_by_key)
{
    const struct site *site = thing;
    const struct site *lost = id_table_get(lost_by_key, site->frame->key).pointer;
    const struct sample *heaviest = site->heaviest;

    listings_put_frame(item, site->frame);
    json_put_real(item, "seconds", lost ? lost->weight : 0);
    json_put_real(item, "call_time", site->weight);
    json_put_text(item, "kind", sample_word(heaviest));
    json_put_text(item, "path", heaviest->file ? heaviest->file->path : heaviest->place);
}

size_t list_sites(const struct analysis *analysis, item_visitor *visit, void *context)
{
    struct buffer by_time = {0};
    struct buffer by_loss = {0};
    struct buffer list = {0};
    struct id_table lost_by_key = {0};

    sites_rank(&by_time, &analysis->sites, call_seconds, NULL);
    sites_rank(&by_loss, &analysis->sites, lost_seconds, NULL);
    BUFFER_EACH (struct site, site, &by_loss) {
        union id_value *place = id_table_place(&lost_by_key, site->frame->key);

        list.failed |= !place;
        if (place)
            place->pointer = site;
    }
    BUFFER_EACH (const struct site, site, &by_time)
        add_ranked(&list, site, site->weight);
    list.failed |= by_time.failed || by_loss.failed;

    size_t count = visit_all(&list, make_site, &lost_by_key, visit, context);

    id_table_free(&lost_by_key);
    buffer_free(&by_time);
    buffer_free(&by_loss);
    return count;
}
