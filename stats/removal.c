#include "stats/removal.h"

#include "base/syscall.h"
#include "stats/shard.h"

#include <string.h>

/* The word of state that says which sibling stands before a node. It is only a hint, since nodes
 * are added without a lock. */
enum { PREVIOUS };

static THREAD_LOCAL bool is_removing;

static void hint(spool_ref ref, spool_ref previous)
{
    struct stats_node *node = ref ? spool_at(ref) : NULL;

    if (node && (LOAD(node->flags) & NODE_REMOVABLE))
        STORE(node->state[PREVIOUS], previous);
}

void stats_node_attach(struct stats_node *node, struct stats_node *parent, const char *name,
                       size_t length)
{
    memcpy(node->name, name, length);
    node->name[length] = '\0';
    node->name_length = (uint16_t)length;
    node->parent = spool_ref_of(parent);
    STORE(node->flags, NODE_REMOVABLE);
    STORE(node->state[PREVIOUS], 0);

    spool_push(&parent->first_child, &node->next, node);
    hint(LOAD(node->next), spool_ref_of(node));
}

bool stats_removal_begin(void)
{
    if (LOAD(spool.life->readers))
        return false;

    STORE(is_removing, true);
    __atomic_fetch_add(&spool_header()->removals, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&spool.life->readers, __ATOMIC_SEQ_CST) == 0)
        return true;

    stats_removal_end();
    return false;
}

void stats_removal_end(void)
{
    PUBLISH(spool_header()->removals, LOAD(spool_header()->removals) + 1);
    STORE(is_removing, false);
}

/* The sibling before a node that isn't the first. */
static struct stats_node *sibling_before(const struct stats_node *node)
{
    spool_ref hinted = (spool_ref)LOAD(node->state[PREVIOUS]);
    struct stats_node *sibling = spool_at(hinted);

    if (!hinted || sibling->parent != node->parent || LOAD(sibling->next) != spool_ref_of(node))
        sibling = spool_at(FOLLOW(stats_parent(node)->first_child));
    while (LOAD(sibling->next) != spool_ref_of(node))
        sibling = spool_at(FOLLOW(sibling->next));
    return sibling;
}

static void detach(struct stats_node *node)
{
    spool_ref first = spool_ref_of(node);
    spool_ref next = LOAD(node->next);
    spool_ref previous = 0;

    if (!__atomic_compare_exchange_n(&stats_parent(node)->first_child, &first, next, false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        struct stats_node *sibling = sibling_before(node);

        PUBLISH(sibling->next, next);
        previous = spool_ref_of(sibling);
    }
    hint(next, previous);
    node->parent = 0;
}

void stats_node_remove(struct stats_node *node, const struct stats_class *cls, uint64_t *row)
{
    STATS_EACH_SHARD (shard, node) {
        stats_merge(cls, row, shard->cells);
        memset(shard->cells, 0, cls->count * sizeof *row);
    }
    detach(node);
}

void stats_removals_hold(void)
{
    __atomic_fetch_add(&spool.life->readers, 1, __ATOMIC_SEQ_CST);

    /* A handler that cut into a removal can't wait for it, and reads the tree as it stands. */
    while (__atomic_load_n(&spool_header()->removals, __ATOMIC_SEQ_CST) % 2 && !LOAD(is_removing))
        SYSCALL(sched_yield);
}

void stats_removals_allow(void)
{
    __atomic_fetch_sub(&spool.life->readers, 1, __ATOMIC_RELEASE);
}
