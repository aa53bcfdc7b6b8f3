/* Why a job's I/O was slow: runs the rules (rules/rule.h) over a usage, and chooses the causes that
 * cost enough to be told. */
#ifndef IOTREE_JOBLOG_ANALYSIS_FINDINGS_H
#define IOTREE_JOBLOG_ANALYSIS_FINDINGS_H

#include "joblog/analysis/rules/rule.h"

/* All zeros is a job without any. The places' paths belong to the usage. */
struct findings {
    struct buffer accounts; /* a struct account for each rule, in the rules' order */
    struct buffer told;     /* pointers to the findings among them, costliest first */
};

/* False when memory runs out. The caller frees the findings whatever the result. */
bool findings_make(struct findings *findings, struct usage *usage);
void findings_free(struct findings *findings);

/* I/O matters from this share of the run on, unless it is very short or held nobody up. */
#define LEAST_IO_SHARE 0.05
bool findings_io_matters(const struct usage *usage);

bool finding_is_told(const struct account *account);

/* Appends the counts that show a finding: our own words and numbers, and no text of the log's. */
void finding_add_evidence(struct buffer *out, const struct account *account);

#endif
