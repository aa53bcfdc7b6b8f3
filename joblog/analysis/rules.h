/* The causes of slow I/O that are looked for. */
#ifndef IOTREE_JOBLOG_ANALYSIS_RULES_H
#define IOTREE_JOBLOG_ANALYSIS_RULES_H

#include "base/buffer.h"

enum rule_id {
    RULE_LISTING,
    RULE_FAILED_LOOKUPS,
    RULE_STATS,
    RULE_METADATA_CHANGES,
    RULE_LOCKS,
    RULE_START_UP,
    RULE_SMALL_FILES,
    RULE_REOPENING,
    RULE_SLOW_OPENS,
    RULE_SYNCS,
    RULE_SYNCHRONOUS,
    RULE_SMALL_READS,
    RULE_SMALL_WRITES,
    RULE_STREAMS,
    RULE_INDEPENDENT,
    RULE_RANDOM,
    RULE_REREADING,
    RULE_REWRITING,
    RULE_MISALIGNED,
    RULE_SIEVING,
    RULE_STRIPES,
    RULE_STRAGGLERS,
    RULE_MPIIO,
    RULE_HDF5,
    RULE_PNETCDF,
    RULES
};

/* In `evidence`, these stand for what the rule was charged with (joblog/analysis/ledger.h):
 *
 *   %c  calls      %p  places, and %s  an "s" unless that is one, or %y  "y" or "ies"
 *   %n  amount     %b  amount as bytes      %e  bytes for each call      %t  seconds for each call
 *
 * and these for sentences on its costliest file: %P its passes, %S its stripes, %B its balance. */
struct rule {
    const char *name;
    uint64_t least_calls; /* with fewer it is no pattern, and is told only if it is long */
    const char *message;
    const char *evidence;
    const char *advice;
};

extern const struct rule rules[RULES];

struct ledger;

void rule_add_evidence(struct buffer *out, const struct ledger *ledger, enum rule_id rule);

#endif
