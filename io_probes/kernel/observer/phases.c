#include "io_probes/kernel/observer/phases.h"

#include "base/syscall.h"
#include "io_probes/kernel/observer/nodes.h"
#include "stats/reader.h"
#include "stats/schema/phases.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

static struct stats_kind phase_kind = {.cls = &waited_phase_class};

void watched_phase_free(struct watched *process)
{
    struct watched_phases *phases = &process->phases;

    joined_close(&phases->spool);
    id_table_free(&phases->nodes);
    phases->current = NULL;
}

void watched_phase_check(struct watched *process)
{
    if (joined_has_ended(&process->phases.spool))
        watched_phase_free(process);
}

/* A shell has no work of its own, so the programs that it runs stand for it. */
static bool stands_for_a_lead(const struct watched *process)
{
    if (process->is_shell)
        return false;

    while (!process->waits && process->parent && process->parent->is_shell)
        process = process->parent;
    return process->waits;
}

/* The link stays until a later program of the process replaces it. */
static void follow_link(const struct watch *watch, struct watched *process)
{
    char link[PATH_MAX];
    char target[PATH_MAX] = "";

    snprintf(link, sizeof link, "%s/%" PRIu64 PHASES_LINK_SUFFIX, watch->folder,
             process->cells[WATCHED_ID]);

    long length = SYSCALL(readlinkat, AT_FDCWD, link, target, sizeof target - 1);

    if (length <= 0 || hash_bytes(0, target, (size_t)length) == process->phases.followed)
        return;

    process->phases.followed = hash_bytes(0, target, (size_t)length);
    process->phases.spool.fd = spool_view_join(&process->phases.spool.view, AT_FDCWD, target);
    watched_phase_check(process);
}

/* Our node for the phase that is at `ref` in the process's spool. NULL without room, or if that
 * spool is damaged. */
static struct stats_node *node_for(struct watch *watch, struct watched *process, spool_ref ref,
                                   unsigned levels)
{
    struct watched_phases *phases = &process->phases;
    const struct spool_header *header = joined_header(&phases->spool);
    struct stats_node *known = id_table_get(&phases->nodes, ref).pointer;

    if (known || ref == LOAD(header->phases))
        return known ? known : process->node;

    struct reader reader = {.view = phases->spool.view};
    const struct stats_node *theirs = reader_node_at(&reader, ref);
    struct stats_node *outer =
        theirs && levels > 0 ? node_for(watch, process, theirs->parent, levels - 1) : NULL;
    union id_value *place = outer && !spool.crowded ? id_table_place(&phases->nodes, ref) : NULL;
    char name[LONGEST_PHASE_NAME + 1];

    if (!place)
        return NULL;

    snprintf(name, sizeof name, "%.*s", (int)theirs->name_length, theirs->name);
    return place->pointer = stats_node_child(watch->lane, &phase_kind, outer, name);
}

void watched_phase_look(struct watch *watch, struct watched *process)
{
    struct watched_phases *phases = &process->phases;

    if (process->has_run && !joined_header(&phases->spool) && stands_for_a_lead(process))
        follow_link(watch, process);
    if (!joined_header(&phases->spool))
        return;

    spool_ref ref = FOLLOW(joined_header(&phases->spool)->phase);

    phases->current = ref ? node_for(watch, process, ref, DEEPEST_PHASE) : NULL;
}

static unsigned counter_for(struct doing doing)
{
    if (doing.is_fault)
        return PHASE_PAGE_FAULTS;

    switch (doing.counter) {
    case WAITS_FILE_CALLS:
        return PHASE_FILE_CALLS;
    case WAITS_HELPERS_IO:
        return PHASE_HELPERS_CALLS;
    case WAITS_CHILD_RUNNING:
        return PHASE_CHILD_RUNNING;
    case WAITS_THREAD_RUNNING:
        return PHASE_THREAD_RUNNING;
    default:
        return PHASE_NO_STALL;
    }
}

void watched_phase_charge(struct watch *watch, struct watched *process)
{
    struct stats_node *phase = process->phases.current;
    uint64_t *cells = watch_cells_of(watch, phase);
    struct doing doing = process->doing;

    if (!cells)
        return;

    cells[counter_for(doing)] += watch->round_ns;
    watch_place_round(watch, phase, "", 0);
    if (!doing.file || spool.crowded)
        return;

    cells = watch_cells_of(watch, stats_node_child(watch->lane, &waited_kind, phase, doing.path));
    if (cells) {
        cells[doing.is_fault ? WAITED_FAULT_TIME : WAITED_CALL_TIME] += watch->round_ns;
        cells[doing.is_fault ? WAITED_FAULT_STALL : WAITED_CALL_STALL] += watch->round_ns;
    }
}
