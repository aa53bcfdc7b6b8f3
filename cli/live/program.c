#include "cli/live/program.h"

#include "base/escape.h"
#include "base/hash.h"
#include "cli/live/phases.h"
#include "stats/missing.h"
#include "stats/schema/live.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What a program did on one mount, or in one file. */
struct program_part {
    struct program_part *next;
    uint64_t identity;
    uint64_t totals[AMOUNTS];
    const char *layer; /* a file's, which is kept after the path; "" for a mount */
    char path[];
};

static struct program_part *add_part(struct program *program, enum part_kind kind,
                                     const char *layer, const char *path)
{
    struct program_part *part = needed(calloc(1, sizeof *part + strlen(path) + strlen(layer) + 2));
    char *layer_copy = stpcpy(part->path, path) + 1;

    stpcpy(layer_copy, layer);
    part->layer = layer_copy;
    part->identity = hash_text(identity_of(layer), path);
    part->next = program->parts[kind];
    return program->parts[kind] = part;
}

static void read_file_totals(uint64_t totals[AMOUNTS], const struct stats_entry *entry)
{
    uint64_t roles[TOTALLED_ROLES] = {0};

    roles_add_entry(roles, &live_file_class, entry);
    totals[BYTES_READ] += roles[ROLE_BYTES_READ];
    totals[BYTES_WRITTEN] += roles[ROLE_BYTES_WRITTEN];
    totals[CALLS] += roles[ROLE_OPENS] + roles[ROLE_READ_CALLS] + roles[ROLE_WRITE_CALLS];
}

static void take_load(uint64_t totals[AMOUNTS], const uint64_t *load)
{
    totals[BYTES_READ] = load[LOAD_BYTES_READ];
    totals[BYTES_WRITTEN] = load[LOAD_BYTES_WRITTEN];
    totals[CALLS] = load[LOAD_OPENS] + load[LOAD_READS] + load[LOAD_WRITES];
    totals[METADATA_CALLS] = load[LOAD_METADATA_CALLS];
}

/* Of a sender's or a job's entry. */
static void read_totals(uint64_t totals[AMOUNTS], const struct stats_entry *owner,
                        uint64_t stall_ns)
{
    uint64_t load[LIVE_LOAD_COUNTERS_COUNT];

    live_load_of_totals(load, owner);
    take_load(totals, load);
    totals[STALL_NS] = stall_ns;
}

/* A collector keeps its jobs' mounts escaped, so all are. */
static void read_mount(void *program, const struct live_load *load)
{
    static struct buffer path;
    struct program_part *mount =
        add_part(program, PART_MOUNT, "", escaped_line(&path, load->mount));

    take_load(mount->totals, load->values);
}

static uint64_t sender_value(const struct stats_entry *sender, uint32_t counter)
{
    return stats_entry_value(sender, &live_sender_class, counter);
}

void program_read(struct program *program, const struct stats_entry *sender)
{
    const struct stats_entry *sums = stats_entry_child(sender, &live_totals_class);
    const struct stats_entry *missing = sums ? stats_entry_child(sums, &stats_missing_class) : NULL;
    uint64_t state = sender_value(sender, SENDER_STATE);
    int64_t rank = (int64_t)sender_value(sender, SENDER_RANK);
    uint64_t pid = sender_value(sender, SENDER_PID);
    char *process;

    if (asprintf(&process, "%s:%" PRIu64, sender->parent->name, pid) < 0)
        process = NULL;

    program_free(program);
    *program = (struct program){
        .next = program->next,
        .process = needed(process),
        .command = needed(strdup(sender->name)),
        .rank = rank < 0 ? NO_RANK : rank,
        .state = state == LIVE_RUNNING    ? ROW_RUNNING
                 : state == LIVE_FINISHED ? ROW_FINISHED
                                          : ROW_SILENT,
        .reading.taken_ns = sender_value(sender, SENDER_TIME),
        .reading.start_ns = sender_value(sender, SENDER_START),
        .missed_calls = stats_entry_value(missing, &stats_missing_class, MISSING_CALLS),
        .is_filtered = stats_entry_child(sender, &live_filtered_class) != NULL,
    };
    read_totals(program->reading.totals, sender, sender_value(sender, SENDER_STALL));
    live_read_labels(sender, &program->labels);
    live_each_load(sender, read_mount, program);
    phases_read_sender(program, sender);

    STATS_EACH_CHILD (layer, sender)
        if (stats_entry_is(layer, &live_layer_class))
            STATS_EACH_CHILD (file, layer)
                read_file_totals(add_part(program, PART_FILE, layer->name, file->name)->totals,
                                 file);
}

void program_free(struct program *program)
{
    for (enum part_kind kind = 0; kind < PART_KINDS; kind++)
        for (struct program_part *part; (part = program->parts[kind]); free(part))
            program->parts[kind] = part->next;
    phases_free(program);
    free(program->process);
    free(program->command);
}

/* Adds up one mount or file over all the programs from `first` on. */
static void add_up_part(uint64_t totals[AMOUNTS], const struct program *first, enum part_kind kind,
                        uint64_t identity)
{
    for (const struct program *program = first; program; program = program->next)
        for (const struct program_part *same = program->parts[kind]; same; same = same->next)
            if (same->identity == identity)
                amounts_add(totals, same->totals);
}

/* A file that is new among the busiest may be an old one, so it has no start and no rate yet. */
static void report_file(struct model *model, struct row *process, const struct program *first,
                        const struct program_part *file)
{
    struct row *row = model_report(model, process, file->identity);
    struct reading sum = {.taken_ns = process->reading.taken_ns};

    add_up_part(sum.totals, first, PART_FILE, file->identity);
    row->state = process->state;
    row_describe(row, file->layer, file->path);
    row_measure(model, row, &sum);
}

static struct row *mount_row(struct model *model, struct row *owner,
                             const struct program_part *mount)
{
    struct row *row = model_report(model, model_mounts_of(owner), mount->identity);

    row_describe(row, "", mount->path);
    return row;
}

/* A mount that is new had no calls at `since_ns`, when its process was last read or began. */
static void report_mount(struct model *model, struct row *process, const struct program *first,
                         const struct program_part *mount, uint64_t since_ns)
{
    struct row *row = mount_row(model, process, mount);
    struct reading sum = {.taken_ns = process->reading.taken_ns, .start_ns = since_ns};

    if (row->summed == model->sample)
        return;

    add_up_part(sum.totals, first, PART_MOUNT, mount->identity);
    row->summed = model->sample;
    row->state = process->state;
    row_measure(model, row, &sum);
    row_add(model, mount_row(model, process->parent, mount), row);
}

void program_report(struct model *model, struct row *job, uint64_t identity,
                    const struct program *first)
{
    const struct program *last = NULL;
    struct reading sum = {0};
    int64_t rank = NO_RANK;

    for (const struct program *program = first; program; program = program->next) {
        if (!program->process)
            continue;

        amounts_add(sum.totals, program->reading.totals);
        model->missed_calls += program->missed_calls;
        model->has_filters |= program->is_filtered;
        if (!last)
            sum.start_ns = program->reading.start_ns;
        if (program->rank != NO_RANK)
            rank = program->rank;
        last = program;
    }
    if (!last)
        return;

    struct row *row = model_report(model, job, identity);
    uint64_t since_ns = row->reading.taken_ns ? row->reading.taken_ns : sum.start_ns;

    sum.taken_ns = last->reading.taken_ns;
    row->rank = rank;
    row->state = last->state;
    row_describe(row, last->process, last->command);
    row_measure(model, row, &sum);
    row_learn_labels(row, &last->labels);
    row_learn_labels(job, &last->labels);
    phases_report(model, row, first);

    bool wants_files = row->opened_until >= model->sample ||
                       (model->wants_all_files && row->state != ROW_FINISHED);

    for (const struct program *program = first; program; program = program->next) {
        for (const struct program_part *at = program->parts[PART_MOUNT]; at; at = at->next)
            report_mount(model, row, first, at, since_ns);
        for (const struct program_part *at = program->parts[PART_FILE]; wants_files && at;
             at = at->next)
            report_file(model, row, first, at);
    }
}

static uint64_t start_of(const struct stats_entry *sender)
{
    return sender_value(sender, SENDER_START);
}

static void report_sender(struct model *model, struct row *job, const struct stats_entry *sender)
{
    struct program program = {0};

    program_read(&program, sender);
    program_report(model, job, hash_mix(identity_of(program.process), start_of(sender)), &program);
    program_free(&program);
}

/* The collector's totals have the senders that it no longer lists. One of an earlier release has
 * none by mount. */
static void raise_mounts(struct model *model, struct row *job, const struct stats_entry *entry)
{
    struct program whole = {0};

    if (stats_entry_child(entry, &live_mounts_class))
        live_each_load(entry, read_mount, &whole);
    for (const struct program_part *mount = whole.parts[PART_MOUNT]; mount; mount = mount->next) {
        struct row *row = mount_row(model, job, mount);

        row_start_sum(model, row);
        amounts_raise(row->reading.totals, mount->totals);
    }
    program_free(&whole);
}

/* A job goes by the command of the earliest of its processes that is still listed. */
void model_report_job(struct model *model, const struct stats_entry *entry)
{
    struct row *job = model_report(model, &model->all, identity_of(entry->name));
    const struct stats_entry *earliest = NULL;
    struct job_labels labels;

    live_read_labels(entry, &labels);
    row_learn_labels(job, &labels);

    STATS_EACH_CHILD (host, entry) {
        if (!stats_entry_is(host, &live_host_class))
            continue;

        STATS_EACH_CHILD (sender, host) {
            if (!stats_entry_is(sender, &live_sender_class))
                continue;

            report_sender(model, job, sender);
            if (!earliest || start_of(sender) < start_of(earliest))
                earliest = sender;
        }
    }

    row_describe(job, entry->name, earliest ? earliest->name : job->name);
    read_totals(job->reading.totals, entry, stats_entry_value(entry, &live_job_class, JOB_STALL));
    raise_mounts(model, job, entry);
}
