/* Why a job's I/O was slow: the causes that cost it time, costliest first. docs/findings.md has the
 * rules, and says how seconds are reckoned. */
#ifndef IOTREE_JOBLOG_ANALYSIS_FINDINGS_H
#define IOTREE_JOBLOG_ANALYSIS_FINDINGS_H

#include "joblog/analysis/profile.h"

enum { FINDINGS_ROOM = 32, FINDING_PLACES = 5, LACKS_ROOM = 8 };

/* A file, or a directory that stands for its files. The path is as the log has it, so a printer
 * escapes it. */
struct finding_place {
    const char *path;
    double seconds;
};

/* Its sentences are our own words and numbers, and hold no text of the log's. */
struct finding {
    const char *rule;     /* "directory-listing" */
    double seconds;       /* of the job's wall time; no other finding has the same ones */
    const char *message;  /* the cause, in a short sentence */
    const char *evidence; /* the counts that show it */
    const char *advice;   /* what to try */
    size_t place_count;
    struct finding_place places[FINDING_PLACES]; /* costliest first */
};

struct findings {
    const char *verdict; /* one line */
    double io_seconds;   /* of the job's wall time, explained by a finding or not */
    size_t count;
    struct finding list[FINDINGS_ROOM];
    size_t lack_count;
    const char *lacks[LACKS_ROOM]; /* sentences on causes that this log can't show */
    struct arena memory;           /* owns all the text */
};

/* Takes a profile and the log that it was read from. False when memory runs out. The caller frees
 * the findings whatever the result. */
bool findings_make(struct findings *findings, const struct profile *profile,
                   const struct log_reader *log);
void findings_free(struct findings *findings);

#endif
