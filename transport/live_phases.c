#include "transport/live_phases.h"

#include "base/compiler.h"

#include <string.h>

/* While the choice is made, a phase's `members` holds one of these. */
enum mark { UNDECIDED, LEFT_OUT, CHOSEN, CURRENT };

static bool is_worthier(const struct stats_entry *phase, const struct stats_entry *other)
{
    bool is_open = phase->values[PHASE_OPEN];

    if (is_open != (other->values[PHASE_OPEN] != 0))
        return is_open;
    return phase->values[PHASE_TIME] > other->values[PHASE_TIME];
}

static size_t cost_of(const struct stats_entry *phase, size_t row_bytes)
{
    return strlen(phase->name) + row_bytes;
}

/* A phase waits for the one around it, which has at least its time unless it was inherited. */
static struct stats_entry *next_candidate(struct stats_entry *top, size_t budget, size_t row_bytes)
{
    struct stats_entry *best = NULL;

    STATS_EACH_BELOW (phase, top)
        if (phase->members == UNDECIDED && phase->parent->members >= CHOSEN &&
            (!best || is_worthier(phase, best)) && cost_of(phase, row_bytes) <= budget)
            best = phase;
    return best;
}

static void drop_unchosen(struct stats_entry *parent)
{
    struct stats_entry *first = NULL;
    struct stats_entry **end = &first;

    for (struct stats_entry *phase = parent->first_child, *next; phase; phase = next) {
        next = phase->next;
        if (phase->members < CHOSEN)
            continue;

        struct stats_entry **link = phase->members == CURRENT ? &first : end;

        phase->next = *link;
        *link = phase;
        if (link == end)
            end = &phase->next;
        drop_unchosen(phase);
    }

    parent->first_child = first;
    parent->last_child = first;
    while (parent->last_child && parent->last_child->next)
        parent->last_child = parent->last_child->next;
    parent->members = 0;
}

static void choose_current(struct stats_entry *phase, const struct stats_entry *top)
{
    for (; phase != top; phase = phase->parent) {
        phase->members = CURRENT;
        if (!stats_entry_value(phase, &phase_class, PHASE_OPEN))
            stats_entry_set(phase, &phase_class, PHASE_OPEN, 1);
    }
}

size_t live_phases_choose(struct stats_entry *top, uint64_t current, size_t budget,
                          size_t row_bytes)
{
    size_t left_out = 0;

    /* A damaged spool may have anything here. */
    STATS_EACH_BELOW (phase, top) {
        if (!stats_class_equal(phase->cls, &phase_class))
            phase->members = LEFT_OUT;
        else if (current && phase->values[PHASE_NUMBER] == current)
            choose_current(phase, top);
        left_out++;
    }
    STATS_EACH_BELOW (phase, top)
        if (phase->members == CURRENT)
            budget -= MIN(budget, cost_of(phase, row_bytes));

    top->members = CHOSEN;
    for (struct stats_entry *phase; (phase = next_candidate(top, budget, row_bytes));) {
        phase->members = CHOSEN;
        budget -= cost_of(phase, row_bytes);
    }

    drop_unchosen(top);
    STATS_EACH_BELOW (phase, top)
        left_out--;
    return left_out;
}
