#include "stats/schema/phases.h"

#include "base/digits.h"
#include "stats/reader.h"

STATS_DEFINE(phase_class, PHASE_COUNTERS, "phase",
             STATS_NAMED_BY_TEXT | STATS_IN_TICKS | STATS_NO_TOTALS | STATS_HOLDS_PHASE,
             "a step that the program marks");
STATS_DEFINE(stretch_class, STRETCH_COUNTERS, "stretch", STATS_NAMED_BY_TEXT,
             "one time that a phase was open");

const struct stats_class phases_class = {.name = "phases", .help = "a process's phases"};

/* What the phases of one tree are completed with. */
struct completion {
    struct stats_tree *tree;
    uint64_t (*bytes)[PHASE_NUMBERS]; /* read and written, by a phase's number */
    uint64_t end_unix_ns;
    bool keeps_stretches;
    bool lacks_bytes;
};

/* By name, since a library without probes has no layers' classes to tell the roles. */
static void read_bytes(const struct spool_view *view, const struct completion *work)
{
    static const char *const counters[] = {"POSIX_BYTES_READ", "POSIX_BYTES_WRITTEN",
                                           "STDIO_BYTES_READ", "STDIO_BYTES_WRITTEN"};
    struct reader reader = {.view = *view, .memory = &work->tree->memory};

    reader_learn_classes(&reader);
    for (const struct reader_class *known = reader.classes; known; known = known->next) {
        for (size_t i = 0; known->cls && i < COUNT_OF(counters); i++) {
            int index = stats_class_find(known->cls, counters[i]);

            if (index >= 0 && !(known->cls->flags & STATS_FOREIGN))
                reader_phase_totals(&reader, known, (uint32_t)index, work->bytes[i % 2]);
        }
    }
}

/* Its name is its start, so that no merge takes two for one. */
static void add_stretch(const struct completion *work, struct stats_entry *phase, uint64_t start,
                        uint64_t end)
{
    char name[DECIMAL_ROOM + 1];

    /* Earlier ones are in the log that MPI_Finalize wrote. */
    if (!work->keeps_stretches || start - 1 < phase->values[PHASE_FIRST_BEGIN] - 1)
        return;

    *put_decimal(name, start) = '\0';
    stats_tree_add_row(work->tree, phase, &stretch_class, name, (uint64_t[]){start, end});
}

static void close_phase(const struct completion *work, struct stats_entry *phase)
{
    uint64_t *values = phase->values;
    uint64_t since = values[PHASE_OPEN_SINCE];
    uint64_t end = MAX(work->end_unix_ns, since);

    if (!since || !work->end_unix_ns)
        return;

    add_stretch(work, phase, since, end);
    values[PHASE_TIME] += end - since;
    values[PHASE_LAST_END] = end;
    values[PHASE_OPEN_SINCE] = 0;
}

/* A spool may be damaged, so a row is not trusted to be of this release's class. */
static void complete_under(const struct completion *work, struct stats_entry *parent)
{
    STATS_EACH_CHILD (phase, parent) {
        if (!stats_class_equal(phase->cls, &phase_class))
            continue;

        complete_under(work, phase);
        STATS_EACH_EVENT (event, phase)
            add_stretch(work, phase, event->start, event->end);
        phase->events = NULL;
        close_phase(work, phase);

        for (unsigned way = 0; way < 2; way++) {
            uint64_t *bytes = &phase->values[PHASE_BYTES_READ + way];

            *bytes += work->bytes[way][phase->values[PHASE_NUMBER] % PHASE_NUMBERS];
            if (parent->cls == phase->cls)
                parent->values[PHASE_BYTES_READ + way] += *bytes;
        }
    }
}

static void complete(const struct spool_view *view, struct completion work)
{
    struct stats_entry *top = work.tree->root;

    if (top && !stats_entry_is(top, &phases_class))
        top = stats_entry_child(top, &phases_class);
    if (!top || !(work.bytes = stats_tree_allocate(work.tree, 2 * sizeof *work.bytes)))
        return;

    if (!work.lacks_bytes)
        read_bytes(view, &work);
    complete_under(&work, top);
}

void phases_complete(const struct spool_view *view, struct stats_tree *tree)
{
    complete(view, (struct completion){tree, .end_unix_ns = view->alive ? tree->unix_ns : 0});
}

ucs_status_t phases_read(const struct spool_view *view, struct stats_tree *tree)
{
    const struct stats_scope scope = {
        .counters_only = true, .top = FOLLOW(((const struct spool_header *)view->base)->phases)};
    ucs_status_t status = scope.top ? stats_snapshot_of(view, scope, tree) : UCS_OK;

    phases_complete(view, tree);
    return tree->failed ? UCS_ERR_NO_MEMORY : status;
}

void phases_complete_for_log(const struct spool_view *view, struct stats_tree *tree,
                             uint64_t end_unix_ns, bool is_late)
{
    const struct spool_header *header = (const struct spool_header *)view->base;

    complete(view,
             (struct completion){tree, NULL, end_unix_ns, header->are_phases_traced, is_late});
}

bool phases_any_began(const struct stats_entry *process)
{
    const struct stats_entry *top = stats_entry_child(process, &phases_class);

    if (top)
        STATS_EACH_BELOW (entry, top)
            if (stats_entry_is(entry, &phase_class) &&
                stats_entry_value(entry, &phase_class, PHASE_COUNT))
                return true;
    return false;
}
