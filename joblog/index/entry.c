#include "joblog/index/entry.h"

#include "base/digits.h"
#include "base/hash.h"
#include "base/human.h"
#include "config/job_labels.h"
#include "joblog/analysis/notes.h"
#include "joblog/analysis/owner.h"

#include <inttypes.h>
#include <stdio.h>

/* 64 PiB, or as many calls; and a million ranks for ten years. */
#define LARGEST_COUNT (UINT64_C(1) << 56)
#define MOST_RANK_HOURS 1e11

/* Binds a statement's parameters in their order. */
struct binder {
    sqlite3_stmt *statement;
    int count;
};

static void bind_number(struct binder *binder, uint64_t number)
{
    sqlite3_bind_int64(binder->statement, ++binder->count, (int64_t)number);
}

static void bind_real(struct binder *binder, double real)
{
    sqlite3_bind_double(binder->statement, ++binder->count, real);
}

/* An empty text is NULL. It must last until the statement has run. */
static void bind_span(struct binder *binder, struct span text)
{
    sqlite3_bind_text(binder->statement, ++binder->count, text.length ? text.start : NULL,
                      (int)text.length, SQLITE_STATIC);
}

static void bind_text(struct binder *binder, const char *text)
{
    bind_span(binder, span_of(text ? text : ""));
}

static void bind_load(struct binder *binder, const struct load *load, const struct account *finding)
{
    bind_real(binder, load->rank_hours);
    bind_number(binder, load->bytes[READING]);
    bind_number(binder, load->bytes[WRITING]);
    bind_number(binder, load->metadata_calls);
    bind_text(binder, finding ? finding->rule->name : NULL);
}

/* The values are in the order of the columns in index.c. */
void entry_writer_start(struct entry_writer *writer, struct log_index *index)
{
    *writer = (struct entry_writer){
        index,
        .add_log = index_prepare(index, "INSERT INTO logs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                                        "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                                        "ON CONFLICT (stamp) DO NOTHING"),
        .add_mount = index_prepare(index, "INSERT INTO mounts VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
    };
}

void entry_writer_free(struct entry_writer *writer)
{
    sqlite3_finalize(writer->add_log);
    sqlite3_finalize(writer->add_mount);
    id_table_free(&writer->user_names);
    arena_free(&writer->memory);
}

static bool is_plausible(const struct load *load)
{
    return load->bytes[READING] < LARGEST_COUNT && load->bytes[WRITING] < LARGEST_COUNT &&
           load->metadata_calls < LARGEST_COUNT && load->rank_hours >= 0 &&
           load->rank_hours < MOST_RANK_HOURS;
}

bool entry_is_plausible(const struct analysis *analysis)
{
    BUFFER_EACH (const struct mount_load, mount, &analysis->load.mounts)
        if (!is_plausible(&mount->load))
            return false;
    return is_plausible(&analysis->load.total);
}

/* The name that this machine has for the number, or else the number. */
static const char *name_of_user(struct entry_writer *writer, int64_t uid)
{
    union id_value *known = id_table_place(&writer->user_names, (uint64_t)uid);

    if (known && !known->pointer)
        known->pointer = arena_copy_string(&writer->memory, human_user(uid));
    return known ? known->pointer : NULL;
}

static void bind_labels(struct binder *binder, struct entry_writer *writer,
                        const struct analysis *analysis)
{
    const struct job_info *job = &analysis->reader.log.job;
    struct span user = owner_user(analysis);

    bind_number(binder, (uint64_t)job->uid);
    if (user.length)
        bind_span(binder, user);
    else
        bind_text(binder, name_of_user(writer, job->uid));

    for (enum job_label label = LABEL_USER + 1; label < JOB_LABELS; label++)
        bind_text(binder, job_info_value(job, job_label_keys[label]));
    bind_span(binder, owner_application(analysis));
}

/* The costliest whose main place is on the mount, or with NULL on any. NULL if there is none. */
static const struct account *finding_on(const struct analysis *analysis, const char *mount)
{
    BUFFER_EACH (const struct account *, finding, &analysis->findings.told)
        if (!mount ||
            ((*finding)->place_count > 0 &&
             strcmp(load_mount_of(&analysis->usage, (*finding)->places->path), mount) == 0))
            return *finding;
    return NULL;
}

static void write_log(struct entry_writer *writer, const struct analysis *analysis,
                      const char *path, uint64_t stamp)
{
    const struct job_info *job = &analysis->reader.log.job;
    const char *id = job_info_value(job, JOB_KEY_SPELLED_ID);
    struct binder binder = {writer->add_log, 0};
    char number[DECIMAL_ROOM + 1];

    if (!id && owner_is_scheduled(analysis)) {
        snprintf(number, sizeof number, "%" PRId64, job->id);
        id = number;
    }

    bind_number(&binder, stamp);
    bind_number(&binder, id ? hash_text(hash_mix(1, (uint64_t)job->uid), id) : stamp);
    bind_text(&binder, id);
    bind_labels(&binder, writer, analysis);

    bind_number(&binder, (uint64_t)job->start_seconds);
    bind_real(&binder, job_info_run_seconds(job));
    bind_number(&binder, (uint64_t)job->ranks);
    bind_real(&binder, analysis->usage.io_seconds);
    bind_number(&binder, notes_log_is_incomplete(analysis));
    bind_load(&binder, &analysis->load.total, finding_on(analysis, NULL));
    bind_text(&binder, path);
    index_step(writer->index, writer->add_log);
}

bool entry_write(struct entry_writer *writer, const struct analysis *analysis, const char *path,
                 uint64_t stamp)
{
    sqlite3 *database = writer->index->database;

    write_log(writer, analysis, path, stamp);
    if (index_failed(writer->index) || sqlite3_changes(database) == 0)
        return false;

    int64_t log = sqlite3_last_insert_rowid(database);

    BUFFER_EACH (const struct mount_load, mount, &analysis->load.mounts) {
        struct binder binder = {writer->add_mount, 0};

        bind_number(&binder, (uint64_t)log);
        bind_text(&binder, mount->path);
        bind_text(&binder, mount->type);
        bind_load(&binder, &mount->load, finding_on(analysis, mount->path));
        index_step(writer->index, writer->add_mount);
    }
    return true;
}
