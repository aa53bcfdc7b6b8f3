#include "joblog/jobs/teams.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/id_table.h"

#include <stdlib.h>
#include <sys/param.h>

/* The time for which a log, or a team so far, needs ranks. Bookings of one `group` that overlap
 * get different seats, which are numbered from 0. */
struct booking {
    uint64_t group;
    uint64_t start_ns;
    uint64_t end_ns;
    size_t seat;
    bool finds_company; /* another had a seat as it began */
};

struct event {
    struct booking *booking;
    uint64_t ns;
    bool is_start;
};

/* A seat that is left at some moment is free for whoever comes at that moment. */
static int by_group_and_time(const void *a, const void *b)
{
    const struct event *x = a;
    const struct event *y = b;

    if (x->booking->group != y->booking->group)
        return COMPARE(x->booking->group, y->booking->group);
    if (x->ns != y->ns)
        return COMPARE(x->ns, y->ns);
    return x->is_start != y->is_start ? x->is_start - y->is_start : COMPARE(x->booking, y->booking);
}

static void seat_in_order(const struct buffer *events, size_t *free_seats)
{
    uint64_t group = 0;
    size_t seats = 0;
    size_t free_count = 0;

    BUFFER_EACH (const struct event, event, events) {
        struct booking *booking = event->booking;

        if (booking->group != group)
            seats = free_count = 0;
        group = booking->group;

        booking->finds_company |= event->is_start && free_count < seats;
        if (event->is_start)
            booking->seat = free_count > 0 ? free_seats[--free_count] : seats++;
        else
            free_seats[free_count++] = booking->seat;
    }
}

/* Those of group 0 keep their seats. */
static bool give_seats(struct booking *bookings, size_t count)
{
    struct buffer events = {0};
    size_t *free_seats = calloc(count, sizeof *free_seats);

    for (struct booking *booking = bookings; booking < bookings + count; booking++) {
        const struct event ends[] = {{booking, booking->start_ns, true},
                                     {booking, MAX(booking->end_ns, booking->start_ns + 1), false}};

        if (booking->group && ends[0].ns < ends[1].ns)
            buffer_add(&events, ends, sizeof ends);
    }

    bool fits = free_seats && !events.failed;

    if (fits) {
        BUFFER_SORT(struct event, &events, by_group_and_time);
        seat_in_order(&events, free_seats);
    }
    buffer_free(&events);
    free(free_seats);
    return fits;
}

/* The first log that comes with this mark and seat leads all that do. */
static bool follow(struct id_table *leaders, struct team_log *log, uint64_t mark, size_t seat)
{
    union id_value *first = id_table_place(leaders, hash_pair(mark, seat));

    if (first && !first->pointer)
        first->pointer = log;
    log->leader = first ? first->pointer : log;
    return first != NULL;
}

/* Tasks without MPI have a key that all steps of their size share, even those that run at once. */
static bool join_parts(struct team_log *logs, struct booking *bookings, size_t count,
                       enum join_ranks ranks, size_t *overlapping)
{
    struct id_table leaders = {0};
    bool keeps = ranks == JOIN_KEEP;

    for (size_t i = 0; i < count; i++) {
        const struct team_log *log = &logs[i];
        uint64_t key = keeps ? 1 : log->key;

        bookings[i] = (struct booking){
            key && !log->is_late ? hash_pair(key, (uint64_t)log->lowest_rank) | 1 : 0,
            log->start_ns, log->end_ns, .seat = 0};
    }

    bool fits = give_seats(bookings, count);

    for (size_t i = 0; fits && i < count; i++) {
        logs[i].leader = keeps ? logs : &logs[i];
        *overlapping += keeps && bookings[i].finds_company;
        if (!keeps && logs[i].key)
            fits = follow(&leaders, &logs[i], logs[i].key, bookings[i].seat);
    }
    id_table_free(&leaders);
    return fits;
}

/* A leader comes before those that follow it, and books for them all. */
static bool join_steps(struct team_log *logs, struct booking *bookings, size_t count)
{
    struct id_table leaders = {0};

    for (size_t i = 0; i < count; i++) {
        const struct team_log *log = &logs[i];
        struct booking *team = &bookings[log->leader - logs];

        bookings[i] = (struct booking){log->leader == log ? log->job : 0, log->start_ns, .seat = 0};
        team->start_ns = MIN(team->start_ns, log->start_ns);
        team->end_ns = MAX(team->end_ns, log->end_ns);
    }

    bool fits = give_seats(bookings, count);

    for (size_t i = 0; fits && i < count; i++) {
        if (bookings[i].group)
            fits = follow(&leaders, &logs[i], logs[i].job, bookings[i].seat);
        else
            logs[i].leader = logs[i].leader->leader;
    }
    id_table_free(&leaders);
    return fits;
}

bool teams_form(struct team_log *logs, size_t count, enum join_ranks ranks, size_t *overlapping)
{
    struct booking *bookings = calloc(count, sizeof *bookings);
    bool fits = bookings && join_parts(logs, bookings, count, ranks, overlapping) &&
                (ranks != JOIN_BY_JOB || join_steps(logs, bookings, count));

    for (size_t i = 0; fits && i < count; i++)
        logs[i].leader->ranks = MAX(logs[i].leader->ranks, logs[i].ranks);
    free(bookings);
    return fits;
}
