/* The forms in which `iotree diff` prints a difference. */
#ifndef IOTREE_CLI_DIFF_FORMS_H
#define IOTREE_CLI_DIFF_FORMS_H

#include "cli/summary/forms.h"
#include "joblog/analysis/difference.h"

struct comparison {
    struct summary runs[SIDES];
    struct difference difference;
    size_t most_files;
    bool is_over_threshold;
};

typedef void diff_form(struct buffer *text, const struct comparison *comparison);

diff_form diff_as_text, diff_as_json;

#endif
