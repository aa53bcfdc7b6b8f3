/* Splits a job's I/O time among the rules. A second is charged to one rule at most. */
#ifndef IOTREE_JOBLOG_ANALYSIS_LEDGER_H
#define IOTREE_JOBLOG_ANALYSIS_LEDGER_H

#include "joblog/analysis/findings.h"
#include "joblog/analysis/rules.h"

/* What a rule was charged with. What the counts are of is up to the rule (rules.c). */
struct charge {
    double seconds;
    uint64_t calls;
    uint64_t amount;
    uint64_t places;
};

struct account {
    struct charge total;
    const struct file_use *costliest;
    size_t file_count;
    struct finding_place files[FINDING_PLACES];
    const struct file_use *last; /* that was charged, and with how much in all */
    double last_seconds;
};

struct ledger {
    const struct usage *usage;
    struct account accounts[RULES];
    double (*folder_seconds)[RULES]; /* by a folder's index */
    uint64_t *small_files;           /* the same */
    bool has_many_small_files;
};

/* False when memory runs out. The caller frees the ledger whatever the result. */
bool ledger_fill(struct ledger *ledger, const struct usage *usage);
void ledger_free(struct ledger *ledger);

/* The files that a rule concerns, or their directories if no few files stand out. Gives how many.
 */
size_t ledger_places(const struct ledger *ledger, enum rule_id rule,
                     struct finding_place places[FINDING_PLACES]);

/* For those that fill it. */
void ledger_charge_file(struct ledger *ledger, enum rule_id rule, const struct file_use *file,
                        struct charge charge);
void ledger_charge_folder(struct ledger *ledger, enum rule_id rule, const struct folder_use *folder,
                          struct charge charge);
void blame_file(struct ledger *ledger, const struct file_use *file);
void blame_folder(struct ledger *ledger, const struct folder_use *folder);

/* Splits `wall` seconds, and gives those of them in which bytes simply moved. */
double blame_calls(struct ledger *ledger, const struct file_use *file, enum use_layer layer,
                   double wall);

/* Of the ranks of a shared record; for any other, of the job's workers. */
struct team_balance balance_of(const struct usage *usage, const struct layer_use *use);

/* 1 or 0, but for the record that stands for many files. */
uint64_t small_files_in(const struct file_use *file);

#endif
