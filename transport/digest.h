/* A digest: a small tree that says who a program is, its totals by class and by mount, its busiest
 * files and its phases. It is one branch of the live tree (stats/schema/live.h): root, job, host,
 * sender and what is under that.
 *
 * Its cost doesn't grow with the spool, which may be this process's or another's and is only read.
 * A digest has one user at a time, who may be a signal handler: nothing calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_DIGEST_H
#define IOTREE_TRANSPORT_DIGEST_H

#include "config/dumps.h"
#include "transport/busy_files.h"
#include "transport/identity.h"

/* What is remembered of one spool between digests. All zeros is a new one. */
struct digest {
    struct identity identity; /* if it isn't known yet, the first digest asks /proc */

    struct reader reader;
    struct arena memory;
    struct busy_files busy;
    spool_ref process;
    spool_ref rank;
    spool_ref system;
    spool_ref next_child;   /* of the root, where the search for those and for mounts goes on */
    uint64_t steady_ns;     /* of the latest digest */
    uint64_t alive_unix_ns; /* of the latest that found its program running */
};

struct digest_wishes {
    live_class_finder *find_class; /* for the roles of files' counters */
    size_t file_bytes;  /* about how much the files may take when encoded; at most 64 are given */
    size_t own_bytes;   /* the same for the program's own nodes */
    size_t phase_bytes; /* and for its phases */
    struct text_list filter; /* for all but the sender's own counters, and missing calls */
    uint64_t interval_ns;    /* for SENDER_INTERVAL */
    bool is_last;            /* so is the digest of a view that isn't alive */
};

/* Fills an empty tree, which the caller frees whatever the result. Its classes borrow their names
 * from the digest. */
ucs_status_t digest_take(struct digest *digest, const struct spool_view *view,
                         const struct digest_wishes *wishes, struct stats_tree *tree);

/* The sender's entry, whose parents are its host and its job; NULL if the tree is no digest. */
struct stats_entry *digest_sender(const struct stats_tree *tree);

/* Leaves it ready for another spool of the same identity, such as a forked child's. */
void digest_free(struct digest *digest);

#endif
