/* Two runs and their difference, and the forms in which `iotree diff` gives them. A lack of memory
 * is left in the buffer that a form is added to. */
#ifndef IOTREE_CLI_DIFF_COMPARISON_H
#define IOTREE_CLI_DIFF_COMPARISON_H

#include "joblog/analysis/difference.h"

struct comparison {
    struct analysis runs[SIDES];
    json_object *documents[SIDES];
    struct difference difference;
    size_t most_files; /* and phases, in the text */
    bool is_over_threshold;
};

extern const char *const side_letters[SIDES];

/* How much longer B's I/O took than A's. */
double comparison_growth(const struct comparison *comparison);

void comparison_add_verdict(struct buffer *text, const struct comparison *comparison);

/* The object of `--json`, which the caller frees. For a page, it has only so many files, and their
 * names are escaped as lines are. */
json_object *comparison_as_json(const struct comparison *comparison, size_t most_files,
                                bool is_for_page);

typedef void comparison_form(struct buffer *out, const struct comparison *comparison);

comparison_form comparison_add_text, comparison_add_json, comparison_add_page;

#endif
