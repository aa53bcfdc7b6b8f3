/* The inline half of the updates. Include <iotree/iotree.h> instead; names that end in an
 * underscore are for this file alone. Programs carry these layouts, so they never change. */
#ifndef IOTREE_UPDATES_H
#define IOTREE_UPDATES_H

/* One thread's counters for one node, which follow it in memory. */
struct iotree_shard_ {
    const iotree_node_t *node; /* NULL once that is freed */
    uint64_t summed;           /* a bit for each of the first 64 counters that can be added to */
    uint64_t *totals;          /* the thread's sums over the class */
};

/* The thread's recent shards by the low 16 bits of their handles, each as its distance from the
 * table. The first word is always 0, so an empty slot leads to what looks like a freed node's
 * shard. The kernel zeroes the table in a forked child. */
extern IOTREE_API __thread uintptr_t *iotree_shards_ __attribute__((tls_model("initial-exec")));

/* The shard in the node's slot. Nodes share slots, so the caller must check its member `node`. */
static inline struct iotree_shard_ *iotree_likely_shard_(const iotree_node_t *node)
{
    const uintptr_t *table = iotree_shards_;

    return (struct iotree_shard_ *)((uintptr_t)table + table[(uint16_t)(uintptr_t)node]);
}

enum iotree_update_ { IOTREE_ADD_, IOTREE_SET_, IOTREE_RAISE_, IOTREE_LOWER_ };

IOTREE_API iotree_status_t iotree_update_(iotree_node_t *node, unsigned counter, uint64_t value,
                                          enum iotree_update_ update);

/* The top byte of a handle says how many of the first counters can be added to, which spares most
 * updates a load. */
static inline int iotree_can_add_(const iotree_node_t *node, const struct iotree_shard_ *shard,
                                  unsigned counter)
{
    return __builtin_expect(counter < (uintptr_t)node >> 56, 1) ||
           (counter < 64 && (shard->summed >> counter & 1));
}

/* An add that a signal can't split. Only one thread writes the place. */
static inline void iotree_add_to_(uint64_t *place, uint64_t amount)
{
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    __asm__("add{q %1, %0| %0, %1}" : "+m"(*place) : "er"(amount));
#else
    __atomic_fetch_add(place, amount, __ATOMIC_RELAXED);
#endif
}

static inline iotree_status_t iotree_add(iotree_node_t *node, unsigned counter, uint64_t amount)
{
    if (!node)
        return IOTREE_OK;

    struct iotree_shard_ *shard = iotree_likely_shard_(node);

    if (__builtin_expect(shard->node == node && iotree_can_add_(node, shard, counter), 1)) {
        uint64_t *totals = shard->totals;

        iotree_add_to_((uint64_t *)(shard + 1) + counter, amount);
        iotree_add_to_(totals + counter, amount);
        return IOTREE_OK;
    }
    return iotree_update_(node, counter, amount, IOTREE_ADD_);
}

static inline iotree_status_t iotree_set(iotree_node_t *node, unsigned counter, uint64_t value)
{
    return node ? iotree_update_(node, counter, value, IOTREE_SET_) : IOTREE_OK;
}

static inline iotree_status_t iotree_max(iotree_node_t *node, unsigned counter, uint64_t value)
{
    return node ? iotree_update_(node, counter, value, IOTREE_RAISE_) : IOTREE_OK;
}

static inline iotree_status_t iotree_min(iotree_node_t *node, unsigned counter, uint64_t value)
{
    return node ? iotree_update_(node, counter, value, IOTREE_LOWER_) : IOTREE_OK;
}

static inline iotree_status_t iotree_add_time(iotree_node_t *node, unsigned counter, uint64_t start)
{
    return node ? iotree_add(node, counter, iotree_now() - start) : IOTREE_OK;
}

#endif
