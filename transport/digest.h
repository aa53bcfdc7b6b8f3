/* A digest: a small tree that says who a program is, its class totals and its busiest files. It is
 * one branch of the live tree (stats/schema/live.h): root, job, host, sender and what is under
 * that.
 *
 * Its cost doesn't grow with the spool, which may be this process's or another's and is only read.
 * A digest has one user at a time, who may be a signal handler: nothing calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_DIGEST_H
#define IOTREE_TRANSPORT_DIGEST_H

#include "transport/busy_files.h"

enum { LONGEST_JOB_NAME = 127 };

/* Which job a process belongs to, and its rank there. All zeros is one that isn't known.
 *
 * A job's name is the first there is of: the scheduler's id, the launcher's name for the job, the
 * key that a launcher's ranks agree on in MPI_Init, the name of the folder of spools, HOST:PID. */
struct identity {
    bool is_known;
    bool awaits_key; /* the ranks' key is to replace `job` */
    int32_t rank;    /* the launcher's; -1 without one */
    char job[LONGEST_JOB_NAME + 1];
};

/* `variables` is as variables_all gives them, and `id_variable` is that setting. Where they name no
 * job, `job` stays as it is, so a caller that has a spool's folder may put its name there first. */
void identity_learn(struct identity *identity, char *const *variables, const char *id_variable);

/* Sets `job` to the prefix and the name, cut to fit. */
void identity_name_job(struct identity *identity, const char *prefix, const char *name);

/* What is remembered of one spool between digests. All zeros is a new one. */
struct digest {
    struct identity identity; /* if it isn't known yet, the first digest asks /proc */

    struct reader reader;
    struct arena memory;
    struct busy_files busy;
    spool_ref process;
    spool_ref rank;
    spool_ref system;
    spool_ref next_child; /* of the root, where the search for those and for mounts goes on */
    uint64_t steady_ns;   /* of the latest digest */
};

struct digest_wishes {
    live_class_finder *find_class; /* for the roles of files' counters */
    size_t file_bytes;    /* about how much the files may take when encoded; at most 64 are given */
    size_t own_bytes;     /* the same for the program's own nodes */
    uint64_t interval_ns; /* for SENDER_INTERVAL */
    bool is_last;         /* so is the digest of a view that isn't alive */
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
