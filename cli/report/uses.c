#include "cli/report/uses.h"

#include "base/hash.h"

#include <math.h>

static void widen(struct window *window, const struct window *other)
{
    for (enum direction way = 0; other && way < DIRECTIONS; way++) {
        if (other->first[way] && (!window->first[way] || other->first[way] < window->first[way]))
            window->first[way] = other->first[way];
        window->last[way] = MAX(window->last[way], other->last[way]);
    }
}

static bool add_window(struct uses *uses, struct use_details *details,
                       const struct counted_row *counted)
{
    const struct job_row *row = counted->row;
    struct window *of_rank = id_table_item(
        &uses->windows, hash_pair(row->layer, (uint64_t)row->rank), &uses->memory, sizeof *of_rank);
    struct window window;

    if (!of_rank)
        return false;

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        window.first[way] = role_get(counted->columns, row->values, ROLE_FIRST_READ + way);
        window.last[way] = role_get(counted->columns, row->values, ROLE_LAST_READ + way);
    }
    widen(&details->window, &window);
    widen(of_rank, &window);
    widen(&uses->whole, &window);
    return true;
}

static bool add_user(struct uses *uses, struct use_details *details,
                     const struct counted_row *counted)
{
    int64_t rank = counted->row->rank;
    uint64_t key = hash_pair((uintptr_t)details, (uint64_t)rank);
    struct user *user = layer_has_parts(counted->use->layer)
                            ? id_table_item(&uses->users, key, &uses->memory, sizeof *user)
                            : arena_allocate(&uses->memory, sizeof *user);

    if (!user)
        return false;

    if (user->rows++ == 0) {
        user->rank = rank;
        user->next = details->users;
        details->users = user;
        details->user_count++;
    }

    for (enum direction way = 0; way < DIRECTIONS; way++)
        user->bytes[way] += counted->totals[ROLE_BYTES_READ + way];
    user->ns += roles_ns(counted->totals);
    return true;
}

/* The bins of reads and of writes each begin with their first small one. */
bool uses_add_row(struct uses *uses, const struct counted_row *counted)
{
    struct use_details *details = counted->use->details;

    if (!details &&
        !(details = counted->use->details = arena_allocate(&uses->memory, sizeof *details)))
        return false;

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        int first = counted->columns->of[ROLE_SMALL_READS + way];

        for (int bin = 0; first >= 0 && bin < SIZE_BINS; bin++)
            details->sizes[way][bin] += counted->row->values[first + bin];
    }

    return add_window(uses, details, counted) &&
           (counted->row->rank == RANK_SHARED || add_user(uses, details, counted));
}

void uses_free(struct uses *uses)
{
    id_table_free(&uses->users);
    id_table_free(&uses->windows);
    arena_free(&uses->memory);
}

struct window uses_window_of(const struct uses *uses, enum layer_id layer, int64_t rank)
{
    struct window window = {0};

    widen(&window, id_table_get(&uses->windows, hash_pair(layer, (uint64_t)rank)).pointer);
    widen(&window, id_table_get(&uses->windows, hash_pair(layer, (uint64_t)RANK_SHARED)).pointer);
    return window;
}

double uses_clock_lead(const struct uses *uses, const struct usage *usage)
{
    double run_seconds = job_info_run_seconds(&usage->reader->log.job);
    double first = INFINITY;
    double last = 0;

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        if (uses->whole.first[way]) {
            first = fmin(first, usage_seconds_at(usage, uses->whole.first[way]));
            last = fmax(last, usage_seconds_at(usage, uses->whole.last[way]));
        }
    }
    return run_seconds > 0 ? fmax(fmin(last - run_seconds, first), 0) : 0;
}
