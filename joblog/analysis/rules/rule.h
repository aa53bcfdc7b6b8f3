/* A rule is one cause of slow I/O: its test, its cost, its evidence and its advice.
 *
 * Each stack of a file, and each folder, gets a bill: its seconds of the job's stall time
 * (joblog/analysis/loss.h), in pots by what the calls were. The rules go over a bill in turn, and
 * each takes what it explains, so that no second is charged twice. Causes come before their
 * symptoms. docs/findings.md describes the rules. */
#ifndef IOTREE_JOBLOG_ANALYSIS_RULES_RULE_H
#define IOTREE_JOBLOG_ANALYSIS_RULES_RULE_H

#include "joblog/analysis/sites.h"

enum { KIB = 1024, MIB = 1024 * KIB, STREAM_BUFFER = 4 * KIB, MANY_SYNCS = 8, FINDING_PLACES = 5 };

/* What the counts are of is up to the rule, whose evidence shows them. */
struct charge {
    double seconds;
    uint64_t calls;
    uint64_t amount;
    uint64_t places;
};

/* A file, or a directory that stands for its files. The path is as the log has it. */
struct place {
    const char *path;
    double seconds;
};

/* All that one rule was charged with. */
struct account {
    const struct rule *rule;
    const struct usage *usage;
    uint64_t bit; /* in a file's `rules` */
    struct charge total;
    double parts[3];         /* of its seconds, for a rule that tells them apart */
    double siteless_seconds; /* those that were in no probed call */
    uint64_t asked_bytes;    /* for one that compares two amounts */
    double *folder_seconds;  /* by a folder's index */
    size_t place_count;
    struct place places[FINDING_PLACES]; /* costliest first */
    const struct file *costliest;
    const struct file *last; /* that was charged, and with how much in all */
    double last_seconds;
};

/* The pots hold the seconds that are not charged yet. */
struct file_bill {
    const struct usage *usage;
    struct account *account; /* of the rule that has the bill now */
    const struct file *file;
    const struct use *top;
    bool is_stream;

    /* The lowest layer's calls. If it doesn't have all of the bytes, these totals are zeros and its
     * time is in `moving`. */
    const struct use *use;
    uint64_t totals[TOTALLED_ROLES];
    double in_turn; /* the share of those calls' time that didn't run side by side */
    double flows[DIRECTIONS];
    double seeking[DIRECTIONS]; /* seeks go with the reads or writes that they are for */
    double idle_seeking;        /* or stay apart if there are none */
    double opening;
    double stating; /* in more stats than go with the opens */
    double renaming;
    double moving; /* in which bytes simply moved, such as syncs that are needed */
    double faulting;

    /* The layers above, each without those beneath it, by id. */
    double above[MODULE_IDS];

    /* For each direction: whether a rule has explained all of its calls, or its small ones; and the
     * share of its time that they cost after repeats were given theirs. */
    bool is_explained[DIRECTIONS];
    bool has_small_calls_rule[DIRECTIONS];
    double share_after_repeats[DIRECTIONS];
};

/* The time in a directory that no file's row has. A system prefix has nothing in the pots. */
struct folder_bill {
    const struct usage *usage;
    struct account *account;
    const struct folder *folder;
    struct charge missing; /* calls that found no such name */
    struct charge listing;
    struct charge changing; /* of names, attributes and sizes */
    struct charge locking;
    struct charge asking; /* stats, tests of access and readings of links */
    struct charge asking_attributes;
    struct charge syncing;
    uint64_t all_changes; /* with those whose time MPI-IO or HDF5 has */
};

/* In `evidence`, these stand for what the rule was charged with:
 *
 *   %c  calls      %p  places, and %s  an "s" unless that is one, or %y  "y" or "ies"
 *   %n  amount     %b  amount as bytes      %e  bytes for each call      %t  seconds for each call
 *
 * Any of the functions may be NULL. */
struct rule {
    const char *name;
    const char *message;
    const char *cause; /* ends the verdict's "the main cause is" */
    const char *evidence;
    const char *advice;
    uint64_t least_calls;        /* with fewer it is no pattern, and is told only if it is long */
    uint64_t amount_like_a_call; /* if its amount counts towards that too */
    bool has_uncounted_calls;    /* so that a small number of them says nothing */

    /* Its call sites are those of these kinds of calls, on what it was charged with. A rule with
     * `is_its_sample` chooses them itself. */
    uint32_t calls;
    uint64_t largest_call; /* in bytes; 0 for any */
    bool (*is_its_sample)(const struct sample *sample);

    /* For functions that serve several rules. */
    enum direction way;
    enum layer_id layer;

    void (*survey)(struct usage *usage); /* before any bill is made */
    void (*charge_file)(struct file_bill *bill);
    void (*charge_folder)(struct folder_bill *bill);
    void (*explain)(struct buffer *evidence, const struct account *account);
    const char *(*advise)(const struct account *account); /* or NULL, for `advice` */
};

#define CALLS(kind) (UINT32_C(1) << CALL_##kind)
#define ANY_CALLS (~CALLS(MAP))

/* No count makes it a pattern. */
#define ONLY_IF_LONG UINT64_MAX

/* Each file of rules lists its own in their order, up to a NULL. The lists take turns like this. */
extern const struct rule *const code_rules[];
extern const struct rule *const storage_rules[];
extern const struct rule *const metadata_rules[];
extern const struct rule *const access_rules[];
extern const struct rule *const transfer_rules[];
extern const struct rule *const parallel_rules[];

/* A file's bill is of the stack that `top` is the top of. */
struct file_bill file_bill_of(const struct usage *usage, const struct use *top);
struct folder_bill folder_bill_of(const struct usage *usage, const struct folder *folder);

/* Takes a share of what a pot has left, and gives its seconds. */
double take(double *pot, double share);

/* The same from a direction's reads or writes together with their seeks; and from every pot of the
 * lowest layer. */
double take_flow(struct file_bill *bill, enum direction way, double share);
double take_lowest_layer(struct file_bill *bill, double share);

/* This many bytes take as long to move as a call takes to make. */
static inline double bytes_worth_a_call(const struct file *file)
{
    return file->is_remote ? 512 * KIB : 32 * KIB;
}

/* The share of a direction's time that this many of its calls take by being made at all. */
double share_of_calls(const struct file_bill *bill, enum direction way, double calls);

/* Both charge the rule that has the bill, and do nothing without seconds. */
void charge_file(const struct file_bill *bill, double seconds, uint64_t calls, uint64_t amount);
void charge_folder(struct account *account, const struct folder *folder, struct charge charge);

/* Keeps an account's places in order, and the costliest of them. */
void account_offer(struct account *account, struct place place);

/* Languages stat a file once or twice as they open it. These are the stats beyond that. */
static inline uint64_t unusual_stats(const uint64_t *totals)
{
    return excess(totals[ROLE_STATS], 2 * real_opens(totals));
}

static inline uint64_t transfers(const uint64_t *totals)
{
    return totals[ROLE_READ_CALLS] + totals[ROLE_WRITE_CALLS];
}

/* Those beyond one for each call that went to a new place, and the few that go with each open. */
uint64_t needless_seeks(const uint64_t *totals);

/* Whether the row stands for many files, past the memory limit. */
bool is_folded(const struct file *file);

/* Not so for a standard stream either. */
static inline bool is_one_file(const struct file *file)
{
    return file->path[0] != '<' && !is_folded(file);
}

/* Whether it is of one file, at a layer that keeps the offsets of its calls. */
bool has_offsets(const struct use *use);

#endif
