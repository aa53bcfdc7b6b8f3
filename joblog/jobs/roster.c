#include "joblog/jobs/roster.h"

#include "joblog/jobs/sharing.h"
#include "stats/schema/process.h"

#include <stdlib.h>

struct loose_record {
    struct record record;
    const char *name;
    uint64_t start_unix_ns;
};

/* One member's part in an epoch. Those of an epoch are listed in the order of the members. */
struct epoch_part {
    struct epoch_part *next;
    struct sharer sharer;
};

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        job_process_free(&roster->members[i]->trees);

    buffer_free(&roster->records);
    buffer_free(&roster->list);
    id_table_free(&roster->by_rank);
    id_table_free(&roster->by_epoch);
    arena_free(&roster->memory);
    *roster = (struct roster){0};
}

static struct member *add_member(struct roster *roster, int64_t rank, uint32_t team)
{
    struct member *member = arena_allocate(&roster->memory, sizeof *member);

    if (member)
        buffer_add(&roster->list, &member, sizeof(struct member *));
    roster->members = (struct member **)roster->list.bytes;
    if (!member || roster->list.failed)
        return NULL;

    *member = (struct member){.rank = rank, .team = team, .arrival = (uint32_t)roster->count++};
    roster->ranks_present += rank >= 0;
    return member;
}

struct member *roster_member(struct roster *roster, int64_t rank, uint32_t team)
{
    if (rank == RANK_NONE)
        return add_member(roster, rank, team);

    union id_value *known =
        id_table_place(&roster->by_rank, rank == RANK_SHARED ? ~(uint64_t)team : (uint64_t)rank);

    if (known && !known->pointer)
        known->pointer = add_member(roster, rank, team);
    return known ? known->pointer : NULL;
}

bool roster_add(struct roster *roster, int64_t rank, struct process_trees *process)
{
    struct member *member = roster_member(roster, rank, 0);

    if (!member || member->trees.whole.root)
        return member && job_process_absorb_all(&member->trees, process);

    member->trees = *process;
    *process = (struct process_trees){0};
    return true;
}

bool roster_add_record(struct roster *roster, const struct record *record, const char *name,
                       uint64_t start_unix_ns)
{
    struct loose_record loose = {*record, NULL, start_unix_ns};

    loose.record.tail = arena_copy_text(&roster->memory, record->tail, record->tail_size);
    if (name && !(loose.name = arena_copy_string(&roster->memory, name)))
        return false;

    buffer_add(&roster->records, &loose, sizeof loose);
    return loose.record.tail && !roster->records.failed;
}

uint32_t roster_epoch_count(const struct roster *roster)
{
    uint32_t most = 0;

    for (size_t i = 0; i < roster->count; i++) {
        uint32_t count = job_epoch_count(&roster->members[i]->trees);

        most = MAX(most, count);
    }
    return most;
}

/* Shared rows come first, and processes without a rank last. */
static uint64_t place_of(const struct member *member)
{
    return member->rank == RANK_NONE ? UINT64_MAX : (uint64_t)member->rank + 1;
}

static int by_rank(const void *left, const void *right)
{
    const struct member *a = *(const struct member *const *)left;
    const struct member *b = *(const struct member *const *)right;

    if (a->rank != b->rank)
        return place_of(a) > place_of(b) ? 1 : -1;
    return COMPARE(a->arrival, b->arrival);
}

static void sort_members(struct roster *roster)
{
    if (roster->count > 0)
        qsort(roster->members, roster->count, sizeof(struct member *), by_rank);
}

static bool list_epochs_of(struct roster *roster, struct member *member)
{
    if (!job_epochs_complete(&member->trees))
        return false;

    JOB_EACH_EPOCH (process, &member->trees) {
        struct epoch_part *part = arena_allocate(&roster->memory, sizeof *part);
        union id_value *first =
            id_table_place(&roster->by_epoch, job_epoch_value(process, EPOCH_NUMBER));

        if (!part || !first)
            return false;

        *part = (struct epoch_part){first->pointer, {process, member->rank, member->team}};
        first->pointer = part;
    }
    return true;
}

static const struct epoch_part *parts_of(struct roster *roster, uint32_t epoch)
{
    if (id_table_count(&roster->by_epoch) == 0) {
        sort_members(roster);
        for (size_t i = roster->count; i-- > 0;)
            roster->lacks_epochs =
                roster->lacks_epochs || !list_epochs_of(roster, roster->members[i]);
    }
    return id_table_get(&roster->by_epoch, epoch).pointer;
}

/* Its name is that of the lowest rank that began it. One that never ended lasts as the job did. */
void roster_describe_epoch(struct roster *roster, uint32_t epoch, struct job_facts *facts)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;

    facts->epoch = epoch;
    facts->job_start_unix_ns = facts->start_unix_ns;
    for (const struct epoch_part *part = parts_of(roster, epoch); part; part = part->next) {
        const struct stats_entry *process = part->sharer.process;
        uint64_t began = job_epoch_value(process, EPOCH_START);
        uint64_t ended = job_epoch_value(process, EPOCH_END);

        if (!began)
            continue;

        if (!end)
            facts->epoch_name = stats_entry_child(process, &epoch_class)->name;
        start = MIN(start, began);
        end = MAX(end, ended ? ended : facts->end_unix_ns);
    }

    if (end) {
        facts->start_unix_ns = start;
        facts->end_unix_ns = end;
    }
}

static void list_sharers(struct roster *roster, uint32_t epoch, struct buffer *sharers)
{
    if (epoch) {
        for (const struct epoch_part *part = parts_of(roster, epoch); part; part = part->next)
            buffer_add(sharers, &part->sharer, sizeof part->sharer);
        return;
    }

    sort_members(roster);
    for (size_t i = 0; i < roster->count; i++) {
        const struct member *member = roster->members[i];
        const struct sharer sharer = {member->trees.whole.root, member->rank, member->team};

        if (sharer.process)
            buffer_add(sharers, &sharer, sizeof sharer);
    }
}

bool roster_write(struct roster *roster, uint32_t epoch, struct job_writer *writer)
{
    struct buffer list = {0};

    list_sharers(roster, epoch, &list);

    const struct sharer *sharers = (const void *)list.bytes;
    size_t count = BUFFER_COUNT(struct sharer, &list);
    size_t ranked = 0;

    while (ranked < count && sharers[ranked].rank != RANK_NONE &&
           sharers[ranked].rank < roster->size)
        ranked++;

    bool fits = !list.failed && !roster->lacks_epochs &&
                sharing_reduce(sharers, ranked, roster->keeps_own_rows ? 0 : roster->size);

    for (size_t i = 0; fits && i < count; i++) {
        int64_t rank = sharers[i].rank < 0 ? RANK_SHARED : sharers[i].rank;

        fits = job_writer_add_rank(writer, sharers[i].process, rank, roster->size) == UCS_OK;
    }

    BUFFER_EACH (struct loose_record, loose, &roster->records)
        if (epoch == 0)
            job_writer_add_record(writer, &loose->record, loose->name, loose->start_unix_ns);

    buffer_free(&list);
    return fits;
}
