/* A job's sampled stacks, added up over its processes, and the call sites that they lead to. Only a
 * log with a trailer has any. */
#ifndef IOTREE_JOBLOG_ANALYSIS_SITES_H
#define IOTREE_JOBLOG_ANALYSIS_SITES_H

#include "joblog/analysis/frames.h"
#include "joblog/analysis/usage.h"
#include "stats/schema/stacks.h"

/* Calls that found no such name count as a kind of their own. */
enum { CALL_MISSING = SAMPLE_KINDS };

/* One kind of call that a stack made on one file or in one folder. */
struct sample {
    const struct frame *frame; /* the innermost */
    unsigned kind;
    unsigned size_bin; /* of a read or write */
    const char *place;
    struct file *file;     /* NULL if only a folder is known */
    struct folder *folder; /* NULL if neither is */
    uint64_t ns;
    uint64_t count;
};

static inline const char *sample_word(const struct sample *sample)
{
    return sample->kind == CALL_MISSING ? SAMPLE_MISSING : sample_kind_word(sample->kind);
}

/* All zeros is a job without stacks. */
struct sites {
    struct stats_tree merged;
    struct buffer samples; /* the items themselves */
    uint64_t totals[STACKS_COUNTERS_COUNT];
};

/* These give false when memory runs out. The first takes one process's `stacks`. The second lists
 * the samples, and tells the files and folders of a finished usage how they were sampled. */
bool sites_add_stacks(struct sites *sites, const struct stats_entry *stacks);
bool sites_finish(struct sites *sites, const struct usage *usage, const struct path_filter *filter);
void sites_free(struct sites *sites);

/* A call site, with the samples that it is the site of. */
struct site {
    const struct frame *frame;
    double weight;
    const struct sample *heaviest;
    double heaviest_weight;
};

typedef double sample_weight(const struct sample *sample, const void *context);

/* Lists the sites that have any weight, heaviest first, and gives the sum. The caller frees the
 * buffer. */
double sites_rank(struct buffer *list, const struct sites *sites, sample_weight *weigh,
                  const void *context);

/* The seconds that the job lost to a sample's calls, by what it lost to their file or folder. */
double sample_lost_seconds(const struct sample *sample);

#endif
