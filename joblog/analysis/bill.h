/* The time of a file's POSIX or stdio calls, while it is split among the rules. */
#ifndef IOTREE_JOBLOG_ANALYSIS_BILL_H
#define IOTREE_JOBLOG_ANALYSIS_BILL_H

#include "joblog/analysis/ledger.h"
#include "stats/schema/process.h"

#include <math.h>

enum { KIB = 1024, MIB = 1024 * KIB, MANY_SYNCS = 8 };

/* The wall seconds that are not charged yet. */
struct bill {
    struct ledger *ledger;
    const struct file_use *file;
    const struct layer_use *use;
    bool is_stream;
    double seconds_per_ns;
    double flows[FLOWS];
    double opening;
    double seeking;
    double renaming;
    double moving; /* in syncs that are needed */
};

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static inline double take(double *left, double share)
{
    double taken = *left * fmax(0, fmin(share, 1));

    *left -= taken;
    return taken;
}

static inline void charge(const struct bill *bill, enum rule_id rule, double seconds,
                          uint64_t calls, uint64_t amount)
{
    ledger_charge_file(bill->ledger, rule, bill->file,
                       (struct charge){.seconds = seconds, .calls = calls, .amount = amount});
}

static inline bool is_folded(const struct file_use *file)
{
    const char *slash = strrchr(file->path, '/');

    return slash && strcmp(slash + 1, OVERFLOW_RECORD_NAME) == 0;
}

/* Whether its offsets mean anything: not so for a standard stream, or many files in one record. */
static inline bool is_one_file(const struct file_use *file)
{
    return file->path[0] != '<' && !is_folded(file);
}

/* The share of a flow's time that this many of its calls take by being made at all. */
double share_of_calls(const struct bill *bill, enum flow_direction way, double calls);

/* Charges what the size, order and repetition of reads or of writes cost. */
void blame_flow(struct bill *bill, enum flow_direction way);

#endif
