/* Chooses logs from an index, adds them up in groups, and ranks those by their rank-hours in I/O.
 */
#ifndef IOTREE_JOBLOG_INDEX_QUESTION_H
#define IOTREE_JOBLOG_INDEX_QUESTION_H

#include "base/json.h"
#include "joblog/index/index.h"

/* Something that logs can be grouped and chosen by. */
struct facet {
    const char *name;
    const char *sql;
    const char *help; /* of the flag that chooses by it; NULL if there is none */
};

enum facet_id {
    BY_JOB,
    BY_USER,
    BY_APP,
    BY_MOUNT,
    BY_ACCOUNT,
    BY_PARTITION,
    BY_NAME,
    BY_FINDING,
    BY_MONTH,
    BY_DAY,
    BY_LOG,
    FACETS
};

extern const struct facet facets[FACETS];

/* All zeros is one about all logs together. */
struct question {
    size_t group_count;
    enum facet_id groups[FACETS];
    struct buffer patterns[FACETS]; /* strings, of which one must match if there are any */
    int64_t since;                  /* the first second in which a log may start */
    int64_t before;                 /* the first in which it may not; 0 if there is none */
};

/* Adds a facet to the groups, unless it is there. */
void question_group_by(struct question *question, enum facet_id facet);
void question_free(struct question *question);

/* Whether it groups by month or day. The groups then come in that order, and are ranked within. */
bool question_is_in_time_order(const struct question *question);

/* A group is an object with its facets, and then the figures that docs/jobs.md lists. The visitor
 * takes it over. */
typedef void group_visitor(void *context, json_object *group);

/* Visits the first `most` groups, and gives how many there are. A failure is left in the index. */
uint64_t index_answer(struct log_index *index, const struct question *question, uint64_t most,
                      group_visitor *visit, void *context);

/* Adds the keys that each of those groups has, as strings, even if there is no group. */
void index_answer_keys(struct log_index *index, const struct question *question,
                       struct buffer *keys);

#endif
