#include "cli/parse/stretches.h"

#include "stats/schema/phases.h"

#include <stdlib.h>

enum { MOST_TRACKS = 256 };

/* Each stretch's ends, and the phase's time, are rounded when ticks become nanoseconds. */
enum { ROUNDING_NS = 2 };

/* Gives whether the stretches cover the phase's time. */
static bool add_stretches(const struct stats_entry *phase, unsigned depth, struct buffer *stretches)
{
    uint64_t covered_ns = ROUNDING_NS;

    STATS_EACH_CHILD (child, phase) {
        if (!stats_entry_is(child, &stretch_class))
            continue;

        uint64_t start = stats_entry_value(child, &stretch_class, STRETCH_START);
        uint64_t end = MAX(start, stats_entry_value(child, &stretch_class, STRETCH_END));

        buffer_add(stretches, &(struct stretch){phase, start, end, .depth = depth},
                   sizeof(struct stretch));
        covered_ns += end - start + ROUNDING_NS;
    }
    return covered_ns >= stats_entry_value(phase, &phase_class, PHASE_TIME) &&
           !stats_entry_value(phase, &phase_class, PHASE_OPEN_SINCE);
}

static size_t add_phases(const struct stats_entry *parent, unsigned depth, struct buffer *stretches)
{
    size_t lacking = 0;

    STATS_EACH_CHILD (phase, parent) {
        if (!stats_entry_is(phase, &phase_class))
            continue;

        lacking += !add_stretches(phase, depth, stretches);
        lacking += add_phases(phase, depth + 1, stretches);
    }
    return lacking;
}

static int outer_first(const void *left, const void *right)
{
    const struct stretch *a = left;
    const struct stretch *b = right;

    if (a->start_unix_ns != b->start_unix_ns)
        return COMPARE(a->start_unix_ns, b->start_unix_ns);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth)
                                : COMPARE(a->end_unix_ns, b->end_unix_ns);
}

static bool holds(const struct stretch *outer, const struct stretch *inner)
{
    return outer && outer->phase == inner->phase->parent &&
           outer->end_unix_ns >= inner->end_unix_ns;
}

/* `innermost` has each track's last stretch. A stretch goes inside its outer phase's if it can, and
 * else to the first track that is free. */
static void place(struct stretch *stretch, const struct stretch **innermost, unsigned *tracks)
{
    unsigned chosen = MIN(*tracks, MOST_TRACKS - 1);

    for (unsigned track = *tracks; track-- > 0;) {
        const struct stretch **open = &innermost[track];

        while (*open && !holds(*open, stretch) && (*open)->end_unix_ns <= stretch->start_unix_ns)
            *open = (*open)->around;
        if (!*open || holds(*open, stretch))
            chosen = track;
        if (*open && chosen == track)
            break;
    }

    stretch->track = chosen;
    stretch->around = innermost[chosen];
    innermost[chosen] = stretch;
    *tracks = MAX(*tracks, chosen + 1);
}

size_t stretches_lay_out(const struct stats_entry *process, struct buffer *stretches)
{
    const struct stats_entry *phases = stats_entry_child(process, &phases_class);
    size_t lacking = phases ? add_phases(phases, 0, stretches) : 0;
    const struct stretch *innermost[MOST_TRACKS] = {0};
    unsigned tracks = 0;

    BUFFER_SORT(struct stretch, stretches, outer_first);
    BUFFER_EACH (struct stretch, stretch, stretches)
        place(stretch, innermost, &tracks);
    return lacking;
}
