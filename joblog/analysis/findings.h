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

/* What I/O cost the job matters from this share of the run on, unless it is very short. */
#define LEAST_IO_SHARE 0.05
bool findings_io_matters(const struct usage *usage);

bool finding_is_told(const struct account *account);

/* Appends the counts that show a finding: any text of the log's is escaped. */
void finding_add_evidence(struct buffer *out, const struct account *account);

const char *finding_advice(const struct account *account);

/* How much a sample has to do with the finding whose account is the context, and the seconds
 * that all such samples stand for. */
sample_weight finding_weight_of;
double finding_sited_seconds(const struct account *account);

/* Lists its call sites, costliest first, each weighing its part of the finding's seconds. The
 * caller frees the buffer. */
void finding_list_sites(struct buffer *list, const struct account *account,
                        const struct sites *sites);

#endif
