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

/* A count, and then that many pointers to shards. The low half of a handle is its place there.
 * The kernel zeroes it in a forked child. */
extern IOTREE_API __thread uintptr_t *iotree_shards_ __attribute__((tls_model("initial-exec")));

enum iotree_update_ { IOTREE_ADD_, IOTREE_SET_, IOTREE_RAISE_, IOTREE_LOWER_ };

IOTREE_API iotree_status_t iotree_update_(iotree_node_t *node, unsigned counter, uint64_t value,
                                          enum iotree_update_ update);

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

    const uintptr_t *shards = iotree_shards_;
    uintptr_t place = (uint32_t)(uintptr_t)node;

    if (__builtin_expect(place <= shards[0] && counter < 64, 1)) {
        struct iotree_shard_ *shard = (struct iotree_shard_ *)shards[place];

        if (__builtin_expect(shard && shard->node == node && (shard->summed >> counter & 1), 1)) {
            uint64_t *totals = shard->totals;

            iotree_add_to_((uint64_t *)(shard + 1) + counter, amount);
            iotree_add_to_(totals + counter, amount);
            return IOTREE_OK;
        }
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
