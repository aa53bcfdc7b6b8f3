/* Two runs and their difference, and the forms in which `iotree diff` gives them. A lack of memory
 * is left in the buffer that a form is added to. */
#ifndef IOTREE_CLI_DIFF_COMPARISON_H
#define IOTREE_CLI_DIFF_COMPARISON_H

#include "joblog/analysis/difference.h"

enum { SCREEN_FILES = 8, PAGE_FILES = 50000 };

struct comparison {
    json_object *documents[SIDES];
    struct difference difference;
    size_t most_files; /* that are listed, and phases in the text */
    bool is_over_threshold;
};

extern const char *const side_letters[SIDES];

/* How much longer B's I/O took than A's. */
double comparison_growth(const struct comparison *comparison);

void comparison_add_verdict(struct buffer *text, const struct comparison *comparison);

/* The object of `--json` for a page, which the caller frees. It has only so many files, and their
 * names are escaped as lines are. */
json_object *comparison_for_page(const struct comparison *comparison, size_t most_files);

typedef void comparison_form(struct buffer *out, const struct comparison *comparison);

/* The JSON may be long, so all but its end goes to stdout at once. */
comparison_form comparison_add_text, comparison_add_json, comparison_add_page;

#endif
