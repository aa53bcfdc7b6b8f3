/* What the page of a file shows of each layer that it was used through, beyond what the analysis
 * keeps. uses.c gathers it from the rows, and traces.c adds the traced calls. */
#ifndef IOTREE_CLI_REPORT_USES_H
#define IOTREE_CLI_REPORT_USES_H

#include "joblog/analysis/analysis.h"
#include "stats/schema/families.h"

/* From the start of the first read or write to the end of the last, as in a row; 0 for never. */
struct window {
    uint64_t first[DIRECTIONS];
    uint64_t last[DIRECTIONS];
};

/* What a rank with rows of its own did. */
struct user {
    struct user *next;
    int64_t rank;
    uint64_t rows;
    uint64_t bytes[DIRECTIONS];
    uint64_t ns;
};

struct traced_call {
    int64_t rank;
    struct stats_event event;
};

/* Each use of the analysis points to one. */
struct use_details {
    uint64_t sizes[DIRECTIONS][SIZE_BINS];
    struct window window;
    struct user *users;
    size_t user_count;

    uint64_t traced;   /* calls in the log's trace */
    uint64_t drawable; /* those with an offset */
    uint64_t passed;   /* while some are chosen, those that have had their turn */
    struct traced_call *calls;
    size_t call_count;
};

/* All zeros is none. */
struct uses {
    struct id_table users;   /* of libraries, which have a row for each dataset */
    struct id_table windows; /* over all files, by layer and rank */
    struct window whole;     /* and over all of those */
    uint64_t traced;         /* calls in the log's traces, also of files that have no rows */
    struct arena memory;
};

/* False when memory runs out. */
bool uses_add_row(struct uses *uses, const struct counted_row *counted);
void uses_free(struct uses *uses);

/* Once all rows are in. It keeps a sample of the calls if there are many. */
void uses_add_traces(struct uses *uses, struct analysis *analysis);

/* With the rows that the rank shares with all others. */
struct window uses_window_of(const struct uses *uses, enum layer_id layer, int64_t rank);

/* The seconds by which the rows' times are ahead of the job's. Darshan starts their clock before it
 * notes the job's start, so that its last calls seem to come after the end. */
double uses_clock_lead(const struct uses *uses, const struct usage *usage);

#endif
