/* The workloads of counters.h, on the libucs that the variable LIBUCS names. UCX doesn't install
 * the header of its statistics, so their layouts on a 64-bit machine are stated here. */
#include "counters.h"

#include <dlfcn.h>

enum { WORDS_BEFORE_COUNTERS = 16 };

static struct {
    const char *name;
    uint32_t count;
    int32_t place_in_aggregate;
    const char *counter_names[COUNTERS];
} file_class = {"file", COUNTERS, -1, {COUNTER_NAMES}};

static struct {
    int8_t (*node_alloc)(void **node, void *cls, void *parent, const char *format, ...);
    void (*node_free)(void *node);
    void (*dump)(void);
    size_t (*aggregate)(uint64_t *totals, size_t room);
    void *root;
} ucs;

static void *find(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;

    if (!address) {
        fprintf(stderr, "%s: is this a UCX built with --enable-stats?\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return address;
}

static void start_library(void)
{
    void *library = dlopen(getenv("LIBUCS"), RTLD_NOW);
    void *(*get_root)(void) = find(library, "ucs_stats_get_root");

    ucs.node_alloc = find(library, "ucs_stats_node_alloc");
    ucs.node_free = find(library, "ucs_stats_node_free");
    ucs.dump = find(library, "ucs_stats_dump");
    ucs.aggregate = find(library, "ucs_stats_aggregate");
    ucs.root = get_root();
}

static void *make_node(long number)
{
    void *node = NULL;

    need(ucs.node_alloc(&node, &file_class, ucs.root, "-%ld", number) == 0 && node,
         "ucs_stats_node_alloc");
    return node;
}

static void free_node(void *node)
{
    ucs.node_free(node);
}

static inline void add(void *node, unsigned counter, uint64_t amount)
{
    if (node)
        ((uint64_t *)node)[WORDS_BEFORE_COUNTERS + counter] += amount;
}

static void dump(void)
{
    ucs.dump();
}

static uint64_t first_total(void)
{
    uint64_t totals[COUNTERS] = {0};

    ucs.aggregate(totals, COUNTERS);
    return totals[0];
}
