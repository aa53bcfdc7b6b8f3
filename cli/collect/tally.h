/* Sums by labels other than a job's id. A *tally* is one set of labels with a row of totals, and a
 * *family* is the tallies that have the same keys. A tally only grows, and stays until its room is
 * needed. The registry's lock guards them all. */
#ifndef IOTREE_CLI_COLLECT_TALLY_H
#define IOTREE_CLI_COLLECT_TALLY_H

#include "base/arena.h"
#include "base/id_table.h"

#include <ucs/datastruct/list.h>

enum family { USER_LOADS, USER_STALLS, HOST_LOADS, HOST_STALLS, LATENCIES, JOB_LOADS, FAMILIES };

enum { MOST_KEYS = 3 };

struct family_form {
    const char *keys[MOST_KEYS + 1]; /* up to a NULL; no job's id, since each has its own table */
    size_t width;                    /* of a row */
};

extern const struct family_form family_forms[FAMILIES];

struct tally {
    ucs_list_link_t link; /* least lately heard first */
    uint64_t key;
    uint64_t born_ns; /* these two are on the steady clock */
    uint64_t heard_ns;
    const char *labels[MOST_KEYS]; /* escaped */
    uint64_t *values;
};

struct tally_table {
    enum family family;
    struct id_table by_key;
    ucs_list_link_t tallies;
};

struct tally_rules {
    uint64_t now_ns;
    uint64_t most;    /* tallies in a table, beside that of the overflow */
    uint64_t idle_ns; /* after which one may be dropped to make room */
    uint64_t *folded; /* counts what goes to the overflow */
};

void tally_table_start(struct tally_table *table, enum family family);
void tally_table_free(struct tally_table *table);

/* Adds a row to the tally of these labels, or if there is no room for one, to that whose labels are
 * all LIVE_OTHERS. False without memory. */
bool tally_add(struct tally_table *table, const char *const *labels, const uint64_t *row,
               const struct tally_rules *rules);

/* Copies of a table's tallies, which an arena owns. */
struct tally_list {
    struct tally *items;
    size_t count;
};

bool tally_table_copy(const struct tally_table *table, struct tally_list *list,
                      struct arena *memory);

#endif
